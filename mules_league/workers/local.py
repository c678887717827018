"""Running tasks on worker processes, each driven by a thread of its own."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from msgspec import msgpack

from mules_league.errors import SandboxError
from mules_league.sandbox.fork_server import CHECK_THE_MACHINE, ONE_THREAD
from mules_league.sandbox.installation import Installation
from mules_league.workers.pool import Sources, Task
from mules_league.workers.worker import DONE, LACKS, PROGRESS

ATTEMPTS = 3


class Worker:
    """One worker process. If it fails, a new one runs the task again, so no bot is charged with that."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.games_under_way = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, task: Task, sources: Sources) -> bytes:
        for _ in range(ATTEMPTS):
            try:
                return self._run_once(task, sources)
            except (OSError, EOFError, SandboxError) as error:
                failure = error
                self.end_process()
            finally:
                self.games_under_way = 0
        if isinstance(failure, SandboxError):
            raise failure
        cause = str(failure) or "it died"
        raise SandboxError(f"A worker process failed {ATTEMPTS} times in a row ({cause}). {CHECK_THE_MACHINE}")

    def stop(self) -> None:
        """Called from another thread: break off the task, and start no other."""
        with self._lock:
            self._stopped = True
            if self._process:
                self._process.terminate()
                self._process.send_signal(signal.SIGCONT)  # or one that was stopped would never end

    def end_process(self) -> None:
        if self._process:
            self._connection.close()
            self._process.wait()
            self._process = None

    def _run_once(self, task: Task, sources: Sources) -> bytes:
        with self._lock:
            if self._stopped:
                raise EOFError
            if self._process is None:
                self._start()
        self._connection.send_bytes(msgpack.encode(task))
        while True:
            message = self._connection.recv_bytes()
            kind, body = message[:1], message[1:]
            if kind == PROGRESS:
                self.games_under_way = int(body)
            elif kind == LACKS:
                self._connection.send_bytes(msgpack.encode(sources[body.decode()]))
            elif kind == DONE:
                return body
            else:
                raise SandboxError(body.decode())

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mules_league.workers.worker"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD,
                process_group=0,  # Ctrl-C is for the coordinator to handle
            )
            self._connection = Connection(ours.detach())
        self._connection.send_bytes(msgpack.encode(self._installation))


class WorkersByThread:
    """A Worker for each thread that asks for one."""

    def __init__(self) -> None:
        self.workers: defaultdict[int, Worker] = defaultdict(partial(Worker, Installation.find()))

    def run(self, task: Task, sources: Sources) -> bytes:
        return self.workers[threading.get_ident()].run(task, sources)


class LocalPool:
    def __init__(self, jobs: int | None = None) -> None:
        self.slots = jobs or usable_cores()
        self._threads = ThreadPoolExecutor(self.slots)
        self._by_thread = WorkersByThread()
        self._futures: set[Future[bytes]] = set()

    @property
    def games_under_way(self) -> int:
        return sum(worker.games_under_way for worker in list(self._by_thread.workers.values()))

    def submit(self, task: Task, sources: Sources) -> Future[bytes]:
        try:
            future = self._threads.submit(self._by_thread.run, task, sources)
        except RuntimeError as error:
            raise SandboxError(f"A worker cannot be started ({error}). {CHECK_THE_MACHINE}") from None
        self._futures.add(future)
        future.add_done_callback(self._futures.discard)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        while True:  # again, in case a thread had not yet asked for its worker
            for worker in list(self._by_thread.workers.values()):
                worker.stop()
            if not wait(self._futures.copy(), timeout=0.1).not_done:
                break
        for worker in self._by_thread.workers.values():
            worker.end_process()


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota if there is one."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as limit:
        quota, period = map(int, limit.read().split())
        cores = min(cores, -(-quota // period))
    return cores
