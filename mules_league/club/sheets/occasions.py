"""Which game a row is of, when it was played, and at which table. Every layout says that in the same way."""

import difflib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from mules_league.club import dates
from mules_league.club.result import whole_number
from mules_league.club.sheets.columns import Columns, is_absent
from mules_league.club.sheets.headings import Role, words_of
from mules_league.club.sheets.options import SheetOptions
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.names import game_named


class Occasion(NamedTuple):
    game: str
    moment: datetime
    round: str
    match: str
    table: str

    @property
    def label(self) -> str | None:
        """What tells it from the day's other matches: its number, time, round and table, with tabs between."""
        time = self.moment.time().isoformat() if self.moment.hour or self.moment.minute else ""
        return "\t".join((self.match, time, self.round, self.table)).rstrip("\t") or None


class _Cells(NamedTuple):
    date: str = ""
    game: str = ""
    time: str = ""
    round: str = ""
    table: str = ""
    match: str = ""


class Occasions:
    """Reads rows from the top down, since what is written only once holds for the rows below."""

    def __init__(self, columns: Columns, rows: Sequence[Row], options: SheetOptions, row_per_player: bool) -> None:
        self._options, self._row_per_player = options, row_per_player
        date_at = columns.date()
        self._at = [date_at, *map(columns.one, (Role.GAME, Role.TIME, Role.ROUND, Role.TABLE, Role.MATCH))]
        self._is_form = bool(columns.all(Role.TIMESTAMP))
        self._needs_number = row_per_player and bool(columns.all(Role.MATCH))
        self._has_pm = any(map(dates.says_pm, columns.filled(columns.one(Role.TIME))))
        self._above = _Cells()
        self._read, self._read_date = cache(self._occasion), cache(dates.read_date)
        self.other_games: dict[int, str] = {}
        """The names of games that are not the league's, by line."""
        if date_at is None and options.date is None:
            raise InputError("The sheet has no `date` column. Add one, or pass the day, like `--date 2026-03-14`.")
        if date_at is not None and options.date is not None:
            raise InputError(f"The sheet has its own dates, under {columns.titles[date_at]!r}. Leave out `--date`.")
        if not columns.all(Role.GAME) and options.game is None:
            choice = " or ".join(f"`--game {game}`" for game in GAMES)
            raise InputError(f"The sheet has no `game` column. Add one, or pass {choice}.")
        first_lines: dict[str, int] = {}
        if date_at is not None:
            for row in rows:
                first_lines.setdefault(row.cells[date_at], row.line)
        self._order = options.dates or dates.order_of(first_lines)

    @property
    def latest_match(self) -> str:
        """The match number of the row last read, even if it had a fault."""
        return _plain(self._above.match)

    def read(self, row: Row) -> Occasion | None:
        """None for a row of some other game."""
        cells = _Cells(*["" if at is None else row.text(at) for at in self._at])
        cells = self._above = cells if cells == self._above else self._filled_in(cells)
        if cells.game and _is_another_game(cells.game):
            self.other_games[row.line] = cells.game
            return None
        if self._needs_number and not cells.match:
            raise InputError("It has no match number.")
        return self._read(cells)

    def _filled_in(self, cells: _Cells) -> _Cells:
        above = self._above
        if cells.date not in ("", above.date) or (self._is_form and not self._row_per_player):
            return cells
        if self._row_per_player and all(own in ("", upper) for own, upper in zip(cells, above, strict=True)):
            return above
        game = cells.game or ("" if cells.date else above.game)
        table = cells.table or (above.table if self._row_per_player else "")
        return _Cells(above.date, game, cells.time or above.time, cells.round or above.round, table, cells.match)

    def _occasion(self, cells: _Cells) -> Occasion:
        if not (day := cells.date or self._options.date):
            raise InputError("It has no date.")
        game, wanted = game_named(cells.game) if cells.game else self._options.game, self._options.game
        if game is None:
            raise InputError("It names no game. Fill it in, or pass `--game GAME`.")
        if wanted not in (None, game):
            raise InputError(f"It says {game}, but `--game` says {wanted}. Leave out `--game`.")
        moment = self._read_date(day, self._order)
        if not is_absent(cells.time):
            if (time := dates.time_of_day(cells.time)) is None:
                raise InputError(f"{cells.time[:40]!r} is not a time of day. Write it like 19:30.")
            if self._has_pm and dates.could_be_pm(cells.time):
                raise InputError(f"{cells.time} could be morning or evening. Add am or pm, as other rows do.")
            moment = datetime.combine(moment, time)
        return Occasion(game, moment, _plain(cells.round), _plain(cells.match), _plain(cells.table))


def _plain(label: str) -> str:
    number = whole_number(label)
    return label if number is None else str(number)


@cache
def _is_another_game(text: str) -> bool:
    """Not if it could be one of ours, misspelt or cut short: that row is reported, and not passed over."""
    words = words_of(text)
    for game in GAMES:
        parts = game.split("-")
        initials = "".join(part[0] for part in parts)
        if "".join(words) == initials or any(difflib.get_close_matches(word, parts, cutoff=0.8) for word in words):
            return False
        if difflib.get_close_matches("".join(words), ["".join(parts)]):
            return False
    return any(word.isalpha() for word in words) and "".join(words) not in ("ditto", "same")
