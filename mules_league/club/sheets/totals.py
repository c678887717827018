"""Rows that only add up the others."""

import re
from collections.abc import Collection, Sequence

from mules_league.club.result import whole_number
from mules_league.club.sheets.columns import Columns
from mules_league.club.sheets.headings import Role
from mules_league.club.sheets.rows import Row

_LABEL = re.compile(r"(?i)((grand |sub)?totals?|sum|average|summe|gesamt):?")


def without_totals(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """They have a word like `Total` in place of the date, or else in their first cell, unless that is a name."""
    date = columns.date()
    names = {at for at, heading in columns.headings.items() if heading.role is Role.PLAYER}

    def is_total(row: Row) -> bool:
        at = date if date is not None and row.cells[date] else next(at for at, text in enumerate(row.cells) if text)
        return at not in names and bool(_LABEL.fullmatch(row.cells[at]))

    return [row for row in rows if not is_total(row)]


def ends_in_bare_total(rows: Sequence[Row], columns: Columns, used: Collection[int | None]) -> bool:
    """Whether the last row has no date, and the sums of the `used` columns."""
    *others, last = rows
    if len(others) < 2 or last.text(columns.date()):
        return False
    numbers = {at: whole_number(last.cells[at]) for at in used if at is not None and last.cells[at]}
    sums = {at: sum(whole_number(row.cells[at]) or 0 for row in others) for at in numbers}
    return bool(numbers) and numbers == sums
