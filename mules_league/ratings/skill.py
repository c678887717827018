"""One TrueSkill update, with the `trueskill` package's parameters and corrections."""

from collections.abc import Sequence
from math import copysign, erfc, exp, pi, sqrt
from statistics import NormalDist

import trueskill

Belief = tuple[float, float]
"""Mu and sigma."""

_ROOT_2, _ROOT_2PI = sqrt(2), sqrt(2 * pi)
_MODEL = trueskill.TrueSkill(
    backend=(lambda x: erfc(-x / _ROOT_2) / 2, lambda x: exp(-x * x / 2) / _ROOT_2PI, NormalDist().inv_cdf)
)
NEWCOMER: Belief = (_MODEL.mu, _MODEL.sigma)

_NOISE: float = _MODEL.beta**2
_DRAW_MARGIN: float = trueskill.calc_draw_margin(_MODEL.draw_probability, 2, _MODEL)
_CORRECTIONS = {False: (_MODEL.v_win, _MODEL.w_win), True: (_MODEL.v_draw, _MODEL.w_draw)}
_GREATEST_GAP = 20.0
"""In standard deviations. Much beyond it, the corrections underflow."""
_SWEEPS = 10
_SETTLED = 0.02


def rate(beliefs: Sequence[Belief], ranks: Sequence[int], *, people: bool) -> list[Belief]:
    """The beliefs after one game. The order in which the players are listed makes no difference."""
    drift = _MODEL.tau if people else 0.0  # a bot version's skill never changes
    keys = [(rank, -mu, sigma) for rank, (mu, sigma) in zip(ranks, beliefs, strict=True)]
    lines = [sorted(keys)]
    # The model treats tied players a little differently by their place in the line. So the line is sorted, and
    # players who are just alike share their results. People's ratings move in larger steps, so that
    # the difference would show: their ties are rated in both directions.
    if people and len(set(ranks)) < len(ranks):
        lines.append(sorted(keys, key=lambda key: (key[0], -key[1], -key[2])))
    elif len(set(keys)) == len(keys):
        after = _update(lines[0], drift)
        return [after[lines[0].index(key)] for key in keys]
    results = [result for line in lines for result in zip(line, _update(line, drift), strict=True)]
    return [_mean([belief for whose, belief in results if whose == key]) for key in keys]


def _mean(beliefs: Sequence[Belief]) -> Belief:
    mus, sigmas = zip(*beliefs, strict=True)
    return sum(mus) / len(mus), sum(sigmas) / len(sigmas)


def _update(line: Sequence[tuple[int, float, float]], drift: float) -> list[Belief]:
    """What `trueskill.rate` gives for teams of one, in a tenth of the time: it builds no factor graph.

    Neighbours in the finishing order exchange messages about their performances until these settle.
    A message is a Gaussian, held as its precision and its precision times its mean.
    """
    size = len(line)
    variances = [sigma * sigma + drift * drift for _, _, sigma in line]
    own = [(1 / (v + _NOISE), -minus_mu / (v + _NOISE)) for (_, minus_mu, _), v in zip(line, variances, strict=True)]
    from_above, from_below = [(0.0, 0.0)] * size, [(0.0, 0.0)] * size
    there_and_back = [*range(size - 1), *range(size - 3, 0, -1)]
    for _ in range(_SWEEPS if size > 2 else 1):
        change = 0.0
        for upper in there_and_back:
            lower = upper + 1
            upper_variance = 1 / (own[upper][0] + from_above[upper][0])
            lower_variance = 1 / (own[lower][0] + from_below[lower][0])
            upper_mean = (own[upper][1] + from_above[upper][1]) * upper_variance
            lower_mean = (own[lower][1] + from_below[lower][1]) * lower_variance
            variance = upper_variance + lower_variance
            spread = sqrt(variance)
            gap, margin = (upper_mean - lower_mean) / spread, _DRAW_MARGIN / spread
            if abs(gap) > _GREATEST_GAP:
                gap = copysign(_GREATEST_GAP, gap)
            shift, shrink = _CORRECTIONS[line[upper][0] == line[lower][0]]
            v, w = shift(gap, margin) * spread, shrink(gap, margin)
            up, down = variance - upper_variance * w, variance - lower_variance * w
            change += abs((upper_mean * w + v) / up - from_below[upper][1])
            from_below[upper] = w / up, (upper_mean * w + v) / up
            from_above[lower] = w / down, (lower_mean * w - v) / down
        if change < _SETTLED:
            break
    beliefs = []
    for (_, minus_mu, _), variance, above, below in zip(line, variances, from_above, from_below, strict=True):
        damping = 1 / (1 + _NOISE * (above[0] + below[0]))
        precision = 1 / variance + damping * (above[0] + below[0])
        beliefs.append(((damping * (above[1] + below[1]) - minus_mu / variance) / precision, precision**-0.5))
    return beliefs
