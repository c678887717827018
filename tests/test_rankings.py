"""Bots' ratings in a league that lives for a while. Most of the games here are simulated: see scripts/simulated.py."""

import random
from collections import Counter
from datetime import date
from itertools import combinations
from math import isfinite
from statistics import NormalDist, mean

import pytest
import simulate
from conftest import RANDOM, write
from simulated import CRASHES, GAME, simulated_league

from mules_league import ConflictError, League
from mules_league.ratings.counting import Result, count_block

RMR = ("--game", "run-mule-run")


def ladder(count, step=1.0):
    return {f"bot{n}": 25 + step * n for n in range(count)}


def tables_played(league, tournament):
    return Counter(frozenset(record.players) for record in league.export(tournament=tournament))


def test_a_score_gives_the_gap_that_trueskills_model_has_for_it():
    won, lost = ([Result((1, 2), ranks), Result((2, 1), ranks[::-1])] for ranks in ((1, 2), (2, 1)))
    (pair,) = count_block([won] * 7600 + [lost] * 2400)[1]
    high, low = simulate.fitted([(2, 0, *pair)], [1, 2]).mu
    # Beta is 25/6, and the draw margin for 10% of draws 0.7405.
    ahead = NormalDist(high - low, 25 / 6 * 2**0.5)
    assert 1 - (ahead.cdf(0.7405) + ahead.cdf(-0.7405)) / 2 == pytest.approx(0.76, abs=0.001)


def test_copies_that_never_vary_do_not_make_other_bots_look_steadier():
    rng, apart = random.Random(1), []

    def deal(a, b):
        if b < 16:  # the same seat wins both games
            return [Result((a, b), (1, 2)), Result((b, a), (1, 2))]
        return [Result(seating, rng.choice([(1, 2), (2, 1)])) for seating in ((a, b), (b, a))]

    for _ in range(60):
        sums = [count_block([deal(*pair) for _ in range(5)])[1][0] for pair in combinations(range(20), 2)]
        leads = simulate.fitted([(2, 0, *pair) for pair in sums], range(20)).leads()
        apart += [abs(leads[pair]) > 1.96 for pair in combinations(range(16, 20), 2)]
    assert sum(apart) / len(apart) <= 0.075


def test_cohorts_that_first_played_apart_end_in_the_right_order():
    assert mean(map(simulate.cohorts, range(3))) <= 1.5


def test_a_veteran_is_no_better_than_its_copies():
    ranks, clear_of = zip(*map(simulate.veteran, range(4)), strict=True)
    assert mean(ranks) > 3
    assert mean(clear_of) <= 1


def test_the_same_games_in_any_order_give_the_same_ratings():
    runs, boards = [{"seed": 1}, {"seed": 2, "seats": 3}, {"seed": 3, "challenger": "bot1"}], []
    for order in (runs, runs[::-1]):
        with simulated_league(ladder(5)) as league:
            for options in order:
                league.run_tournament(games=12, **options)
            boards.append(league.leaderboard())
    assert boards[0] == boards[1]


@pytest.mark.parametrize("house", [True, False])
@pytest.mark.slow
def test_a_crowd_of_weak_bots_leaves_the_scale_where_it_was(house):
    assert max(simulate.crowd(0, house, games=2)) <= 1


def test_a_bot_that_won_or_lost_everything_has_a_finite_rating():
    with simulated_league({"best": -CRASHES, "worst": CRASHES} | ladder(2)) as league:
        league.run_tournament(seed=1)
        board = league.leaderboard()
    assert (board[0].name, board[-1].name, board[0].win_share, board[-1].win_share) == ("best", "worst", 1, 0)
    assert all(isfinite(row.rating) and 0 < row.mu < 50 and row.sigma > 0.1 for row in board)


def test_the_board_says_which_groups_never_met_and_lists_a_bot_without_games_last(league):
    league.field(a=RANDOM, b="def choose(view): pass"), league("run-tournament", *RMR, "--games", 10)
    league.field(c=RANDOM, d="def choose(view): pass"), league("run-tournament", *RMR, "--games", 10)
    league("submit", write("late.py", RANDOM))
    rows = league.json("leaderboard", "--all")
    assert [(row["name"], row["group"], row["too_close_to_next"], row["rated"]) for row in rows] == [
        ("a", 1, True, True),
        ("c", 2, True, True),
        ("b", 1, True, True),
        ("d", 2, False, True),
        ("late", None, False, False),
    ]
    shown = league("leaderboard", "--all").out
    assert "cannot be compared" in shown and "unrated" in shown.splitlines()[7]
    assert "cannot be compared" not in league("leaderboard").out


def test_in_a_new_league_a_person_gains_more_for_beating_a_stronger_house_bot(league):
    gains = [
        league.json("record", "stubborn-mules", f"p{bot}", f"house-{bot}")[0]["mu"]
        for bot in ("random", "greedy", "search")
    ]
    assert gains[0] + 0.3 < gains[1] < gains[2] - 0.3


