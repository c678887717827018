"""A worker process: it referees one task after another, on a core that it shares only with its bots."""

import gc
import os
import signal
import socket
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection

from msgspec import msgpack

from mules_league.arena.block import Block
from mules_league.arena.trial import Trial
from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.sandbox import alarm, kernel
from mules_league.sandbox.fork_server import CHECK_THE_MACHINE
from mules_league.sandbox.installation import Installation
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.source import Source

PROGRESS, LACKS, DONE, FAILED = b"p", b"l", b"d", b"f"
"""What a worker's messages begin with. It is sent the Installation, then tasks, and each Source that it lacks."""
_REPORT_EVERY = 0.25
_MOST_WORKERS_A_CORE = 16


def main() -> None:
    signal.signal(signal.SIGTERM, _leave)
    kernel.signal_when_orphaned(signal.SIGTERM)
    alarm.enable()
    gc.set_threshold(100_000)  # records pile up, and none is garbage
    connection = Connection(0)
    with suppress(EOFError, ConnectionError, SystemExit):
        installation = msgpack.decode(connection.recv_bytes(), type=Installation)
        GAMES.installed = installation.games
        with closing(Launcher(partial(_fetch, connection), installation)) as launcher:
            while True:
                task = msgpack.decode(connection.recv_bytes(), type=Block | Trial)
                connection.send_bytes(_run(task, launcher, connection))
    os._exit(0)  # the coordinator waits, and nothing is left to tidy


def _run(task: Block | Trial, launcher: Launcher, connection: Connection) -> bytes:
    try:
        with _own_core():
            return DONE + msgpack.encode(task.run(launcher, _GameCounter(connection).count_game))
    except LeagueError as error:
        cause = error.message
    except (OSError, MemoryError) as error:
        cause = f"A worker process failed ({str(error) or 'it ran out of memory'}). {CHECK_THE_MACHINE}"
    except Exception as error:  # most likely in the rules of another package's game
        place = traceback.extract_tb(error.__traceback__)[-1]
        told = f"{type(error).__name__}: {error}, at {place.filename}, line {place.lineno}"
        cause = f"The code that referees {task.conditions.game} has a fault ({told}). No bot is charged with it."
    return FAILED + cause.encode(errors="replace")


def _fetch(connection: Connection, key: str) -> Source:
    connection.send_bytes(LACKS + key.encode())
    return msgpack.decode(connection.recv_bytes(), type=Source)


def _leave(*_: object) -> None:
    """Unwind and clean up, undisturbed by a second signal."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit()


class _GameCounter:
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


@contextmanager
def _own_core() -> Iterator[None]:
    """Stay on one core for a task: a message between two cores takes several times as long as one within a core.

    The kernel has just woken this process on a core that it found free, and only the kernel sees into other
    containers. So that core comes first, unless another worker has claimed it. A claim is a name in the abstract
    socket namespace: nothing listens on it, and it ends with its socket.
    """
    if sys.platform != "linux":
        yield
        return
    allowed, current = os.sched_getaffinity(0), kernel.current_core()
    cores = sorted(allowed, key=lambda core: (core < current, core))
    with socket.socket(socket.AF_UNIX) as claim:
        for layer, core in ((layer, core) for layer in range(_MOST_WORKERS_A_CORE) for core in cores):
            with suppress(OSError):
                claim.bind(f"\0mules-league/core-{core}/{layer}")
                os.sched_setaffinity(0, {core})
                break
        yield
    os.sched_setaffinity(0, allowed)


if __name__ == "__main__":
    main()
