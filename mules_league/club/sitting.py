"""A game between people and bots that the league referees."""

import getpass
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date

from mules_league.arena.block import conditions_for
from mules_league.arena.referee import Chooser, referee
from mules_league.arena.sandboxed_bot import Usage, seated
from mules_league.arena.seeds import draws
from mules_league.club import recording
from mules_league.club.result import Entered, Name, check_players, read_name
from mules_league.club.roster import BotSkills, Roster
from mules_league.errors import InputError, NotFoundError
from mules_league.games import GAMES, Event, State, View
from mules_league.games.record import Forfeit, Record
from mules_league.names import game_named
from mules_league.progress import Reporter
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import Conditions
from mules_league.store import matches, players, sources
from mules_league.store.config import settings_of
from mules_league.store.database import Session

OPPONENT = "house-greedy"


@dataclass
class GameUnderWay:
    labels: list[str]
    people: int
    state: State
    """Secrets and all."""
    forfeits: list[Forfeit]
    record: Record | None = None
    """Set once the game is over."""


@dataclass
class _People:
    """An Agent for all the people at the table."""

    choose: Callable[[View], Event]

    def begin(self, seat: int, seed: int) -> Chooser:
        return lambda state: self.choose(state.view(seat))


@dataclass
class Sitting:
    conditions: Conditions
    labels: list[str]
    sources: list[Source | None]
    """By seat; None for a person."""
    remarks: list[str]
    """On who is new."""

    def play(self, seed: str, choose: Callable[[View], Event], watch: Callable[[GameUnderWay], object]) -> Record:
        rules = self.conditions.rules()
        deal = rules.deal(draws(f"{seed!a}/deal"))
        game = GameUnderWay(self.labels, self.sources.count(None), rules.start(deal), [])
        watch(game)
        bots = [source for source in self.sources if source]
        with closing(Launcher()) as launcher:
            for source in bots:
                launcher.add(source.key(), source)
            with seated(
                launcher, [source.key() for source in bots], self.conditions, [Usage() for _ in bots]
            ) as agents:
                by_seat = [agents.pop(0) if source else _People(choose) for source in self.sources]
                referee(game.state, by_seat, draws(ascii(seed)), ascii(seed), game.forfeits.append)
        game.record = Record.of(deal, game.state, game.forfeits)
        watch(game)
        return game.record


def arrange(
    session: Session, words: Sequence[str], typed: Mapping[str, object], *, sandboxed: bool, new: bool
) -> Sitting:
    """`words` are the players by seat, perhaps after the game. The user and a house bot fill in.

    A name that may be a slip for a bot's is refused, unless it is said to be `new`.
    """
    with suppress(InputError, IndexError):
        typed, words = {**typed, "game": game_named(words[0])}, words[1:]
    settings = settings_of(session).changed(typed)
    game, names, roster = settings.game_names[0], [read_name(word) for word in words], Roster(session)
    named = [roster.member(name) for name in names]
    for name, close in roster.hints().items():
        if close.version and not new:
            raise NotFoundError(
                f"Nobody in this league is called {name!r}. Did you mean {close.name}? If it is a person, pass `--new`."
            )
    if all(member.version for member in named):
        names.insert(0, _user())
    if len(names) == 1:
        names.append(read_name(OPPONENT))
    at_table = [roster.member(name) for name in names]
    check_players(game, [read_name(member.label) for member in at_table])
    bots = [players.find_bot(session, member.label) if member.version else None for member in at_table]
    for bot in bots:
        if bot and game not in bot.games:
            raise InputError(f"{bot.label} does not play {GAMES[game].title}. Choose another game or bot.")
    by_seat = [sources.of(session, bot) if bot else None for bot in bots]
    labels = [member.label for member in at_table]
    return Sitting(conditions_for(game, settings, sandboxed, len(at_table)), labels, by_seat, roster.remarks())


def store(
    session: Session, sitting: Sitting, record: Record, bot_skills: BotSkills, reporter: Reporter
) -> list[recording.RatingChange]:
    names, conditions = [read_name(label) for label in sitting.labels], sitting.conditions
    result = Entered(conditions.game, date.today().isoformat(), names, record.ranks, record.scores)
    played = matches.columns_of(record) | {"layout_id": matches.layout_id(session, conditions.options)}
    return recording.record(session, Roster(session, bot_skills), result, reporter, new_game=True, played=played)


def _user() -> Name:
    try:
        return read_name(getpass.getuser())
    except (KeyError, OSError):
        raise InputError("Say who is playing, like `league play stubborn-mules ann house-greedy`.") from None
