"""The referee's handle on its fork servers."""

from __future__ import annotations

import os
import site
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec import msgpack

import mules_league
from mules_league.errors import SandboxError
from mules_league.games import GAMES
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import MAX_REQUEST, Conditions, Hello

PACKAGE = Path(mules_league.__file__).parent
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# The package's parent may be a checkout, so it is on the path only for as long as it takes to find the package.
_START = """\
import sys
sys.path.insert(0, {parent!r})
import mules_league
sys.path[:] = sys.path[1:] + {sites!r}
from mules_league.sandbox.server import main
main([*sys.path, *mules_league.__path__], {games!r}, {temporary!r}, {sandboxed!r}, {with_numpy!r})
"""


def unavailable(cause: str) -> SandboxError:
    return SandboxError(
        f"The sandbox cannot be set up here ({cause}), so no bot was run. It needs Linux with seccomp and "
        "libseccomp; for bots that you trust, pass `--no-sandbox`."
    )


class ForkServer:
    def __init__(self, sandboxed: bool, with_numpy: bool) -> None:
        sites = ([site.getusersitepackages()] if site.ENABLE_USER_SITE else []) + site.getsitepackages()
        start = _START.format(
            parent=str(PACKAGE.parent),
            sites=sites,
            games=GAMES.installed,
            temporary=tempfile.gettempdir(),
            sandboxed=sandboxed,
            with_numpy=with_numpy,
        )
        # Some builds of Python cannot start without their library path.
        needed = {key: value for key, value in os.environ.items() if key == "LD_LIBRARY_PATH"}
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", start],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=ENVIRONMENT | needed,
                cwd="/",
                start_new_session=True,  # it has to outlive a killed process group, to clean up
            )
        hello = msgpack.decode(self._request(b""), type=Hello)
        if hello.error:
            self.close()
            raise unavailable(hello.error)
        self.has_landlock = hello.landlock
        self._scratch = Path(hello.scratch)
        self._unpacked: set[str] = set()

    def folder_of(self, key: str, source: Source) -> str:
        if key not in self._unpacked:
            source.unpack(self._scratch / key)
            self._unpacked.add(key)
        return f"{self._scratch}/{key}"

    def fork(self, conditions: Conditions, pipes: list[int]) -> int:
        return int(self._request(msgpack.encode(conditions), pipes))

    def reap(self, pid: int) -> int:
        """End a bot's process. Gives its exit status, or minus the signal that it died of."""
        return int(self._request(b"%d" % pid))

    def close(self) -> str:
        """Wait for the server to clean up, and give its last words."""
        self._control.close()
        if self._process.returncode is not None:
            return ""
        return self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]

    def _request(self, message: bytes, pipes: list[int] | None = None) -> bytes:
        try:
            if pipes:
                socket.send_fds(self._control, [message], pipes)
            elif message:
                self._control.sendall(message)
            if reply := self._control.recv(MAX_REQUEST):
                return reply
        except OSError:
            pass
        raise SandboxError(f"The process that starts the bots failed ({self.close() or 'it was killed'}).")


class Launcher:
    """Holds the bots' sources, and a server with numpy loaded beside one without, which forks faster."""

    def __init__(self) -> None:
        self._bots: dict[str, tuple[Source, bool]] = {}
        self._servers: dict[tuple[bool, bool], ForkServer] = {}

    def add(self, key: str, source: Source) -> None:
        self._bots[key] = source, source.mentions_numpy()

    def prepare(self, key: str, sandboxed: bool) -> tuple[ForkServer, str, str]:
        """The server that forks this bot, the bot's folder and the name of its file."""
        source, with_numpy = self._bots[key]
        if (sandboxed, with_numpy) not in self._servers:
            self._servers[sandboxed, with_numpy] = ForkServer(sandboxed, with_numpy)
        server = self._servers[sandboxed, with_numpy]
        return server, server.folder_of(key, source), source.filename

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
