"""From a sheet's rows to results. It has either a row for each player, or a column for each player."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import compress, pairwise

from mules_league.club import dates
from mules_league.club.result import Entered, Name, checked, read_name, whole_number
from mules_league.club.sheets.cells import Grid, Row, meaning
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.games.protocol import ranks_of
from mules_league.names import game_named, key_of
from mules_league.ratings.skill import Belief
from mules_league.text import counted, from_cell

_SUMS = re.compile(r"(?i)((grand |sub)?totals?|sum|average|summe|gesamt):?")
"""What stands in place of the date in a row that only adds up the others."""
_MEANT_AS_NUMBER = re.compile(r"[=+-]?\d+([.,]\d*|st|nd|rd|th|[=?*])?|[OolI]")
_ABSENT = {"", "-", "–", "—", "n/a", "na", "#n/a", "null", "none", "nan"}


@dataclass
class Sheet:
    results: list[Entered] = field(default_factory=list)
    """In the order in which they were played."""
    problems: dict[int, str] = field(default_factory=dict)
    """By line."""
    notes: list[str] = field(default_factory=list)
    wordy_columns: list[str] = field(default_factory=list)
    """Headings that could be players', but have no number below them."""


@dataclass
class _Table:
    """The rows of one match, as they are gathered."""

    line: int
    label: str | None
    moment: datetime
    game: str
    names: list[Name] = field(default_factory=list)
    ranks: list[int] = field(default_factory=list)
    scores: list[int] = field(default_factory=list)
    yardsticks: list[Belief | None] = field(default_factory=list)


def read_sheet(grid: Grid, game: str | None, date_order: str | None, cells: str | None, ignore: Sequence[str]) -> Sheet:
    """`cells` says whether a column for each player holds `scores` or `ranks`."""
    unwanted = {key_of(heading): heading for heading in ignore}
    for key in unwanted.keys() - set(map(key_of, grid.header)):
        raise InputError(f"The sheet has no column {unwanted[key]!r} to ignore. It has {', '.join(grid.header)}.")
    kept = [key_of(heading) not in unwanted for heading in grid.header]
    if unwanted:
        rows = [(line, [*compress(row, kept), *row[len(kept) :]]) for line, row in grid.rows]
        grid = Grid(list(compress(grid.header, kept)), [row for row in rows if any(row[1])])
    return _Reader(grid, game, date_order, cells).read()


