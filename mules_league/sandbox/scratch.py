"""Folders for unpacked bots, which do not outlast their owner for long however it dies."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "mules-league-scratch-"


@contextmanager
def scratch_folder(parent: str) -> Iterator[str]:
    """A private folder, locked while in use. Any that a killed owner left unlocked are removed first."""
    for stale in Path(parent).glob(PREFIX + "*"):
        with suppress(OSError), _locked(stale, fcntl.LOCK_NB):
            shutil.rmtree(stale)
    while True:
        folder = os.path.realpath(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
        with suppress(FileNotFoundError), _locked(folder):
            if os.path.isdir(folder):  # unless another process swept it away before it was locked
                try:
                    yield folder
                finally:
                    shutil.rmtree(folder, ignore_errors=True)
                return


@contextmanager
def _locked(folder: Path | str, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
