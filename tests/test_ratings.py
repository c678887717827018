import random
from itertools import permutations
from math import isfinite

import pytest
import simulate
import trueskill

from mules_league.games.protocol import ranks_of
from mules_league.ratings.counting import Result, count_block
from mules_league.ratings.people import ClubMatch, Ledger, rate
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.ratings.skill import NEWCOMER
from mules_league.ratings.tally import places


def test_a_first_game_for_two_gives_the_published_ratings():
    winner, loser = rate([NEWCOMER, NEWCOMER], [1, 2])
    assert (*winner, *loser) == pytest.approx((29.40, 7.17, 20.60, 7.17), abs=0.005)


@pytest.mark.parametrize("seats", range(2, 7))
def test_an_update_is_the_trueskill_packages(seats):
    rng = random.Random(seats)
    for _ in range(40):
        beliefs = sorted((rng.uniform(10, 40), rng.uniform(0.1, 9)) for _ in range(seats))
        ranks = ranks_of([rng.randrange(6) for _ in beliefs])
        teams = [(trueskill.Rating(*belief),) for belief in beliefs]
        # The package's result depends on the order of tied players. People get the mean of both directions.
        down = trueskill.rate(teams[::-1], ranks[::-1])[::-1]
        up = trueskill.rate(teams, ranks)
        for ours, (a,), (b,) in zip(rate(beliefs, ranks), up, down, strict=True):
            assert ours == pytest.approx(((a.mu + b.mu) / 2, (a.sigma + b.sigma) / 2), abs=1e-4)


def test_the_order_of_the_players_changes_nothing_and_equals_stay_equal():
    players = [((30.0, 2.0), 1), (NEWCOMER, 2), (NEWCOMER, 2), ((20.0, 3.0), 2), (NEWCOMER, 2)]
    results = {frozenset(zip(order, rate(*zip(*order, strict=True)), strict=True)) for order in permutations(players)}
    assert [len(result) for result in results] == [3]


@pytest.mark.parametrize("ranks", [(1, 2, 3), (3, 2, 1), (1, 1, 1), (2, 2, 1)])
def test_an_extreme_upset_raises_nothing_and_moves_ratings_the_right_way(ranks):
    low, _, high = after = rate([(-500, 0.5), (25, 0.01), (900, 0.5)], ranks)
    assert all(isfinite(mu) and sigma > 0 for mu, sigma in after)
    assert (low[0] > -499.9, high[0] < 899.9) == (ranks[0] <= ranks[1], ranks[1] <= ranks[2])


def test_a_persons_rating_keeps_some_doubt_because_people_change():
    people = Ledger()
    for number in range(500):
        people.add(ClubMatch(number, "game", "", [1, 2], [1 + number % 2, 2 - number % 2], [None, None]))
    assert people.skills["game", 1].sigma > 0.7


def tally_of(deals):
    return count_block([[Result((0, 1), a), Result((1, 0), b)] for a, b in deals])[0][0]


def test_the_mirrored_games_of_a_deal_are_one_sample():
    split, swept = tally_of([((1, 2), (1, 2))] * 50), tally_of([((1, 2), (2, 1)), ((2, 1), (1, 2))] * 25)
    assert split.share == swept.share == 0.5
    assert split.interval == pytest.approx((0.48, 0.52), abs=0.005)
    assert swept.interval == pytest.approx((0.366, 0.634), abs=0.005)  # Wilson's, for 25 of 50


def test_a_clean_sweep_still_has_an_interval():
    assert tally_of([((1, 2), (2, 1))] * 10).interval == pytest.approx((0.8, 1), abs=0.02)


def test_equal_values_share_a_rank():
    assert places([9, 5, 5, 3]) == [1, 2, 2, 4]


@pytest.mark.parametrize("sizes", [(2,), (4,), (2, 4)])
@pytest.mark.slow
def test_intervals_cover_the_truth_95_times_in_100(sizes):
    standings, leaderboard = simulate.coverage("run-mule-run", sizes, deals=40, runs=150)
    assert 0.93 <= leaderboard <= 0.97
    assert 0.93 <= standings <= 0.97 or len(sizes) > 1  # a tournament has one table size


def test_equal_bots_are_seldom_called_apart_and_their_order_gives_no_edge():
    standings, leaderboard, shares = simulate.false_calls("stubborn-mules", (2,), bots=4, deals=200, runs=200)
    assert standings <= 0.05
    assert leaderboard <= 0.06
    assert shares == pytest.approx([0.5] * 4, abs=0.01)


@pytest.mark.slow
def test_the_leaderboard_puts_a_ladder_of_bots_in_order():
    assert simulate.misordered("stubborn-mules", 2, runs=1)[0] <= 2


def test_the_sequential_test_keeps_its_error_rates_even_where_mirroring_does_not_help():
    results = simulate.compare(None, 0, runs=3000)
    (equal, _), (better, games) = results[0.5], results[0.55]
    assert equal[Verdict.BETTER] + equal[Verdict.WORSE] <= 0.05
    assert better[Verdict.BETTER] >= 0.9
    assert games < 750


@pytest.mark.parametrize(("score", "verdict"), [(1, "better"), (0, "worse"), (0.5, "same")])
def test_the_sequential_test_stops_soon_on_constant_results_but_not_at_once(score, verdict):
    test = SequentialTest()
    while test.verdict is Verdict.UNDECIDED:
        test.add(score)
    assert test.verdict == verdict
    assert 20 < test.samples < 60
