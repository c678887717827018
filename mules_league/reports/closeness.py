"""The marks on neighbours in a ranking that are too close to call, the same in a terminal and on a page."""

from collections.abc import Sequence
from typing import Protocol

CLOSE_KEY = "≈ marks rows that are too close to call, and its arrow points to the other."
_MARKS = {(False, False): "", (False, True): "≈↓", (True, False): "≈↑", (True, True): "≈↕"}


class _Row(Protocol):
    too_close_to_next: bool


def close_marks(rows: Sequence[_Row]) -> list[str]:
    """By row."""
    to_next = [row.too_close_to_next for row in rows]
    return [_MARKS[above, below] for above, below in zip([False, *to_next], to_next, strict=False)]