def test_a_curve_has_a_point_for_each_tournament_and_forgets_a_void_one():
    with simulated_league(ladder(4), house=True) as league:
        then = []
        for seed in range(3):
            league.run_tournament(seed=seed)
            then.append(league.board()["bot3"])
        (part,) = league.show("bot3").games
        assert [(point.tournament, point.games) for point in part.curve] == [(1, 600), (2, 1200), (3, 1800)]
        assert (part.curve[-1].mu, part.curve[-1].sigma) == (then[-1].mu, then[-1].sigma)
        for point, row in zip(part.curve, then, strict=True):
            assert point.mu == pytest.approx(row.mu, abs=1.96 * row.sigma)
            assert point.sigma == pytest.approx(row.sigma, rel=0.15)
        league.void(tournament=2)
        assert [point.tournament for point in league.show("bot3").games[0].curve] == [1, 3]


def test_seats_and_days_rate_just_those_games(monkeypatch):
    def on(day):
        monkeypatch.setattr("mules_league.tournament.scoring.date", type("Day", (), {"today": lambda: day}))

    with simulated_league(ladder(4)) as league:
        on(date(2026, 3, 1)), league.run_tournament(seed=1, games=10)
        first = league.leaderboard()
        on(date(2026, 4, 1)), league.run_tournament(seed=2, games=9, seats=3)
        league.record(GAME, "ann", "bob", date="2026-03-01"), league.record(GAME, "bob", "ann", "cy", date="2026-05-01")
        assert league.leaderboard(bots=True, seats=2) == league.leaderboard(bots=True, until="2026-03-31") == first
        spring = {
            row.name: (row.games, round(row.mu, 1)) for row in league.leaderboard(people=True, until="2026-04-30")
        }
        assert spring == {"ann": (1, 29.4), "bob": (1, 20.6)}
        assert [match.date for match in league.matches(since="2026-04-02")] == ["2026-05-01"]
        later = league.leaderboard(bots=True, since=date(2026, 4, 1))
        league.void(tournament=1)
        assert later == league.leaderboard(bots=True) != first


def test_a_top_up_plays_only_the_tables_of_newcomers_and_then_nothing():
    with simulated_league(ladder(38, 0.1)) as league:
        league.config("games", 2), league.run_tournament()
        league.enter({"new1": 25, "new2": 26})
        standings = league.run_tournament(top_up=True)
        assert set(tables_played(league, 2).values()) == {2}
        assert (len(tables_played(league, 2)), standings.tournament.kind) == (77, "top-up")
        assert {(row.games, len(row.versus)) for row in standings} == {(78, 39)}
        again = league.run_tournament(top_up=True)
        assert (again.tournament, len(league.tournaments())) == (None, 2)
        assert league.grade_sheet(again) == league.grade_sheet()
        assert league.run_tournament(top_up=True, games=6).tournament.games == 780 * 4
        assert league.run_tournament(top_up=True, time=1).tournament.games == 780 * 2  # other conditions, other games


@pytest.mark.parametrize("seats", [3, 6])
def test_a_top_up_completes_larger_tables_and_counts_none_with_a_retired_bot(seats):
    with simulated_league(ladder(8)) as league:
        league.config("seats", seats), league.config("games", seats), league.run_tournament()
        league.retire("bot0"), league.enter({"new": 25})
        standings = league.run_tournament(top_up=True)
        others = [f"bot{n}@1" for n in range(1, 8)]
        assert tables_played(league, 2) == {
            frozenset([*rest, "new@1"]): seats for rest in combinations(others, seats - 1)
        }
        assert {row.games for row in standings} == {seats * len(list(combinations(others, seats - 1)))}
        assert mean(row.share for row in standings) == pytest.approx(0.5)


def test_a_top_up_of_a_selection_gives_a_newcomer_as_many_games_as_the_others_and_every_opponent():
    with simulated_league(ladder(30, 0.1)) as league:
        league.config("seats", 4), league.config("games", 4), league.run_tournament(seed=1)
        assert league.run_tournament(top_up=True).tournament is None
        league.enter({"new": 25})
        standings = league.run_tournament(top_up=True, seed=1)
        (newcomer,) = [row for row in standings if row.name == "new"]
        assert standings.tournament.games == newcomer.games == 1000 // 31 * 4 * 4
        assert len(newcomer.versus) == 30
        assert league.run_tournament(top_up=True).tournament is None


def test_a_challengers_grades_cover_the_whole_round_robin_or_are_refused():
    with simulated_league({"twin1": 25, "twin2": 25, "weak": 20, "best": 29}) as league:
        with pytest.raises(ConflictError, match=r"3 pairs of bots have not met.*top_up=True"):
            league.grade_sheet(league.run_tournament(challenger="weak", seed=1))
        with pytest.raises(ConflictError, match="top_up=True, games=4, time=1"):
            league.grade_sheet(league.run_tournament(challenger="weak", bots="weak,best,twin1", games=4, time=1))
        league.run_tournament(top_up=True, seed=1)
        league.enter({"new": 25})
        standings = league.run_tournament(challenger="new", games=1000, seed=1)
        for row in standings:  # each opponent weighs the same, though the newcomer has ten times the games
            assert row.share == pytest.approx(mean(row.versus.values()))
        grades = {row["name"]: row["overall"] for row in league.grade_sheet()}
        assert (next(iter(grades)), list(grades)[-1]) == ("best", "weak")
        assert grades["twin1"] == pytest.approx(grades["twin2"], abs=0.07)
        league.run_tournament(seed=2)
        assert league.standings(4) == standings


