"""Rows that only add up the others."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from mules_league.club.result import whole_number
from mules_league.club.sheets.columns import Columns, is_absent
from mules_league.club.sheets.headings import Heading, Role, words_of
from mules_league.club.sheets.rows import Row

_SUMMARY = re.compile(
    r"(sub)?totals?|sum|summe|gesamt|average|avg|mean|wins|won|losses|lost|played|games|points|pts|scores?"
    r"|rank(ing)?|place|position|standings?|overall|rating|tally|%"
)
_BESIDE_SUMMARY = re.compile(r"grand|running|final|season|win|rate|of|no|number|per|game|matches|so|far")
_STAGE = re.compile(r"(?i)final|semi|play.?off|decider|tie.?break|rematch")
_LABELS = (Role.DATE, Role.TIMESTAMP, Role.TIME, Role.GAME, Role.MATCH, Role.ROUND, Role.TABLE)
_REMARKS = (Role.OTHER, Role.UNKNOWN)


def without_totals(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """They have words like `Total wins` in place of the date or the round, or else in their first cell."""
    date = columns.date()
    labels = [at for role in _LABELS for at in columns.all(role)]
    remarks = {*columns.ignored, *(at for role in _REMARKS for at in columns.all(role))}

    def is_total(row: Row) -> bool:
        first = next(at for at, text in enumerate(row.cells) if text)
        undated = date is None or not row.cells[date]
        return any(_sums_up(row.cells[at]) for at in ([first, *labels] if undated and first in remarks else labels))

    return [row for row in rows if not is_total(row)]


@lru_cache(maxsize=1000)
def _sums_up(label: str) -> bool:
    words = [word for word in words_of(label) if not _BESIDE_SUMMARY.fullmatch(word)]
    return bool(words) and all(map(_SUMMARY.fullmatch, words))


def ends_in_odd_label(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether the last row has no date, and begins with a word where those above are numbered."""
    if not rows:
        return False
    *others, last = rows
    label, role = last.cells[0], columns.headings.get(0, Heading(Role.OTHER)).role
    if last.text(columns.date()) or role not in (Role.MATCH, Role.ROUND, *_REMARKS) or _STAGE.search(label):
        return False
    numbered = [bool(re.search(r"\d", row.cells[0])) for row in others if row.cells[0]]
    return not is_absent(label) and not re.search(r"\d", label) and set(numbered) == {True}


def bare_totals(rows: Sequence[Row], columns: Columns, used: Collection[int | None]) -> list[int]:
    """The lines of undated rows with the sums of the `used` columns: at the very end, or at the end of most days."""
    date = columns.date()
    days: list[list[Row]] = []
    for row in rows:
        if not days or (date is not None and row.cells[date]):
            days.append([])
        days[-1].append(row)
    long_days = [day for day in days if len(day) > 2]
    lines = [day[-1].line for day in long_days if _adds_up(day[-1], day[:-1], used)]
    lines = lines if len(lines) > len(long_days) / 2 else []
    if days and len(days[-1]) > 1 and _adds_up(rows[-1], rows[:-1], used):
        lines.append(rows[-1].line)
    return lines


def _adds_up(row: Row, above: Sequence[Row], used: Collection[int | None]) -> bool:
    numbers = {at: whole_number(row.cells[at]) for at in used if at is not None and row.cells[at]}
    sums = {at: sum(whole_number(other.cells[at]) or 0 for other in above) for at in numbers}
    return len(above) > 1 and bool(numbers) and numbers == sums
