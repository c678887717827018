"""The schedule that format 0001 did not store, but worked out again on each resume.

It is frozen here, so that an unfinished tournament of that format ends as it would have, however schedules change.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import ceil, comb, isqrt
from typing import Any

from mules_league.arena.seeds import draws
from mules_league.games.protocol import Draw, shuffled


def stage_of(
    seed: str, entrants: Mapping[str, Sequence[int]], seats: int, games: int, challenger: int | None
) -> dict[str, Any]:
    tables = {game: _tables(bots, seats, challenger, draws(f"{seed}/{game}")) for game, bots in entrants.items()}
    count = sum(turns for of_game in tables.values() for _, turns in of_game["turns"])
    return {"tables": tables, "block_deals": list(_block_deals(count, seats, ceil(games / seats)))}


def _tables(bots: Sequence[int], seats: int, challenger: int | None, draw: Draw) -> dict[str, Any]:
    always = [] if challenger is None else [challenger]
    circle = shuffled([bot for bot in bots if bot != challenger], draw)
    count, size = len(circle), seats - len(always)
    if challenger is None:
        patterns = max(1000 // count, ceil(3 * (count - 1) / (size * (size - 1))))
        limit = max(1000, patterns * count)
    else:
        patterns, limit = max(1, 200 // count), max(200, count)
    turns: list[tuple[Sequence[int], int]]
    if comb(count, size) > limit:
        turns = [(pattern, count) for pattern in _even_patterns(count, size, patterns, draw)]
    elif size == 2:
        turns = [((0, far), far if 2 * far == count else count) for far in range(1, count // 2 + 1)]
    else:
        turns = [(table, 1) for table in shuffled(combinations(range(count), size), draw)]
    return {"circle": circle, "turns": turns, "always": always}


def _even_patterns(count: int, size: int, patterns: int, draw: Draw) -> list[list[int]]:
    meetings = [0] * count

    def seat(pattern: list[int], place: int, times: int) -> None:
        for other in pattern:
            meetings[place - other] += times
            meetings[other - place] += times

    def unevenness_with(pattern: list[int], place: int) -> float:
        distances = [min((place - other) % count, (other - place) % count) for other in pattern]
        added = 0.0
        for at, far in enumerate(distances):
            step = 2 if 2 * far == count else 1
            added += meetings[far] + step * (distances[:at].count(far) + 0.5)
        return added + draw() / 10

    chosen: list[list[int]] = [[] for _ in range(patterns)]
    for _ in range(10):
        for pattern in chosen:
            for _ in range(size):
                if len(pattern) == size:
                    seat(pattern, pattern.pop(0), -1)
                place = min((p for p in range(count) if p not in pattern), key=lambda p: unevenness_with(pattern, p))
                seat(pattern, place, 1)
                pattern.append(place)
    return chosen


def _block_deals(tables: int, seats: int, deals: int) -> Iterator[int]:
    left, first = deals, isqrt(tables * seats // 2)
    largest = min(400, isqrt(tables * deals * seats * seats))
    while left:
        growing = first + (deals - left) * tables // 3
        shrinking = max(first, largest // 3, left * tables // 5)
        size = ceil(left / ceil(left / min(largest, growing, shrinking)))
        left -= size
        yield size
