"""A bot for both games. Change it, then see whether it improved: league compare THIS_FILE house-greedy"""

import random

from mules_league.games import Event, View

# GAMES = ["run-mule-run"]  # uncomment to enter one game only

PLAYOUTS = 5


def choose(view: View) -> Event:
    """Called whenever it is your turn and you have a choice. Return one of view.legal_moves.

    Stubborn Mules also shows view.mule, view.dice, view.positions, view.homeward and view.home.
    Run, Mule, Run also shows view.hand, view.positions, view.podium and view.board.
    """
    moves: list[Event] = view.legal_moves
    return max(moves, key=lambda move: sum(try_out(view, move) for _ in range(PLAYOUTS)))


def try_out(view: View, move: Event) -> float:
    """Make the move in an imagined game, finish that at random, and see how we did: 1 is a win."""
    state = view.sample()  # a copy to play with; whatever you cannot see is guessed
    state.play(move)
    while not state.is_over:
        state.play(random.choice(state.legal_moves))
    return state.share(view.seat)
