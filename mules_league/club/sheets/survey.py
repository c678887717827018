"""What python-calamine does not tell of a workbook: how far its tabs reach, and which formulas failed.

The library lays a tab out in memory before it says how large that is, and reads such a formula as an empty cell.
"""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from mules_league.club.sheets.rows import NO_VALUE, is_error

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class Survey:
    height: int = 0
    width: int = 0
    values: int = 0
    unread: dict[int, dict[int, str]] = field(default_factory=dict)
    """What to show for a failed formula, by line (from 1) and column (from 0)."""

    def add(self, line: int, at: int, error: str | None, rows: int = 1, columns: int = 1) -> None:
        """A cell that is not empty, perhaps repeated downwards and to the right."""
        self.height, self.width = max(self.height, line + rows - 1), max(self.width, at + columns)
        self.values += rows * columns
        if error:
            self.unread.setdefault(line, {})[at] = error


def survey(archive: ZipFile, tab: str | None) -> dict[str, Survey]:
    """Of each tab that the library loads in order to read this one, or all."""
    if "content.xml" in archive.namelist():
        return _open_document(archive.open("content.xml"))
    return {name: _excel_tab(archive.open(part)) for name, part in _excel_parts(archive) if tab in (None, name)}


def survey_xls(path: Path) -> dict[str, Survey]:
    """Of every tab, since the library loads them all. An xls file keeps its formulas' results."""
    import xlrd  # few files need it

    try:
        book = xlrd.open_workbook(path, logfile=io.StringIO(), ragged_rows=True)
    except Exception as error:  # damage shows as almost any kind
        raise ValueError(error) from None
    return {tab.name: Survey(tab.nrows, tab.ncols, sum(map(tab.row_len, range(tab.nrows)))) for tab in book.sheets()}


def _excel_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    targets = {link.get("Id"): link.attrib["Target"] for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        for key, link in sheet.attrib.items():
            if key.endswith("}id"):
                yield sheet.attrib["name"], posixpath.join("xl", targets[link]).lstrip("/")


def _excel_tab(part: IO[bytes]) -> Survey:
    found, line = Survey(), 0
    for _, row in iterparse(part):
        if not row.tag.endswith("}row"):
            continue
        line, at = int(row.get("r", line + 1)), -1
        for cell in row:
            line, at = _position(cell.attrib["r"]) if "r" in cell.attrib else (line, at + 1)
            inside = {child.tag.rpartition("}")[2]: child.text for child in cell}
            if inside.get("v") or "is" in inside or ("v" in inside and cell.get("t") == "str"):
                found.add(line, at, None)
            elif "f" in inside:
                found.add(line, at, NO_VALUE)
        row.clear()
    return found


def _position(reference: str) -> tuple[int, int]:
    """`B7` as line 7 and column 1."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters.upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]), column - 1


def _open_document(content: IO[bytes]) -> dict[str, Survey]:
    surveys, found, line = {}, Survey(), 1
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table":
            surveys[element.attrib[f"{_TABLE}name"]], found, line = found, Survey(), 1
        elif element.tag == f"{_TABLE}table-row":
            rows, at = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in element:
                columns = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if f"{_OFFICE}value-type" in cell.attrib or f"{_TABLE}formula" in cell.attrib:
                    found.add(line, at, _failure(cell), rows, columns)
                at += columns
            line += rows
            element.clear()
    return surveys


def _failure(cell: Element) -> str | None:
    """An error is only in the text shown. A formula whose result is empty text has an empty paragraph."""
    shown = "".join(cell.itertext()).strip()
    if is_error(shown):
        return shown
    return None if len(cell) or f"{_OFFICE}value-type" in cell.attrib else NO_VALUE