class _Reader:
    def __init__(self, grid: Grid, game: str | None, date_order: str | None, cells: str | None) -> None:
        self._sheet, self._header, self._game, self._cells = Sheet(), grid.header, game, cells
        self._at = _find_columns(grid.header)
        if "date" not in self._at:
            raise InputError("The sheet's date column cannot be ignored.")
        if "game" not in self._at and game is None:
            raise InputError(f"The sheet has no `game` column. Add one, or pass --game {' or '.join(GAMES)}.")
        self._rows = list(self._padded(grid.rows))
        first_lines = {cells[self._at["date"]]: line for line, cells in reversed(self._rows)}
        order = date_order or dates.order_of(dict(reversed(first_lines.items())))
        self._date: Callable[[str], datetime] = cache(lambda text: dates.read_date(text, order))
        self._game_named = cache(game_named)

    def read(self) -> Sheet:
        tables = self._a_row_each() if "player" in self._at else self._a_column_each()
        for table in _in_order_of_play(tables):
            try:
                day = table.moment.date().isoformat()
                if any(0 < len(values) < len(table.names) for values in (table.ranks, table.scores)):
                    raise InputError("Some players of this match have a rank or a score, and some have none.")
                ranks, scores = table.ranks or None, table.scores or None
                result = checked(table.game, day, table.names, ranks, scores, refereed=any(table.yardsticks))
            except InputError as error:
                self._sheet.problems.setdefault(table.line, error.message)
            else:
                result.yardsticks, result.label, result.line = (table.yardsticks or None, table.label, table.line)
                self._sheet.results.append(result)
        return self._sheet

    def _padded(self, rows: list[Row]) -> Iterator[Row]:
        """Rows as wide as the header, and an empty cell more to stand in for any missing column."""
        width, bot_games = len(self._header), set()
        exported = {"tournament", "bot_mu", "match"} <= self._at.keys()
        for line, cells in rows:
            if any(cells[width:]):
                self._sheet.problems[line] = (
                    "It has more cells than the header. Put quotation marks round a name with a comma."
                )
                continue
            cells = cells[:width] + [""] * (1 + max(0, width - len(cells)))
            if exported and self._cell(cells, "tournament"):
                bot_games.add(self._cell(cells, "match"))
            else:
                yield line, cells
        if bot_games:
            self._sheet.notes.append(
                f"{counted(len(bot_games), 'tournament game')} left out: bots are rated only by the league's own "
                "tournaments. `league backup` copies a whole league."
            )

    def _cell(self, cells: list[str], column: str) -> str:
        return cells[self._at.get(column, -1)]

    def _table(self, line: int, label: str, day: str, game: str) -> _Table:
        if not day:
            raise InputError("It has no date.")
        named = self._game_named(game) if game else self._game
        if named is None:
            raise InputError("It names no game. Fill it in, or pass --game.")
        if self._game not in (None, named):
            raise InputError(f"It says {named}, but --game says {self._game}. Leave out --game.")
        number = whole_number(label)
        return _Table(line, (label if number is None else str(number)) or None, self._date(day), named)

    def _a_row_each(self) -> list[_Table]:
        if "match" not in self._at or not {"rank", "score"} & self._at.keys():
            raise InputError("With a `player` column, the sheet also needs `match`, and `rank` or `score`.")
        tables: dict[tuple[object, ...], _Table] = {}
        by_text: dict[tuple[str, ...], _Table] = {}
        spoilt, above = set(), ("", "", "")
        at_match, at_date, at_game = (self._at.get(column, -1) for column in ("match", "date", "game"))
        for line, cells in self._rows:
            label, day, game = cells[at_match], cells[at_date], cells[at_game]
            if label in ("", above[0]) and day in ("", above[1]):  # merged cells, or written only once
                label, day, game = above[0], above[1], game or above[2]
            above = label, day, game
            try:
                if above not in by_text:
                    if not label:
                        raise InputError("It has no match number.")
                    new = self._table(line, *above)
                    by_text[above] = tables.setdefault((new.label, new.moment.date(), new.game), new)
                self._seat(by_text[above], cells)
            except InputError as error:
                self._sheet.problems[line] = error.message
                spoilt.add(label)
        parts = Counter(table.label for table in tables.values())
        for table in tables.values():
            if len(table.names) == 1 and parts[table.label] > 1:
                self._sheet.problems.setdefault(
                    table.line, f"No other row of match {table.label} has this date and game."
                )
        # A match with a bad row would only be reported again, as short of players.
        incomplete = {id(table) for (label, *_), table in by_text.items() if label in spoilt}
        return [table for table in tables.values() if id(table) not in incomplete]

    def _seat(self, table: _Table, cells: list[str]) -> None:
        if not (player := self._cell(cells, "player")):
            raise InputError("It names no player.")
        rank, score, mu = self._cell(cells, "rank"), self._cell(cells, "score"), self._cell(cells, "bot_mu")
        if not rank and not score:
            raise InputError(f"{player} has no {'rank' if 'rank' in self._at else 'score'}.")
        table.names.append(read_name(from_cell(player)))
        if rank:
            table.ranks.append(_number(rank, "rank"))
        if score:
            table.scores.append(_number(score, "score"))
        table.yardsticks.append(_belief(mu, self._cell(cells, "bot_sigma")) if mu else None)

    def _a_column_each(self) -> list[_Table]:
        columns, tables = self._player_columns(), []
        for line, cells in self._rows:
            if _SUMS.fullmatch(self._cell(cells, "date") or next(filter(None, cells))):
                continue
            try:
                table = self._table(line, *(self._cell(cells, column) for column in ("match", "date", "game")))
                values, what = (table.ranks, "rank") if self._cells == "ranks" else (table.scores, "score")
                for at, name in columns.items():
                    if cells[at].lower() not in _ABSENT:
                        table.names.append(name)
                        values.append(_number(cells[at], f"{what} of {name.text}"))
                if table.names:  # or else a date that was filled in ahead
                    tables.append(table)
            except InputError as error:
                self._sheet.problems[line] = error.message
        if self._cells is None and tables and all(_could_be_ranks(table.scores) for table in tables):
            if len(tables) > 2 or any(max(table.scores) not in GAMES[table.game].possible_scores for table in tables):
                raise InputError("Every row looks like ranks, not scores. Pass --cells ranks or --cells scores.")
            self._sheet.notes.append("The cells are read as scores. If they are places, pass --cells ranks.")
        return tables

    def _player_columns(self) -> dict[int, Name]:
        columns, ignored = {}, []
        for at, heading in enumerate(self._header):
            if at in [self._at.get(column) for column in ("match", "date", "game")]:
                continue
            filled = {cells[at] for _, cells in self._rows if cells[at].lower() not in _ABSENT}
            numeric = any(map(_MEANT_AS_NUMBER.fullmatch, filled))
            if numeric and not heading and at > 0:
                raise InputError(f"Column {at + 1} has numbers but no heading. Put the player's name above it.")
            if numeric and heading and not meaning(heading):
                columns[at] = read_name(from_cell(heading))
            elif filled and heading:
                ignored.append(heading)
        self._sheet.wordy_columns = [heading for heading in ignored if not meaning(heading)]
        if self._rows and len(columns) < 2:
            raise InputError("The sheet needs a `player` column, or a column of scores for each player.")
        if ignored:
            self._sheet.notes.append(f"These columns are not taken for players: {', '.join(ignored)}.")
        return columns


