"""How much, and how often, an entrant may upload."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException, Request

MAX_UPLOAD = 25 * 2**20
UPLOAD_SECONDS = 300
UPLOADS, WITHIN = 10, 300
"""So many by one entrant within so many seconds."""
MOST_WAITING = 2**30
"""Bytes, of all the uploads that wait for their trial games."""


class Uploads:
    def __init__(self) -> None:
        self._times: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=UPLOADS))
        self._under_way: dict[int, int] = {}

    @contextmanager
    def turn(self, entrant: int, size: int) -> Iterator[None]:
        times, now = self._times[entrant], time.monotonic()
        if entrant in self._under_way:
            raise HTTPException(
                429, "Your last upload is still being tried. Wait for its verdict.", {"Retry-After": "5"}
            )
        if len(times) == UPLOADS and (wait := int(times[0] + WITHIN - now) + 1) > 0:
            told = f"You may upload {UPLOADS} times in {WITHIN // 60} minutes. Try again in {wait} s."
            raise HTTPException(429, told, {"Retry-After": str(wait)})
        if sum(self._under_way.values()) + size > MOST_WAITING:
            raise HTTPException(503, "Too many uploads are waiting. Try again in a minute.", {"Retry-After": "60"})
        times.append(now)
        self._under_way[entrant] = size
        try:
            yield
        finally:
            del self._under_way[entrant]


def declared_size(request: Request) -> int:
    """The server reads no more than this of a body, so it can be refused unread."""
    length = request.headers.get("content-length", "")
    if not length.isdigit() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "An upload must state its length.")
    if int(length) > MAX_UPLOAD:
        raise HTTPException(413, f"An upload may have {MAX_UPLOAD // 2**20} MB. Keep only what the bot needs.")
    return int(length)
