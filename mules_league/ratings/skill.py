"""TrueSkill's model, with the `trueskill` package's parameters, and what is known of one player."""

from math import erfc, exp, pi, sqrt
from statistics import NormalDist
from typing import Any

import trueskill
from msgspec import Struct

Z95 = 1.96

Belief = tuple[float, float]
"""Mu and sigma."""


def widening(freedom: Any) -> Any:
    """How much wider a 95% interval must be when its scatter comes from few samples.

    It is close to Student's t over Z95. `freedom` is a number, or an array of them.
    """
    return 1 + 1.2 / freedom


def normal_cdf(x: float) -> float:
    return erfc(-x / sqrt(2)) / 2


# The package's own approximations of these functions are slower, and less exact.
MODEL = trueskill.TrueSkill(backend=(normal_cdf, lambda x: exp(-x * x / 2) / sqrt(2 * pi), NormalDist().inv_cdf))
NEWCOMER: Belief = (MODEL.mu, MODEL.sigma)
DRAW_MARGIN: float = trueskill.calc_draw_margin(MODEL.draw_probability, 2, MODEL)
HOUSE_SIGMA = 0.5
"""The doubt about a house bot's measured strength, which allows for other tracks, boards and table sizes."""


class Skill(Struct):
    """One player's rating and record in one game."""

    mu: float = NEWCOMER[0]
    sigma: float = NEWCOMER[1]
    games: int = 0
    points: float = 0.0
    """Their win share, times their games."""
    forfeits: int = 0

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma

    @property
    def interval(self) -> tuple[float, float]:
        return self.mu - Z95 * self.sigma, self.mu + Z95 * self.sigma


class BotSkill(Skill):
    group: int = 0
    """Bots that games link, directly or through others, share a group. 0 is that of the house bots."""
    clear_of: bytes = b""
    """A bit for each player's id: set if the 95% interval of this bot's lead over that one is above zero."""

    def is_clear_of(self, player: int) -> bool:
        bits = int.from_bytes(self.clear_of or b"", "little")
        return bool(bits & (1 << player))
