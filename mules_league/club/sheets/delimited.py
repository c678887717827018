"""The rows of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import charset_normalizer

from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError

DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


def decoded(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The file's text, and a note if its letters may be wrong."""
    if encoding is not None:
        try:
            return path.read_bytes().decode(encoding).removeprefix("\ufeff"), []
        except LookupError:
            raise InputError(f"There is no encoding {encoding!r}. Name one like `--encoding cp1250`.") from None
        except UnicodeError:
            raise InputError(f"{path} is not text in {encoding}. Pass another `--encoding NAME`, or none.") from None
    found = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if found is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Pass `--encoding NAME`, or save it as CSV or xlsx."
        )
    text = str(found).removeprefix("\ufeff")
    if found.encoding == "cp1252" and not text.isascii():
        return text, ["The file is read as Windows-1252. If a name looks wrong, pass `--encoding NAME`, like cp1250."]
    return text, []


def first_rows(text: str, delimiter: str) -> Iterator[Row]:
    """As many as can be read, to try a delimiter."""
    with suppress(InputError):
        yield from (row for row, _ in _records(text, delimiter))


def rows(text: str, delimiter: str, header: Row) -> Iterator[Row]:
    for row, lines in _records(text, delimiter):
        if lines and row.line >= header.line and _swallows_rows(lines, delimiter, len(header.cells)):
            raise _open_quote(row.line)
        yield row


def _records(text: str, delimiter: str) -> Iterator[tuple[Row, list[str]]]:
    """Each row, and its lines if it has more than one."""
    # With an empty line at the end, a quotation mark left open on the last line runs on like any other.
    lines = [*io.StringIO(text, newline=""), "\n"]
    reader, first = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            spanned = lines[first : reader.line_num] if reader.line_num > first + 1 else []
            yield Row(first + 1, [cell.strip() for cell in cells]), spanned
            first = reader.line_num
    except csv.Error:  # a cell past the module's size limit
        raise _open_quote(first + 1) from None


def _swallows_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """A note may have several lines. But it must be closed, and none of them may look like a row."""
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    for at, cell in enumerate(cells):
        like_a_row = min(max(at, 2), width - 1)
        if any(line.count(delimiter) >= like_a_row for line in cell.splitlines()[1:]):
            return True
    return False


def _open_quote(line: int) -> InputError:
    return InputError(f"Line {line} opens a quotation mark that runs on into the next rows. Close or remove it.")
