"""From a file to results: find the header, recognise the layout, read each row, and put the matches in order."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from msgspec import structs

from mules_league.club.result import Entered
from mules_league.club.sheets import drafts, joining, order, totals, unread
from mules_league.club.sheets.columns import HEADER_TESTS, Columns, heads_standings, marks_a_tie
from mules_league.club.sheets.drafts import Draft
from mules_league.club.sheets.grid import HEADER_WITHIN, Grid, read_grid
from mules_league.club.sheets.headings import Role
from mules_league.club.sheets.layouts import recognise
from mules_league.club.sheets.layouts.column_per_player import LAYOUTS, ColumnPerPlayer
from mules_league.club.sheets.layouts.pairs import Pairs
from mules_league.club.sheets.layouts.row_per_player import RowPerPlayer
from mules_league.club.sheets.occasions import Occasions
from mules_league.club.sheets.options import SheetOptions
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.text import counted

MOST_PROBLEMS = 10


@dataclass
class Reading:
    layout: str
    """Completes "The sheet is read as"."""
    tab: str | None
    tabs: Sequence[str]
    results: list[Entered] = field(default_factory=list)
    """In the order in which they were played."""
    problems: dict[int, str] = field(default_factory=dict)
    """By line."""
    notes: list[str] = field(default_factory=list)

    def refuse_problems(self) -> None:
        if not self.problems:
            return
        lines = [f"Line {line}: {self.problems[line]}" for line in sorted(self.problems)[:MOST_PROBLEMS]]
        if more := len(self.problems) - len(lines):
            lines.append(f"… and {counted(more, 'more line')}.")
        if len(self.problems) > len(self.results) and (more or not self.results):
            lines.append(
                f"Most rows fail when the sheet is read as {self.layout}. If that is wrong, mend the headings."
            )
        raise InputError("\n".join([*lines, "Nothing was imported. Correct the sheet and import it again."]))


def read_sheet(path: Path, options: SheetOptions, known: Collection[str] = ()) -> Reading:
    """Raises InputError for a fault of the whole sheet, and lists those of single rows. `known` are players' keys."""
    grid = read_grid(path, HEADER_TESTS, tab=options.tab, encoding=options.encoding, aside=heads_standings)
    if grid is None:
        raise InputError(f"{path} has no header in its first {HEADER_WITHIN} rows. It needs {LAYOUTS}.")
    return _Reader(grid, options, known).read()


