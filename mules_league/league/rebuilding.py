"""Working out afresh whatever follows from the matches."""

from mules_league.club import rating
from mules_league.progress import Reporter
from mules_league.store import appearances, tournaments
from mules_league.store.database import Session
from mules_league.tournament import bot_ratings


def rebuild(session: Session, reporter: Reporter, *, everything: bool) -> None:
    """The ratings with all that they rest on. `everything` adds the standings and the index of players' matches."""
    if everything:
        with reporter.step("Indexing", None):
            appearances.rebuild(session)
    for tournament in tournaments.every(session):
        from mules_league.tournament import scoring  # which a new league does without

        scoring.rebuild(session, tournament, reporter, tallies=everything)
    bot_ratings.refit_all(session)
    rating.rebuild(session, reporter)
