"""The `league` command. Each command parses, calls the library and renders.

Commands import the library and the views when they run, so that `--help` and completion load no SQLModel.
"""

import gc
import os
import sys
from collections.abc import Sequence

from mules_league.errors import LeagueError, UsageError


def main() -> None:
    # Start-up makes many objects and no garbage, so early collections, and the last one, only cost time.
    gc.set_threshold(200_000)
    # The matrices are small and the cores are the bots', so numpy's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for Pydantic's plug-ins reads the metadata of every installed package, and the league has no use for any.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()


def run(arguments: Sequence[str]) -> None:
    from mules_league.cli.app import app_for

    try:
        app_for(list(arguments))(list(arguments), prog_name="league")
    except LeagueError as error:
        _fail(error.message, 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")


def _fail(message: str, status: int = 1) -> None:
    from mules_league.cli.output import note

    note(f"Error: {message}", "red")
    sys.exit(status)
