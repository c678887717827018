"""A bot for both games. Change it, then see whether it improved: league compare THIS_FILE house-greedy"""

import random

from mules_league.games import Event, StubbornMulesView, View

# GAMES = ["run-mule-run"]  # uncomment to enter one game only

THROWS = 20
PLAYOUTS = 5


def choose(view: View) -> Event:
    """Called whenever it is your turn and you have a choice. Return one of view.legal_moves.

    Stubborn Mules also shows view.mule, view.dice, view.positions, view.homeward and view.home.
    Run, Mule, Run also shows view.hand, view.positions, view.podium and view.board.
    """
    moves: list[Event] = view.legal_moves
    if isinstance(view, StubbornMulesView):
        return max(moves, key=lambda move: sum(lag_after(view, move) for _ in range(THROWS)))
    return max(moves, key=lambda move: sum(playout(view, move) for _ in range(PLAYOUTS)))


def lag_after(view: StubbornMulesView, move: Event) -> float:
    """The last mule out often wins. Imagine the move, and see how much further out ours is than the other pieces."""
    state = view.sample()  # a copy to play with
    state.play(move)  # this throws the dice too
    fields = state.positions
    ownerless = view.mules[view.seats :]
    others = [field for piece, field in fields.items() if piece != view.mule and piece not in ownerless]
    return fields[view.mule] - sum(others) / len(others)


def playout(view: View, move: Event) -> float:
    """Imagine the move, finish the game at random, and see how we did: 1 is a win."""
    state = view.sample()  # whatever you cannot see is guessed
    state.play(move)
    while not state.is_over:
        state.play(random.choice(state.legal_moves))
    return state.share(view.seat)
