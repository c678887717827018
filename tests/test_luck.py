"""The luck model of Stubborn Mules."""

import random
import subprocess
import sys

import measure_luck
import numpy as np
import pytest
import train_luck
from conftest import RANDOM
from msgspec.structs import replace

from mules_league.games import Roll, StubbornMules, StubbornMulesState
from mules_league.games.record import Forfeit, Reason, Record, replay
from mules_league.games.stubborn_mules import network
from mules_league.games.stubborn_mules.rules import Position
from mules_league.practice import play_game
from mules_league.ratings.sequential import Verdict

TABLES = [(2, 10), (3, 4), (4, 20), (5, 7)]


def random_game(seats, track, seed=1):
    return play_game(["house-random"] * seats, "stubborn-mules", seed=seed, track=track)


def before_each_throw(game):
    return [replay(game.rules, {}, game.codes[:at]) for at, event in enumerate(game.history) if type(event) is Roll]


def saving(table, deals, track):
    return measure_luck.saving(measure_luck.shares_in(measure_luck.stock(table, deals, track)))


def luck_of(states, forfeits=()):
    return np.array(states[0].rules.luck_model().luck([Record.of({}, state, list(forfeits)) for state in states]))


@pytest.mark.parametrize("forfeited", [False, True])
@pytest.mark.parametrize(("seats", "track"), TABLES)
@pytest.mark.slow
def test_a_throw_adds_no_luck_on_average_so_no_strategy_can_gain_any(seats, track, forfeited):
    forfeits = [Forfeit(1, Reason.CRASH, "", 5)] * (forfeited and seats > 2)
    for state in before_each_throw(random_game(seats, track))[::3]:
        throws, odds = zip(*state.chances(), strict=True)
        before, *after = luck_of([state, *map(state.after, throws)], forfeits)
        assert np.average(after, axis=0, weights=odds) == pytest.approx(before, abs=1e-5)
        assert np.sum(after, axis=1) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("seats", StubbornMules.table_sizes)
def test_the_quick_replay_meets_the_referees_positions(seats):
    for seed in range(30):
        game = random_game(seats, 4, seed)
        state = game.rules.start({})
        assert [network.packed(state) for _ in state._skim(game.codes)] == list(
            map(network.packed, before_each_throw(game))
        )


def test_a_seat_gets_no_luck_after_its_forfeit():
    game = random_game(4, 10)
    event = len(before_each_throw(game)[-8].codes) - 1
    (at_the_time,) = luck_of([replay(game.rules, {}, game.codes[:event])])
    (at_the_end,) = luck_of([game], [Forfeit(2, Reason.TIMEOUT, "", event)])
    assert at_the_end[2] == pytest.approx(at_the_time[2], abs=1e-6)
    assert luck_of([game], [Forfeit(seat, Reason.CRASH, "", 0) for seat in range(4)]).tolist() == [[0] * 4]


def test_games_without_a_throw_have_no_luck():
    rules = StubbornMules(2, {"track": 10})
    assert luck_of([rules.start({})], [Forfeit(0, Reason.CRASH, "", 0)]).tolist() == [[0, 0]]
    assert rules.luck_model().luck([]) == []


def test_the_model_knows_a_game_that_is_all_but_decided():
    # Both shepherds are home, and so is yellow. Red is far out, and the other two mules are at the door.
    position = Position((9, 1, 0, 1, 0, 0), home=(4, 5, 2), home_bits=0b110100, homeward=True)
    rules = StubbornMules(2, {"track": 10})
    for roller in range(2):
        state = StubbornMulesState(rules, replace(position, roller=roller), [])
        assert rules.luck_model().chances_to_win([state]) == [pytest.approx([1, 0], abs=0.02)]


@pytest.mark.parametrize(("seats", "track"), TABLES)
def test_the_model_removes_most_of_the_variance_even_among_random_bots(seats, track):
    assert saving(("random",) * seats, 200 // seats, track) > 2


@pytest.mark.slow
def test_the_model_removes_nearly_all_of_the_variance_between_strong_bots():
    assert saving(("search", "near copy"), 20, 6) > 15


def test_a_small_steady_lead_does_not_hide_rare_lost_games_from_the_sequential_test():
    rng = random.Random(1)

    def deal(usual, lost):
        return sum(0 if rng.random() < lost else rng.gauss(usual, 0.03) for _ in range(2)) / 2

    even, _ = measure_luck.verdicts(lambda: deal(0.55, 1 / 11), margin=0.05, runs=1000)
    better, games = measure_luck.verdicts(lambda: deal(0.55, 0), margin=0.05, runs=100)
    assert max(even[Verdict.BETTER], even[Verdict.WORSE]) <= 0.03  # 2%, and the noise of 1,000 runs
    assert (better[Verdict.BETTER], games < 100) == (1, True)


@pytest.mark.slow
def test_training_repeats_with_its_seed_and_makes_weights_that_load(tmp_path, monkeypatch):
    monkeypatch.setattr(train_luck, "GAMES", 8)
    monkeypatch.setattr(train_luck, "STEPS", (1, 1))
    first, again = (train_luck.train(seats=3, rounds=25, seed=1) for _ in range(2))
    network.save(first, tmp_path / "weights.npz")
    for loaded, trained in zip(network.load(tmp_path / "weights.npz"), again, strict=True):
        assert [layer.tolist() for layer in loaded] == [layer.astype(np.float16).tolist() for layer in trained]


def test_the_weights_take_less_than_a_megabyte():
    assert 0 < sum(path.stat().st_size for path in network.WEIGHTS.iterdir()) < 1_000_000


def test_a_bot_imports_the_games_without_numpy():
    code = "import sys, mules_league.games; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_share_can_be_checked_from_the_exported_wins_and_luck(league):
    league.field(a=RANDOM, b=RANDOM + "#")
    standings = league.json("run-tournament", "--game", "stubborn-mules", "--games", 20, "--seed", 1)
    seats = [(game, game["players"].index("a@1")) for game in league.records()]
    earned = sum(game["scores"][seat] - game["luck"][seat] for game, seat in seats) / 20
    (own,) = [row for row in standings if row["name"] == "a"]
    assert own["share"] == pytest.approx(earned) != own["plain_share"]
