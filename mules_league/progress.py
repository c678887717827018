"""How long work tells its caller what it is doing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypeVar

from mules_league.errors import for_python

T = TypeVar("T")


class Progress(NamedTuple):
    what: str
    done: int
    total: int | None
    """None if it is not known."""
    may_end_early: bool = False
    ended: bool = False
    """True in the last report of this step, however it ended."""


class Note(NamedTuple):
    """Like an error, it names options as they are typed in its `text`, and as keywords in `str()`."""

    text: str
    kind: Literal["heading", "remark", "warning"] = "remark"

    def __str__(self) -> str:
        return for_python(self.text)


class Reporter:
    def __init__(
        self, progress: Callable[[Progress], object] | None = None, notes: Callable[[Note], object] | None = None
    ) -> None:
        self._progress = progress or (lambda _: None)
        self._notes = notes or (lambda _: None)

    def note(self, text: str, kind: Literal["heading", "remark", "warning"] = "remark") -> None:
        self._notes(Note(text, kind))

    @contextmanager
    def step(
        self, what: str, total: int | None, done: int = 0, *, may_end_early: bool = False
    ) -> Iterator[Callable[..., None]]:
        """Gives a function that takes the count so far, and by name any other field of Progress that has changed."""
        latest = Progress(what, done, total, may_end_early)

        def advance(done: int, **changed: object) -> None:
            nonlocal latest
            latest = latest._replace(done=done, **changed)  # type: ignore[arg-type]
            self._progress(latest)

        advance(done)
        try:
            yield advance
        finally:
            advance(latest.done, ended=True)

    def track(self, items: Iterable[T], total: int, what: str) -> Iterator[T]:
        """Report on a loop, unless it is short."""
        if total < 10:
            yield from items
            return
        with self.step(what, total) as advance:
            every = max(1, total // 500)
            for count, item in enumerate(items):
                if count % every == 0:
                    advance(count)
                yield item
            advance(total)


SILENT = Reporter()
