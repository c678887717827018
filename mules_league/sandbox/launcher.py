"""Getting a bot ready to be forked: its files on disk, and a server that holds its libraries."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mules_league.errors import SandboxError
from mules_league.sandbox import limits
from mules_league.sandbox.fork_server import ForkServer
from mules_league.sandbox.installation import Installation
from mules_league.sandbox.patrol import Patrol
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import Conditions, Preload, Start

if TYPE_CHECKING:
    from mules_league.sandbox.confine import Confinement

MOST_UNPACKED = 2**30
"""Bytes of bots' files that are kept for later blocks, if that is at most a tenth of the free space."""
MOST_LIBRARY_SERVERS = 6
_ALWAYS_KEPT = 8
"""The latest bots, which is more than a table holds."""


def unavailable(cause: str) -> SandboxError:
    return SandboxError(
        f"The sandbox cannot be set up here ({cause}), so no bot was run. It needs Linux with seccomp; "
        "for bots that you trust, pass `--no-sandbox`."
    )


class Unpacked(NamedTuple):
    key: str
    folder: str
    filename: str
    files: tuple[str, ...]
    size: int
    with_numpy: bool
    cache: str


class _Kind(NamedTuple):
    """What a server holds. One without numpy forks faster."""

    with_numpy: bool
    libraries: tuple[str, ...] = ()
    memory: int = 0
    sandboxed: bool = False


class Launcher:
    """A bot is either added, or fetched by its key when it is needed."""

    def __init__(self, fetch: Callable[[str], Source] | None = None, installation: Installation | None = None) -> None:
        self._added: dict[str, Source] = {}
        self._fetch = fetch or self._added.__getitem__
        self._installation = installation or Installation.find()
        self._bots: dict[str, Unpacked] = {}
        self._libraries: dict[str, tuple[str, ...]] = {}
        self._shared_folders: dict[tuple[str, ...], str] = {}
        """By their libraries, where bots lie. A fork can read no more than its server, so that server reads this."""
        self._servers: dict[_Kind, ForkServer] = {}
        self._unshareable: set[_Kind] = set()
        self._closing = ExitStack()
        self._keeper: ForkServer | None = None
        """The first server, which keeps the scratch folder."""

    def add(self, key: str, source: Source) -> None:
        self._added[key] = source

    @cached_property
    def confinement(self) -> Confinement:
        if sys.platform != "linux":
            raise unavailable(f"this is {sys.platform}")
        from mules_league.sandbox.confine import Confinement

        return Confinement(self._installation, self._first_server(with_numpy=False).has_landlock)

    @cached_property
    def patrol(self) -> Patrol:
        return self._closing.enter_context(closing(Patrol()))

    def unpack(self, key: str) -> Unpacked:
        self._bots[key] = self._bots.pop(key) if key in self._bots else self._unpack(key)  # the latest comes last
        return self._bots[key]

    def check_files(self, bot: Unpacked) -> None:
        """A bot that has lost a file is not to blame for failing. It is unpacked again when it is next needed."""
        if not all(os.path.exists(f"{bot.folder}/{name}") for name in bot.files):
            self._bots.pop(bot.key, None)
            raise SandboxError(
                f"Something removed a bot's files from {tempfile.gettempdir()} while it played. "
                "Set TMPDIR to a folder that nothing cleans up."
            )

    def server_for(self, bot: Unpacked, conditions: Conditions) -> ForkServer:
        limits.check_inherited(conditions)
        kind = _Kind(bot.with_numpy, self._libraries.get(bot.key, ()), conditions.memory, conditions.sandboxed)
        if kind.libraries and kind not in self._unshareable:
            if server := self._servers.pop(kind, None) or self._library_server(kind, conditions.load_time):
                self._servers[kind] = server
                return server
            self._unshareable.add(kind)
        kind = _Kind(bot.with_numpy)
        if kind not in self._servers:
            self._servers[kind] = self._start(bot.with_numpy)
        return self._servers[kind]

    def learn(self, bot: Unpacked, names: list[str]) -> bool:
        """Note the libraries among what a bot says it imports, once. Gives whether that calls for another server."""
        if bot.key in self._libraries:
            return False
        libraries = self._libraries[bot.key] = tuple(filter(self._installation.is_library, names))
        if not libraries:
            return False
        if libraries not in self._shared_folders:
            self._shared_folders[libraries] = tempfile.mkdtemp(dir=os.path.dirname(bot.folder))
        moved = self._bots[bot.key] = bot._replace(folder=f"{self._shared_folders[libraries]}/{bot.key}")
        os.rename(bot.folder, moved.folder)
        return True

    def close(self) -> None:
        self._closing.close()
        for server in self._servers.values():
            server.close()

    def _start(self, with_numpy: bool, temporary: str | None = None) -> ForkServer:
        return ForkServer(Start(*self._installation, with_numpy, temporary))

    def _first_server(self, with_numpy: bool) -> ForkServer:
        if self._keeper is None:
            self._keeper = self._servers[_Kind(with_numpy)] = self._start(with_numpy, tempfile.gettempdir())
        return self._keeper

    def _library_server(self, kind: _Kind, seconds: float) -> ForkServer | None:
        running = [other for other in self._servers if other.libraries]
        idle = [other for other in running if not self._servers[other].children]
        if idle and len(running) >= MOST_LIBRARY_SERVERS:
            self._servers.pop(idle[0]).close()
        server = self._start(kind.with_numpy)
        filter = self.confinement.server_filter() if kind.sandboxed else None
        ruleset = self.confinement.ruleset(self._shared_folders[kind.libraries]) if kind.sandboxed else []
        is_loaded = server.preload(Preload(kind.libraries, kind.memory, filter), ruleset, seconds)
        for descriptor in ruleset:
            os.close(descriptor)
        return server if is_loaded else None

    def _unpack(self, key: str) -> Unpacked:
        source = self._fetch(key)
        with_numpy = source.mentions_numpy()
        scratch = self._first_server(with_numpy).scratch
        parent = self._shared_folders.get(self._libraries.get(key, ()), scratch)
        folder, cache = f"{parent}/{key}", f"{scratch}/{key}.compiled"
        bot = Unpacked(key, folder, source.filename, tuple(source.files), source.size(), with_numpy, cache)
        try:
            self._make_room(min(MOST_UNPACKED, shutil.disk_usage(scratch).free // 10) - bot.size)
            Path(bot.folder).mkdir(exist_ok=True)  # not its parent: a server could not read one that was made again
            source.unpack(Path(bot.folder))
            Path(bot.cache).touch()
        except OSError as error:
            raise SandboxError(
                f"A bot cannot be unpacked in {os.path.dirname(scratch)} ({error.strerror}). "
                "Make room there, or set TMPDIR to another folder."
            ) from None
        return bot

    def _make_room(self, most: int) -> None:
        kept = sum(bot.size for bot in self._bots.values())
        while kept > most and len(self._bots) > _ALWAYS_KEPT:
            bot = self._bots.pop(next(iter(self._bots)))
            kept -= bot.size
            shutil.rmtree(bot.folder, ignore_errors=True)
            with suppress(FileNotFoundError):
                os.unlink(bot.cache)
