"""Checking a league against its own matches."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import isclose
from operator import add
from typing import Any

from msgspec import DecodeError, Struct, structs

from mules_league.club import rating
from mules_league.games import GAMES
from mules_league.games.protocol import ranks_of
from mules_league.games.record import Record, ends_early, replay
from mules_league.progress import Reporter
from mules_league.ratings.people import Ledger
from mules_league.ratings.skill import Skill
from mules_league.store import appearances, matches, pairings, people, plans, players, ratings, sources, tournaments
from mules_league.store.database import Session, damage
from mules_league.store.tables import Match, Player, Tournament
from mules_league.text import counted
from mules_league.tournament import bot_ratings, scoring

MOST_KEPT = 100


@dataclass
class Verification:
    matches: int
    found: int
    """How many differences there are. All is in order if this is 0."""
    differences: list[str]
    """The first MOST_KEPT, a sentence each."""


def verify(session: Session, reporter: Reporter) -> Verification:
    if lines := damage(session):
        return Verification(0, len(lines), [f"The file is damaged: {line}" for line in lines[:MOST_KEPT]])
    result = Verification(matches.count(session), 0, [])
    for difference in _differences(session, reporter):
        result.found += 1
        if result.found <= MOST_KEPT:
            result.differences.append(difference)
    return result


def _differences(session: Session, reporter: Reporter) -> Iterator[str]:
    sound, reader, everyone = True, matches.Reader(session), players.everyone(session)
    absent = set()
    for match in reporter.track(matches.stream(session), matches.count(session), "Replaying"):
        if match.game not in GAMES:
            absent.add(match.game)
        elif not match.voided and (fault := _fault_in(match, reader, everyone)):
            sound = False
            yield f"Match {match.id}: {fault}."
    for game in sorted(absent):
        reporter.note(f"The game {game!r} is not installed, so its matches were not replayed.", "warning")
    for bot in sources.spoilt(session, [player for player in everyone.values() if player.digest]):
        yield f"The source of {bot.label} is not the one that was submitted."
    if wrong := appearances.wrong(session):
        yield f"The index from players to their matches has {counted(wrong, 'wrong entry', 'wrong entries')}."
    try:
        for tournament in tournaments.every(session):
            for fault in _faults_of_tournament(session, tournament, everyone, reporter):
                yield f"Tournament {tournament.id}: {fault}."
        yield from _differences_in_ratings(session, everyone, reporter)
    except (ValueError, LookupError, ArithmeticError):
        if sound:
            raise
        yield "The ratings cannot be rebuilt from such matches."


def _fault_in(match: Match, reader: matches.Reader, everyone: Mapping[int, Player]) -> str | None:
    if not scoring.is_well_formed(match) or not everyone.keys() >= set(match.players):
        return "its players and ranks do not fit together"
    if match.events is None:
        expected = ranks_of(match.scores or [-rank for rank in match.ranks])
        return None if expected == match.ranks else f"its ranks are {match.ranks}, but should be {expected}"
    try:
        stored = reader.record(match)
        state = replay(reader.rules(match), stored.deal, stored.codes)
        replayed = Record.of(stored.deal, state, stored.forfeits)
    except (DecodeError, ValueError, LookupError, TypeError) as error:
        return f"it does not replay ({error})"
    if not state.is_over and not ends_early(state.seats, stored.forfeits):
        return "its moves stop before the end of the game"
    if replayed != stored:
        return (
            f"its moves give scores {replayed.scores} and ranks {replayed.ranks}, "
            f"but {stored.scores} and {stored.ranks} are stored"
        )
    return None


def _faults_of_tournament(
    session: Session, tournament: Tournament, everyone: Mapping[int, Player], reporter: Reporter
) -> Iterator[str]:
    stored = matches.count(session, matches.Filter(tournament=tournament.id))
    if stored != tournament.games_done:
        yield f"it played {tournament.games_done:,} games, but {stored:,} are stored"
    if stored > tournament.games:
        yield f"it planned {tournament.games:,} games, but {stored:,} are stored"
    plan = plans.of(session, tournament.id)
    if (plan or not tournament.finished) and sum(s.games(tournament.settings.seats) for s in plan) != tournament.games:
        yield f"its plan is not one of {tournament.games:,} games"
    sums, entered = scoring.sums_of(session, tournament, reporter), {}
    tallies = sums.tallies()
    with suppress(DecodeError):  # then every standing is reported
        entered = tournaments.entries(session, tournament.id)
    for game, bots in tournament.entrants.items():
        for bot in dict.fromkeys(bots):
            entry = entered.get((game, bot))
            if not entry or not _same(entry.tally, tallies[game, bot]):
                yield f"the standing of {everyone[bot].label} in {game} does not match its games"
    due: dict[tuple[Any, ...], tuple[float, ...]] = {}
    for key, values in (pairings.keyed(*found) for found in sums.pairs if tournament.rated):
        due[key] = tuple(map(add, due[key], values)) if key in due else values
    if not _same(pairings.of_tournament(session, tournament.id), due):
        yield "its sums for each pair of bots do not match its games"


def _differences_in_ratings(session: Session, everyone: Mapping[int, Player], reporter: Reporter) -> Iterator[str]:
    ledger, has = Ledger(), ratings.of_people(session)
    curves = {
        (point.game, point.player_id, point.match_id, point.day): ratings.skill_of(point)
        for point in ratings.all_curves(session)
    }
    wrong_curves = set()
    for batch in rating.steps(session, ledger, matches.EVERY, people.BEGINNING, reporter):
        for person, match, skill in batch:
            if not _same(curves.pop((match.game, person, match.id, match.day), None), skill):
                wrong_curves.add((match.game, person))
    for game, person in sorted(wrong_curves | {key[:2] for key in curves}):
        yield f"The rating curve of {_label(everyone, person)} in {game} is not that of their games."
    due = dict(ledger.skills)
    games = ratings.games_rated(session) | tournaments.games_played(session)
    for game in games - tournaments.games_awaiting_a_fit(session):
        has |= {(game, bot): skill for bot, skill in ratings.of_bots(session, game).items()}
        due |= {(game, bot): skill for bot, skill in bot_ratings.fitted(session, game).items()}
    for game, player in sorted(has.keys() | due.keys()):
        stored, right = has.get((game, player)), due.get((game, player))
        if not _same(stored, right):
            whose = f"{_label(everyone, player)} in {game}"
            told = f"{_told(stored)} is stored, but {_told(right)} is right"
            if _told(stored) == _told(right):
                told = "not all that is stored with it is right"
            yield f"Rating of {whose}: {told}."


def _label(everyone: Mapping[int, Player], player: int) -> str:
    return everyone[player].label if player in everyone else f"player {player}, who is unknown,"


def _same(one: Any, other: Any) -> bool:
    """But for the last digits, which can differ between machines and versions of Python."""
    if one == other:
        return True
    if isinstance(one, Struct) and type(one) is type(other):
        return _same(structs.astuple(one), structs.astuple(other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, tuple):
        return all(map(_same, one, other))
    return isinstance(one, float) and isinstance(other, float) and isclose(one, other, rel_tol=1e-7, abs_tol=1e-5)


def _told(skill: Skill | None) -> str:
    if skill is None:
        return "none"
    if not all(isinstance(value, int | float) for value in (skill.mu, skill.sigma, skill.points, skill.games)):
        return "something that is no rating"
    return f"{skill.mu:.4f} ± {skill.sigma:.4f} with {skill.points:g} points from {skill.games:,} games"
