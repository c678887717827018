"""Changing what counts of a tournament: voiding its games, and benching a bot."""

from collections.abc import Sequence

from mules_league.errors import ConflictError, UsageError
from mules_league.names import split_version
from mules_league.store import matches, players, tournaments
from mules_league.store.database import Session
from mules_league.store.tables import Match, Tournament
from mules_league.tournament import bot_ratings, scoring


def void_matches(session: Session, chosen: Sequence[Match], void: bool) -> None:
    """Take tournaments' matches out, or put them back."""
    for match in chosen:
        with scoring.recounting(session, matches.Filter(tournament=match.tournament_id, block=match.block)):
            matches.change(session, match, {"voided": void})
    if chosen:
        bot_ratings.refit(session, {match.game for match in chosen})


def void_tournament(session: Session, number: int, void: bool) -> bool:
    """Gives False if it was so already."""
    tournament = tournaments.get(session, number)
    if tournament.voided == void:
        return False
    if not void and tournament.rated and (twin := tournaments.twin_of(session, tournament.fingerprint)):
        raise ConflictError(
            f"Tournament {twin.id} has since played the same games, which must not count twice. Void it first."
        )
    tournament.voided = void
    if tournament.rated:
        bot_ratings.refit(session, tournament.entrants)
    return True


def void_bot(session: Session, name: str, void: bool) -> bool:
    """Disqualify all of its versions, or let them count again. Gives False if it was so already."""
    if split_version(name)[1] is not None:
        raise UsageError(f"A bot is disqualified with all its versions, so leave out the number in {name}.")
    versions = players.versions_of(session, players.find_bot(session, name).name)
    if versions[0].disqualified == void:
        return False
    with scoring.recounting(session, matches.Filter(versions)):
        for version in versions:
            version.disqualified = void
    bot_ratings.refit_all(session)
    return True


def bench(session: Session, label: str, benched: bool) -> Tournament:
    """In the latest unfinished tournament. Gives that."""
    tournament = tournaments.latest_unfinished(session)
    if tournament is None:
        raise ConflictError("No tournament is unfinished. `league retire NAME` keeps a bot out of the next.")
    entries = tournaments.entries(session, tournament.id, [version.id for version in players.find_all(session, label)])
    if not entries:
        raise ConflictError(f"{label} is not in tournament {tournament.id}. `league standings` lists those that are.")
    for entry in entries.values():
        entry.benched = benched
    return tournament
