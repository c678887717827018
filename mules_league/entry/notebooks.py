"""The code of a Jupyter notebook."""

import re

from msgspec import DecodeError, Struct, json

from mules_league.errors import InputError

_MAGIC = re.compile(r"^([ \t]*)((?:%|!)[A-Za-z].*)", re.M)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_STILL_PYTHON = {"time", "timeit", "capture", "writefile", "file", "prun"}


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def code_of(notebook: bytes, name: str) -> bytes:
    """Its code cells in order. Magics and shell commands, which only Jupyter can run, become comments."""
    try:
        cells = json.decode(notebook.decode("utf-8-sig"), type=_Notebook).cells
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as a notebook ({error}). Save it again from Jupyter.") from None
    parts = []
    for code in ("".join(cell.source) for cell in cells if cell.cell_type == "code"):
        magic = _CELL_MAGIC.match(code)
        if not magic or magic[1] in _STILL_PYTHON:
            python = _MAGIC.sub(lambda found: f"{found[1]}{'pass  ' * bool(found[1])}# {found[2]}", code)
            parts.append(python.replace("%%", "# %%", 1) if magic else python)
    return ("\n\n".join(parts) + "\n").encode()
