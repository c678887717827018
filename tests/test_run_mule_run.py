"""Cases from the rulebook and the rulings, on boards made for each."""

import random
from collections import Counter

import pytest

from mules_league.errors import LeagueError
from mules_league.games import Card, Colour, RunMuleRun, Stop
from mules_league.games.run_mule_run.board import spaces_in
from mules_league.games.run_mule_run.board_files import read_board

EVENTS = {str(event): event for event in RunMuleRun.events.values()}


def race(*moves, rows=5, mud=3, other="R<", **arrows):
    """Red, yellow, blue and green start on a0, c0, e0 and g0. Spaces that are not named have the `other` arrow."""
    lines = [" ".join(arrows.get(str(space), other) for space in spaces_in(row)) for row in range(1, rows)]
    rules = RunMuleRun(2, {"board": {"name": "test", "mud_from_row": mud, "rows": [".. .. .. ..", *lines]}})
    state = rules.start({"start": ["red", "yellow", "blue", "green"], "hands": [["red>yellow"], ["yellow>red"]]})
    for move in moves:
        state.apply(EVENTS[move])
    return state


def steps(state):
    return [str(step) for step in state.chain]


def test_an_arrow_moves_its_mule_from_where_that_mule_stands():
    state = race("yellow to d1", d1="G<", f1="R>", b1="R<")
    assert steps(state) == ["yellow to d1", "green to f1", "red to b1"]


def test_a_step_off_the_edge_goes_two_rows_on():
    assert {"red to a2", "red to b1", "green to g2"} <= set(map(str, race().legal_moves))


def test_a_chain_stops_at_the_movers_own_colour():
    state = race("red to b1")
    assert (steps(state), state.stop, state.to_move) == (["red to b1"], Stop.OWN_COLOUR, 1)


def test_a_chain_stops_when_the_space_is_taken():
    state = race("yellow to b1", b1="R>")
    assert (steps(state), state.stop) == (["yellow to b1"], Stop.BLOCKED)


def test_a_chain_stops_at_the_colour_of_a_finished_mule():
    state = race("red to a2", "red to a4", "blue to d1")
    assert (state.podium, steps(state), state.stop) == (("red",), ["blue to d1"], Stop.FINISHED_COLOUR)


def test_a_white_arrow_lets_the_player_choose_among_the_last_whose_way_is_free():
    state = race("yellow to d1", d1="W<")
    assert (state.to_move, [str(move) for move in state.legal_moves]) == (0, ["red to a2", "green to f1"])


def test_the_goals_arrow_applies_and_the_second_mule_ends_the_game():
    state = race("red to a2", "yellow to d1", "yellow to c2", "yellow to d3", "red to a4", other="Y<", a2="R<", a4="Y>")
    assert steps(state) == ["red to a4", "yellow to e4"]
    assert (state.is_over, state.podium, state.scores, state.ranks) == (True, ("red", "yellow"), [4, 2], [1, 2])


def test_a_mule_in_mud_may_step_back_until_one_has_finished():
    state = race("red to a2", "red to b3", "blue to f1", "blue to g2", g2="B<", f1="B<", g4="B<")
    assert {"red to a2", "red to c2"} <= set(map(str, state.legal_moves))
    state.apply(EVENTS["blue to g4"])
    assert [str(move) for move in state.legal_moves if move.mule == "red"] == ["red to a4", "red to c4"]


def test_the_mud_dries_after_200_turns():
    state = race(*["red to a2", "red to b3"] * 99)
    state.apply(EVENTS["red to a2"])
    state.apply(EVENTS["red to b3"])
    assert state.turns == 200
    assert EVENTS["red to a2"] not in state.legal_moves


@pytest.mark.parametrize(
    ("card", "points"),
    [("red blue", 4), ("red green", 3), ("blue red", 2), ("green blue", 1), ("blue green", 0), ("green red", 0)],
)
def test_what_a_card_scores_when_red_wins_and_blue_is_second(card, points):
    assert Card(*map(Colour, card.split())).points(Colour.RED, Colour.BLUE) == points


@pytest.mark.parametrize(("seats", "cards"), [(2, 4), (3, 3), (4, 3), (5, 2), (6, 2)])
def test_the_deal_and_a_samples_guess_at_it(seats, cards):
    random.seed(1)
    rules = RunMuleRun(seats, {"board": read_board("meadow")})
    view = rules.start(rules.deal(random.random)).view(1)
    guesses = Counter()
    for _ in range(600):
        hands = view.sample().hands
        assert hands[1] == view.hand
        assert len({card for hand in hands for card in hand}) == seats * cards
        guesses.update(hands[0])
    assert list(guesses.values()) == [pytest.approx(600 * cards / (12 - cards), rel=0.3)] * (12 - cards)


GOOD = 'name = "tiny"\nmud_from_row = 3\nrows = [".. .. .. ..", "R< Y> B<", "G< W> R< Y>", "B< G> R<", "Y< B> G< W>"]\n'


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("G< W> R< Y>", "G< W> R<", "row 2 has 3 spaces, but needs 4"),
        ("B< G> R<", "B< X> R<", "row 3 has 'X>' on d3"),
        (".. .. .. ..", ".. R< .. ..", "row 0 is the start"),
        (', "Y< B> G< W>"', "", "4 rows"),
        ("= 3", "= 2", "mud_from_row"),
        ("rows =", "rows", "line 3"),
        ("tiny", "\\u001b[2J", "printable"),
        ("rows = ", "rows = " + "[" * 5000, "cannot be used"),
        ("name", "#" * 70_000, "larger than 64 KB"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_board_file_is_refused_with_its_row_and_cause(tmp_path, old, new, cause):
    (tmp_path / "board.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(LeagueError, match=cause):
        read_board(str(tmp_path / "board.toml"))


def test_a_board_file_from_notepad_reads_like_a_clean_one(tmp_path):
    (tmp_path / "clean.toml").write_text(GOOD)
    (tmp_path / "saved.toml").write_text(GOOD.replace("R< Y>", "r<   y>"), encoding="utf-8-sig", newline="\r\n")
    assert read_board(str(tmp_path / "saved.toml")) == read_board(str(tmp_path / "clean.toml"))
