"""Tallies for a round robin that was played in several parts, with more games at some tables than at others."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mules_league.ratings.counting import PairSums
from mules_league.ratings.tally import Tally, add_score


def pooled_tallies(pairs: Iterable[PairSums], seats: int, remove_luck: bool) -> defaultdict[int, Tally]:
    """`pairs` has each pair at each table. Every opponent weighs the same, and so does each table with it."""
    sides: defaultdict[int, list[PairSums]] = defaultdict(list)
    for pair in pairs:
        pair = pair if remove_luck else pair._replace(luck=0.0, scatter=pair.plain_scatter)
        sides[pair.a].append(pair)
        sides[pair.b].append(_reversed(pair))
    return defaultdict(Tally, {bot: _tally(own, seats) for bot, own in sides.items()})


def _reversed(pair: PairSums) -> PairSums:
    points, luck = pair.games - pair.points, -pair.luck
    return pair._replace(a=pair.b, b=pair.a, points=points, luck=luck, a_forfeits=pair.b_forfeits, b_forfeits=0)


def _tally(pairs: list[PairSums], seats: int) -> Tally:
    """That of an even round robin of as many games, with the share and the doubt that these games give."""
    tally, tables, opponents = Tally(), Counter(pair.b for pair in pairs), seats - 1
    tally.games = sum(pair.games for pair in pairs) // opponents
    tally.forfeits = sum(pair.a_forfeits for pair in pairs) // opponents
    tally.deals = sum(pair.deals for pair in pairs) // opponents
    tally.blocks = sum(pair.blocks for pair in pairs) // opponents
    freedom = sum(pair.deals - pair.blocks for pair in pairs)
    # A pair of a coin-tossing table has this much scatter a deal. It stands in where there is too little to measure.
    usual = (sum(pair.scatter for pair in pairs) + seats * (seats + 1) / 12) / (freedom + 1)
    luck = variance = 0.0
    for pair in pairs:
        weight = 1 / len(tables) / tables[pair.b] / pair.games
        tally.points += tally.games * weight * pair.points
        luck += tally.games * weight * pair.luck
        variance += weight**2 * pair.deals * (pair.scatter + usual) / (pair.deals - pair.blocks + 1)
        add_score(tally.versus, pair.b, pair.games, pair.points)
    tally.luck = luck if any(pair.luck for pair in pairs) else None
    of_a_deal = max(0.0, variance) * tally.deals
    tally.scatter = of_a_deal * (tally.deals - tally.blocks)
    tally.squares = of_a_deal * (tally.deals - 1) + tally.deals * ((tally.points - luck) / tally.games) ** 2
    return tally
