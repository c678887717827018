"""Recording and correcting people's results, and playing at the terminal."""

import io
import os
import random
import re

import pytest
import trueskill
from conftest import RANDOM, write

from mules_league.games import GAMES
from mules_league.games.record import Record

RMR, SM = "run-mule-run", "stubborn-mules"


@pytest.fixture
def elsewhere(league):
    """The ratings of another league that had just these results."""

    def ratings(*results):
        for result in results:
            league("record", *result.split(), "--home", "right")
        return league.ratings("--home", "right")

    return ratings


def test_record_prints_each_players_change(league):
    ran = league("record", RMR, "Ann", "Bob")
    assert "Ann is a new player" in ran.err
    assert [line.split()[1:] for line in ran.out.splitlines()[-2:]] == [
        ["Ann", "0.00", "7.88", "+7.88", "29.40", "±", "7.17"],
        ["Bob", "0.00", "-0.91", "-0.91", "20.60", "±", "7.17"],
    ]


@pytest.mark.parametrize(
    ("words", "ranks"),
    [
        (f"{RMR} ann bob=cy di", [1, 2, 2, 4]),
        (f"{RMR} ann bob = cy", [1, 2, 2]),
        (f"{RMR} ann:2 bob:4 cy:2", [2, 1, 2]),
        (f"{SM} ann bob cy di", [1, 2, 2, 2]),
        (f"{SM} ann:0 bob:1", [2, 1]),
    ],
)
def test_record_takes_an_order_or_scores(league, words, ranks):
    league("record", *words.split())
    assert league.records()[0]["ranks"] == ranks


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (f"{RMR} ann", "2 to 6 players, not 1"),
        (f"{SM} a b c d e f", "2 to 5 players, not 6"),
        (f"{RMR} ann:5 bob:1", "0 to 4"),
        (f"{RMR} ann:4 bob", "'bob' has no whole score"),
        (f"{RMR} ann:2.5 bob:1", "no whole score"),
        (f"{RMR} ann:1st bob:2nd", "gives a place"),
        (f"{SM} ann=bob cy", "exactly one winner"),
        (f"{SM} ann:0 bob:0", "exactly one winner"),
        (f"{RMR} ann ANN", "twice"),
        (f"{RMR} house-random house-search", "only in tournaments"),
        (f"{RMR} ann \x1b[2J", "control character"),
        (f"{RMR} ann bob --date 01/02/2026", "two ways"),
        (f"{RMR} ann bob --date 2026-02-30", "not a whole date"),
    ],
)
def test_record_refuses_what_cannot_be_a_result(league, words, told):
    assert told in league.refusal("record", *words.split())
    assert os.listdir() == []


def test_names_match_whatever_their_case_spacing_or_unicode_form(league):
    league("record", RMR, "Zoë Ann", "Bob")
    assert league("record", RMR, " ZOE\u0308  ann", "ｂｏｂ").err == ""
    assert "Bobb is a new player. Did you mean Bob?" in league("record", RMR, "Zoë\u00a0Ann", "Bobb").err
    assert {row["name"]: row["games"] for row in league.json("leaderboard")} == {"Zoë Ann": 3, "Bob": 2, "Bobb": 1}


def test_tied_players_get_equal_ratings_and_one_rank_in_any_order(league, elsewhere):
    league("record", SM, "ann", "bob", "cy", "di", "ed")
    assert [row["rank"] for row in league.json("leaderboard")] == [1, 2, 2, 2, 2]
    league("record", RMR, "ann", "bob"), league("record", RMR, "ann=bob=cy", "di")
    assert league.ratings() == elsewhere(f"{SM} ann ed di cy bob", f"{RMR} ann bob", f"{RMR} cy=bob=ann di")


def test_after_backdating_voiding_and_merging_the_ratings_are_as_if_right_from_the_start(league, elsewhere):
    league("record", RMR, "ann", "bob", "--date", "2026-03-02")
    league("record", RMR, "cy", "ann", "--date", "2026-03-03")
    league("record", RMR, "bob", "di", "--date", "2026-03-02")
    league("record", RMR, "bobby", "cy", "ann", "--date", "2026-03-01")
    league("void", 3), league("void", 1), league("void", 1, "--undo")
    assert "--merge" in league.refusal("rename", "bobby", "bob")
    assert "both played in match 2" in league.refusal("rename", "ann", "cy", "--merge")
    league("rename", "bobby", "BOB", "--merge"), league("rename", "cy", "Cyd")
    assert league.ratings() == elsewhere(f"{RMR} bob cyd ann", f"{RMR} ann bob", f"{RMR} cyd ann")
    assert [row["void"] for row in league.json("matches")] == [False, True, False, False]
    assert len(league.json("matches", "--player", "bob")) == 3
    league("verify")


