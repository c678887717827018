"""A worker process: it referees one task after another, on a core that it shares only with its bots."""

import gc
import os
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from msgspec import Struct, msgpack

from mules_league.errors import LeagueError
from mules_league.sandbox import kernel
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.source import Source
from mules_league.workers.pool import Task

PROGRESS, DONE, FAILED = b"p", b"d", b"f"
_REPORT_EVERY = 0.25
_MOST_WORKERS_A_CORE = 16


class Request(Struct):
    task: Task
    sources: dict[str, Source]
    """Those that this worker has not been sent before."""


def main() -> None:
    signal.signal(signal.SIGTERM, _leave)
    kernel.signal_when_orphaned(signal.SIGTERM)
    gc.set_threshold(100_000)  # records pile up, and none is garbage
    with _claim_core(), closing(Launcher()) as launcher, suppress(EOFError, ConnectionError):
        connection = Connection(0)
        while True:
            request = msgpack.decode(connection.recv_bytes(), type=Request)
            for key, source in request.sources.items():
                launcher.add(key, source)
            try:
                result = request.task.run(launcher, _Progress(connection).count_game)
            except (LeagueError, OSError) as error:
                connection.send_bytes(FAILED + getattr(error, "message", str(error)).encode(errors="replace"))
                return
            connection.send_bytes(DONE + msgpack.encode(result))


def _leave(*_: object) -> None:
    """Unwind and clean up, undisturbed by a second signal."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit()


class _Progress:
    """Lets the progress bar move within a block of slow games."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._games = 0
        self._reported = time.monotonic()

    def count_game(self) -> None:
        self._games += 1
        if time.monotonic() - self._reported > _REPORT_EVERY:
            self._reported = time.monotonic()
            self._connection.send_bytes(PROGRESS + b"%d" % self._games)


def _claim_core() -> socket.socket:
    """Move to the core with the fewest workers, whoever started them.

    A message between two cores takes several times as long as one within a core. The claim is a name in
    the abstract socket namespace: nothing listens on it, and it ends with this process.
    """
    claim = socket.socket(socket.AF_UNIX)
    if sys.platform == "linux":
        for layer in range(_MOST_WORKERS_A_CORE):
            for core in sorted(os.sched_getaffinity(0)):
                with suppress(OSError):
                    claim.bind(f"\0mules-league/core-{core}/{layer}")
                    os.sched_setaffinity(0, {core})
                    return claim
    return claim


if __name__ == "__main__":
    main()
