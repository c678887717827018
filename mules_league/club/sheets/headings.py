"""What a column's heading says that it holds."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Role(Enum):
    DATE = auto()
    TIMESTAMP = auto()
    TIME = auto()
    GAME = auto()
    MATCH = auto()
    ROUND = auto()
    TABLE = auto()
    PLAYER = auto()
    PLAYERS = auto()
    RANK = auto()
    SCORE = auto()
    RESULT = auto()
    TIE = auto()
    BOT_MU = auto()
    BOT_SIGMA = auto()
    TOURNAMENT = auto()
    OTHER = auto()
    """Known to be no player and no part of the result."""
    UNKNOWN = auto()


class Heading(NamedTuple):
    role: Role
    side: str | None = None
    """Whose name, score or rank it is, in a row with several players: `1` for `Score 1`, `home`, `2nd`."""


WINNER = Heading(Role.PLAYER, "1st")
LOSER = "last"
ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"} | {str(place): f"{place}th" for place in range(4, 10)}


def _words(text: str) -> set[str]:
    return set(text.split())


_PHRASES = {
    Role.DATE: "date day datum when played playedon playedat datetime gamedate matchdate dategame datematch",
    Role.TIMESTAMP: "timestamp zeitstempel completiontime submittedat createdat",
    Role.TIME: "time start starttime started kickoff uhrzeit zeit",
    Role.GAME: "game spiel boardgame gametitle whatdidyouplay whatdidweplay whatwasplayed",
    Role.MATCH: "match matchid matchno matchnumber matchnr match# id no nr # "
    "gameid gameno gamenumber gamenr game# spielnr partie",
    Role.ROUND: "round roundno roundnumber round# rd rnd runde",
    Role.TABLE: "table tableno tablenumber table# tisch",
    Role.PLAYER: "player name who team spieler",
    Role.PLAYERS: "players participants whoplayed",
    Role.RANK: "rank place position pos placing finish platz",
    Role.SCORE: "score scores points pts goals punkte finalscore",
    Role.RESULT: "result outcome ft ergebnis",
    Role.TIE: "draw drawn tie tied isdraw itadraw itatie remis unentschieden",
    Role.BOT_MU: "botmu",
    Role.BOT_SIGMA: "botsigma",
    Role.TOURNAMENT: "tournament",
}
_ROLES = {phrase: role for role, phrases in _PHRASES.items() for phrase in phrases.split()}

_SIDE_WORDS = {
    "1st": "first winner winners won win winning victor sieger gewinner",
    "2nd": "second runnerup",
    "3rd": "third",
    "4th": "fourth",
    "5th": "fifth",
    "6th": "sixth",
    LOSER: "last loser losers lost losing others opponents verlierer",
    "1": "a one",
    "2": "b two",
    "3": "c three",
    "4": "d four",
    "5": "e five",
    "6": "f six",
    "home": "home heim",
    "away": "away visitor gast",
    "white": "white",
    "black": "black",
    "opponent": "opponent",
}
_SIDES = {word: side for side, words in _SIDE_WORDS.items() for word in words.split()}
_SIDES |= {side: side for side in (*ORDINALS, *ORDINALS.values())}

_FILLERS = _words("which what who whose was were is did do you your we the of in s came finished name play played")
_FIGURES = _words(
    """fee fees cost costs paid money dues stake stakes pot kitty prize € $ £ % eur usd gbp beitrag einsatz kasse
    subs subscription race heat leg hand frame wk
    no nr # number num count counter index row id total totals sum average avg min mins minutes hours
    score scores points pts goals rank place wins losses draws games rounds turns moves rating elo
    diff difference highest lowest best"""
)
"""Words that mark a number as something other than a player's own cell, even beside words that are unknown."""
_OTHERS = _words(
    """note notes comment comments remarks location venue host week month season year duration length entry buy price
    amount email address seat seats board track attendance margin night evening session event weekday end unnamed
    referee scorer dealer witness recorded entered submitted reported confirmed verified by"""
)


def words_of(heading: str) -> list[str]:
    """`homeTeam`, `Home team` and `home_team` alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
    spaced = re.sub(r"other.?players|also.?played", "others", re.sub(r"runner.?up", "runnerup", spaced))
    return re.findall(r"\d+(?:st|nd|rd|th)?|[^\W\d_]+|[#€$£%](?![^\W\d])", spaced)


@lru_cache(maxsize=10_000)
def read_heading(heading: str) -> Heading:
    words = words_of(heading)
    core = [word for word in words if word not in _FILLERS]
    if role := _ROLES.get("".join(words)) or _ROLES.get("".join(core)):
        return Heading(role)
    if of_a_side := _of_a_side(words):
        return of_a_side
    known = [word in _FIGURES or word in _OTHERS or word in _ROLES for word in core if word not in _SIDES]
    return Heading(Role.OTHER if known and all(known) else Role.UNKNOWN)


def names_a_figure(heading: str) -> bool:
    """As `Pizza money`, `Bonus points`, `R1` and `2026-05-03` do, but not `P1`."""
    words = words_of(heading)
    is_numbered = any(map(str.isdigit, words)) and not any(len(word) > 2 and word.isalpha() for word in words)
    return not _FIGURES.isdisjoint(words) or (is_numbered and not read_heading(heading).side)


def place_of(side: str | None) -> int | None:
    """2 for `2nd`. Whoever is called the loser comes after all the others."""
    if side and side.startswith(LOSER):
        return 99
    return int(side[0]) if side and side in ORDINALS.values() else None


def _of_a_side(words: list[str]) -> Heading | None:
    sides = [_SIDES[word] for word in words if word in _SIDES]
    if len(sides) == 2 and sides[0] == LOSER:  # `Loser 2`
        sides = [" ".join(sides)]
    rest = [word for word in words if word not in _SIDES and word not in _FILLERS and word != "p"]
    roles = {_ROLES.get(word) for word in rest} - {Role.PLAYER}
    if len(sides) != 1 or (len(words) == 1 and sides[0].isdigit()):
        return None
    side = sides[0]
    if words in (["first", "name"], ["last", "name"]):
        return None
    if place_of(side) and not words[0].startswith(("win", "los")) and "player" in words and "place" not in words:
        return Heading(Role.UNKNOWN)  # `First player` began the game, and need not have won it
    if not roles or (roles == {Role.RANK} and place_of(side)):
        return Heading(Role.PLAYER, side)
    if roles in ({Role.SCORE}, {Role.RANK}):
        return Heading(Role.SCORE if Role.SCORE in roles else Role.RANK, side)
    return None
