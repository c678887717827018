"""The ways in which a sheet can say who played, and how they did."""

from collections.abc import Collection, Sequence
from typing import Protocol

from mules_league.club.sheets.columns import Columns
from mules_league.club.sheets.drafts import Seat
from mules_league.club.sheets.layouts.column_per_player import ColumnPerPlayer
from mules_league.club.sheets.layouts.pairs import Pairs
from mules_league.club.sheets.layouts.places import Places
from mules_league.club.sheets.layouts.row_per_player import RowPerPlayer
from mules_league.club.sheets.layouts.sides import sides_of
from mules_league.club.sheets.rows import Row


class Layout(Protocol):
    description: str
    """Completes "The sheet is read as"."""
    used: set[int | None]
    """The columns that it reads."""

    def read(self, row: Row) -> tuple[list[Seat], str]:
        """The row's players, and whom it names as the winner. No players if nothing was played."""


def recognise(columns: Columns, rows: Sequence[Row], known: Collection[str]) -> Layout:
    """`known` are the keys of the league's players."""
    sides = [] if RowPerPlayer.is_plain(columns) else sides_of(columns)
    return (
        Pairs.of(columns, sides)
        or Places.of(columns, sides, known)
        or RowPerPlayer.of(columns)
        or ColumnPerPlayer(columns, rows, known)
    )
