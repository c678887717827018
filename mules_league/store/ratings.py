"""The stored ratings, of bots and people, and people's curves."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import structs
from sqlalchemy import delete, insert
from sqlmodel import Session, col, select

from mules_league.ratings.people import Step
from mules_league.ratings.skill import BotSkill, Skill
from mules_league.store.tables import CurvePoint, Rating

_OF_BOTS = col(Rating.group).is_not(None)


def skill_of(row: Rating | CurvePoint) -> Skill:
    return Skill(row.mu, row.sigma, row.games, row.points, row.forfeits)


def of_bots(session: Session, game: str) -> dict[int, BotSkill]:
    rows = session.connection().execute(select(Rating).where(_OF_BOTS, Rating.game == game))
    return {r.player_id: BotSkill(r.mu, r.sigma, r.games, r.points, r.forfeits, r.group, r.clear_of) for r in rows}


def games_rated(session: Session) -> set[str]:
    return set(session.exec(select(Rating.game).distinct()))


def replace_bots(session: Session, game: str, skills: Mapping[int, BotSkill]) -> None:
    session.exec(delete(Rating).where(_OF_BOTS, col(Rating.game) == game))
    _save(session, Rating, [{"game": game, "player_id": bot, **structs.asdict(skill)} for bot, skill in skills.items()])


def of_people(session: Session, players: Iterable[int] | None = None) -> dict[tuple[str, int], Skill]:
    """By game and player."""
    query = select(Rating).where(~_OF_BOTS)
    if players is not None:
        query = query.where(col(Rating.player_id).in_(players))
    return {(row.game, row.player_id): skill_of(row) for row in session.connection().execute(query)}  # type: ignore[arg-type]


def save_people(session: Session, skills: Mapping[tuple[str, int], Skill]) -> None:
    rows = [{"game": game, "player_id": player, **structs.asdict(skill)} for (game, player), skill in skills.items()]
    _save(session, Rating, rows)


def save_steps(session: Session, steps: Iterable[Step]) -> None:
    rows = [
        {"game": match.game, "player_id": player, "match_id": match.id, "day": match.day, **structs.asdict(skill)}
        for player, match, skill in steps
    ]
    _save(session, CurvePoint, rows)


def forget_people(session: Session) -> None:
    session.exec(delete(Rating).where(~_OF_BOTS))
    session.exec(delete(CurvePoint))


def curve(session: Session, person: int, game: str) -> list[CurvePoint]:
    query = select(CurvePoint).filter_by(player_id=person, game=game).order_by(col(CurvePoint.games))
    return list(session.connection().execute(query))  # type: ignore[arg-type]


def all_curves(session: Session) -> Iterator[CurvePoint]:
    yield from session.connection().execute(select(CurvePoint))  # type: ignore[misc]


def _save(session: Session, table: type[Rating | CurvePoint], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table).prefix_with("OR REPLACE"), rows)