def _find_columns(header: list[str]) -> dict[str, int]:
    """A column's own name goes before a synonym, such as `match` before `id`."""
    candidates: dict[str, list[int]] = {}
    for at, heading in enumerate(header):
        if (column := meaning(heading)) and column != "other":
            candidates.setdefault(column, []).append(at)
    found = {}
    for column, places in candidates.items():
        best = [at for at in places if header[at].casefold() == column] or places
        if len(best) > 1:
            headings = " and ".join(repr(header[at]) for at in best)
            raise InputError(f"The columns {headings} could each be the {column}. Rename or remove one.")
        found[column] = best[0]
    return found


def _in_order_of_play(tables: list[_Table]) -> list[_Table]:
    """By date; within one by match number, or else as listed, from the bottom if the newest is first."""
    numbers = [whole_number(table.label or "") for table in tables]
    steps = [later.moment < earlier.moment for earlier, later in pairwise(tables) if later.moment != earlier.moment]
    if None not in numbers:
        tables = sorted(tables, key=lambda table: int(table.label or 0))
    elif sum(steps) > len(steps) / 2:
        tables = tables[::-1]
    return sorted(tables, key=lambda table: table.moment)


def _could_be_ranks(values: list[int]) -> bool:
    return values == ranks_of([-value for value in values]) or set(values) == set(range(1, len(set(values)) + 1))


def _number(text: str, what: str) -> int:
    number = whole_number(text)
    if number is None:
        raise InputError(f"The {what} is {text[:40]!r}, but must be a whole number.")
    return number


def _belief(mu: str, sigma: str) -> Belief:
    try:
        belief = float(from_cell(mu).replace(",", ".")), float(sigma.replace(",", "."))
        if abs(belief[0]) < 1000 and 1e-6 < belief[1] < 1000:
            return belief
    except ValueError:
        pass
    raise InputError(f"A bot's rating cannot be {mu[:20]!r} with a sigma of {sigma[:20]!r}.")
