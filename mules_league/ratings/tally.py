"""One player's results over some games: sums that do not depend on the order of the games."""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt

from msgspec import Struct

from mules_league.ratings.skill import Z95

Score = tuple[int, float]
"""Games, and the sum of the shares in them."""

_PRIOR = 0.25
"""One deal's worth of doubt, so that a run of equal results does not pass for certainty."""
_PRIOR_WITHOUT_LUCK = 0.03


class Tally(Struct):
    games: int = 0
    points: float = 0.0
    forfeits: int = 0
    deals: int = 0
    blocks: int = 0
    squares: float = 0.0
    """The sum of its squared shares of each deal, less their luck."""
    scatter: float = 0.0
    """The same, measured from its mean in each block, where the opponents stay the same."""
    by_seat: dict[int, Score] = {}
    versus: dict[int, Score] = {}
    """By opponent: games together, and in how many it outranked them, a tie counting half."""
    luck: float | None = None
    """How many of the points the dice gave. None if that was not measured."""

    def add(self, other: Tally, times: int = 1) -> None:
        """With `times` -1, take the other's games out again."""
        for name in ("games", "points", "forfeits", "deals", "blocks", "squares", "scatter"):
            setattr(self, name, getattr(self, name) + times * getattr(other, name))
        if other.luck is not None:
            self.luck = (self.luck or 0.0) + times * other.luck if self.games else None
        for scores, more in ((self.by_seat, other.by_seat), (self.versus, other.versus)):
            for key, (games, points) in more.items():
                add_score(scores, key, times * games, times * points)

    @property
    def plain_share(self) -> float:
        return self.points / self.games if self.games else 0.0

    @property
    def share(self) -> float:
        """Less the luck, where that was measured."""
        return min(1.0, max(0.0, self._mean))

    @property
    def _mean(self) -> float:
        return (self.points - (self.luck or 0.0)) / self.games if self.games else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, on as many coin tosses as would vary as little as these deals do."""
        share, freedom, scatter = self.share, self.deals - self.blocks, self.scatter
        if self.deals < 2:
            return 0.0, 1.0
        if freedom < self.deals / 3:  # too few deals a block to compare them within it
            freedom, scatter = self.deals - 1, max(0.0, self.squares - self.deals * self._mean**2)
        coin, prior = share * (1 - share), _PRIOR if self.luck is None else _PRIOR_WITHOUT_LUCK
        tosses = self.deals * (freedom * coin + _PRIOR * self.games / self.deals) / (scatter + prior)
        z = Z95 * (1 + 1.2 / freedom)  # close to Student's t
        middle = (share + z * z / 2 / tosses) / (1 + z * z / tosses)
        half = z * sqrt(coin / tosses + (z / 2 / tosses) ** 2) / (1 + z * z / tosses)
        return max(0.0, min(middle - half, share)), min(1.0, max(middle + half, share))


def add_score(scores: dict[int, Score], key: int, games: int, points: float) -> None:
    games_before, points_before = scores.get(key, (0, 0.0))
    scores[key] = games_before + games, points_before + points
    if not games_before + games:
        del scores[key]


def places(values: Iterable[float]) -> list[int]:
    """The rank of each row of a sorted table. Equal values share one."""
    first_row: dict[float, int] = {}
    return [first_row.setdefault(round(value, 9), row) for row, value in enumerate(values, 1)]