class _Reader:
    def __init__(self, grid: Grid, options: SheetOptions, known: Collection[str]) -> None:
        self._options, self._columns = options, Columns(grid, options.ignore, options.players)
        self._notes, self._known = list(grid.notes), known
        self._is_export = all(map(self._columns.all, (Role.TOURNAMENT, Role.BOT_MU, Role.MATCH)))
        rows = self._without_bots_games(grid.rows)
        self._rows = totals.without_totals(rows, self._columns)
        if summaries := {row.line for row in rows} - {row.line for row in self._rows}:
            self._notes.append(f"{counted(len(summaries), 'row')} left out as totals, from line {min(summaries)}.")
        self._layout = recognise(self._columns, self._rows, known)
        self._row_per_player = isinstance(self._layout, RowPerPlayer)
        self._occasions = Occasions(self._columns, self._rows, options, self._row_per_player)
        self._sheet = Reading(self._layout.description, grid.tab, grid.tabs, notes=self._notes)
        self._tie_at = None if self._row_per_player else self._columns.one(Role.TIE)
        self._unplayed: list[int] = []
        self._spoilt: set[str] = set()

    def read(self) -> Reading:
        found = self._joined_drafts() if self._row_per_player else list(self._drafts())
        for draft in found:
            if draft.winner:
                with self._blame(draft.line):
                    drafts.mark_winners(draft)
        if not self._is_export:
            self._check_whole_sheet(found)
        numbers_are = drafts.meaning_of_numbers(found, self._options.cells)
        if self._is_export:  # it lists each day in the order of play, which may not be that of the numbers
            found.sort(key=attrgetter("occasion.moment"))
        else:
            found = order.in_order_of_play(found, self._options.newest)
        for draft in found:
            with self._blame(draft.line):
                result = drafts.result_of(draft, numbers_are)
                result.label = None if self._is_export else result.label  # another league's numbers tell nothing
                self._sheet.results.append(result)
        times = self._columns.filled(self._columns.one(Role.TIME))
        for draft in order.suspiciously_early(found, times, self._options.newest) if times else ():
            self._sheet.problems[draft.line] = (
                f"At {draft.occasion.moment:%H:%M} it would come before a game that is listed above it. Correct the "
                "time or the date, move the row, or pass `--ignore COLUMN` for the times to keep the sheet's order."
            )
        self._remark_on_what_is_left_out(found)
        return self._sheet

    def _check_whole_sheet(self, found: list[Draft]) -> None:
        columns = self._columns
        has_opponents = any(side == "opponent" for _, side in columns.headings.values())
        if has_opponents and isinstance(self._layout, Pairs) and drafts.is_listed_from_both_sides(found):
            raise InputError(
                "Each game seems to be listed twice, once for each player. Keep one row of each; "
                "if they are different games, head the names `Player 1` and `Player 2`."
            )
        passed_over = unread.unread_columns(columns, self._layout.used)
        unread.check_unread(columns, passed_over, self._rows, found, self._known)
        if titles := ", ".join(filter(None, (columns.titles[at] for at in passed_over))):
            self._notes.append(f"These columns are not read: {titles}.")

    @contextmanager
    def _blame(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._sheet.problems.setdefault(line, error.message)

    def _without_bots_games(self, rows: list[Row]) -> list[Row]:
        if not self._is_export:
            return rows
        tournament, match = self._columns.one(Role.TOURNAMENT), self._columns.one(Role.MATCH)
        if left_out := {row.text(match) for row in rows if row.text(tournament)}:
            self._notes.append(
                f"{counted(len(left_out), 'tournament game')} left out: bots are rated only by the league's own "
                "tournaments. `league backup` copies a whole league."
            )
        return [row for row in rows if not row.text(tournament)]

    def _drafts(self) -> Iterator[Draft]:
        summaries = {} if self._row_per_player else self._possible_summaries()
        for row in self._rows:
            try:
                if any(row.cells[len(self._columns.titles) :]):
                    raise InputError(
                        "It has more cells than the header. Put quotation marks round a name with a comma."
                    )
                if row.line in summaries:
                    raise InputError(summaries[row.line])
                if occasion := self._occasions.read(row):
                    seats, winner = self._layout.read(row)
                    if not self._is_export and not isinstance(self._layout, ColumnPerPlayer):
                        drafts.check_names(seats, self._known)
                    if marks_a_tie(row.text(self._tie_at)):  # whoever stands under `Winner` then did not win
                        seats, winner = [structs.replace(seat, rank=None) for seat in seats], "tie"
                    if seats or winner:
                        yield Draft(row.line, occasion, seats, winner)
                    else:
                        self._unplayed.append(row.line)
            except InputError as error:
                self._sheet.problems[row.line] = error.message
                self._spoilt.add(self._occasions.latest_match)

    def _possible_summaries(self) -> dict[int, str]:
        """A problem for each row that could be a game or a sum of games, by line."""
        lines = totals.bare_totals(self._rows, self._columns, self._layout.used)
        found = dict.fromkeys(lines, "It has no date, and adds up the rows above. Write `Total` or a date in it.")
        if isinstance(self._layout, ColumnPerPlayer) and totals.ends_in_odd_label(self._rows, self._columns):
            line, (label, *_) = self._rows[-1]
            found[line] = f"{label[:40]!r} could be a game or a summary. Number it like the others, or write `Total`."
        return found

    def _joined_drafts(self) -> list[Draft]:
        matches = joining.joined(self._drafts(), has_time_column=bool(self._columns.all(Role.TIME)))
        # A match with a bad row would only be reported again, as short of players.
        whole = [match for match in matches if match.occasion.match not in self._spoilt]
        self._sheet.problems |= joining.strays(whole)
        return whole

    def _remark_on_what_is_left_out(self, found: list[Draft]) -> None:
        others = self._occasions.other_games
        if others:
            line, names = min(others), ", ".join(list(dict.fromkeys(name[:40] for name in others.values()))[:5])
            if not found and not self._sheet.problems:
                raise InputError(
                    f"No row is of {' or '.join(GAMES)}: the sheet has {names}. "
                    "If that column does not name the game, pass `--ignore COLUMN` for it, and `--game GAME`."
                )
            self._notes.append(f"{counted(len(others), 'row')} left out as another game, from line {line}: {names}.")
        if self._unplayed:
            count = counted(len(self._unplayed), "row")
            self._notes.append(f"{count} left out for having no result, from line {self._unplayed[0]}.")
