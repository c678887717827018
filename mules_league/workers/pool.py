"""What every pool offers, and taking results from one."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Generic, Protocol, TypeVar

from mules_league.arena.block import Block
from mules_league.arena.trial import Trial
from mules_league.sandbox.source import Source

K = TypeVar("K")
T = TypeVar("T")
Task = Block | Trial
Sources = Mapping[str, Source]
"""By key. A pool looks one up only when a worker lacks it, and may do so from any thread."""


class Pool(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks can run at once."""

    @property
    def games_under_way(self) -> int:
        """Games played so far in unfinished tasks."""

    def submit(self, task: Task, sources: Sources) -> Future[bytes]: ...

    def close(self) -> None: ...


def finished(pool: Pool, tasks: Iterable[tuple[K, Task]], sources: Sources) -> Iterator[list[tuple[K, bytes]]]:
    """The encoded results, in any order. Yields at least ten times a second, so the caller is never stuck."""
    waiting = iter(tasks)
    running: dict[Future[bytes], K] = {}
    while True:
        # Enough in the queue to keep the workers busy while the caller stores results.
        for label, task in islice(waiting, max(0, 4 * pool.slots - len(running))):
            running[pool.submit(task, sources)] = label
        if not running:
            return
        done, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
        yield [(running.pop(future), future.result()) for future in done]


class InOrder(Generic[T]):
    """Puts numbered results back in order. Quick games finish first, so the order of arrival would be a bias."""

    def __init__(self, first: int = 0) -> None:
        self.due = first
        self.waiting: dict[int, T] = {}

    def ready(self) -> Iterator[tuple[int, T]]:
        """Takes out those whose turn has come."""
        while self.due in self.waiting:
            self.due += 1
            yield self.due - 1, self.waiting.pop(self.due - 1)