@pytest.mark.slow
def test_pooled_standings_have_intervals_that_cover_the_truth():
    strengths, covered = ladder(6), []
    for run in range(25):
        with simulated_league(strengths) as league:
            league.run_tournament(games=10, seed=run)
            for row in league.run_tournament(challenger="bot2", games=60, seed=run):
                gaps = [strengths[row.name] - other for name, other in strengths.items() if name != row.name]
                covered.append(row.low <= mean(NormalDist(0, 25 / 6 * 2**0.5).cdf(gap) for gap in gaps) <= row.high)
    assert 0.92 <= mean(covered) <= 0.99


def test_a_final_spends_its_games_at_the_top_and_tilts_no_share():
    with simulated_league(
        {f"bot{n}": 20 + 0.2 * n for n in range(9)} | {"third": 25, "second": 26, "first": 27}
    ) as league:
        standings = league.run_tournament(settle=3, seed=1)
        assert [(row.name, row.rank, row.settled, row.too_close_to_next) for row in standings[:3]] == [
            (name, rank, True, False) for rank, name in enumerate(("first", "second", "third"), 1)
        ]
        assert "order of the first 3 is settled" in standings.explanations[0]
        played = tables_played(league, 1)
        assert played[frozenset(["bot0@1", "bot1@1"])] == 10 < 100 < played[frozenset(["first@1", "second@1"])]
        board = league.board()
        for row in standings:
            assert row.share == pytest.approx(mean(row.versus.values())) == board[row.name].win_share
        assert league.run_tournament(settle=3).tournament is None


def test_the_grade_sheet_of_a_final_has_the_finals_order_even_against_the_shares():
    with simulated_league(ladder(5, 0)) as league:
        league.config("games", 20)
        finals = [league.run_tournament(settle=3, max_games=200, seed=seed) for seed in range(6)]
        for final in finals:
            assert [(row["name"], row["rank"]) for row in league.grade_sheet(final)] == [
                (r.name, r.rank) for r in final
            ]
            is_by_share = [row.share for row in final] == sorted((row.share for row in final), reverse=True)
            assert is_by_share != any("lower share" in line for line in final.explanations)
        assert any("lower share" in line for final in finals for line in final.explanations)


def test_a_final_between_equals_stops_at_its_cap_and_says_so():
    with simulated_league({"a": 28, "b": 28, "c": 20, "d": 20}) as league:
        standings = league.run_tournament(settle=1, max_games=900, seats=3, seed=1)
        assert (standings.tournament.games, standings.tournament.status) == (4 * 12 + 900, "rated")
        assert (standings[0].settled, standings[0].too_close_to_next) == (False, True)
        assert "still open at the cap of 900 games" in standings.explanations[0]


def test_a_final_is_the_same_for_any_jobs_and_after_a_stop(league, monkeypatch):
    words, results = ("run-tournament", *RMR, "--settle", 1, "--max-games", 500, "--seed", 1), []
    for home in ("whole", "stopped"):
        monkeypatch.setenv("LEAGUE_HOME", home)
        league.field(a=RANDOM, b=RANDOM + "#", c="def choose(view): pass")
        if home == "stopped":

            def stop(progress):
                if progress.what == "Playing" and progress.done > 250 and not progress.ended:
                    raise TimeoutError

            with pytest.raises(TimeoutError):
                League(progress=stop).run_tournament(game=GAME, settle=1, max_games=500, seed=1, jobs=1)
            assert "unfinished" in league("tournaments").out
        league(*words, "--jobs", 3 if home == "whole" else 1), league("verify")
        results.append((league.records(), league.json("standings"), league.json("tournaments")[0]["kind"]))
    assert results[0] == results[1]
    assert (len(results[0][0]), results[0][2]) == (530, "final")


def test_an_earlier_version_comes_back_with_its_games(league):
    league.field(other=RANDOM), league("submit", write("mine.py", RANDOM + "#1"))
    league("run-tournament", *RMR, "--games", 4)
    for words, text, version, verdict in (
        ("mine.py", "#2", 2, "accepted"),
        ("mine@1", "#2", 1, "restored"),
        ("mine.py", "#2", 2, "restored"),
        ("mine.py", "#1", 1, "restored"),
        ("mine@1", "#1", 1, "unchanged"),
    ):
        write("mine.py", RANDOM + text)
        (row,) = league.json("submit", words)
        assert (row["version"], row["verdict"]) == (version, verdict)
        (mine,) = [row for row in league.json("leaderboard") if row["name"] == "mine"]
        assert (mine["version"], mine["games"]) == (version, 4 if version == 1 else 0)
    assert "Nothing is missing" in league("run-tournament", *RMR, "--games", 4, "--top-up").err
    assert "no mine@3" in league.refusal("submit", "mine@3")
