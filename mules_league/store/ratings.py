"""The stored ratings, of bots and people, and people's curves."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import structs
from sqlalchemy import delete
from sqlmodel import Session, col, select

from mules_league.ratings.people import Step
from mules_league.ratings.skill import BotSkill, Skill
from mules_league.store.database import LAGGING_RATINGS
from mules_league.store.tables import CurvePoint, Rating

_OF_BOTS = col(Rating.group).is_not(None)


def skill_of(row: Rating | CurvePoint) -> Skill:
    return Skill(row.mu, row.sigma, row.games, row.points, row.forfeits)


def may_lag(session: Session) -> bool:
    """Whether this reader takes the stored ratings even while games wait to be rated."""
    return bool(session.info.get(LAGGING_RATINGS))


def of_bots(session: Session, game: str) -> dict[int, BotSkill]:
    rows = session.connection().execute(select(Rating).where(_OF_BOTS, Rating.game == game))
    return {r.player_id: BotSkill(r.mu, r.sigma, r.games, r.points, r.forfeits, r.group, r.clear_of) for r in rows}


def games_rated(session: Session) -> set[str]:
    return set(session.exec(select(Rating.game).distinct()))


def replace_bots(session: Session, game: str, skills: Mapping[int, BotSkill]) -> None:
    session.exec(delete(Rating).where(_OF_BOTS, col(Rating.game) == game))
    rows = [(game, bot, *structs.astuple(skill)) for bot, skill in skills.items()]
    _save(session, Rating, ["game", "player_id", *BotSkill.__struct_fields__], rows)


def of_people(session: Session, players: Iterable[int] | None = None) -> dict[tuple[str, int], Skill]:
    """By game and player."""
    query = select(Rating).where(~_OF_BOTS)
    if players is not None:
        query = query.where(col(Rating.player_id).in_(players))
    return {(row.game, row.player_id): skill_of(row) for row in session.connection().execute(query)}  # type: ignore[arg-type]


def save_people(session: Session, skills: Mapping[tuple[str, int], Skill]) -> None:
    rows = [(game, player, *structs.astuple(skill)) for (game, player), skill in skills.items()]
    _save(session, Rating, ["game", "player_id", *Skill.__struct_fields__], rows)


def save_steps(session: Session, steps: Iterable[Step]) -> None:
    rows = [(match.game, player, match.id, match.day, *structs.astuple(skill)) for player, match, skill in steps]
    _save(session, CurvePoint, ["game", "player_id", "match_id", "day", *Skill.__struct_fields__], rows)


def forget_people(session: Session) -> None:
    session.exec(delete(Rating).where(~_OF_BOTS))
    session.exec(delete(CurvePoint))


def curve(session: Session, person: int, game: str) -> list[CurvePoint]:
    query = select(CurvePoint).filter_by(player_id=person, game=game).order_by(col(CurvePoint.games))
    return list(session.connection().execute(query))  # type: ignore[arg-type]


def all_curves(session: Session) -> Iterator[CurvePoint]:
    yield from session.connection().execute(select(CurvePoint))  # type: ignore[misc]


def _save(session: Session, table: type[Rating | CurvePoint], columns: list[str], rows: list[tuple[Any, ...]]) -> None:
    """Past SQLAlchemy, which would take longer over a row than SQLite does."""
    if rows:
        names, marks = ", ".join(f'"{name}"' for name in columns), ", ".join("?" * len(columns))
        statement = f"INSERT OR REPLACE INTO {table.__tablename__} ({names}) VALUES ({marks})"
        session.connection().exec_driver_sql(statement, rows)
