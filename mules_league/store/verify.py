"""Checking a league against its own matches."""

from collections.abc import Iterator
from math import isclose
from typing import Any

from msgspec import DecodeError, to_builtins
from sqlmodel import Session, col, select

from mules_league.games import GAMES
from mules_league.games.protocol import ranks_of
from mules_league.games.record import Record, ends_early, replay
from mules_league.ratings.ledger import Ledger, Skill
from mules_league.store import matches, players, ratings, tournaments
from mules_league.store.ratings import Track
from mules_league.store.tables import Match, Tournament


def differences(session: Session, track: Track) -> Iterator[str]:
    """Whatever is not as it should be, a line each."""
    damage = session.connection().exec_driver_sql("PRAGMA quick_check").scalars().all()
    if damage != ["ok"]:
        yield from (f"The file is damaged: {line}" for line in damage)
        return
    sound = True
    reader = matches.Reader(session)
    for match in track(matches.stream(session), matches.count(session), "Replaying"):
        if fault := _fault_in(match, reader):
            sound = False
            yield f"Match {match.id}: {fault}."
    try:
        yield from _derived_differences(session, track)
    except (ValueError, LookupError, ArithmeticError):
        if sound:
            raise
        yield "The ratings cannot be rebuilt from such matches."


def repair(session: Session, track: Track) -> None:
    """Work out the standings and the ratings afresh from the matches."""
    for tournament in session.exec(select(Tournament)).all():
        tournaments.rebuild_tallies(session, tournament, track)
    ratings.rebuild_bots(session, track)
    ratings.rebuild_people(session, track)


def _fault_in(match: Match, reader: matches.Reader) -> str | None:
    if match.game not in GAMES or len(match.players) != len(match.ranks):
        return "its game, players and ranks do not fit together"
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


def _derived_differences(session: Session, track: Track) -> Iterator[str]:
    everyone = players.everyone(session)
    for tournament in session.exec(select(Tournament)).all():
        played = col(Match.tournament_id) == tournament.id
        if (found := matches.count(session, played)) != tournament.games_done:
            yield f"Tournament {tournament.id}: it played {tournament.games_done:,} games, but {found:,} are stored."
        tallies = tournaments.recount(track(matches.stream(session, played), found, "Counting"))
        for (game, bot), entry in tournaments.entries(session, tournament.id).items():
            if not _same(to_builtins(entry.tally), to_builtins(tallies[game, bot])):
                yield f"Tournament {tournament.id}: the standing of {everyone[bot].label} in {game} is not its games'."
    rebuilt, stored = Ledger(), ratings.load(session)
    for where, by_day in ((ratings.RATES_BOTS, False), (ratings.RATES_PEOPLE, True)):
        for result in ratings.results(session, where, by_day=by_day, track=track):
            rebuilt.add(result)
            rebuilt.curve.clear()
    for game, player in sorted(rebuilt.skills.keys() | stored.skills.keys()):
        has, due = stored.skills[game, player], rebuilt.skills[game, player]
        if not _same(to_builtins(has), to_builtins(due)):
            yield f"Rating of {everyone[player].label} in {game}: {_told(has)} is stored, but {_told(due)} is right."


def _same(one: Any, other: Any) -> bool:
    """But for the last digits, which can differ between machines and versions of Python."""
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, tuple | list):
        return all(map(_same, one, other))
    return isclose(one, other, rel_tol=1e-7, abs_tol=1e-6)


def _told(skill: Skill) -> str:
    return f"{skill.mu:.4f} ± {skill.sigma:.4f} with {skill.points:g} points from {skill.games:,} games"
