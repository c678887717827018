"""A final: further rounds among the bots whose order is still open, until the first places are settled."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from math import ceil

import numpy as np

from mules_league.ratings.fit import Evidence, fit
from mules_league.ratings.skill import normal_cdf
from mules_league.tournament.round_robin import RoundRobin

CLEAR_LEAD = 3.0
"""In standard errors. It is well above the usual 1.96, since a final looks at the order after every round."""
FIRST_ROUND = 200
"""Games. A later round has a quarter as many as all those before it, if that is more."""
_LEAST_ATTENTION = 0.02
"""Lets a pair that is nearly settled get there, beside one that never will."""


@dataclass
class Order:
    bots: list[int]
    """The best first."""
    leads: dict[tuple[int, int], float]
    """For each bot in one of the places to settle and each bot below it, in standard errors."""

    @property
    def open_pairs(self) -> dict[tuple[int, int], float]:
        return {pair: lead for pair, lead in self.leads.items() if lead < CLEAR_LEAD}


def order_of(played: RoundRobin, places: int, remove_luck: bool) -> Order:
    """By a fit of the ratings to just these games. A bot without any comes last, and nothing about it is settled."""
    ranked: list[int] = []
    leads: dict[tuple[int, int], float] = {}
    if played.pairs:
        found = fit(
            Evidence([(played.seats, 0, *pair) for _, pair in played.pairs], remove_luck), {}, lambda _: played.bots
        )
        order, matrix = np.argsort(-found.mu.round(9), kind="stable"), found.leads()
        ranked = [found.bots[at] for at in order]
        for place, upper in enumerate(order[:places]):
            leads |= {
                (found.bots[upper], found.bots[lower]): float(matrix[upper, lower]) for lower in order[place + 1 :]
            }
    ranked += sorted(set(played.bots) - set(ranked))
    pairs = [(upper, lower) for place, upper in enumerate(ranked[:places]) for lower in ranked[place + 1 :]]
    return Order(ranked, {pair: leads.get(pair, 0.0) for pair in pairs})


def next_round(played: RoundRobin, order: Order, spent: int, cap: int) -> dict[tuple[int, ...], int]:
    """The deals for each table; none if the order is settled, or the games `spent` have reached the cap."""
    deals = min(max(FIRST_ROUND, spent // 4), cap - spent) // played.seats
    best_tables = _best_tables(played, order)
    doubt: defaultdict[tuple[int, ...], float] = defaultdict(float)
    for pair, lead in order.open_pairs.items():
        if table := best_tables.get(frozenset(pair)):
            doubt[table] += normal_cdf(-lead) + _LEAST_ATTENTION
    chosen, total, left = {}, sum(doubt.values()), deals
    for table, share in sorted(doubt.items(), key=lambda item: -item[1]):
        if left > 0:
            chosen[table] = min(left, max(2, ceil(deals * share / total)))
            left -= chosen[table]
    return chosen


def _best_tables(played: RoundRobin, order: Order) -> dict[frozenset[int], tuple[int, ...]]:
    """For each pair, its table with the best other bots. A table that is new would tilt the shares."""
    places = {bot: place for place, bot in enumerate(order.bots)}
    worst_first = sorted(played.games_by_table, key=lambda table: -sum(places[bot] for bot in table))
    return {frozenset(pair): table for table in worst_first for pair in combinations(table, 2)}
