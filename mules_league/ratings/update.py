"""One TrueSkill update for teams of one, with the `trueskill` package's parameters and corrections.

It gives what `trueskill.rate` gives. That builds a factor graph for each game, which takes most of its time.
"""

from collections.abc import Sequence
from math import sqrt

from mules_league.ratings.skill import DRAW_MARGIN, MODEL, Belief

Gaussian = tuple[float, float]
"""Its precision, and its precision times its mean. In this form, adding two combines what they say."""

_NOTHING: Gaussian = (0.0, 0.0)
_NOISE: float = MODEL.beta**2
_DRIFT: float = MODEL.tau**2
_GREATEST_GAP = 20.0
"""In standard deviations. Much beyond it, the corrections underflow."""
_MOST_SWEEPS = 10
_SETTLED = 1e-4


def update(line: Sequence[tuple[int, float, float]]) -> list[Belief]:
    """The beliefs after a game, from each player's rank, mu and sigma in finishing order.

    Neighbours in that order tell each other what their result says of the other's performance, until that settles.
    """
    ranks, size = [rank for rank, _, _ in line], len(line)
    skills = [(mu, sigma * sigma + _DRIFT) for _, mu, sigma in line]
    expected = [(1 / (variance + _NOISE), mu / (variance + _NOISE)) for mu, variance in skills]
    from_above, from_below = [_NOTHING] * size, [_NOTHING] * size
    down_and_up = [*range(size - 1), *range(size - 3, 0, -1)]
    for _ in range(_MOST_SWEEPS if size > 2 else 1):
        change = 0.0
        for upper in down_and_up:
            lower = upper + 1
            upwards, from_above[lower] = _compare(
                _both(expected[upper], from_above[upper]),
                _both(expected[lower], from_below[lower]),
                tied=ranks[upper] == ranks[lower],
            )
            change += abs(upwards[1] - from_below[upper][1])
            from_below[upper] = upwards
        if change < _SETTLED:
            break
    return [_learn(*skill, told) for skill, told in zip(skills, map(_both, from_above, from_below), strict=True)]


def _both(one: Gaussian, other: Gaussian) -> Gaussian:
    return one[0] + other[0], one[1] + other[1]


def _compare(upper: Gaussian, lower: Gaussian, *, tied: bool) -> tuple[Gaussian, Gaussian]:
    """What it says of each of two performances that the first beat the second, or that they tied."""
    upper_mean, lower_mean = upper[1] / upper[0], lower[1] / lower[0]
    variance = 1 / upper[0] + 1 / lower[0]
    spread = sqrt(variance)
    gap = max(-_GREATEST_GAP, min((upper_mean - lower_mean) / spread, _GREATEST_GAP))
    v, w = (MODEL.v_draw, MODEL.w_draw) if tied else (MODEL.v_win, MODEL.w_win)
    shift, shrink = v(gap, DRAW_MARGIN / spread) * spread, w(gap, DRAW_MARGIN / spread)
    up, down = variance - shrink / upper[0], variance - shrink / lower[0]
    return (shrink / up, (upper_mean * shrink + shift) / up), (shrink / down, (lower_mean * shrink - shift) / down)


def _learn(mu: float, variance: float, performance: Gaussian) -> Belief:
    """A performance is a noisy sign of skill, so it counts for less than it says."""
    weight = 1 / (1 + _NOISE * performance[0])
    precision, weighted_mean = _both((1 / variance, mu / variance), (weight * performance[0], weight * performance[1]))
    return weighted_mean / precision, precision**-0.5
