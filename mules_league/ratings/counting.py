"""From a block's games to each player's tally and each pair's sums. All head-to-head results are counted here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from operator import mul
from typing import NamedTuple

from mules_league.games.protocol import share_of
from mules_league.ratings.tally import Tally, add_score


class Result(NamedTuple):
    """How one game ended. Every field goes by seat."""

    players: Sequence[int]
    ranks: Sequence[int]
    forfeited: Sequence[int] = ()
    """The seats that did."""
    luck: Sequence[float] | None = None
    """The chance to win that the dice gave each seat."""


Deal = Sequence[Result]
"""The mirrored games of one deal, which are one sample."""


class PairSums(NamedTuple):
    """Two bots' games at one table, from the side of `a`, which has the lower id. The sums can be added exactly."""

    a: int
    b: int
    games: int
    points: float
    """In how many `a` outranked `b`, a tie counting half."""
    luck: float
    """How many of those points the dice gave."""
    deals: int
    blocks: int
    scatter: float
    """How far one's points in a deal fall when the other's rise: minus their covariance, times deals less blocks.

    A deal's points, one for each opponent outranked, always add up to the same. So a bot's own scatter is the sum
    of this over its opponents, however the pairs of a table and the games of a deal depend on each other.
    """
    plain_scatter: float
    """The same with the luck left in."""
    a_forfeits: int
    b_forfeits: int


def duel(rank: int, other_rank: int) -> float:
    return 1.0 if rank < other_rank else 0.5 if rank == other_rank else 0.0


def tallies_of(results: Iterable[Result]) -> defaultdict[int, Tally]:
    """Games, points and forfeits, in all and by seat and opponent."""
    tallies: defaultdict[int, Tally] = defaultdict(Tally)
    alike = Counter((tuple(players), tuple(ranks), tuple(forfeited)) for players, ranks, forfeited, _ in results)
    for (players, ranks, forfeited), times in alike.items():
        for seat, (player, rank, share) in enumerate(zip(players, ranks, _shares(ranks), strict=True)):
            tally = tallies[player]
            tally.games += times
            tally.points += times * share
            tally.forfeits += times * (seat in forfeited)
            add_score(tally.by_seat, seat, times, times * share)
            for other_seat, other in enumerate(players):
                if other_seat != seat:
                    add_score(tally.versus, other, times, times * duel(rank, ranks[other_seat]))
    return tallies


def count_block(deals: Sequence[Deal]) -> tuple[dict[int, Tally], list[PairSums]]:
    """The deals are all of one table, and none is empty."""
    if not deals:
        return {}, []
    tallies, table = tallies_of(result for deal in deals for result in deal), deals[0][0].players
    seats = len(table)
    plain, luck = _by_deal(deals)
    # Against one opponent, winning and so not losing is worth half a point. A share is the mean over the opponents.
    share_a_win = seats / (seats - 1) / 2
    net = plain | {
        player: [total - share_a_win * wins for total, wins in zip(plain[player], luck[player], strict=True)]
        for player in luck
    }
    for player, tally in tallies.items():
        shares = [total / (len(deal) * table.count(player)) for total, deal in zip(net[player], deals, strict=True)]
        tally.deals, tally.blocks = len(deals), 1
        tally.squares, tally.scatter = sum(map(mul, shares, shares)), max(0.0, _co_scatter(shares, shares))
        if luck:
            tally.luck = share_a_win * sum(luck[player])
    pairs = [
        PairSums(
            a,
            b,
            *tallies[a].versus[b],
            luck=_addable((sum(luck[a]) - sum(luck[b])) / 2) if luck else 0.0,
            deals=len(deals),
            blocks=1,
            scatter=_addable(-_co_scatter(net[a], net[b]) * (seats - 1) ** 2),
            plain_scatter=_addable(-_co_scatter(plain[a], plain[b]) * (seats - 1) ** 2),
            a_forfeits=tallies[a].forfeits,
            b_forfeits=tallies[b].forfeits,
        )
        for a, b in combinations(sorted(tallies), 2)
    ]
    return dict(tallies), pairs


def _by_deal(deals: Sequence[Deal]) -> tuple[dict[int, list[float]], dict[int, list[float]]]:
    """For each player, the sum of its shares in each deal, and that of its luck if that was measured."""
    shares: defaultdict[int, list[float]] = defaultdict(lambda: [0.0] * len(deals))
    lucks: defaultdict[int, list[float]] = defaultdict(lambda: [0.0] * len(deals))
    for number, deal in enumerate(deals):
        for players, ranks, _, luck in deal:
            for player, share in zip(players, _shares(tuple(ranks)), strict=True):
                shares[player][number] += share
            if luck:
                for player, wins in zip(players, luck, strict=True):
                    lucks[player][number] += wins
    return dict(shares), dict(lucks)


def _co_scatter(xs: Sequence[float], ys: Sequence[float]) -> float:
    products: float = sum(map(mul, xs, ys))
    return products - sum(xs) * sum(ys) / len(xs)


def _addable(value: float) -> float:
    """Rounded to a binary fraction, so that sums come out the same in any order."""
    return round(value * 2**20) / 2**20


@cache
def _shares(ranks: tuple[int, ...]) -> list[float]:
    return [share_of(ranks, seat) for seat in range(len(ranks))]
