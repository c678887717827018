"""Cases from the rulebook and the rulings."""

import pytest

from mules_league.games import Colour, StubbornMules

EVENTS = {str(event): event for event in StubbornMules.events.values()}


def throw(state, *throws):
    """Each turn picks up all three dice, and they fall as given."""
    for dice in throws:
        if state.to_move is not None:
            state.apply(max(state.legal_moves, key=lambda move: len(move.dice)))
        state.apply(EVENTS[f"roll {dice}"])
    return state


def start(seats=2, track=10):
    return StubbornMules(seats, {"track": track}).start({})


def bring_home(seats, *pieces):
    """Purple goes to the far end of a short track. Then three of a colour bring each piece home in turn."""
    state = throw(start(seats, track=4), "purple purple purple", "purple purple purple")
    for piece in pieces:
        while piece not in state.home:
            throw(state, f"{piece} {piece} {piece}")
    return state


def test_the_worked_example_of_the_rulebook():
    state = throw(start(), "red red red", "red yellow yellow")
    assert state.positions[Colour.RED] == 4
    state.apply(EVENTS["reroll yellow yellow"])
    state.apply(EVENTS["roll red orange"])
    assert state.dice == ("red", "red", "orange")
    assert (state.positions[Colour.RED], state.positions[Colour.ORANGE]) == (3, 1)


def test_a_step_back_never_leaves_the_board():
    state = throw(start(), "red blue blue", "red red green")
    assert (state.positions[Colour.RED], state.positions[Colour.BLUE]) == (1, 0)


def test_everyone_turns_when_a_piece_reaches_the_far_end():
    state = throw(start(track=4), "red red red", "blue blue blue")
    assert not state.homeward
    throw(state, "blue blue blue")
    assert state.homeward
    assert state.positions[Colour.BLUE] == 4
    throw(state, "red blue blue")
    assert (state.positions[Colour.RED], state.positions[Colour.BLUE]) == (2, 4)


def test_a_die_that_shows_a_piece_at_home_must_be_thrown():
    state = throw(bring_home(2, "yellow"), "yellow purple purple")
    assert [str(move) for move in state.legal_moves] == [
        "reroll yellow",
        "reroll yellow purple",
        "reroll yellow purple purple",
    ]


def test_the_roller_orders_the_pieces_that_are_due():
    state = bring_home(2)
    roller = state.to_move
    throw(state, "red orange purple")
    assert (state.to_move, [str(move) for move in state.legal_moves]) == (roller, ["home red", "home orange"])
    state.apply(EVENTS["home orange"])
    assert state.home == ("orange", "red")


@pytest.mark.parametrize(
    ("seats", "arrivals", "scores"),
    [
        (3, "red green blue purple yellow", [0, 1, 0]),  # A: the last mule out, with no shepherd
        (2, "orange red yellow blue purple", [1, 0]),  # A with a neutral mule last: the later of the two
        (3, "yellow red orange", [0, 0, 1]),  # B: only shepherds are out, so the first mule home
        (2, "green orange yellow red", [0, 1]),  # B: a neutral mule does not count as first
    ],
)
def test_each_ending(seats, arrivals, scores):
    *earlier, last = arrivals.split()
    assert not bring_home(seats, *earlier).is_over
    state = bring_home(seats, *earlier, last)
    assert (state.is_over, state.scores) == (True, scores)


@pytest.mark.parametrize(("arrivals", "rollers"), [("orange yellow", {0, 1, 3}), ("orange yellow blue purple", {0, 3})])
def test_only_the_first_mule_home_rolls_on_and_only_while_a_shepherd_is_out(arrivals, rollers):
    state = bring_home(4, *arrivals.split())
    assert {throw(state, "orange orange orange").to_move for _ in range(8)} == rollers