def test_peoples_ratings_agree_with_the_trueskill_package(league):
    rng, expected = random.Random(1), dict.fromkeys("abcdefg", trueskill.Rating())
    for _ in range(30):
        names = rng.sample("abcdefg", rng.randint(2, 5))
        league("record", SM, *names)
        rated = trueskill.rate([(expected[name],) for name in names], [0] + [1] * (len(names) - 1))
        expected |= {name: rating for name, (rating,) in zip(names, rated, strict=True)}
    for (_, name), (mu, sigma, _) in league.ratings().items():
        assert (mu, sigma) == pytest.approx(tuple(expected[name]), abs=0.02)


def test_a_bot_at_the_table_is_a_fixed_yardstick_at_the_rating_it_had_then(league):
    league.field(a=RANDOM, b=RANDOM)
    league("run-tournament", "--games", 10)
    bots = league.ratings("--bots")
    league("record", RMR, "ann", "a")
    people = league.ratings("--people")
    won, _ = trueskill.rate_1vs1(trueskill.Rating(), trueskill.Rating(*bots[RMR, "a"][:2]))
    assert people == {(RMR, "ann"): pytest.approx((won.mu, won.sigma, 1), abs=0.001)}
    assert league.ratings() == bots | people
    league("run-tournament", "--games", 10), league("verify", "--repair")
    assert league.ratings("--people") == people


def test_a_corrected_result_keeps_its_place_in_the_day(league, elsewhere):
    league("record", RMR, "bob", "ann"), league("record", RMR, "bob", "ann"), league("record", RMR, "cy", "ann")
    league("void", 1)
    assert "takes the place of void match 1" in league("record", RMR, "ann", "bob").err
    league("record", RMR, "ann", "bob")
    assert league.ratings() == elsewhere(*[f"{RMR} {order}" for order in ("ann bob", "bob ann", "cy ann", "ann bob")])
    assert [record["match"] for record in league.records()] == [4, 2, 3, 5]
    league("import", write("all.csv", league("export", "--format", "csv").out), "--home", "copy")
    assert league.ratings("--home", "copy") == league.ratings()
    league("verify")


def test_several_results_are_voided_at_once_and_corrected_in_turn(league, elsewhere):
    for order in ("ann bob", "ann cy", "bob ann", "cy bob"):
        league("record", RMR, *order.split())
    assert "no match 9" in league.refusal("void", 1, 9) and len(league.records()) == 4
    assert league("void", 1, 2, 3).out.count("is void") == 3
    league("record", RMR, "bob", "ann"), league("record", RMR, "di", "bob", "--new-game")
    league("record", RMR, "ann", "di")
    assert league.ratings() == elsewhere(*[f"{RMR} {order}" for order in ("bob ann", "ann di", "cy bob", "di bob")])


def test_a_merge_can_be_undone_even_after_later_games_and_merges(league, elsewhere):
    results = [f"{RMR} {order}" for order in ("Anne bob", "bob Ann", "Annie cy", "cy Anne bob")]
    for result in results:
        league("record", *result.split())
    league("rename", "anne", "ann", "--merge"), league("record", RMR, "ann", "cy")
    league("rename", "ann", "annie", "--merge")
    assert "not merged into bob" in league.refusal("rename", "ann", "bob", "--undo")
    league("rename", "anne", "annie", "--merge", "--undo"), league("rename", "ann", "annie", "--undo")
    assert league.ratings() == elsewhere(*results, f"{RMR} ann cy")
    assert "No merge" in league.refusal("rename", "ann", "annie", "--undo")
    league("verify")


def test_a_retired_person_is_off_the_leaderboard_until_they_next_play(league):
    def listed(*words):
        return {name for _, name in league.ratings(*words)}

    league("record", RMR, "ann", "bob", "--date", "2015-06-01"), league("retire", "ann")
    assert (listed(), listed("--all", "--people")) == ({"bob"}, {"ann", "bob"})
    league("record", RMR, "ann", "bob", "--date", "2014-06-01")
    assert listed() == {"bob"}
    assert "ann is back" in league("record", RMR, "bob", "ann").err
    league("retire", "ann", "bob"), league("retire", "bob", "--undo")
    assert listed() == {"bob"}
    league("import", write("sheet.csv", "date,ann,bob\n2099-01-01,4,0"), "--game", RMR)
    assert listed() == {"ann", "bob"}


def play(league, monkeypatch, keys, *words):
    monkeypatch.setattr("sys.stdin", io.StringIO(keys))
    monkeypatch.setenv("COLUMNS", "200")
    return league("play", *words, "--seed", 1).out


