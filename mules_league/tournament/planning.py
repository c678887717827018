"""Deciding what a tournament is: its entrants, its seed, its plan, and whether it is rated."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from math import ceil
from typing import NamedTuple

from msgspec import json

from mules_league import __version__
from mules_league.arena.plan import Stage
from mules_league.arena.seeds import draws, new_seed
from mules_league.errors import ConflictError, UsageError
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.settings import Settings
from mules_league.store import players, tournaments
from mules_league.store.config import settings_of
from mules_league.store.database import Session
from mules_league.store.tables import Kind, Player, Tournament
from mules_league.text import counted
from mules_league.tournament.round_robin import RoundRobin, what_matters
from mules_league.tournament.schedule import stage_of, stages_of, tables_of
from mules_league.tournament.top_up import at_most, missing_deals

FINAL_GAMES = 10_000
"""The default cap on a final's rounds, for each game."""
OPENING_PART = 10
"""A final opens by topping the round robin up to this part of its games."""


@dataclass
class RunOptions:
    settings: Mapping[str, object]
    """As typed; None for the league's own."""
    seed: str | None = None
    bots: Sequence[str] | None = None
    challenger: str | None = None
    top_up: bool = False
    settle: int | None = None
    max_games: int | None = None
    resume: bool = False
    sandboxed: bool = True

    def __post_init__(self) -> None:
        chosen = (*self.settings.values(), self.seed, self.bots, self.challenger, self.settle, self.max_games)
        if self.resume and (self.top_up or any(value is not None for value in chosen)):
            raise UsageError("With `--resume` a tournament keeps its settings, so leave them out.")
        ways = (self.top_up, self.settle is not None, self.bots is not None or self.challenger is not None)
        if sum(ways) > 1:
            raise UsageError("`--top-up` and `--settle` choose their own games among all active bots. Use one alone.")
        if self.max_games is not None and self.settle is None and not self.top_up:
            raise UsageError("`--max-games` caps a final or a top-up, so it needs `--settle N` or `--top-up`.")
        if any(number is not None and number < 1 for number in (self.settle, self.max_games)):
            raise UsageError("`--settle` and `--max-games` take a number from 1 up.")

    @property
    def kind(self) -> Kind:
        if self.settle:
            return Kind.FINAL
        return Kind.TOP_UP if self.top_up else Kind.CHALLENGER if self.challenger else Kind.ROUND_ROBIN


class Planned(NamedTuple):
    tournament: Tournament
    plan: list[Stage]
    """Empty if there is nothing to play, and for one that is resumed, whose plan is stored."""
    resumed: bool = False


def decide(session: Session, options: RunOptions, reporter: Reporter) -> Planned:
    """A new tournament, which is not stored yet, or an unfinished one that is to go on."""
    if options.resume:
        if unfinished := tournaments.latest_unfinished(session):
            return Planned(unfinished, [], resumed=True)
        raise ConflictError(
            "No tournament is unfinished, so there is nothing to resume. Leave out `--resume` to start one."
        )
    settings, friendly = settings_of(session).changed(options.settings).complete(), options.bots is not None
    field = players.active_bots(session) if options.bots is None else _named(session, options.bots)
    newcomer = players.find_bot(session, options.challenger) if options.challenger else None
    if newcomer and newcomer not in field:
        raise ConflictError(f"{newcomer.label} is retired, or not in `--bots`. Submit it again, or add it there.")
    entrants = _entrants(field, newcomer, settings, "in `--bots`" if friendly else "(`league submit`)", reporter)
    seed = new_seed() if options.seed is None else options.seed
    labels = {game: [bot.label for bot in bots] for game, bots in entrants.items()}
    identity = [ascii(seed), labels, newcomer and newcomer.label, settings.identity()]
    fingerprint, twin = _fingerprint(session, identity, options)
    if friendly:
        reporter.note("This is a friendly: with `--bots`, games are stored but never rated.")
    elif twin and not twin.finished:
        reporter.note(f"Tournament {twin.id} has this seed, these entrants and these settings, and is unfinished.")
        return Planned(twin, [], resumed=True)
    elif twin:
        reporter.note(f"This repeats tournament {twin.id}, so it is a friendly: the same games are never rated twice.")
    stopped = tournaments.latest_unfinished(session)
    if stopped and stopped.rated and options.kind in (Kind.TOP_UP, Kind.FINAL):
        reporter.note(f"Tournament {stopped.id} is unfinished. Its games so far count, so you need not resume it.")
    rated = not friendly and twin is None
    tournament = Tournament(
        kind=options.kind,
        pooled=rated and options.kind is not Kind.ROUND_ROBIN,
        started=players.now(),
        league_version=__version__,
        seed=seed.encode(errors="backslashreplace").decode(),
        fingerprint=fingerprint,
        settings=settings,
        entrants={game: [bot.id for bot in bots] for game, bots in entrants.items()},
        challenger_id=newcomer.id if newcomer else None,
        places_to_settle=options.settle,
        max_games=(options.max_games or FINAL_GAMES) if options.settle else options.max_games,
        sandboxed=options.sandboxed,
        rated=rated,
        games=0,
    )
    with reporter.step("Planning", None):
        return Planned(tournament, _plan(session, tournament))


