"""Storing, finding and reading matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, exists, func
from sqlmodel import Session, col, select

from mules_league.errors import InputError
from mules_league.games import GAMES, Rules
from mules_league.games.record import Record
from mules_league.store import appearances
from mules_league.store.database import numbered
from mules_league.store.tables import Appearance, GameOptions, Json, Match, Player, Tournament, as_json

Columns = dict[str, Any]
"""Some of the values of a Match, by name."""
MOST_COUNTED = 10_000
_JSON_COLUMNS = {column.name for column in Match.metadata.tables["match"].columns if isinstance(column.type, Json)}

OF_PEOPLE = col(Match.tournament_id).is_(None)
_DISQUALIFIED = select(Player.id).where(Player.disqualified)
_SEAT = Appearance.metadata.tables["appearance"].alias().c
NOT_VOID = ~col(Match.voided) & (
    OF_PEOPLE
    | col(Match.tournament_id).in_(select(Tournament.id).where(~col(Tournament.voided)))
    & ~exists().where(_SEAT.player_id.in_(_DISQUALIFIED), _SEAT.match_id == Match.id)
)


def layout_id(session: Session, options: dict[str, Any]) -> int:
    layout = session.exec(select(GameOptions).where(GameOptions.options == options)).first() or GameOptions(
        options=options
    )
    session.add(layout)
    session.flush()
    return layout.id


def columns_of(record: Record) -> Columns:
    """The columns of a Match that hold a refereed game."""
    return {
        "deal": record.deal or None,
        "events": record.events,
        "scores": record.scores,
        "ranks": record.ranks,
        "forfeits": record.forfeits or None,
    }


def add(session: Session, rows: Sequence[Columns]) -> None:
    """Store new matches, all with the same keys, and set each row's `id`."""
    if not rows:
        return
    last = last_id(session)
    for number, row in enumerate(rows, last + 1):
        row["id"] = number
    # Column by column, and past SQLAlchemy, which would take longer over a row than SQLite does.
    columns = {"voided": [False] * len(rows)} | {name: [row[name] for row in rows] for name in rows[0]}
    for name in columns.keys() & _JSON_COLUMNS:
        columns[name] = list(map(as_json, columns[name]))
    statement = f"INSERT INTO match ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    session.connection().exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))
    appearances.add(session, last + 1, last + len(rows))


def change(session: Session, match: Match, values: Columns) -> None:
    appearances.remove(session, match)
    for column, value in values.items():
        setattr(match, column, value)
    session.flush()
    appearances.add(session, match.id, match.id)


def get(session: Session, number: int) -> Match:
    return numbered(session, Match, number, "matches")


@dataclass(frozen=True)
class Filter:
    players: Sequence[Player] = ()
    """Any of these; `lost` and `forfeited` then mean by them."""
    game: str | None = None
    tournament: int | None = None
    people: bool = False
    lost: bool = False
    forfeited: bool = False
    void: bool = True
    """Whether void matches pass."""
    since: str | None = None
    until: str | None = None
    """Days, in ISO form. Both are included."""
    block: int | None = None
    tournaments: bool = False
    """Only their games, as `people` is only the others."""
    numbers: Sequence[int] | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        """All but those on players."""
        where: list[ColumnElement[bool]] = [OF_PEOPLE] if self.people else []
        if self.tournaments:
            where.append(~OF_PEOPLE)
        if self.numbers is not None:
            where.append(col(Match.id).in_(self.numbers))
        if not self.void:
            where.append(NOT_VOID)
        if self.game:
            # `+ ""` keeps SQLite off the index of games where a narrower one serves.
            where.append((col(Match.game) + "" if self.people or self.tournament else col(Match.game)) == self.game)
        if self.tournament is not None:
            where.append(col(Match.tournament_id) == self.tournament)
        if self.since:
            where.append(col(Match.day) >= self.since)
        if self.until:
            where.append(col(Match.day) <= self.until)
        if self.block is not None:
            where.append(col(Match.block) == self.block)
        if self.forfeited:
            where.append(col(Match.forfeits).is_not(None))
        return where

    def seat_conditions(self) -> list[ColumnElement[bool]]:
        asked = (col(Appearance.lost), self.lost), (col(Appearance.forfeited), self.forfeited)
        return [column.is_(True) for column, wanted in asked if wanted]


EVERY = Filter()


