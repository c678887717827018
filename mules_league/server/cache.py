"""Public answers, kept for as long as the league does not change."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import NamedTuple

from mules_league.server.backend import Backend

MOST_BYTES = 100 * 2**20
REFRESH_AFTER, OLDEST = 2.0, 60.0
"""Seconds. During a run an answer is handed out as it is, and made afresh in the background once it is this old."""
_RUN = (3, 15.0)
"""So many changes within so many seconds mean that the ladder is at work. Between two turns, it stores nothing."""


class _Answer(NamedTuple):
    body: bytes
    version: int
    made: float


class Cache:
    def __init__(self, version: Callable[[], int], foreground: Backend, background: Backend) -> None:
        self._version, self._foreground, self._background = version, foreground, background
        self._answers: OrderedDict[Hashable, _Answer] = OrderedDict()
        self._making: dict[Hashable, asyncio.Task[_Answer]] = {}
        self._bytes, self._seen = 0, version()
        self._changes: deque[float] = deque(maxlen=_RUN[0])
        self._last_rest = (self._seen, 0.0)
        """The version at which the league last stood still, and until when."""

    async def watch(self) -> None:
        while True:
            self._look()
            await asyncio.sleep(0.25)

    async def get(self, make: Callable[..., bytes], *arguments: Hashable) -> bytes:
        """What `make(league, *arguments)` gives."""
        key, now = (make, *arguments), time.monotonic()
        version, known = self._look(), self._answers.get(key)
        is_running = len(self._changes) == _RUN[0] and now - self._changes[0] < _RUN[1]
        if known and (known.version == version or (is_running and now - self._true_until(known) < OLDEST)):
            self._answers.move_to_end(key)
            if known.version != version and now - known.made > REFRESH_AFTER:
                self._start(self._background, version, make, arguments)
            return known.body
        return (await asyncio.shield(self._start(self._foreground, version, make, arguments))).body

    def _true_until(self, answer: _Answer) -> float:
        version, until = self._last_rest
        return max(answer.made, until) if answer.version == version else answer.made

    def _look(self) -> int:
        if (version := self._version()) != self._seen:
            now = time.monotonic()
            if not self._changes or now - self._changes[-1] > _RUN[1]:
                self._last_rest = (self._seen, now)
            self._seen = version
            self._changes.append(now)
        return version

    def _start(
        self, backend: Backend, version: int, make: Callable[..., bytes], arguments: tuple[Hashable, ...]
    ) -> asyncio.Task[_Answer]:
        """Those who ask at the same time share the work."""
        key = (make, *arguments)
        job = (key, version) if backend is self._foreground else key

        async def answer() -> _Answer:
            began = time.monotonic()
            try:
                return self._keep(key, _Answer(await backend.call(make, *arguments), version, began))
            finally:
                del self._making[job]

        if job not in self._making:
            self._making[job] = asyncio.create_task(answer())
            self._making[job].add_done_callback(lambda task: task.cancelled() or task.exception())  # none may wait
        return self._making[job]

    def _keep(self, key: Hashable, answer: _Answer) -> _Answer:
        old = self._answers.pop(key, None)
        self._answers[key] = newest = max(answer, old or answer, key=lambda kept: kept.made)
        self._bytes += _size(key, newest) - (_size(key, old) if old else 0)
        while self._bytes > MOST_BYTES:
            self._bytes -= _size(*self._answers.popitem(last=False))
        return answer


def _size(key: Hashable, answer: _Answer) -> int:
    return len(answer.body) + len(repr(key)) + 500  # the last for Python's own objects
