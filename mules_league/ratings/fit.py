"""Bots' ratings: one fit of TrueSkill's model to all their games, whatever their order.

The model gives the score that a bot can expect against another, from the gap between their mu. The fit finds the
mu at which every bot's expected points equal those that it took, held back a little by the prior. How far the
points vary from deal to deal is measured, and gives the doubt about the result.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from math import pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mules_league.ratings.counting import PairSums
from mules_league.ratings.skill import DRAW_MARGIN, HOUSE_SIGMA, MODEL, NEWCOMER, Z95, BotSkill, normal_cdf, widening

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_SPREAD: float = sqrt(2) * MODEL.beta
"""Of the difference between two performances."""
PRIOR_PRECISION = NEWCOMER[1] ** -2
_EVIDENCE = 4 / sqrt(2 * pi) / _SPREAD
"""What the model's likelihood makes of one point more, between equal bots."""
_WIDEST, _GRAIN = 50, 0.01
# numpy has no error function, so the model's curve is a table, by the gap in mu.
_SCORES = np.array(
    [
        (normal_cdf((gap - DRAW_MARGIN) / _SPREAD) + normal_cdf((gap + DRAW_MARGIN) / _SPREAD)) / 2
        for gap in np.arange(-_WIDEST, _WIDEST + 2 * _GRAIN, _GRAIN).tolist()
    ]
)
_RISES = np.diff(_SCORES)
LONGEST_STEP = _SPREAD
_MOST_STEPS, _CLOSE_ENOUGH = 100, 1e-8
_DEALS_OF_DOUBT = 4
"""A pair's own scatter counts for half once it has this many deals. Until then, that of its bots counts for more."""
_DOUBT = 0.25
"""Scatter that every bot is taken to have shown, so that a few equal results do not pass for certainty."""


def expected_score(gaps: Floats) -> tuple[Floats, Floats]:
    """For a bot that is this much stronger, a tie counting half; and how fast that rises with the gap."""
    place = (np.clip(gaps, -_WIDEST, _WIDEST) + _WIDEST) / _GRAIN
    below = place.astype(np.intp)
    rise = _RISES[below]
    return _SCORES[below] + (place - below) * rise, rise / _GRAIN


def weight_of(seats: Floats) -> Floats:
    """Of one pair's point. The pairs of a large table share their performances, so each says less."""
    return _EVIDENCE * 3 / (seats + 1)


class Evidence:
    """The pairs' sums as columns. Bots go by their place in `bots`."""

    def __init__(self, rows: Sequence[Sequence[Any]], remove_luck: bool) -> None:
        """Each row has the table size, the number of the pair's first tournament, and then its PairSums."""
        columns = np.array(rows, dtype=float).reshape(len(rows), 2 + len(PairSums._fields)).T.copy()
        self.seats, self.first_tournament = columns[:2]
        sums = dict(zip(PairSums._fields, columns[2:], strict=True))
        ids, places = np.unique([sums["a"], sums["b"]], return_inverse=True)
        self.bots: list[int] = ids.astype(int).tolist()
        self.a, self.b = places.reshape(2, -1)
        self.games, self.plain_points = sums["games"], sums["points"]
        self.points = sums["points"] - sums["luck"] * remove_luck
        self.deals, self.freedom = sums["deals"], sums["deals"] - sums["blocks"]
        self.scatter = sums["scatter" if remove_luck else "plain_scatter"]
        self.forfeits = sums["a_forfeits"], sums["b_forfeits"]

    def by_bot(self, for_a: Floats, for_b: Floats) -> Floats:
        size = len(self.bots)
        return (np.bincount(self.a, for_a, size) + np.bincount(self.b, for_b, size)).astype(float, copy=False)

    def matrix(self, links: Floats) -> Floats:
        """Minus each pair's link where its bots cross, and on the diagonal the sum of a bot's links."""
        size = len(self.bots)
        cells = np.concatenate([self.a * size + self.b, self.b * size + self.a])
        matrix = np.bincount(cells, -np.tile(links, 2), size * size).astype(float, copy=False).reshape(size, size)
        np.fill_diagonal(matrix, self.by_bot(links, links))
        return matrix


