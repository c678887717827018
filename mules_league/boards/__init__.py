"""The boards that ship with the league, and the reader of board files."""

import tomllib
from pathlib import Path
from typing import Any

from mules_league.errors import LeagueError
from mules_league.games import Board

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
MAX_BYTES = 64 * 1024


def read_board(name_or_file: str) -> dict[str, Any]:
    """The checked layout of a built-in board or a board file. A file's name stands in for a missing `name`."""
    path = BUILT_IN.get(name_or_file.lower(), Path(name_or_file))
    if not path.is_file():
        raise LeagueError(f"There is no board {name_or_file!r}. Name {' or '.join(BUILT_IN)}, or a board file.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1024} KB")
        return Board({"name": path.stem} | tomllib.loads(path.read_text(encoding="utf-8-sig"))).layout
    except UnicodeDecodeError:
        raise LeagueError(f"The board file {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise LeagueError(f"The board file {path} cannot be used: {error}.") from None
