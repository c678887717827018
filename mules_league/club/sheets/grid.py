"""From a file to its header and its rows of text. Nothing here knows what the sheet is about."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from mules_league.club.sheets import delimited, workbooks
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError

MAX_BYTES = 64 * 2**20
MAX_ROWS = 1_000_000
HEADER_WITHIN = 50
"""Rows: what comes above the header is taken for a title."""

HeaderTest = Callable[[list[str], list[str]], bool]
"""Whether a row is the header, given its cells and those of the row below."""


@dataclass
class Grid:
    header: Row
    rows: list[Row]
    """Those below the header that are not empty, each at least as wide as it."""
    tab: str | None = None
    tabs: Sequence[str] = ()
    """All those of the workbook."""
    notes: Sequence[str] = ()


def read_grid(
    path: Path,
    tests: Sequence[HeaderTest],
    *,
    tab: str | None = None,
    encoding: str | None = None,
    aside: HeaderTest | None = None,
) -> Grid | None:
    """The table below the first row that passes a test, or None. A test is tried only if those before it fail.

    Tables on several tabs are an error, except for those whose header passes `aside`.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Split it, and import the parts.")
    if path.suffix.lower() in workbooks.SUFFIXES:
        return _from_workbook(path, tests, tab, aside)
    return _from_text(path, tests, encoding)


def _from_workbook(path: Path, tests: Sequence[HeaderTest], tab: str | None, aside: HeaderTest | None) -> Grid | None:
    with workbooks.opened(path, tab) as book:
        tops = {name: _top(book.rows(name)) for name in (book.tabs if tab is None else [tab])}
        headers = {}
        for name, top in tops.items():
            if header := next(filter(None, (_header(top, test) for test in tests)), None):
                headers[name] = header
        tables = [name for name in headers if not (aside and aside(headers[name].cells, []))] or list(headers)
        if len(tables) > 1:
            raise InputError(f"{path} has tables on several tabs: {', '.join(tables)}. Choose one with `--sheet NAME`.")
        if not tables:
            return None
        [chosen] = tables
        unread = ", ".join(name for name in tops if name != chosen and tops[name])
        notes = [f"Only the tab {chosen} is read, and not {unread}."] if unread else []
        return Grid(headers[chosen], _below(headers[chosen], book.rows(chosen)), chosen, book.tabs, notes)


def _from_text(path: Path, tests: Sequence[HeaderTest], encoding: str | None) -> Grid | None:
    text, notes = delimited.decoded(path, encoding)
    tops = {delimiter: _top(delimited.first_rows(text, delimiter)) for delimiter in delimited.DELIMITERS}
    for test in tests:
        headers = {delimiter: header for delimiter, top in tops.items() if (header := _header(top, test))}
        if headers:
            delimiter = max(headers, key=lambda delimiter: len(headers[delimiter].cells))
            header = headers[delimiter]
            return Grid(header, _below(header, delimited.rows(text, delimiter, header)), notes=notes)
    return None


def _top(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if any(row.cells)), HEADER_WITHIN))


def _header(top: list[Row], test: HeaderTest) -> Row | None:
    return next((row for row, below in pairwise([*top, Row(0, [])]) if test(row.cells, below.cells)), None)


def _below(header: Row, rows: Iterator[Row]) -> list[Row]:
    body = []
    for row in rows:
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
        if row.line > header.line and any(row.cells) and row.cells != header.cells:
            body.append(row)
        if len(body) > MAX_ROWS:
            raise InputError(f"The sheet has more than {MAX_ROWS:,} rows. Split it, and import the parts.")
    return body
