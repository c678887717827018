"""The house bots, `compare`, and games in the author's own process."""

import os

import pytest
import simulate
from conftest import RANDOM, write

from mules_league import League
from mules_league.bots import HOUSE, house_random, starter
from mules_league.games import GAMES, IllegalMoveError
from mules_league.practice import play_game

RMR = ("--game", "run-mule-run")


@pytest.mark.parametrize(
    ("game", "bot", "opponent", "least"),
    [
        ("stubborn-mules", "house-greedy", "house-random", 0.70),
        ("run-mule-run", "house-greedy", "house-random", 0.70),
        ("stubborn-mules", "house-search", "house-greedy", 0.60),
        ("run-mule-run", "house-search", "house-greedy", 0.65),
    ],
)
@pytest.mark.slow
def test_each_house_bot_beats_the_one_below(game, bot, opponent, least):
    games = 1000 if bot == "house-greedy" else 200  # scripts/simulate.py plays 1,000 of each
    assert simulate.house_score(game, bot, opponent, games) >= least


@pytest.mark.parametrize(("game", "seats"), [(game, n) for game, rules in GAMES.items() for n in rules.table_sizes])
def test_the_house_bots_play_every_table_size_and_a_seed_repeats_it(game, seats):
    bots = (list(HOUSE)[::-1] * 2)[:seats]
    first, second = (play_game(bots, game, seed=seats) for _ in range(2))
    assert first.is_over
    assert first.history == second.history


def test_a_practice_game_takes_functions_classes_and_modules_and_lets_errors_through():
    class Bot:
        def choose(self, view):
            return view.legal_moves[0]

    assert play_game([Bot, house_random, lambda view: view.legal_moves[-1]], "Run, Mule, Run", board="canyon").is_over
    with pytest.raises(ZeroDivisionError):
        play_game([lambda view: 1 / 0, Bot], "stubborn-mules")
    with pytest.raises(IllegalMoveError, match="seat 0 returned None"):
        play_game([lambda view: None, Bot], "run-mule-run")


def test_a_practice_game_starts_where_a_stored_match_was_forfeited(league):
    league.field(a=RANDOM, b="def choose(view):\n    return view.legal_moves[0] if view.turns < 4 else None")
    league("run-tournament", *RMR, "--games", 2)
    record, views = league.records()[0], []

    def spy(view):
        views.append(view)
        return view.legal_moves[0]

    assert play_game([spy, spy], match=1).is_over
    seat = record["forfeits"][0]["seat"]
    assert (views[0].seat, list(map(str, views[0].history))) == (seat, record["events"])
    assert sorted(map(str, views[0].hand)) == sorted(record["setup"]["hands"][seat])
    assert list(map(str, play_game([spy, spy], match=1, event=2).history[:2])) == record["events"][:2]


def test_compare_gives_a_verdict_for_each_game_and_stores_nothing(league):
    write("mine.py", RANDOM)
    results = league.json("compare", "house-greedy", "mine.py", "--seed", 1)
    assert [(result["game"], result["verdict"]) for result in results] == [(game, "better") for game in GAMES]
    assert results == league.json("compare", "house-greedy", "mine.py", "--seed", 1, "--jobs", 3)
    assert "mine.py is worse than house-greedy@1" in league("compare", "mine.py", "house-greedy", *RMR).out
    assert os.listdir() == ["mine.py"]


def test_compare_takes_versions_and_says_when_it_finds_no_difference_or_gives_up(league):
    league.field(bot="def choose(view):\n    return view.legal_moves[0]")
    league.field(bot="def choose(view):\n    return list(view.legal_moves)[0]")
    (same,) = league.json("compare", "bot", "bot@1", *RMR)
    assert (same["a"], same["b"], same["verdict"], same["score"]) == ("bot@2", "bot@1", "same", 0.5)
    (capped,) = league.json("compare", "bot", "house-random", *RMR, "--max-games", 10, "--seats", 3)
    assert (capped["verdict"], capped["games"]) == ("undecided", 9)
    assert "The latest is bot@2" in league.refusal("compare", "bot@3", "bot")


def test_compare_says_when_a_name_hides_a_folder(league):
    write("a/bot.py", RANDOM), league("submit", "a")
    assert "./a" in league("compare", "a", "a@1", "--max-games", 2, *RMR).err
    assert "./a" in league("compare", "./a", "a@1", "--max-games", 2, *RMR).out


def test_compare_removes_the_luck_unless_told_to_keep_it(league):
    words = ("compare", "house-greedy", "house-random", "--game", "stubborn-mules", "--seed", 1, "--max-games", 6)
    (removed,), (kept,) = league.json(*words), league.json(*words, "--luck", "kept")
    assert (removed["luck_removed"], kept["luck_removed"]) == (True, False)
    assert removed["score"] != removed["plain_score"] == kept["score"] == kept["wins"] / 6
    assert "luck of the dice taken out" in league(*words).out


def test_compare_keeps_just_the_games_that_counted_and_leaves_the_submitted_bot_alone(league):
    league.field(mine="from mules_league.bots.house_greedy import choose")
    words = ("compare", write("mine.py", RANDOM), "mine", "--game", "stubborn-mules", "--seed", 1, "--keep")
    (result,) = league.json(*words, "--margin", 0.2)
    rows = {row["name"]: row for row in league.json("standings", result["tournament"])}
    assert rows["mine-draft"]["games"] == result["games"]
    assert rows["mine-draft"]["share"] == pytest.approx(result["score"])
    *_, position = League().positions(player="mine-draft")
    assert League().analyse(position.match, event=position.event, printed=True).rerun.first_difference is None
    league(*words, "--seats", 4, "--max-games", 4)
    league("verify")
    records = league.records()
    assert not any(record["rated"] for record in records)
    assert sorted(records[-1]["players"]) == ["house-greedy@1", "house-greedy@1", "mine-draft@1", "mine@1"]
    assert "1 entrant" in league.refusal("run-tournament")


def test_compare_keeps_no_draft_under_a_name_that_is_taken(league):
    league("record", "stubborn-mules", "mine-draft", "bob")
    assert "that name is taken" in league.refusal("compare", write("mine.py", RANDOM), "house-random", "--keep")


@pytest.mark.parametrize(("game", "games", "least"), [("stubborn-mules", 100, 0.6), ("run-mule-run", 20, 0.75)])
@pytest.mark.slow
def test_the_starter_beats_random_play(game, games, least):
    assert simulate.house_score(game, starter, "house-random", games) >= least