def changes_the_standings(session: Session, tournament: Tournament) -> bool:
    """Whether the latest rated tournament had other bots or conditions, so that its standings are out of date."""
    out = players.disqualified(session)
    now, before = (
        {
            game: (set(bots) - out, what_matters(one.settings, game), one.settings.luck)
            for game, bots in one.entrants.items()
        }
        for one in (tournament, tournaments.get(session, rated=True))
    )
    return now != before


def next_round(session: Session, tournament: Tournament, plan: Sequence[Stage]) -> list[Stage]:
    """What a final plays once all of its `plan` is stored: nothing, if it is settled or has reached its cap."""
    if not (tournament.places_to_settle and tournament.max_games):
        return []
    from mules_league.tournament import final  # which loads numpy

    settings, wanted = tournament.settings, {}
    for game, bots in tournament.entrants.items():
        played = RoundRobin.played(session, settings, game, bots, tournament.id)
        order = final.order_of(played, tournament.places_to_settle, settings.removes_luck)
        spent = sum(stage.games(settings.seats, game) for stage in plan if stage.round)
        wanted[game] = final.next_round(played, order, spent, tournament.max_games)
    return stages_of(wanted, settings.seats, round=1 + (plan[-1].round if plan else 0))


def _plan(session: Session, tournament: Tournament) -> list[Stage]:
    settings, seats = tournament.settings, tournament.settings.seats
    sources = {game: draws(f"{tournament.fingerprint}/{game}") for game in tournament.entrants}
    if tournament.kind not in (Kind.TOP_UP, Kind.FINAL):
        tables = {
            game: tables_of(bots, seats, tournament.challenger_id, sources[game])
            for game, bots in tournament.entrants.items()
        }
        return [stage_of(tables, seats, ceil(settings.games / seats))]
    games = settings.games if tournament.kind == Kind.TOP_UP else ceil(settings.games / OPENING_PART)
    missing = {
        game: missing_deals(RoundRobin.played(session, settings, game, bots), games, sources[game])
        for game, bots in tournament.entrants.items()
    }
    if tournament.kind == Kind.TOP_UP and tournament.max_games:
        missing = at_most(missing, tournament.max_games // seats)
    return stages_of(missing, seats) or next_round(session, tournament, [])


def _fingerprint(session: Session, identity: Sequence[object], options: RunOptions) -> tuple[str, Tournament | None]:
    """With the rated tournament that has it already. A top-up or a final is never a repeat: it gets new deals."""
    plays_on = options.kind in (Kind.TOP_UP, Kind.FINAL)
    for attempt in count():
        more = [options.kind, options.settle, options.max_games, attempt] if plays_on else []
        fingerprint = hashlib.sha256(json.encode([*identity, *more], order="sorted")).hexdigest()
        twin = tournaments.twin_of(session, fingerprint)
        if not (plays_on and twin and twin.finished):
            break
    return fingerprint, twin


def _named(session: Session, labels: Sequence[str]) -> list[Player]:
    """A bot that is named twice plays itself."""
    for first, second in pairwise(labels):
        if not players.versions_of(session, first) and players.versions_of(session, name := f"{first}, {second}"):
            raise UsageError(f"""The name {name} has a comma, so quote it within the list: '"{name}",other'.""")
    bots = [players.find_bot(session, label) for label in labels]
    for bot in bots:
        if bot.disqualified:
            raise ConflictError(f"{bot.name} is disqualified, so its games would be void. Leave it out.")
    return sorted(bots, key=lambda bot: (bot.key, bot.version))


def _entrants(
    field: list[Player], newcomer: Player | None, settings: Settings, how: str, reporter: Reporter
) -> dict[str, list[Player]]:
    entrants, obstacles, seats = {}, [], settings.seats
    for game in settings.game_names:
        rules, bots = GAMES[game], [bot for bot in field if game in bot.games]
        if seats not in rules.table_sizes:
            obstacles.append((rules.wrong_size(seats), "Choose another `--seats`."))
        elif newcomer and newcomer not in bots:
            obstacles.append((f"{newcomer.label} does not enter {rules.title}", "Choose another `--game`."))
        elif len(bots) < seats:
            fewer = f", or play with `--seats {len(bots)}`" if len(bots) in rules.table_sizes else ""
            shortage = f"{rules.title} has {counted(len(bots), 'entrant')} for {seats} seats"
            obstacles.append((shortage, f"Enter {seats - len(bots)} more {how}{fewer}."))
        else:
            entrants[game] = bots
    if not entrants:
        raise ConflictError("{}. {}".format(*obstacles[-1]))
    for obstacle, _ in obstacles:
        reporter.note(f"{obstacle}, so that game is left out.")
    return entrants
