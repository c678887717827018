"""Keeping the stored ratings in step with the matches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import structs
from sqlalchemy import ColumnElement, delete, insert, tuple_
from sqlmodel import Session, col, select

from mules_league.ratings.ledger import Ledger, Result, Skill
from mules_league.store.matches import OF_PEOPLE, count
from mules_league.store.tables import CurvePoint, Match, Player, Rating, Tournament

Track = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Wraps a long loop in a progress bar, given its length and a name for it."""

_RATED = col(Tournament.rated) & ~col(Tournament.voided)
# `+ 0` keeps SQLite on the table's own order. By the index, it would have to sort every match.
RATES_BOTS = (col(Match.tournament_id) + 0).in_(select(Tournament.id).where(_RATED)) & ~col(Match.voided)
RATES_PEOPLE = OF_PEOPLE & ~col(Match.voided)
_POINTS_HELD = 20_000


def untracked(items: Iterable[Any], total: int, what: str) -> Iterable[Any]:
    return items


def skill_of(row: Rating | CurvePoint) -> Skill:
    return Skill(row.mu, row.sigma, row.games, row.points, row.forfeits)


def load(session: Session, players: Iterable[int] | None = None) -> Ledger:
    query = select(Rating) if players is None else select(Rating).where(col(Rating.player_id).in_(players))
    ledger = Ledger()
    row: Any
    for row in session.connection().execute(query):
        ledger.skills[row.game, row.player_id] = skill_of(row)
    return ledger


def save(session: Session, ledger: Ledger) -> None:
    skills = [
        {"game": game, "player_id": player, **structs.asdict(skill)} for (game, player), skill in ledger.skills.items()
    ]
    points = [
        {"game": result.game, "player_id": player, "match_id": result.id, "day": result.day, **structs.asdict(skill)}
        for player, result, skill in ledger.curve
    ]
    for table, rows in ((Rating, skills), (CurvePoint, points)):
        if rows:
            session.connection().execute(insert(table).prefix_with("OR REPLACE"), rows)
    ledger.curve.clear()


def results(session: Session, where: ColumnElement[bool], *, by_day: bool, track: Track) -> Iterator[Result]:
    """Matches in the order in which they are rated: people's by day, bots' as they were stored."""
    order = (col(Match.game), col(Match.day), col(Match.id)) if by_day else (col(Match.id),)
    query = select(*[getattr(Match, name) for name in Result._fields]).where(where).order_by(*order)
    rows = session.connection().execute(query.execution_options(yield_per=1000))
    return map(Result._make, track(rows, count(session, where), "Rating"))


def rebuild_bots(session: Session, track: Track) -> None:
    _forget(session, col(Player.version) > 0)
    _rate(session, Ledger(), results(session, RATES_BOTS, by_day=False, track=track))


def rebuild_people(session: Session, track: Track) -> None:
    _forget(session, col(Player.version) == 0)
    _rate(session, Ledger(), results(session, RATES_PEOPLE, by_day=True, track=track))


def rerate_people(session: Session, game: str, day: str, match: int, track: Track = untracked) -> None:
    """After a change at this match: wind the ratings back to just before it, and rate what follows."""
    later = (col(Match.game) == game) & (tuple_(col(Match.day), col(Match.id)) >= (day, match))
    seated = {player for players in session.exec(select(Match.players).where(OF_PEOPLE, later)) for player in players}
    ledger = Ledger()
    for person in seated.intersection(session.exec(select(Player.id).where(Player.version == 0))):
        curve = (col(CurvePoint.player_id) == person) & (col(CurvePoint.game) == game)
        before = tuple_(col(CurvePoint.day), col(CurvePoint.match_id)) < (day, match)
        last = session.exec(select(CurvePoint).where(curve, before).order_by(col(CurvePoint.games).desc()).limit(1))
        kept = 0
        for point in last:
            ledger.skills[game, person], kept = skill_of(point), point.games
        session.exec(delete(CurvePoint).where(curve, col(CurvePoint.games) > kept))
        session.exec(delete(Rating).where(col(Rating.player_id) == person, col(Rating.game) == game))
    _rate(session, ledger, results(session, RATES_PEOPLE & later, by_day=True, track=track))


def _forget(session: Session, whom: ColumnElement[bool]) -> None:
    for table in (Rating, CurvePoint):
        session.exec(delete(table).where(col(table.player_id).in_(select(Player.id).where(whom))))


def _rate(session: Session, ledger: Ledger, matches: Iterable[Result]) -> None:
    for result in matches:
        ledger.add(result)
        if len(ledger.curve) > _POINTS_HELD:
            save(session, ledger)
    save(session, ledger)
