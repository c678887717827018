"""Putting people's results into the league."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from mules_league.club import rating
from mules_league.club.result import Entered, Name, from_words
from mules_league.errors import InputError
from mules_league.progress import SILENT, Reporter
from mules_league.ratings.skill import Skill
from mules_league.store import matches, players, ratings
from mules_league.store.database import Session
from mules_league.store.tables import Player

BotSkills = Callable[[str], Mapping[int, Skill]]
"""Gives the bots' ratings in a game."""
_MOST_HINTS = 200
"""Looking for close names takes quadratic time, and nobody reads more than this."""


class Roster:
    """Finds players by name, and adds those who are new."""

    def __init__(self, session: Session, bot_skills: BotSkills) -> None:
        self._session = session
        self._by_name: dict[Name, Player] = {}
        self._bot_skills = cache(bot_skills)
        self.newcomers: list[str] = []
        """A sentence for each."""

    def columns_for(self, result: Entered) -> matches.Columns:
        """The columns of the Match."""
        given = result.yardsticks or [None] * len(result.names)
        seated = [self.player(name, rated=bool(belief)) for name, belief in zip(result.names, given, strict=True)]
        if all(player.version for player in seated):
            raise InputError("All these players are bots, whose ratings move only in tournaments. Name a person.")
        if len({player.id for player in seated}) < len(seated):
            raise InputError("Two of these names mean the same player, but a player has one seat.")
        yardsticks = []
        for player, belief in zip(seated, given, strict=True):
            skill = self._bot_skills(result.game).get(player.id, Skill()) if player.version else None
            yardsticks.append(skill and (belief or (skill.mu, skill.sigma)))
        return {
            "game": result.game,
            "day": result.day,
            "players": [player.id for player in seated],
            "ranks": result.ranks,
            "scores": result.scores,
            "yardsticks": yardsticks,
        }

    def player(self, name: Name, rated: bool = False) -> Player:
        """A bot that the league does not have is added too, if it comes `rated`."""
        if name not in self._by_name:
            self._by_name[name] = self._look_up(name, rated)
        return self._by_name[name]

    def _look_up(self, name: Name, rated: bool) -> Player:
        session, versions = self._session, players.versions_of(self._session, name.text)
        if name.version is None:
            return players.find(session, name.text) if versions else self._add(name)
        if rated and name.version and all(player.version not in (0, name.version) for player in versions):
            return self._add(name)
        return players.find(session, f"{name.text}@{name.version}")

    def _add(self, name: Name) -> Player:
        if not name.version:
            hinting = len(self.newcomers) < _MOST_HINTS
            close = players.close_name(self._session, name.text) if hinting else None
            hint = f" Did you mean {close}?" if close else ""
            self.newcomers.append(f"{name.text} is a new player.{hint}")
        version = name.version or 0
        player = Player(name=name.text, key=name.key, version=version, active=not version, added=players.now())
        return players.add(self._session, player)


@dataclass
class RatingChange:
    match: int
    rank: int
    name: str
    """With its version, for a bot."""
    before: float
    rating: float
    mu: float
    sigma: float
    fixed: bool
    """Whether this is a bot, whose rating people's games do not move."""


def record_words(
    session: Session, game: str, day: str, words: Sequence[str], bot_skills: BotSkills, reporter: Reporter = SILENT
) -> list[RatingChange]:
    return record(session, from_words(game, day, words, players.keys(session)), bot_skills, reporter)


def record(
    session: Session, result: Entered, bot_skills: BotSkills, reporter: Reporter, played: matches.Columns | None = None
) -> list[RatingChange]:
    """Store and rate one match. `played` holds its further columns, if the league refereed it."""
    roster = Roster(session, bot_skills)
    row = roster.columns_for(result) | (played or {})
    before = ratings.of_people(session, row["players"])
    matches.add(session, [row])
    rating.rerate(session, result.game, (result.day, row["id"]), reporter)
    after, changes = ratings.of_people(session, row["players"]), []
    for name, rank, yardstick in zip(result.names, result.ranks, row["yardsticks"], strict=True):
        player, start = roster.player(name), Skill(*yardstick or ())
        was, now = (skills.get((result.game, player.id), start) for skills in (before, after))
        changes.append(
            RatingChange(row["id"], rank, player.label, was.rating, now.rating, now.mu, now.sigma, player.is_bot)
        )
    for remark in roster.newcomers:
        reporter.note(remark, "warning")
    if result.day > date.today().isoformat():
        reporter.note(f"{result.day} is in the future.", "warning")
    return sorted(changes, key=lambda change: change.rank)
