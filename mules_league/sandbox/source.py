"""A bot's files, as they are stored and as they travel."""

import hashlib
import os
import time
from pathlib import Path

from msgspec import Struct

from mules_league.errors import InputError
from mules_league.sandbox.wire import ENTRY


class Source(Struct, frozen=True):
    files: dict[str, bytes]
    """By path within the bot's folder. The bot itself is always ENTRY."""
    filename: str = ENTRY
    """What its author calls ENTRY, for tracebacks."""

    def digest(self) -> str:
        """SHA-256 of a lone file, or of what `sha256sum` prints for a folder's files in order."""
        sums = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(self.files.items())}
        if len(sums) == 1:
            return sums[ENTRY]
        return hashlib.sha256("".join(f"{value}  {name}\n" for name, value in sums.items()).encode()).hexdigest()

    def key(self) -> str:
        return source_key(self.digest(), self.filename)

    def size(self) -> int:
        return sum(map(len, self.files.values()))

    def mentions_numpy(self) -> bool:
        return any(name.endswith(".py") and b"numpy" in content for name, content in self.files.items())

    def unpack(self, folder: Path) -> None:
        for name, content in self.files.items():
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise InputError(f"A stored bot has a file outside its folder, {name!r}. Retire that bot.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        # Reading a file would set its access time: a note that a bot could leave for its next process.
        # The kernel leaves an access time alone if it lies in the future.
        for path in (folder, *folder.rglob("*")):
            os.utime(path, (time.time() + 365 * 86400, time.time()))


def source_key(digest: str, filename: str) -> str:
    """Tells sources apart on a worker. The same code under two names gives different tracebacks."""
    return hashlib.sha256(f"{digest}/{filename}".encode()).hexdigest()[:32]
