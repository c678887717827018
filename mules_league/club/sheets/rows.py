"""A row of text, and the cells in it that a spreadsheet failed to work out."""

import re
from string import ascii_uppercase
from typing import NamedTuple

from mules_league.errors import InputError

NO_VALUE = "#FORMULA!"
"""Stands for a formula that was saved without its result."""
_ERROR = re.compile(r"#[A-ZÄÖÜ¡¿][A-Z/0_]+[!?]|#N/?[AVD]|#GETTING_DATA|#{3,}|Err:\d{3}")


def is_error(text: str) -> bool:
    return text.startswith(("#", "Err:")) and _ERROR.fullmatch(text) is not None


def column_name(at: int) -> str:
    """`A` for 0, and `AA` for 26."""
    before, letter = divmod(at, 26)
    return (column_name(before - 1) if before else "") + ascii_uppercase[letter]


class Row(NamedTuple):
    line: int
    cells: list[str]

    def text(self, at: int | None) -> str:
        """The cell, or nothing if the sheet has no such column. Raises InputError for one like `#REF!`."""
        text = "" if at is None else self.cells[at]
        if at is None or not is_error(text):
            return text
        cell = f"Cell {column_name(at)}{self.line}"
        if text == NO_VALUE:
            raise InputError(f"{cell} has a formula without a value. Open the file in a spreadsheet, and save it.")
        raise InputError(f"{cell} has the error {text}. Correct it, or empty it.")
