"""The boards that ship with the league, and the reader of board files."""

import os
from typing import Any

from mules_league.errors import InputError
from mules_league.games.run_mule_run.board import Board

_FOLDER = os.path.join(os.path.dirname(__file__), "boards")
MAX_BYTES = 64 * 1024


def read_board(name_or_file: str) -> dict[str, Any]:
    """The checked layout of a built-in board or a board file. A file's name stands in for a missing `name`."""
    import tomllib  # here, since every bot's process loads this module
    from pathlib import Path

    built_in = {path.stem: path for path in sorted(Path(_FOLDER).glob("*.toml"))}
    path = built_in.get(name_or_file.lower(), Path(name_or_file))
    if not path.is_file():
        raise InputError(f"There is no board {name_or_file!r}. Name {' or '.join(built_in)}, or a board file.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1024} KB")
        return Board({"name": path.stem} | tomllib.loads(path.read_text(encoding="utf-8-sig"))).layout
    except UnicodeDecodeError:
        raise InputError(f"The board file {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"The board file {path} cannot be used: {error}.") from None
