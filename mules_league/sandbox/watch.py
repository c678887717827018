"""What the kernel knows of a bot's process: its CPU time, its sleep and its memory."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

_STATE = re.compile(rb"^State:\s+(.)", re.MULTILINE)
_NAPS = re.compile(rb"^voluntary_ctxt_switches:\s+(\d+)", re.MULTILINE)
_HELD = re.compile(rb"^(?:RssAnon|VmSwap|VmPTE):\s+(\d+)", re.MULTILINE)
_READY, _ON_DISK = b"R", b"D"


class _Look(NamedTuple):
    naps: int
    idle: float
    """A clock that stands still while the bot computes, and while it or the referee waits for a core."""


class Watch:
    """This one knows only the CPU time. macOS reports a sleeping process as running, so its state is no guide."""

    def __init__(self, pid: int) -> None:
        import psutil

        process = psutil.Process(pid)
        self._cpu = 0.0

        def cpu() -> float:
            with suppress(psutil.Error):
                return sum(process.cpu_times()[:2])
            return self._cpu

        self.cpu: Callable[[], float] = cpu

    def sleep(self, most: float, is_first: bool) -> float:
        """The seconds that it slept since the last look at this move, as far as that is certain, up to `most`."""
        before, self._cpu = self._cpu, self.cpu()
        return most if self._cpu - before < most / 100 else 0.0

    def memory(self) -> int:
        return 0

    def is_dying(self) -> bool:
        return False

    def close(self) -> None:
        pass


class LinuxWatch(Watch):
    """Make it before the process is confined: /proc may hide it afterwards."""

    def __init__(self, pid: int) -> None:
        self.cpu = partial(time.clock_gettime, ~pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
        self._status = os.open(f"/proc/{pid}/status", os.O_RDONLY)
        self._queues: list[int] = []
        with suppress(FileNotFoundError):  # a kernel may be built without these
            self._queues += (os.open(f"/proc/{whose}/schedstat", os.O_RDONLY) for whose in (pid, "thread-self"))
        self._last = _Look(0, 0.0)

    def sleep(self, most: float, is_first: bool) -> float:
        status = self._read_status()
        state, naps = _STATE.findall(status)[0], sum(map(int, _NAPS.findall(status)))
        queued = sum(int(os.pread(file, 100, 0).split()[1]) for file in self._queues) / 1e9
        before, self._last = self._last, _Look(naps, time.monotonic() - self.cpu() - queued)
        if state == _ON_DISK or (state == _READY and (is_first or naps == before.naps)):
            return 0.0
        # Its state alone would not do: a bot can wake in time for every look.
        return most if is_first else min(most, max(0.0, self._last.idle - before.idle))

    def memory(self) -> int:
        """The bytes that it has written to, however they are mapped now."""
        return sum(map(int, _HELD.findall(self._read_status()))) * 1024

    def is_dying(self) -> bool:
        """A dying process loses its memory before its descriptors close."""
        return b"\nVmSize:" not in self._read_status()

    def close(self) -> None:
        for descriptor in (self._status, *self._queues):
            os.close(descriptor)

    def _read_status(self) -> bytes:
        return os.pread(self._status, 65536, 0)


def watch(pid: int) -> Watch:
    return LinuxWatch(pid) if sys.platform == "linux" else Watch(pid)
