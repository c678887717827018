"""A bot's rating after each of its tournaments: what its games until then say, by its opponents' ratings today."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np

from mules_league.ratings.fit import LONGEST_STEP, PRIOR_PRECISION, expected_score, weight_of
from mules_league.ratings.skill import NEWCOMER, Skill

MOST_POINTS = 120
_STEPS = 12


Meeting = tuple[int, int, int, int, float]
"""A tournament, an opponent, the table size, their games there, and the bot's points in them."""


def curve_of(now: Skill, meetings: Sequence[Meeting], skills: Mapping[int, Skill]) -> dict[int, Skill]:
    """By tournament. A long curve keeps evenly spaced ones, the last among them, which is the rating `now`."""
    tournaments, opponents, seats, games, points = np.array(meetings, dtype=float).T
    numbers = np.unique(tournaments)
    spacing = ceil(len(numbers) / MOST_POINTS)
    kept = numbers[(len(numbers) - 1) % spacing :: spacing]
    when = np.searchsorted(kept, tournaments)
    others, who = np.unique(opponents, return_inverse=True)
    their_mu = np.array([skills[int(other)].mu for other in others])
    most = np.zeros((len(kept), len(others)))
    np.add.at(most, (when, who), weight_of(seats) * games)
    most = most.cumsum(axis=0)
    taken = np.clip(np.bincount(when, weight_of(seats) * points).cumsum(), 0, most.sum(axis=1))
    mu = np.full(len(kept), now.mu)
    for _ in range(_STEPS):
        score, slope = expected_score(mu[:, None] - their_mu)
        known = (most * slope).sum(axis=1) + PRIOR_PRECISION
        surprise = taken - (most * score).sum(axis=1) - PRIOR_PRECISION * (mu - NEWCOMER[0])
        mu += np.clip(surprise / known, -LONGEST_STEP, LONGEST_STEP)
    played = np.bincount(when, games / (seats - 1)).cumsum().round()
    sigma = now.sigma * np.sqrt(known[-1] / known)
    return {
        int(tournament): Skill(now.mu + float(mu[at] - mu[-1]), min(float(sigma[at]), NEWCOMER[1]), int(played[at]))
        for at, tournament in enumerate(kept)
    }
