"""Who meets whom, in which order. It depends on the seed and the entrants, and on nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import ceil, comb, isqrt
from typing import NamedTuple

from mules_league.arena.seeds import draws
from mules_league.games.protocol import Draw, shuffled

MAX_TABLES = 1000
"""With more possible tables than this, a balanced selection plays."""
MAX_CHALLENGER_TABLES = 200
MEETINGS = 3
"""A selection has enough tables for every pair to meet this often on average."""
MAX_BLOCK_DEALS = 400
_SEARCHES = 10


class Tables:
    """The tables of one game: all of them, or a balanced selection.

    A selection puts the bots on a circle and turns a few patterns of seats right round it, so every bot
    sits at exactly as many tables. How often two bots meet depends only on their distance on the circle,
    and the patterns are picked to use all distances equally often.
    """

    def __init__(self, bots: Sequence[int], seats: int, challenger: int | None, draw: Draw) -> None:
        self._always = () if challenger is None else (challenger,)
        self._circle = shuffled([bot for bot in bots if bot != challenger], draw)
        count, size = len(self._circle), seats - len(self._always)
        if challenger is None:
            patterns = max(MAX_TABLES // count, ceil(MEETINGS * (count - 1) / (size * (size - 1))))
            limit = max(MAX_TABLES, patterns * count)
        else:
            patterns, limit = max(1, MAX_CHALLENGER_TABLES // count), max(MAX_CHALLENGER_TABLES, count)
        self.possible = comb(count, size)
        self._turns: list[tuple[Sequence[int], int]]
        """Patterns, and by how many places each is turned."""
        if self.possible > limit:
            self._turns = [(pattern, count) for pattern in _even_patterns(count, size, patterns, draw)]
        elif size == 2:
            distances = range(1, count // 2 + 1)
            self._turns = [((0, far), far if 2 * far == count else count) for far in distances]
        else:
            self._turns = [(table, 1) for table in shuffled(combinations(range(count), size), draw)]

    def __len__(self) -> int:
        return sum(turns for _, turns in self._turns)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        circle = self._circle
        for pattern, turns in self._turns:
            for turn in range(turns):
                yield (*self._always, *[circle[(place + turn) % len(circle)] for place in pattern])


def _even_patterns(count: int, size: int, patterns: int, draw: Draw) -> list[list[int]]:
    meetings = [0] * count  # by distance

    def seat(pattern: list[int], place: int, times: int) -> None:
        for other in pattern:
            meetings[place - other] += times
            meetings[other - place] += times

    def unevenness_with(pattern: list[int], place: int) -> float:
        distances = [min((place - other) % count, (other - place) % count) for other in pattern]
        added = 0.0
        for at, far in enumerate(distances):
            # Turned right round, a pattern seats bots who are opposite each other together twice.
            step = 2 if 2 * far == count else 1
            added += meetings[far] + step * (distances[:at].count(far) + 0.5)
        return added + draw() / 10

    chosen: list[list[int]] = [[] for _ in range(patterns)]
    for _ in range(_SEARCHES):  # fill every seat with the best place, then go over them again
        for pattern in chosen:
            for _ in range(size):
                if len(pattern) == size:
                    seat(pattern, pattern.pop(0), -1)
                place = min((p for p in range(count) if p not in pattern), key=lambda p: unevenness_with(pattern, p))
                seat(pattern, place, 1)
                pattern.append(place)
    return chosen


class Slot(NamedTuple):
    """A block's place in the schedule."""

    number: int
    game: str
    bots: tuple[int, ...]
    deals: int

    @property
    def games(self) -> int:
        return self.deals * len(self.bots)


class Schedule:
    """Blocks, made as they are needed. Every table gets one before any gets a second."""

    def __init__(
        self, seed: str, entrants: Mapping[str, Sequence[int]], seats: int, games: int, challenger: int | None = None
    ) -> None:
        self.tables = {
            game: Tables(bots, seats, challenger, draws(f"{seed}/{game}")) for game, bots in entrants.items()
        }
        self._deals, self._seats = ceil(games / seats), seats
        self._table_count = sum(map(len, self.tables.values()))
        self.games_a_table = self._deals * seats
        self.games = self._table_count * self.games_a_table

    def __iter__(self) -> Iterator[Slot]:
        number = 0
        for deals in self._block_sizes():
            for game, tables in self.tables.items():
                for bots in tables:
                    yield Slot(number, game, bots, deals)
                    number += 1

    def _block_sizes(self) -> Iterator[int]:
        """The deals in each of a table's blocks.

        Large blocks save forks, which cost as much as 300 decisions each. Small ones fill every core and lose
        little when a run is stopped. So blocks grow with the work that is done already, up to the square root
        of the whole, and shrink again towards the end.
        """
        tables, left = self._table_count, self._deals
        first = isqrt(tables * self._seats // 2)
        largest = min(MAX_BLOCK_DEALS, isqrt(self.games * self._seats))
        while left:
            growing = first + (self._deals - left) * tables // 3
            shrinking = max(first, largest // 3, left * tables // 5)
            size = ceil(left / ceil(left / min(largest, growing, shrinking)))  # no stub at the end
            left -= size
            yield size
