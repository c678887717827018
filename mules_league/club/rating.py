"""Keeping people's ratings in step with their matches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Protocol

from mules_league.progress import SILENT, Reporter
from mules_league.ratings.people import Ledger, Step
from mules_league.ratings.skill import Skill
from mules_league.store import people, ratings
from mules_league.store.database import Session
from mules_league.store.matches import EVERY, Filter
from mules_league.store.pairings import ALL, Scope
from mules_league.store.people import BEGINNING, Moment

_STEPS_HELD = 20_000


class Dated(Protocol):
    game: str
    day: str


def skills(session: Session, game: str, scope: Scope = ALL) -> dict[int, Skill]:
    """By player. Within a scope everybody starts afresh."""
    if scope == ALL:
        return {person: skill for (name, person), skill in ratings.of_people(session).items() if name == game}
    return {person: own[-1].skill for person, own in steps_within(session, game, scope).items()}


def steps_within(session: Session, game: str, scope: Scope) -> dict[int, list[Step]]:
    """Each person's ratings from just these games."""
    ledger, by_person = Ledger(), defaultdict(list)
    for match in people.to_rate(session, Filter(game=game, since=scope.since, until=scope.until))[0]:
        if scope.seats in (None, len(match.players)):
            ledger.add(match)
    for step in ledger.steps:
        by_person[step.player].append(step)
    return by_person


def rebuild(session: Session, reporter: Reporter) -> None:
    ratings.forget_people(session)
    _rate_and_store(session, Ledger(), EVERY, BEGINNING, reporter)


def rerate(session: Session, game: str, start: Moment, reporter: Reporter = SILENT) -> None:
    """After a change at this match: wind the ratings back to just before it, and rate what follows."""
    ledger = Ledger()
    ledger.skills.update(people.wind_back(session, game, start))
    _rate_and_store(session, ledger, Filter(game=game), start, reporter)


def rerate_days(session: Session, changed: Iterable[Dated], reporter: Reporter) -> None:
    """After changes to these matches: rate each game afresh from the first of their days."""
    first: dict[str, str] = {}
    for match in changed:
        first[match.game] = min(match.day, first.get(match.game, match.day))
    for game, day in first.items():
        rerate(session, game, (day, 0, 0), reporter)


def steps(session: Session, ledger: Ledger, wanted: Filter, start: Moment, reporter: Reporter) -> Iterator[list[Step]]:
    """Rate the matches, and give the steps in batches."""
    for match in reporter.track(*people.to_rate(session, wanted, start), "Rating"):
        ledger.add(match)
        if len(ledger.steps) > _STEPS_HELD:
            yield ledger.steps
            ledger.steps = []
    yield ledger.steps


def _rate_and_store(session: Session, ledger: Ledger, wanted: Filter, start: Moment, reporter: Reporter) -> None:
    for batch in steps(session, ledger, wanted, start, reporter):
        ratings.save_steps(session, batch)
    ratings.save_people(session, ledger.skills)