def stream(session: Session, wanted: Filter = EVERY) -> Iterator[Match]:
    """Read-only rows, which are several times quicker than models, a few at a time and in the order of entry."""
    query = _of_players(select(Match), wanted).order_by(col(Match.id)).execution_options(yield_per=1000)
    yield from session.connection().execute(query)  # type: ignore[misc]


def count(session: Session, wanted: Filter = EVERY) -> int:
    return int(session.connection().execute(_of_players(select(func.count()).select_from(Match), wanted)).scalar_one())


def _of_players(query: Select[Any], wanted: Filter) -> Select[Any]:
    if wanted.players:
        theirs = select(Appearance.match_id).where(*wanted.seat_conditions())
        query = query.where(
            col(Match.id).in_(theirs.where(col(Appearance.player_id).in_([p.id for p in wanted.players])))
        )
    return query.where(*wanted.conditions())


def latest(session: Session, wanted: Filter, limit: int) -> list[Match]:
    """The last matches entered that pass the filter, newest first."""
    queries = _newest_first(session, select(Match).limit(limit), wanted)
    found: dict[int, Any] = {row.id: row for query in queries for row in session.connection().execute(query)}
    return [found[number] for number in sorted(found, reverse=True)[:limit]]


def _newest_first(session: Session, query: Any, wanted: Filter) -> list[Any]:
    """One query for each of the players, since each then reads only as far back as it must."""
    query = query.where(*wanted.conditions())
    if not wanted.players:
        return [query.order_by(col(Match.id).desc())]
    query = query.join(Appearance).where(*wanted.seat_conditions()).order_by(col(Appearance.match_id).desc())
    if wanted.tournament is not None:
        first, last = id_range(session, wanted.tournament)
        query = query.where(col(Appearance.match_id).between(first, last))
    return [query.where(col(Appearance.player_id) == player.id) for player in wanted.players]


class Selection(NamedTuple):
    matches: list[Match]
    total: int | None
    """How many pass the filter. None if they are over MOST_COUNTED, and were not counted."""


def last_played(session: Session, wanted: Filter, limit: int) -> Selection:
    """By date, for people's games, which are entered in any order."""
    order = col(Match.day).desc(), col(Match.position).desc(), col(Match.id).desc()
    rows = session.connection().execute(_of_players(select(Match), wanted).order_by(*order).limit(limit))
    return Selection(list(rows), count(session, wanted))  # type: ignore[arg-type]


def varied(session: Session, wanted: Filter, limit: int) -> Selection:
    """The last match at each table, since a tournament plays long runs at one. It takes one player at most."""
    (query,) = _newest_first(session, select(Match.id, Match.players), wanted)
    recent, run = query.limit(MOST_COUNTED + 1).subquery(), session.connection().execute
    seatings = run(select(func.max(recent.c.id), recent.c.players, func.count()).group_by(recent.c.players)).all()
    total = sum(games for _, _, games in seatings)
    last_at = {frozenset(players): number for number, players, _ in sorted(seatings, key=lambda row: row[0])}
    numbers = sorted(last_at.values(), reverse=True)
    if len(numbers) < min(limit, total):
        numbers += [number for number, _ in run(query.limit(limit)) if number not in numbers]
    chosen = latest(session, Filter(numbers=numbers[:limit]), limit) if numbers else []
    chosen.sort(key=lambda match: match.day, reverse=True)
    return Selection(chosen, total if total <= MOST_COUNTED else None)


def id_range(session: Session, tournament: int) -> tuple[int, int]:
    first, last = (
        session.exec(select(end(Match.id)).where(Match.tournament_id == tournament)).one() or 0
        for end in (func.min, func.max)
    )
    return first, last


class Reader:
    """Turns stored matches back into games."""

    def __init__(self, session: Session) -> None:
        self._layouts: dict[int | None, dict[str, Any]] = {
            row.id: row.options for row in session.exec(select(GameOptions))
        }
        self._rules: dict[tuple[str, int | None, int], Rules] = {}

    def rules(self, match: Match) -> Rules:
        if match.events is None:
            raise InputError(f"Match {match.id} was entered as a result, so it has no moves. Choose one played here.")
        key = match.game, match.layout_id, len(match.players)
        if key not in self._rules:
            self._rules[key] = GAMES[match.game](len(match.players), self._layouts[match.layout_id])
        return self._rules[key]

    @staticmethod
    def record(match: Match) -> Record:
        return Record(match.deal or {}, match.events or b"", match.scores or [], match.ranks, match.forfeits or [])


def last_id(session: Session) -> int:
    return session.exec(select(func.max(Match.id))).one() or 0