@dataclass
class Fit:
    bots: list[int]
    mu: Floats
    covariance: Floats
    """Of each bot's distance from the middle of its group."""
    groups: Indices

    def leads(self) -> Floats:
        """How far each bot is ahead of each other, in standard errors of the difference. 0 between groups."""
        variances = np.diag(self.covariance)
        doubt = np.sqrt(np.maximum(variances[:, None] + variances - 2 * self.covariance, 1e-12))
        return np.where(self.groups[:, None] == self.groups, (self.mu[:, None] - self.mu) / doubt, 0.0)


def fit(evidence: Evidence, house: Mapping[int, float], entrants: Callable[[int], Collection[int]]) -> Fit:
    """`house` has the house bots' measured mu, and `entrants` gives the bots of a tournament."""
    is_house = np.isin(evidence.bots, list(house))
    expected = np.array([house.get(bot, NEWCOMER[0]) for bot in evidence.bots])
    prior = _Prior(is_house)
    mu = _solve(evidence, expected, prior)
    groups = _groups(evidence, is_house)
    covariance = _covariance(evidence, mu, prior, groups)
    for group in np.unique(groups):
        # The prior keeps a group's mean at 25, so a crowd of weak newcomers would lift all the others. To hold the
        # scale still it is tied to the house bots, or else to the bots of the group's first tournament.
        members = groups == group
        anchors = members & is_house
        if not anchors.any():
            first = int(evidence.first_tournament[members[evidence.a]].min())
            anchors = members & np.isin(evidence.bots, list(entrants(first)))
        mu[members] -= np.median((mu - expected)[anchors])
    return Fit(evidence.bots, mu, covariance, groups)


def skills_of(found: Fit, evidence: Evidence) -> dict[int, BotSkill]:
    opponents, bots = evidence.seats - 1, np.array(found.bots)
    games = evidence.by_bot(evidence.games / opponents, evidence.games / opponents).round()
    forfeits = evidence.by_bot(*[times / opponents for times in evidence.forfeits]).round()
    scores, ones = evidence.plain_points / evidence.games, np.ones_like(opponents)
    shares = evidence.by_bot(scores, 1 - scores) / evidence.by_bot(ones, ones)
    sigmas = np.sqrt(np.maximum(np.diag(found.covariance), 1e-6))
    clear_of = np.zeros((len(bots), bots.max() + 1), bool)
    clear_of[:, bots] = found.leads() > Z95
    bits = np.packbits(clear_of, axis=1, bitorder="little")
    return {
        bot: BotSkill(
            mu=float(found.mu[at]),
            sigma=float(sigmas[at]),
            games=int(games[at]),
            points=float(shares[at] * games[at]),
            forfeits=int(forfeits[at]),
            group=int(found.groups[at]),
            clear_of=bits[at].tobytes().rstrip(b"\0"),
        )
        for at, bot in enumerate(found.bots)
    }


class _Prior:
    """Little is known of any bot, but much of the gaps between the house bots."""

    def __init__(self, is_house: NDArray[np.bool_]) -> None:
        self._house, count = np.flatnonzero(is_house), int(is_house.sum())
        self._of_house = (np.eye(count) - 1 / max(1, count)) / HOUSE_SIGMA**2

    def times(self, vector: Floats) -> Floats:
        """The product of its precision matrix and this."""
        product = PRIOR_PRECISION * vector
        product[self._house] += self._of_house @ vector[self._house]
        return product

    def added_to(self, matrix: Floats) -> Floats:
        matrix[np.diag_indices_from(matrix)] += PRIOR_PRECISION
        matrix[np.ix_(self._house, self._house)] += self._of_house
        return matrix


