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
from mules_league.club import roster
from mules_league.club.result import Entered, Name, check_players, read_name
from mules_league.errors import InputError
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


def arrange(session: Session, words: Sequence[str], typed: Mapping[str, object], sandboxed: bool) -> Sitting:
    """`words` are the players by seat, perhaps after the game. The user and a house bot fill in."""
    with suppress(InputError, IndexError):
        typed, words = {**typed, "game": game_named(words[0])}, words[1:]
    settings = settings_of(session).changed(typed)
    game, names, known = (
        settings.game_names[0],
        [read_name(word) for word in words],
        roster.Roster(session, bot_skills=lambda _: {}),
    )
    if all(known.player(name).is_bot for name in names):
        names.insert(0, _user())
    if len(names) == 1:
        names.append(read_name(OPPONENT))
    at_table = [known.player(name) for name in names]
    check_players(game, [read_name(player.label) for player in at_table])
    bots = [players.find_bot(session, player.label) for player in at_table if player.is_bot]
    for bot in bots:
        if game not in bot.games:
            raise InputError(f"{bot.label} does not play {GAMES[game].title}. Choose another game or bot.")
    by_seat = [sources.of(session, player) if player.is_bot else None for player in at_table]
    return Sitting(
        conditions_for(game, settings, sandboxed, len(at_table)), [player.label for player in at_table], by_seat
    )


def store(
    session: Session, sitting: Sitting, record: Record, bot_skills: roster.BotSkills, reporter: Reporter
) -> list[roster.RatingChange]:
    names, conditions = [read_name(label) for label in sitting.labels], sitting.conditions
    result = Entered(conditions.game, date.today().isoformat(), names, record.ranks, record.scores)
    played = matches.columns_of(record) | {"layout_id": matches.layout_id(session, conditions.options)}
    return roster.record(session, result, bot_skills, reporter, played)


def _user() -> Name:
    try:
        return read_name(getpass.getuser())
    except (KeyError, OSError):
        raise InputError("Say who is playing, like `league play stubborn-mules ann house-greedy`.") from None