def widest(screen):
    # A terminal echoes the Enter that ends a prompt.
    return max(len(line) for line in screen.replace("): ", "):\n").replace("screen: ", "screen:\n").splitlines())


@pytest.mark.parametrize("game", [SM, RMR])
def test_a_finished_game_is_recorded_rated_and_can_be_replayed(league, monkeypatch, game):
    screen = play(league, monkeypatch, "x\n0\n99\n\n" + "1\n" * 900, game, "ann", "house-random", "--track", 20)
    assert screen.count("Type a number") == 4
    assert "Recorded as match 1" in screen
    assert league.ratings()[game, "ann"][2] == 1
    league("verify")
    replayed = league("replay", 1).out
    result = screen[screen.index("Result:") :].splitlines()[0]
    assert result in replayed
    assert ("The chain stops" if game == RMR else "Everyone turns for home") in " ".join(replayed.split())
    assert max(widest(screen), widest(replayed)) <= 80
    monkeypatch.setattr("sys.stdin", io.StringIO("\nq\n"))
    assert league("replay", 1, "--step").out.count("Enter for the next turn") == 2


@pytest.mark.parametrize("game", [SM, RMR])
def test_play_says_how_to_win_at_the_start_and_on_request(league, monkeypatch, game):
    screen = play(league, monkeypatch, "?\nq\n", game, "ann")
    assert screen.count("How to win") == 2 and screen.index("How to win") < screen.index("Your move")


def endings(game, seats, **options):
    """Of random games: the last position, and what is said of it."""
    rules, names = GAMES[game](seats, options), ["Ann", "Bob", "Cy"][:seats]
    for seed in range(40):
        rng = random.Random(seed)
        deal = rules.deal(rng.random)
        state = rules.start(deal)
        story = rules.story(state, names)
        while not state.is_over:
            state.apply(state.throw(rng.random) if state.to_move is None else rng.choice(state.legal_moves))
        record = Record.of(deal, state, [])
        story.frames(record)
        yield state, names[record.ranks.index(1)], story.why(record)


def test_the_end_of_stubborn_mules_is_explained_by_the_rule_that_decided_it():
    seen = set()
    for state, winner, why in endings(SM, 2, track=4):
        out = [mule for mule in ("red", "orange", "yellow", "green") if mule not in state.home]
        rule = "first player home" if not out else "last piece still" if out[0] in ("red", "orange") else "nobody's"
        assert rule in why and winner in why
        seen.add(rule)
    assert len(seen) == 3


def test_the_end_of_a_race_names_the_winners_card(league, monkeypatch):
    screen = " ".join(play(league, monkeypatch, "1\n" * 900, RMR, "ann", "house-random").split())
    record = league.records()[0]
    seat = record["ranks"].index(1)
    card, points = re.search(rf"{record['players'][seat]}'s best card, (\S+), has .*?: (\d)", screen).groups()
    assert card in record["setup"]["hands"][seat] and int(points) == record["scores"][seat]


def test_a_slip_for_a_bots_name_is_not_taken_for_a_new_person(league, monkeypatch):
    assert "Did you mean house-greedy?" in league.refusal("play", SM, "ann", "house-gredy")
    assert "Did you mean house-greedy?" in league.refusal("record", SM, "ann", "house-gredy")
    league.field(robert=RANDOM)
    assert "Did you mean robert?" in league.refusal("play", SM, "ann", "roberta")
    assert "Seat 1, roberta" in play(league, monkeypatch, "q\n", SM, "ann", "roberta", "--new")


def test_a_person_sees_only_their_own_cards_until_the_end(league, monkeypatch):
    screen = play(league, monkeypatch, "1\n" * 900, "--game", RMR, "ann", "bob", "house-random")
    during = screen[: screen.rindex("Your move")]
    ann, bob, bot = league.records()[0]["setup"]["hands"]
    first_turn = during[: during.index("bob, press Enter")]
    assert all(card in first_turn for card in ann)
    assert not any(card in first_turn for card in bob)
    assert all(card in screen and card not in during for card in bot)


@pytest.mark.parametrize("keys", ["1\nq\n", "1\n"])
def test_leaving_records_nothing(league, monkeypatch, keys):
    assert "nothing was recorded" in play(league, monkeypatch, keys, "ann")
    assert os.listdir() == []


def test_a_bots_forfeit_against_people_is_told_and_survives_export_and_import(league, monkeypatch):
    league.field(broken="def choose(view): pass")
    assert "broken@1 forfeits (illegal-move)" in play(league, monkeypatch, "1\n" * 900, SM, "ann", "bob", "broken")
    with open("all.csv", "w") as sheet:
        sheet.write(league("export", "--format", "csv").out)
    league("import", "all.csv", "--home", "copy")
    assert league.ratings("--home", "copy") == league.ratings()
