from collections import Counter
from itertools import combinations, islice
from math import comb

import pytest

from mules_league.arena.plan import slots
from mules_league.arena.seeds import draws
from mules_league.tournament.schedule import stage_of, tables_of


def tables(bots, seats, challenger=None):
    return list(tables_of(range(bots), seats, challenger, draws("seed/game")))


def stage(entrants, deals):
    return stage_of({game: tables_of(range(bots), 2, None, draws(game)) for game, bots in entrants.items()}, 2, deals)


@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (7, 2), (8, 2), (200, 2), (9, 3), (8, 4), (6, 6), (12, 6)])
def test_a_small_field_and_any_field_of_pairs_plays_every_table_once(bots, seats):
    assert sorted(tuple(sorted(table)) for table in tables(bots, seats)) == list(combinations(range(bots), seats))


@pytest.mark.parametrize(("bots", "seats"), [(100, 4), (100, 3), (30, 4), (15, 4), (31, 5), (200, 6), (14, 6)])
def test_a_large_field_plays_a_balanced_selection(bots, seats):
    chosen = tables(bots, seats)
    assert len(chosen) < comb(bots, seats)
    assert all(len(set(table)) == seats for table in chosen)
    assert set(Counter(bot for table in chosen for bot in table).values()) == {len(chosen) * seats // bots}
    meetings = Counter(pair for table in chosen for pair in combinations(sorted(table), 2))
    assert len(meetings) == comb(bots, 2)
    assert max(meetings.values()) - min(meetings.values()) <= 2


def test_a_challenger_in_a_large_field_meets_everyone_equally_often():
    met = Counter(bot for table in tables(100, 4, challenger=7) for bot in table)
    assert met.pop(7) == 198
    assert (len(met), set(met.values())) == (99, {6})


def test_every_table_gets_a_block_before_any_gets_a_second_and_all_get_their_games():
    planned = stage({"one": 4, "other": 3}, 51)
    blocks, games = list(slots([planned])), Counter()
    assert len({(slot.game, slot.bots) for slot in blocks[:9]}) == 9
    for slot in blocks:
        games[slot.game, slot.bots] += slot.games
    assert (set(games.values()), planned.games(2)) == ({102}, 918)


def test_blocks_are_made_only_as_they_are_needed():
    endless = slots([stage({"game": 5000}, 5_000_000)])
    assert [slot.number for slot in islice(endless, 3)] == [0, 1, 2]
