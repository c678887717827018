"""What only people's games need: their order of play, former names, and the sheets that they came from."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, delete, func, tuple_, update
from sqlmodel import Session, col, select

from mules_league.ratings.people import ClubMatch
from mules_league.ratings.skill import Skill
from mules_league.store.matches import OF_PEOPLE, Filter
from mules_league.store.ratings import skill_of
from mules_league.store.tables import Alias, CurvePoint, Match, Player, Rating, Sheet

Moment = tuple[str, int]
"""A day, and a match's id: people's games are rated in this order."""
BEGINNING: Moment = ("", 0)


def to_rate(session: Session, wanted: Filter, start: Moment = BEGINNING) -> tuple[Iterator[ClubMatch], int]:
    """People's matches that are not void, in the order in which they are rated; and how many they are."""
    where = [OF_PEOPLE, ~col(Match.voided), _from(start), *wanted.conditions()]
    query = select(*[getattr(Match, name) for name in ClubMatch._fields]).where(*where)
    in_order = query.order_by(col(Match.game), col(Match.day), col(Match.id)).execution_options(yield_per=1000)
    count = session.exec(select(func.count()).select_from(Match).where(*where)).one()
    return map(ClubMatch._make, session.connection().execute(in_order)), count


def wind_back(session: Session, game: str, start: Moment) -> dict[tuple[str, int], Skill]:
    """Forget the ratings of all who played from this moment on. Gives those that they had just before it."""
    later = select(Match.players).where(OF_PEOPLE, Match.game == game, _from(start))
    seated = {player for players in session.exec(later) for player in players}
    skills = {}
    for person in seated.intersection(session.exec(select(Player.id).where(Player.version == 0))):
        curve = (col(CurvePoint.player_id) == person) & (col(CurvePoint.game) == game)
        before = tuple_(col(CurvePoint.day), col(CurvePoint.match_id)) < start
        last = session.exec(select(CurvePoint).where(curve, before).order_by(col(CurvePoint.games).desc()).limit(1))
        kept = 0
        for point in last:
            skills[game, person], kept = skill_of(point), point.games
        session.exec(delete(CurvePoint).where(curve, col(CurvePoint.games) > kept))
        session.exec(delete(Rating).where(col(Rating.player_id) == person, col(Rating.game) == game))
    return skills


def _from(start: Moment) -> ColumnElement[Any]:
    return tuple_(col(Match.day), col(Match.id)) >= start


def former_names(session: Session) -> dict[str, str]:
    """From the key of each former name to that of the current one."""
    return {alias.key: alias.current_key for alias in session.exec(select(Alias))}


def note_new_name(session: Session, old_key: str, new_key: str) -> None:
    session.exec(delete(Alias).where(col(Alias.key) == new_key))
    session.exec(update(Alias).where(col(Alias.current_key) == old_key).values(current_key=new_key))
    session.merge(Alias(key=old_key, current_key=new_key))


def remove(session: Session, person: Player) -> None:
    session.delete(person)


def sheets_at(session: Session, path: str) -> set[int]:
    return set(session.exec(select(Sheet.id).filter_by(path=path)))


def keep_sheet(session: Session, number: int | None, path: str) -> int:
    """Note the path of this sheet, or of a new one. Gives its id."""
    sheet = session.merge(Sheet(id=number, path=path) if number else Sheet(path=path))
    session.flush()
    return sheet.id
