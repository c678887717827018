"""One tournament's results for one entrant: sums that do not depend on the order of the games."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import sqrt
from typing import NamedTuple

from msgspec import Struct, field

from mules_league.games.protocol import share_of
from mules_league.ratings.ledger import Z95

Score = tuple[int, float]
"""Games, and the sum of the shares in them."""

_PRIOR = 0.25
"""One deal's worth of doubt, so that a run of equal results does not pass for certainty."""


class Outcome(NamedTuple):
    players: Sequence[int]
    ranks: Sequence[int]
    forfeited: Sequence[int]
    """Seats."""


class Tally(Struct):
    games: int = 0
    points: float = 0.0
    forfeits: int = 0
    deals: int = 0
    blocks: int = 0
    squares: float = 0.0
    """The sum of its squared shares of each deal."""
    scatter: float = 0.0
    """The same, measured from its mean in each block, where the opponents stay the same."""
    by_seat: dict[int, Score] = field(default_factory=dict)
    versus: dict[int, Score] = field(default_factory=dict)
    """By opponent: games together, and in how many it outranked them, a tie counting half."""

    @property
    def share(self) -> float:
        return self.points / self.games if self.games else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, on as many coin tosses as would vary as little as these deals do."""
        share, freedom, scatter = self.share, self.deals - self.blocks, self.scatter
        if self.deals < 2:
            return 0.0, 1.0
        if freedom < self.deals / 3:  # too few deals a block to compare them within it
            freedom, scatter = self.deals - 1, max(0.0, self.squares - self.deals * share**2)
        coin = share * (1 - share)
        tosses = self.deals * (freedom * coin + _PRIOR * self.games / self.deals) / (scatter + _PRIOR)
        z = Z95 * (1 + 1.2 / freedom)  # close to Student's t
        middle = (share + z * z / 2 / tosses) / (1 + z * z / tosses)
        half = z * sqrt(coin / tosses + (z / 2 / tosses) ** 2) / (1 + z * z / tosses)
        return max(0.0, min(middle - half, share)), min(1.0, max(middle + half, share))


def add_block(tallies: Mapping[int, Tally], deals: Iterable[Sequence[Outcome]]) -> None:
    """Count the games of one table. The mirrored games of a deal are one sample."""
    samples: defaultdict[int, list[float]] = defaultdict(list)
    alike: defaultdict[tuple[tuple[int, ...], tuple[int, ...]], int] = defaultdict(int)
    for games in deals:
        totals: defaultdict[int, float] = defaultdict(float)
        for players, ranks, forfeited in games:
            ranks = tuple(ranks)
            alike[tuple(players), ranks] += 1
            for player, share in zip(players, _shares(ranks), strict=True):
                totals[player] += share
            for seat in forfeited:
                tallies[players[seat]].forfeits += 1
        for player, total in totals.items():
            samples[player].append(total / len(games))
    for player, shares in samples.items():
        tally, squares = tallies[player], sum([share * share for share in shares])
        tally.deals += len(shares)
        tally.blocks += 1
        tally.squares += squares
        tally.scatter += max(0.0, squares - sum(shares) ** 2 / len(shares))
    for (players, ranks), times in alike.items():
        for seat, (player, rank, share) in enumerate(zip(players, ranks, _shares(ranks), strict=True)):
            tally = tallies[player]
            tally.games += times
            tally.points += times * share
            add_score(tally.by_seat, seat, times, times * share)
            for other, other_rank in zip(players, ranks, strict=True):
                if other != player:
                    add_score(tally.versus, other, times, times * duel(rank, other_rank))


def add_score(scores: dict[int, Score], key: int, games: int, points: float) -> None:
    games_before, points_before = scores.get(key, (0, 0.0))
    scores[key] = games_before + games, points_before + points


def duel(rank: int, other_rank: int) -> float:
    return 1.0 if rank < other_rank else 0.5 if rank == other_rank else 0.0


@cache
def _shares(ranks: tuple[int, ...]) -> list[float]:
    return [share_of(ranks, seat) for seat in range(len(ranks))]


def places(values: Sequence[float], intervals: Sequence[tuple[float, float]]) -> list[tuple[int, bool]]:
    """For a table sorted by value: each row's rank, and whether it is too close to call against the next.

    Equal values share a rank. Neighbours are too close to call if their 95% intervals overlap.
    """
    first_row: dict[float, int] = {}
    return [
        (first_row.setdefault(round(value, 9), row) + 1, row + 1 < len(values) and low <= intervals[row + 1][1])
        for row, (value, (low, _)) in enumerate(zip(values, intervals, strict=True))
    ]
