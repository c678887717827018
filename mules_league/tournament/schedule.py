"""Who meets whom in a round robin, and in what blocks. It depends on the seed and the entrants, and on nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import ceil, comb, isqrt

from mules_league.arena.plan import Stage, Tables
from mules_league.games.protocol import Draw, shuffled

MAX_TABLES = 1000
"""With more possible tables than this, a balanced selection plays."""
MAX_CHALLENGER_TABLES = 200
MEETINGS = 3
"""A selection has enough tables for every pair to meet this often on average."""
MAX_BLOCK_DEALS = 400
_SEARCHES = 10


def selection_size(bots: int, seats: int, challenger: bool = False) -> int | None:
    """How many patterns of seats a balanced selection has. None if every table plays."""
    count, size = bots - challenger, seats - challenger
    if challenger:
        patterns, limit = max(1, MAX_CHALLENGER_TABLES // count), max(MAX_CHALLENGER_TABLES, count)
    else:
        patterns = max(MAX_TABLES // count, ceil(MEETINGS * (count - 1) / (size * (size - 1))))
        limit = max(MAX_TABLES, patterns * count)
    return patterns if comb(count, size) > limit else None


def tables_of(bots: Sequence[int], seats: int, challenger: int | None, draw: Draw) -> Tables:
    """All the tables of one game, or a balanced selection.

    A selection puts the bots on a circle and turns a few patterns of seats right round it, so every bot
    sits at exactly as many tables. How often two bots meet depends only on their distance on the circle,
    and the patterns are picked to use all distances equally often.
    """
    always, others = [], list(bots)
    if challenger is not None:
        always = [others.pop(others.index(challenger))]
    circle, count, size = shuffled(others, draw), len(others), seats - len(always)
    if patterns := selection_size(len(bots), seats, bool(always)):
        turns = [(pattern, count) for pattern in _even_patterns(count, size, patterns, draw)]
    elif size == 2:
        turns = [([0, far], far if 2 * far == count else count) for far in range(1, count // 2 + 1)]
    else:
        turns = [(list(table), 1) for table in shuffled(combinations(range(count), size), draw)]
    return Tables(circle, turns, always)


def _even_patterns(count: int, size: int, patterns: int, draw: Draw) -> list[list[int]]:
    import numpy as np  # few tournaments need a selection

    meetings = np.zeros(count)  # by distance

    def seat(pattern: list[int], place: int, times: int) -> None:
        for other in pattern:
            meetings[place - other] += times
            meetings[other - place] += times

    def most_even_place(pattern: list[int]) -> int:
        free = np.delete(np.arange(count), pattern)
        distances = [np.minimum((free - other) % count, (other - free) % count) for other in pattern]
        unevenness = np.zeros(len(free))
        for at, far in enumerate(distances):
            # Turned right round, a pattern seats bots who are opposite each other together twice.
            step = np.where(2 * far == count, 2, 1)
            unevenness += meetings[far] + step * (sum(far == earlier for earlier in distances[:at]) + 0.5)
        tie_break = np.fromiter(iter(draw, None), float, len(free)) / 10
        return int(free[np.argmin(unevenness + tie_break)])

    chosen: list[list[int]] = [[] for _ in range(patterns)]
    for _ in range(_SEARCHES):  # fill every seat with the best place, then go over them again
        for pattern in chosen:
            for _ in range(size):
                if len(pattern) == size:
                    seat(pattern, pattern.pop(0), -1)
                place = most_even_place(pattern)
                seat(pattern, place, 1)
                pattern.append(place)
    return chosen


def stage_of(tables: dict[str, Tables], seats: int, deals: int, round: int = 0) -> Stage:
    return Stage(tables, list(_block_deals(sum(map(len, tables.values())), seats, deals)), round)


def stages_of(wanted: Mapping[str, Mapping[tuple[int, ...], int]], seats: int, round: int = 0) -> list[Stage]:
    """From the deals that each table of each game is to play."""
    by_deals: defaultdict[int, defaultdict[str, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
    for game, tables in wanted.items():
        for table, deals in tables.items():
            by_deals[deals][game].append(table)
    return [
        stage_of({game: Tables.listed(tables) for game, tables in by_deals[deals].items()}, seats, deals, round)
        for deals in sorted(by_deals, reverse=True)
    ]


def _block_deals(tables: int, seats: int, deals: int) -> Iterator[int]:
    """The deals in each of a table's blocks.

    Large blocks save forks, which cost as much as 300 decisions each. Small ones fill every core and lose
    little when a run is stopped. So blocks grow with the work that is done already, up to the square root
    of the whole, and shrink again towards the end.
    """
    games, left = tables * deals * seats, deals
    first = isqrt(tables * seats // 2)
    largest = min(MAX_BLOCK_DEALS, isqrt(games * seats))
    while left:
        growing = first + (deals - left) * tables // 3
        shrinking = max(first, largest // 3, left * tables // 5)
        size = ceil(left / ceil(left / min(largest, growing, shrinking)))  # no stub at the end
        left -= size
        yield size
