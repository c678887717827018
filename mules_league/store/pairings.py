"""The sums for each pair of bots, from which their ratings and pooled standings come."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlmodel import Session

from mules_league.ratings.counting import PairSums

_SUMMED = PairSums._fields[2:]
_SUMS = ", ".join(f"sum({name})" for name in _SUMMED)
_COLUMNS = ", ".join(("tournament_id", "game", "day", "seats", "others", *PairSums._fields))
_NOT_VOID = "tournament_id NOT IN (SELECT id FROM tournament WHERE voided)"


class Place(NamedTuple):
    """Where and when some games were played."""

    tournament: int
    game: str
    day: str
    table: tuple[int, ...]


class Scope(NamedTuple):
    """Which games are to be rated. The days are in ISO form, and both are included."""

    seats: int | None = None
    since: str | None = None
    until: str | None = None


ALL = Scope()
_IN_SCOPE = f"{_NOT_VOID} AND seats = coalesce(?, seats) AND day BETWEEN coalesce(?, day) AND coalesce(?, day)"


def add(session: Session, sums: Iterable[tuple[Place, PairSums]], times: int = 1) -> None:
    """With `times` -1, take them out again."""
    rows = [(*key, *[times * value for value in values]) for key, values in (keyed(*found) for found in sums)]
    if not rows:
        return
    updates = ", ".join(f"{name} = {name} + excluded.{name}" for name in _SUMMED)
    statement = f"""
        INSERT INTO pairing ({_COLUMNS}) VALUES ({", ".join("?" * len(rows[0]))})
        ON CONFLICT (tournament_id, game, a, b, others, day) DO UPDATE SET {updates}
    """
    session.connection().exec_driver_sql(statement, rows)
    if times < 0:
        emptied = "DELETE FROM pairing WHERE tournament_id = ? AND games = 0"
        session.connection().exec_driver_sql(emptied, (rows[0][0],))


def keyed(place: Place, pair: PairSums) -> tuple[tuple[Any, ...], tuple[float, ...]]:
    """A row, as what tells it from the others and what is summed."""
    others = " ".join(str(bot) for bot in sorted(place.table) if bot not in (pair.a, pair.b))
    return (place.tournament, place.game, place.day, len(place.table), others, pair.a, pair.b), pair[2:]


def of_tournament(session: Session, tournament: int) -> dict[tuple[Any, ...], tuple[float, ...]]:
    """As `keyed` gives them."""
    rows = _rows(session, f"SELECT {_COLUMNS} FROM pairing WHERE tournament_id = ?", tournament)
    return {row[: -len(_SUMMED)]: row[-len(_SUMMED) :] for row in rows}


def forget(session: Session, tournament: int) -> None:
    session.connection().exec_driver_sql("DELETE FROM pairing WHERE tournament_id = ?", (tournament,))


def to_rate(session: Session, game: str, scope: Scope = ALL) -> list[tuple[Any, ...]]:
    """For each pair and table size: that size, the pair's first tournament, and its PairSums."""
    query = f"""
        SELECT seats, min(tournament_id), a, b, {_SUMS} FROM pairing NOT INDEXED
        WHERE game = ? AND {_IN_SCOPE}
        GROUP BY a, b, seats
    """
    return _rows(session, query, game, *scope)


def by_table(
    session: Session, game: str, tournaments: Collection[int], bots: Collection[int]
) -> Iterator[tuple[tuple[int, ...], PairSums]]:
    """Each pair at each table of these tournaments at which only these bots sat. A table is its bots, in order."""
    members = set(bots)
    query = f"""
        SELECT others, a, b, {_SUMS} FROM pairing
        WHERE tournament_id IN ({_listed(tournaments)}) AND game = ?
            AND +a IN ({_listed(bots)}) AND +b IN ({_listed(bots)})
        GROUP BY +a, +b, others
    """
    for others, *sums in _rows(session, query, game):
        table = tuple(sorted([*sums[:2], *map(int, others.split())]))
        if members.issuperset(table):
            yield table, PairSums._make(sums)


def meetings(
    session: Session, game: str, bot: int, scope: Scope, remove_luck: bool
) -> list[tuple[int, int, int, int, float]]:
    """The tournament, the opponent, the table size, the games and the bot's points in them."""
    points = "points - luck" if remove_luck else "points"
    query = f"""
        SELECT tournament_id, b, seats, games, {points} FROM pairing WHERE a = ? AND game = ? AND {_IN_SCOPE}
        UNION ALL
        SELECT tournament_id, a, seats, games, games - ({points}) FROM pairing WHERE b = ? AND game = ? AND {_IN_SCOPE}
    """
    return _rows(session, query, *(bot, game, *scope) * 2)


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(f"{number:d}" for number in numbers)


def _rows(session: Session, query: str, *values: object) -> list[Any]:
    """Plain tuples, which numpy takes several times faster than SQLAlchemy's rows."""
    session.flush()
    rows: Sequence[Any] = session.connection().exec_driver_sql(query, values).cursor.fetchall()
    return list(rows)
