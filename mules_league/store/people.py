"""What only people's games need: their order of play, and people's names and former names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import json
from sqlalchemy import ColumnElement, Select, bindparam, delete, func, insert, tuple_, update
from sqlmodel import Session, col, select

from mules_league.ratings.people import ClubMatch
from mules_league.ratings.skill import Skill
from mules_league.store import matches
from mules_league.store.matches import OF_PEOPLE, Filter
from mules_league.store.ratings import skill_of
from mules_league.store.tables import Alias, Appearance, CurvePoint, Match, Player, Rating

Moment = tuple[str, int, int]
"""A match's day, position and id: people's games are rated in this order."""
BEGINNING: Moment = ("", 0, 0)
_ORDER = (col(Match.day), col(Match.position), col(Match.id))


def among(values: Iterable[int | str]) -> Select[Any]:
    """For `in_`, with any number of values: SQLite limits the parameters of a statement."""
    return select(func.json_each(json.encode(list(values)).decode()).table_valued("value"))


def to_rate(session: Session, wanted: Filter, start: Moment = BEGINNING) -> tuple[Iterator[ClubMatch], int]:
    """People's matches that are not void, in the order in which they are rated; and how many they are."""
    where = [OF_PEOPLE, ~col(Match.voided), _from(start), *wanted.conditions()]
    query = select(*[getattr(Match, name) for name in ClubMatch._fields]).where(*where)
    in_order = query.order_by(col(Match.game), *_ORDER).execution_options(yield_per=1000)
    count = session.exec(select(func.count()).select_from(Match).where(*where)).one()
    return map(ClubMatch._make, session.connection().execute(in_order)), count


def wind_back(session: Session, game: str, start: Moment) -> dict[tuple[str, int], Skill]:
    """Forget the ratings of all who played from this moment on. Gives those that they had just before it."""
    later = [OF_PEOPLE, col(Match.game) == game, col(Match.day) >= start[0], _from(start)]
    seated = {player for players in session.exec(select(Match.players).where(*later)) for player in players}
    people = select(Player.id).where(Player.version == 0, col(Player.id).in_(among(seated)))
    curves = col(CurvePoint.player_id).in_(people) & (col(CurvePoint.game) == game)
    run = session.connection().execute
    run(delete(CurvePoint).where(curves, col(CurvePoint.match_id).in_(select(Match.id).where(*later))))
    run(delete(Rating).where(col(Rating.player_id).in_(people), col(Rating.game) == game))
    # Beside max(), SQLite takes the other columns from the row that has the maximum.
    last_points = select(CurvePoint, func.max(CurvePoint.games)).where(curves).group_by(col(CurvePoint.player_id))
    return {(game, point.player_id): skill_of(point) for point in run(last_points)}  # type: ignore[arg-type]


def _from(start: Moment) -> ColumnElement[Any]:
    return tuple_(*_ORDER) >= start


def of_days(session: Session, days: Collection[str], games: Collection[str]) -> dict[str, list[Match]]:
    """Read-only rows of people's matches, void ones too, in the order of play."""
    query = select(Match).where(OF_PEOPLE, col(Match.game).in_(games), col(Match.day).in_(among(days)))
    found: dict[str, list[Any]] = defaultdict(list)
    for match in session.connection().execute(query.order_by(*_ORDER)):
        found[match.day].append(match)
    return found


def put_in_order(session: Session, days: Iterable[Sequence[int]]) -> None:
    """Each is all the matches of one day."""
    set_each(session, [{"number": match, "position": at} for day in days for at, match in enumerate(day)])


def set_each(session: Session, changes: Sequence[Mapping[str, Any]]) -> None:
    """Each has a match's `number`, and values for the same columns. None of them may be one that appearances use."""
    if changes:
        session.connection().execute(update(Match).where(col(Match.id) == bindparam("number")), changes)


def stream_as_played(session: Session, wanted: Filter) -> Iterator[Match]:
    """As `matches.stream`, except that each day's games of people come in the order of play."""
    moved = select(Match.day).where(OF_PEOPLE, Match.position > 0)
    query = select(Match).where(OF_PEOPLE, col(Match.day).in_(moved), *wanted.conditions()).order_by(*_ORDER)
    by_day: dict[str, list[Any]] = defaultdict(list)
    for row in session.connection().execute(query):
        by_day[row.day].append(row)
    turns = {day: iter(rows) for day, rows in by_day.items()}
    for match in matches.stream(session, wanted):
        yield next(turns[match.day]) if match.tournament_id is None and match.day in turns else match


def everyone(session: Session) -> list[Player]:
    """Read-only rows, which are several times quicker than models."""
    return list(session.connection().execute(select(Player)))  # type: ignore[arg-type]


def add(session: Session, players: Sequence[Mapping[str, Any]]) -> None:
    if players:
        session.connection().execute(insert(Player), [{"games": [], **player} for player in players])


def last_day(session: Session, person: int) -> str:
    """Of their matches, void or not."""
    return session.exec(select(func.max(Match.day)).join(Appearance).where(Appearance.player_id == person)).one() or ""


def bring_back(session: Session, retired: Collection[int]) -> None:
    """Before the matches that bring them back are stored."""
    since = func.coalesce(Player.back_after, select(func.coalesce(func.max(Match.id), 0)).scalar_subquery())
    session.exec(update(Player).where(col(Player.id).in_(among(retired))).values(active=True, back_after=since))


def review_returns(session: Session) -> None:
    """Whoever came back by playing is active only while such a match counts."""
    for person in session.exec(select(Player).where(col(Player.back_after).is_not(None))).all():
        latest = select(func.max(Match.day)).join(Appearance).where(Appearance.player_id == person.id)
        is_later = col(Match.id) > (person.back_after or 0)
        before = session.exec(latest.where(~is_later)).one()
        since = session.exec(latest.where(is_later, ~col(Match.voided))).one()
        person.active = since is not None and since >= (before or "")


def former_names(session: Session) -> dict[str, str]:
    """From the key of each former name to that of the current one."""
    return {alias.key: alias.current_key for alias in session.exec(select(Alias))}


def note_new_name(session: Session, old_key: str, new_key: str) -> None:
    session.exec(delete(Alias).where(col(Alias.key) == new_key))
    session.exec(update(Alias).where(col(Alias.current_key) == old_key).values(current_key=new_key))
    session.merge(Alias(key=old_key, current_key=new_key))
