"""The board of Run, Mule, Run: its spaces, its arrows and the steps between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mules_league.games.protocol import Colour

LANES = "abcdefg"
MIN_ROWS, MAX_ROWS = 5, 99
MAX_NAME = 40
LEFT, RIGHT = 0, 1
_ARROW_COLOURS = {"R": Colour.RED, "Y": Colour.YELLOW, "B": Colour.BLUE, "G": Colour.GREEN, "W": None}


class Space(NamedTuple):
    row: int
    lane: int
    """0 to 6, for the lanes a to g."""

    def __str__(self) -> str:
        return f"{LANES[self.lane]}{self.row}"

    @property
    def number(self) -> int:
        """The same on every board: four numbers to a row."""
        return self.row * 4 + self.lane // 2

    def step(self, side: int, rows: int = 1) -> Space:
        """The next space on that side: forward, or back with `rows` -1. At the edge it is two rows away."""
        lane = self.lane + (1 if side == RIGHT else -1)
        if 0 <= lane < len(LANES):
            return Space(self.row + rows, lane)
        return Space(self.row + 2 * rows, self.lane)


class Arrow(NamedTuple):
    colour: Colour | None
    """None for white."""
    side: int
    """LEFT or RIGHT."""

    def __str__(self) -> str:
        return (self.colour or "white")[0].upper() + "<>"[self.side]


def spaces_in(row: int) -> list[Space]:
    return [Space(row, lane) for lane in range(row % 2, len(LANES), 2)]


class Board:
    """Made from the `name`, `mud_from_row` and `rows` of a board file. Raises ValueError for a bad one."""

    def __init__(self, layout: Mapping[str, Any]) -> None:
        name, mud_from_row, rows = layout.get("name"), layout.get("mud_from_row"), layout.get("rows")
        if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise ValueError(f"`name` must be text of 1 to {MAX_NAME} printable characters")
        if type(mud_from_row) is not int or not 3 <= mud_from_row <= MAX_ROWS:
            raise ValueError(f"`mud_from_row` must be a whole number from 3 to {MAX_ROWS}")
        if not isinstance(rows, list) or not all(isinstance(row, str) for row in rows):
            raise ValueError("`rows` must be a list of strings, one for each row")
        if len(rows) % 2 == 0 or not MIN_ROWS <= len(rows) <= MAX_ROWS:
            raise ValueError(f"it has {len(rows)} rows, but needs an odd number from {MIN_ROWS} to {MAX_ROWS}")
        self.name = name
        self.mud_from_row = mud_from_row
        self.goal_row = len(rows) - 1
        self.arrows: dict[Space, Arrow] = {}
        for row, text in enumerate(rows):
            self._read_row(row, text.upper().split())

    def _read_row(self, row: int, cells: Sequence[str]) -> None:
        spaces = spaces_in(row)
        if len(cells) != len(spaces):
            raise ValueError(f"row {row} has {len(cells)} spaces, but needs {len(spaces)}, set apart by blanks")
        for space, cell in zip(spaces, cells, strict=True):
            if row == 0:
                if cell != "..":
                    raise ValueError(f"row 0 is the start, so {space} must be '..', not {cell[:20]!r}")
            elif len(cell) == 2 and cell[0] in _ARROW_COLOURS and cell[1] in "<>":
                self.arrows[space] = Arrow(_ARROW_COLOURS[cell[0]], "<>".index(cell[1]))
            else:
                raise ValueError(
                    f"row {row} has {cell[:20]!r} on {space}, but an arrow is R, Y, B, G or W, then < or >"
                )

    def is_mud(self, space: Space) -> bool:
        return self.mud_from_row <= space.row < self.goal_row

    @property
    def layout(self) -> dict[str, Any]:
        """The board as a record holds it, evenly spaced."""
        rows = [
            "  " * (row % 2) + "  ".join(str(self.arrows.get(space, "..")) for space in spaces_in(row))
            for row in range(self.goal_row + 1)
        ]
        return {"name": self.name, "mud_from_row": self.mud_from_row, "rows": rows}
