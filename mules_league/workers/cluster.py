"""A Pool on Dask. Each thread of a Dask worker drives a worker process, just as the local pool's threads do."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import socket
import time
import warnings
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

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
SILENCE_SECONDS = 30
"""A scheduler or a worker that is silent for this long counts as frozen."""
_SMALL = 100_000
"""A bot of fewer bytes stays on the cluster for the whole run, and a larger one only while it is in play."""

T = TypeVar("T")
_by_thread = WorkersByThread()


def build() -> str:
    """Names the code that referees: two installations of one version may still differ."""
    code = sorted(path for part in ("games", "sandbox", "arena", "workers") for path in (PACKAGE / part).rglob("*.py"))
    return f"{__version__}+{hashlib.sha256(b''.join(path.read_bytes() for path in code)).hexdigest()[:8]}"


BUILD = build()


class _Encoded(Mapping[str, Source]):
    def __init__(self, sources: dict[str, bytes]) -> None:
        self._sources = sources

    def __getitem__(self, key: str) -> Source:
        return msgpack.decode(self._sources[key], type=Source)

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


def _play(expected: str, task: bytes, sources: dict[str, bytes]) -> bytes:
    """Runs on a Dask worker. It checks the version each time, since a worker may join at any moment."""
    try:
        if expected != BUILD:
            raise SandboxError(
                f"It has version {BUILD} of the league, and this is {expected}. Install the same on all."
            )
        return _by_thread.run(msgpack.decode(task, type=Task), _Encoded(sources))
    except SandboxError as error:
        raise SandboxError(f"The Dask worker on {socket.gethostname()} cannot play. {error.message}") from None


class ClusterPool:
    """In mid-run it waits for Dask only on Dask's own thread, so that a frozen cluster cannot hold the caller."""

    games_under_way = 0

    def __init__(self, address: str, note: Callable[[str], None]) -> None:
        # Dask's tracebacks and advice would bury our own messages.
        for logger in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module=r"distributed\.")
        self._address, self._note = address, note
        self._sources: WeakValueDictionary[str, DaskFuture[bytes]] = WeakValueDictionary()
        self._small: list[DaskFuture[bytes]] = []
        self._slots = 0
        self._news: list[str] = []
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise SandboxError(
                f"No Dask scheduler answers at {address} ({str(error) or 'it timed out'}). "
                "Check the address, and that `dask scheduler` runs."
            ) from None
        self._watching = self._spawn(self._watch())
        try:
            self._spawn(self._check_workers()).result()
        except BaseException:
            self.close()
            raise

    @property
    def slots(self) -> int:
        """Asked all the time during a run, so this is also where the cluster's troubles come out."""
        while self._news:
            self._note(self._news.pop(0))
        if self._watching.done():
            self._watching.result()
        return max(1, self._slots)

    def submit(self, task: Task, sources: Sources) -> Future[bytes]:
        needed = {key: self._sources.get(key) or self._send(key, sources[key]) for key in task.bots}
        return self._spawn(self._result(self._submit(_play, BUILD, msgpack.encode(task), needed), needed))

    def close(self) -> None:
        self._watching.cancel()
        with suppress(TimeoutError):
            self._client.close(timeout=1)

    def _spawn(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._client.loop.asyncio_loop)

    def _submit(self, *call: object) -> DaskFuture[bytes]:
        try:
            return self._client.submit(*call, pure=False)  # type: ignore[no-any-return]
        except Exception:
            raise self._lost() from None

    def _send(self, key: str, source: Source) -> DaskFuture[bytes]:
        # As a task and not scattered, so that the scheduler can make it again if its worker dies.
        self._sources[key] = sent = self._submit(bytes, msgpack.encode(source))
        if source.size() < _SMALL:
            self._small.append(sent)
        return sent

    async def _result(self, remote: DaskFuture[bytes], in_play: object) -> bytes:
        """Dask keeps the sources `in_play` for as long as we hold on to them."""
        try:
            return await remote  # type: ignore[no-any-return]
        except SandboxError:
            raise
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            raise SandboxError(f"The cluster failed ({type(error).__name__}: {error}). See its logs.") from None

    async def _workers(self) -> dict[str, dict[str, Any]]:
        try:
            identity = await asyncio.wait_for(self._client.scheduler.identity(), SILENCE_SECONDS)
        except Exception:
            raise self._lost() from None
        workers: dict[str, dict[str, Any]] = identity["workers"]
        self._slots = sum(worker["nthreads"] for worker in workers.values())
        return workers

    async def _watch(self) -> None:
        """Ends only by raising what stops the run."""
        last_manned = time.monotonic()
        silence: Counter[tuple[str, float]] = Counter()
        """For how many rounds each worker's latest heartbeat has been its latest."""
        while True:
            beats = [(address, worker["last_seen"]) for address, worker in (await self._workers()).items()]
            if beats:
                last_manned = time.monotonic()
            elif time.monotonic() > last_manned + OUTAGE_SECONDS:
                raise self._no_workers()
            silence = Counter({beat: silence[beat] + 1 for beat in beats})
            for (address, _), seconds in silence.items():
                if seconds > SILENCE_SECONDS:
                    await self._drop(address)
            await asyncio.sleep(1)

    async def _drop(self, worker: str) -> None:
        """The scheduler would do the same, but by default only after five minutes."""
        self._news.append(f"The Dask worker {worker} is frozen or cut off, so its games go to other workers.")
        with suppress(Exception):  # a scheduler that fails here fails the next round too
            dropping = self._client.scheduler.unregister(address=worker, stimulus_id=f"league-{time.time()}")
            await asyncio.wait_for(dropping, SILENCE_SECONDS)

    async def _check_workers(self) -> None:
        deadline = time.monotonic() + WORKER_SECONDS
        while not await self._workers():
            if time.monotonic() > deadline:
                raise self._no_workers()
            await asyncio.sleep(0.1)
        # Evaluated from text, so that it also runs where the league is missing.
        question = "__import__('mules_league.workers.cluster', fromlist=['BUILD']).BUILD"
        try:
            answers = await asyncio.wait_for(self._client.run(eval, question, on_error="return"), WORKER_SECONDS)
        except OSError:
            return  # one of them is slow or frozen, and each task checks the version too
        for worker, answer in answers.items():
            if answer != BUILD:
                has = f"version {answer} of the league" if isinstance(answer, str) else "no league that can use Dask"
                raise SandboxError(f"The Dask worker {worker} has {has}, and this is {BUILD}. Install the same on all.")

    def _no_workers(self) -> SandboxError:
        return SandboxError(f"The cluster has no workers. Start some with `dask worker {self._address}`.")

    def _lost(self) -> SandboxError:
        return SandboxError(f"The Dask scheduler at {self._address} no longer answers. Start it again.")
