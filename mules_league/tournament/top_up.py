"""Which games a round robin still lacks."""

from collections import Counter
from math import ceil

from mules_league.games.protocol import Draw, shuffled
from mules_league.tournament.round_robin import RoundRobin
from mules_league.tournament.schedule import selection_size, tables_of


def missing_deals(played: RoundRobin, games: int, draw: Draw) -> dict[tuple[int, ...], int]:
    """By table, for a round robin of this many games a table."""
    seats, has = played.seats, played.games_by_table
    deals, patterns = ceil(games / seats), selection_size(len(played.bots), seats)
    if patterns and has:
        return _further_tables(played, deals, patterns * seats, draw)
    lacking: Counter[tuple[int, ...]] = Counter()
    for table in tables_of(played.bots, seats, None, draw):
        lacking[tuple(sorted(table))] += deals
    lacking.subtract({table: count // seats for table, count in has.items()})
    return +lacking


def at_most(missing: dict[str, dict[tuple[int, ...], int]], deals: int) -> dict[str, dict[tuple[int, ...], int]]:
    """Cut to about this many deals in all, the same for every table. Each gets at least one."""
    lacks = sorted(count for tables in missing.values() for count in tables.values())
    level = max(lacks, default=0)
    for done, count in enumerate(lacks):  # what a nearly full table leaves goes to the others
        if count * (len(lacks) - done) > deals:
            level = max(1, deals // (len(lacks) - done))
            break
        deals -= count
    return {game: {table: min(count, level) for table, count in tables.items()} for game, tables in missing.items()}


def _further_tables(played: RoundRobin, deals: int, tables_a_bot: int, draw: Draw) -> dict[tuple[int, ...], int]:
    """Where only a selection plays: until each bot has as many games as in a new one, and each pair a table's worth."""
    import numpy as np

    bots = shuffled(played.bots, draw)
    places = {bot: place for place, bot in enumerate(bots)}
    met = np.zeros((len(bots), len(bots)))  # in deals
    for _, pair in played.pairs:
        met[places[pair.a], places[pair.b]] += pair.games / played.seats
    met += met.T
    lacks = tables_a_bot * deals - met.sum(axis=1) / (played.seats - 1)
    np.fill_diagonal(met, np.inf)
    chosen: Counter[tuple[int, ...]] = Counter()
    while lacks.max() > 0.5 or met.min() < deals - 0.5:
        table = [int(lacks.argmax() if lacks.max() > 0.5 else met.min(axis=1).argmin())]
        while len(table) < played.seats:
            free = np.delete(np.arange(len(bots)), table)
            meetings = met[table][:, free]
            # The bot that the first has met least; then by the whole table; then the one that lacks most.
            table.append(int(free[np.lexsort((-lacks[free], meetings.sum(axis=0), meetings[0]))[0]]))
        met[np.ix_(table, table)] += deals
        lacks[table] -= deals
        chosen[tuple(sorted(bots[place] for place in table))] += deals
    return chosen