def _solve(evidence: Evidence, expected: Floats, prior: _Prior) -> Floats:
    """Mu, by Newton's method."""
    weight = weight_of(evidence.seats)
    most = weight * evidence.games
    taken = evidence.by_bot(weight * evidence.points, most - weight * evidence.points)
    taken = np.clip(taken, 0, evidence.by_bot(most, most))  # less its luck, a clean sweep can be more than all
    mu = expected.copy()
    for _ in range(_MOST_STEPS):
        score, slope = expected_score(mu[evidence.a] - mu[evidence.b])
        surprise = taken - evidence.by_bot(most * score, most * (1 - score)) - prior.times(mu - expected)
        step = _step(evidence, most * slope, prior, surprise)
        longest = np.abs(step).max()
        if longest < _CLOSE_ENOUGH:
            break
        mu += step * min(1, LONGEST_STEP / longest)
    return mu


def _step(evidence: Evidence, links: Floats, prior: _Prior, surprise: Floats) -> Floats:
    """Roughly the change of mu that explains the surprise. Conjugate gradients need no matrix of all the bots."""
    scale = evidence.by_bot(links, links) + PRIOR_PRECISION
    step, left, direction = np.zeros_like(surprise), surprise.copy(), surprise / scale
    error = first_error = left @ direction
    for _ in range(10 * len(step)):
        if error <= 1e-4 * first_error:
            break
        pull = links * (direction[evidence.a] - direction[evidence.b])
        effect = evidence.by_bot(pull, -pull) + prior.times(direction)
        length = error / (direction @ effect)
        step += length * direction
        left -= length * effect
        error, previous = left @ (left / scale), error
        direction = left / scale + error / previous * direction
    return step


def _groups(evidence: Evidence, is_house: NDArray[np.bool_]) -> Indices:
    """0 for the bots that games link with a house bot; for any others, the lowest id in their group."""
    groups = np.where(is_house, 0, evidence.bots)
    while (groups[evidence.a] != groups[evidence.b]).any():
        lower = np.minimum(groups[evidence.a], groups[evidence.b])
        np.minimum.at(groups, evidence.a, lower)
        np.minimum.at(groups, evidence.b, lower)
    return groups


def _covariance(evidence: Evidence, mu: Floats, prior: _Prior, groups: Indices) -> Floats:
    """The scatter of the points, carried through the fit: the "sandwich" estimate."""
    seats, weight = evidence.seats, weight_of(evidence.seats)
    score, slope = expected_score(mu[evidence.a] - mu[evidence.b])
    by_chance = seats * (seats + 1) / 3 * score * (1 - score)  # a deal's scatter, if its games were independent
    measured, expected = evidence.scatter, by_chance * evidence.freedom
    # By bot, since copies of one that never varies have no scatter, and must not make others look steadier.
    ratios = (evidence.by_bot(measured, measured) + _DOUBT) / (evidence.by_bot(expected, expected) + _DOUBT)
    usual = by_chance * np.maximum(ratios[evidence.a], ratios[evidence.b])
    of_a_deal = (evidence.scatter + _DEALS_OF_DOUBT * usual) / (evidence.freedom + _DEALS_OF_DOUBT)
    freedom = evidence.by_bot(*[evidence.freedom / (seats - 1)] * 2) + _DEALS_OF_DOUBT
    of_a_deal *= widening(np.minimum(freedom[evidence.a], freedom[evidence.b])) ** 2
    noise = prior.added_to(evidence.matrix(weight**2 * evidence.deals * np.maximum(0, of_a_deal)))
    curvature = prior.added_to(evidence.matrix(weight * evidence.games * slope))
    errors = np.linalg.solve(curvature, np.linalg.cholesky(noise))  # each column an independent source of error in mu
    for group in np.unique(groups):
        # Measure from the middle of the group, in which a bot counts for more the better it is known.
        members = groups == group
        known = np.diag(curvature)[members]
        errors[members] -= known / known.sum() @ errors[members]
    covariance: Floats = errors @ errors.T
    return covariance
