"""From a CSV, TSV or xlsx file to its header and its rows of text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from mules_league.errors import InputError

MAX_BYTES = 64 * 2**20
MAX_ROWS = 1_000_000
MAX_UNPACKED = 512 * 2**20
MAX_CELLS = 20_000_000
HEADER_WITHIN = 50
"""Lines: what comes above the header is taken for a title."""

Row = tuple[int, list[str]]
"""A line number, and the cells on that line."""

_COLUMNS = {
    "date": "date day datum played playedon dateplayed",
    "game": "game spiel",
    "match": "match matchid matchno matchnumber id no nr #",
    "player": "player name playername spieler",
    "rank": "rank place position platz",
    "score": "score points punkte",
    "bot_mu": "botmu",
    "bot_sigma": "botsigma",
    "tournament": "tournament",
    "other": "note notes comment comments remarks location venue table round week season year time duration "
    "total sum winner players index row",
}
_MEANINGS = {word: column for column, words in _COLUMNS.items() for word in words.split()}


class Grid(NamedTuple):
    header: list[str]
    rows: list[Row]
    """Those below the header that are not empty."""


def meaning(heading: str) -> str | None:
    """Which of the known columns a heading names."""
    return _MEANINGS.get(re.sub(r"[\s_.:\ufeff-]", "", heading.casefold()))


def read_grid(path: Path, tab: str | None) -> Grid:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Split it, and import the parts.")
    try:
        grid = _from_workbook(path, tab) if path.suffix.lower() in (".xlsx", ".xlsm") else _from_text(path)
    except (csv.Error, CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Save it again, as CSV or xlsx.") from None
    if grid is None:
        raise InputError(
            f"{path} has no header in its first {HEADER_WITHIN} lines. "
            "It needs `date`, and either `match`, `player` and `rank` or `score`, or a column for each player."
        )
    return grid


def _from_text(path: Path) -> Grid | None:
    decoded = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=1
    ).best()
    if decoded is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV or xlsx.")
    text = io.StringIO(str(decoded), newline="")
    for delimiter in ",;\t|":  # the right one is the one that shows a header
        text.seek(0)
        with suppress(_NoHeader):
            return _below_header(_numbered(text, delimiter))
    return None


def _numbered(text: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(text, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        if reader.line_num - line > 20:
            raise InputError(f"Line {line} opens a quotation mark that is not closed. Close or remove it.")
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _from_workbook(path: Path, tab: str | None) -> Grid | None:
    _check_workbook_size(path)
    with CalamineWorkbook.from_path(path) as book:
        if tab is not None and tab not in book.sheet_names:
            raise InputError(f"{path} has no sheet {tab!r}. It has {', '.join(book.sheet_names)}.")
        grids = {}
        for name in book.sheet_names if tab is None else [tab]:
            values = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            rows = ((line, [_as_text(value) for value in row]) for line, row in enumerate(values, 1))
            with suppress(_NoHeader):
                grids[name] = _below_header(rows)
    if len(grids) > 1:
        raise InputError(f"{path} has results on several sheets: {', '.join(grids)}. Choose one with --sheet.")
    return next(iter(grids.values()), None)


def _check_workbook_size(path: Path) -> None:
    """A workbook is a zip file, and a sheet takes memory for every cell up to its last."""
    with zipfile.ZipFile(path) as archive:
        too_large = sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(corner[1])))
                too_large |= width * int(corner[2]) > MAX_CELLS
    if too_large:
        raise InputError(
            f"{path} has more than {MAX_CELLS:,} cells on a sheet or {MAX_UNPACKED // 2**20} MB unpacked. "
            "Delete stray cells, or save it as CSV."
        )


def _as_text(value: object) -> str:
    return str(int(value)) if type(value) is float and value.is_integer() else str(value).strip()


class _NoHeader(Exception):
    pass


def _below_header(rows: Iterator[Row]) -> Grid:
    for _, header in islice(rows, HEADER_WITHIN):
        if "date" in map(meaning, header) and sum(map(bool, header)) > 2:
            body = list(islice((row for row in rows if any(row[1]) and row[1] != header), MAX_ROWS + 1))
            if len(body) > MAX_ROWS:
                raise InputError(f"The sheet has more than {MAX_ROWS:,} rows. Split it, and import the parts.")
            return Grid(header, body)
    raise _NoHeader
