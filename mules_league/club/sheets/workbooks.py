"""The rows of an Excel or OpenDocument workbook."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError

from mules_league.club.sheets.rows import Row, column_name
from mules_league.club.sheets.survey import Survey, survey, survey_xls
from mules_league.errors import InputError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_UNPACKED = 512 * 2**20
MAX_CELLS = 20_000_000
"""On a tab, from A1 to the last row and column that hold a value. The library takes memory for each."""
_FEW_CELLS = 1_000_000
_CELLS_A_VALUE = 1000
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, RuntimeError, KeyError, ValueError)


class Workbook:
    def __init__(self, book: CalamineWorkbook, surveys: dict[str, Survey]) -> None:
        self._book, self._surveys = book, surveys
        self.tabs = book.sheet_names

    def rows(self, tab: str) -> Iterator[Row]:
        sheet = self._book.get_sheet_by_name(tab, load_merged_cells=False)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        unread = self._surveys.get(tab, Survey()).unread
        for line in range(1, max([len(values), *unread]) + 1):
            cells = [_as_text(value) for value in values[line - 1]] if line <= len(values) else []
            for at, text in unread.get(line, {}).items():
                cells += [""] * (at + 1 - len(cells))
                cells[at] = text
            yield Row(line, cells)


@contextmanager
def opened(path: Path, tab: str | None) -> Iterator[Workbook]:
    """The workbook, once it is known to fit in memory and to have this tab."""
    try:
        surveys = _survey_zipped(path, tab) if zipfile.is_zipfile(path) else survey_xls(path)
        for name, found in surveys.items():
            _check_reach(name, found)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if tab is not None and tab not in book.sheet_names:
                raise InputError(f"{path} has no tab {tab!r}. It has {', '.join(book.sheet_names)}.")
            yield Workbook(book, surveys)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be read ({error}). Save it as CSV or xlsx, without a password.") from None


def _survey_zipped(path: Path, tab: str | None) -> dict[str, Survey]:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise InputError(f"{path} is larger than {MAX_UNPACKED // 2**20} MB unpacked. Save the tab as CSV.")
        return survey(archive, tab)


def _check_reach(tab: str, found: Survey) -> None:
    if found.height * found.width > min(MAX_CELLS, max(_FEW_CELLS, found.values * _CELLS_A_VALUE)):
        raise InputError(
            f"The tab {tab!r} reaches to row {found.height:,} and column {column_name(found.width - 1)}, "
            "which is too far. Delete stray cells, or save it as CSV."
        )


def _as_text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    return str(int(value)) if type(value) is float and value.is_integer() else str(value).strip()
