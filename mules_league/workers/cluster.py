"""A Pool on Dask. Each thread of a Dask worker drives a worker process, just as the local pool's threads do."""

from __future__ import annotations

import hashlib
import logging
import socket
import time
from concurrent.futures import Future
from typing import Any

from distributed import Client
from distributed import Future as DaskFuture
from msgspec import msgpack

from mules_league import __version__
from mules_league.errors import SandboxError
from mules_league.sandbox.installation import PACKAGE
from mules_league.sandbox.source import Source
from mules_league.workers.local import WorkersByThread
from mules_league.workers.pool import Sources, Task

CONNECT_SECONDS = 5
WORKER_SECONDS = 5
"""How long to wait for a first worker."""
OUTAGE_SECONDS = 60
"""How long to wait for a worker to come back, if all are gone in mid-run."""

_by_thread = WorkersByThread()


def build() -> str:
    """Names the code that referees: two installations of one version may still differ."""
    code = sorted(path for part in ("games", "sandbox", "arena", "workers") for path in (PACKAGE / part).rglob("*.py"))
    return f"{__version__}+{hashlib.sha256(b''.join(path.read_bytes() for path in code)).hexdigest()[:8]}"


BUILD = build()


def _play(expected: str, task: bytes, sources: dict[str, bytes]) -> bytes:
    """Runs on a Dask worker. It checks the version each time, since a worker may join at any moment."""
    try:
        if expected != BUILD:
            raise SandboxError(
                f"It has version {BUILD} of the league, and this is {expected}. Install the same on all."
            )
        bots = {key: msgpack.decode(source, type=Source) for key, source in sources.items()}
        return _by_thread.run(msgpack.decode(task, type=Task), bots)
    except SandboxError as error:
        raise SandboxError(f"The Dask worker on {socket.gethostname()} cannot play. {error.message}") from None


class ClusterPool:
    games_under_way = 0

    def __init__(self, address: str) -> None:
        for logger in ("distributed", "distributed.client"):  # its tracebacks would bury our own message
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self._address = address
        self._sources: dict[str, DaskFuture[bytes]] = {}
        self._running: dict[Future[bytes], DaskFuture[bytes]] = {}
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SandboxError(
                f"No Dask scheduler answers at {address} ({error}). Check the address, and that `dask scheduler` runs."
            ) from None
        self._slots, self._counted, self._last_seen = 0, 0.0, time.monotonic()
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            self._check_workers()
        except TimeoutError:
            self.close()
            raise self._no_workers() from None
        except BaseException:
            self.close()
            raise

    @property
    def slots(self) -> int:
        """Asked all the time during a run, so this is also where a cluster that has emptied is noticed."""
        if (now := time.monotonic()) > self._counted + 1:
            try:
                self._slots, self._counted = sum(self._client.nthreads().values()), now
            except Exception:
                raise self._lost() from None
            if self._slots:
                self._last_seen = now
            elif now > self._last_seen + OUTAGE_SECONDS:
                raise self._no_workers()
        return max(1, self._slots)

    def submit(self, task: Task, sources: Sources) -> Future[bytes]:
        try:
            for key in sources.keys() - self._sources.keys():
                # As a task and not scattered, so that the scheduler can make it again if its worker dies.
                self._sources[key] = self._client.submit(bytes, msgpack.encode(sources[key]))
            needed = {key: self._sources[key] for key in sources}
            remote = self._client.submit(_play, BUILD, msgpack.encode(task), needed, pure=False)
        except Exception:
            raise self._lost() from None
        future: Future[bytes] = Future()
        self._running[future] = remote
        remote.add_done_callback(lambda _: self._deliver(future))
        return future

    def close(self) -> None:
        self._client.close(timeout=1)

    def _deliver(self, future: Future[bytes]) -> None:
        try:
            future.set_result(self._running.pop(future).result())
        except SandboxError as error:
            future.set_exception(error)
        except Exception as error:
            future.set_exception(SandboxError(f"The cluster failed ({type(error).__name__}: {error}). See its logs."))

    def _check_workers(self) -> None:
        # Evaluated from text, so that it also runs where the league is missing.
        question = "__import__('mules_league.workers.cluster', fromlist=['BUILD']).BUILD"
        for worker, answer in self._client.run(eval, question, on_error="return").items():
            if answer != BUILD:
                has = f"version {answer} of the league" if isinstance(answer, str) else "no league that can use Dask"
                raise SandboxError(f"The Dask worker {worker} has {has}, and this is {BUILD}. Install the same on all.")

    def _no_workers(self) -> SandboxError:
        return SandboxError(f"The cluster has no workers. Start some with `dask worker {self._address}`.")

    def _lost(self) -> SandboxError:
        return SandboxError(f"The Dask scheduler at {self._address} no longer answers. Start it again.")
