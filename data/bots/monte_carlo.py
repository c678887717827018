"""A search for any game: play each move out at random, and spend more playouts on those that do well (UCB1)."""

import math
import random

PLAYOUTS = 80  # a fixed amount of work repeats with the seed; view.time_left is there if you prefer the clock


def choose(view):
    tries = dict.fromkeys(view.legal_moves, 1)
    points = {move: playout(view, move) for move in view.legal_moves}
    for done in range(len(tries), PLAYOUTS):
        curiosity = math.sqrt(math.log(done))
        move = max(tries, key=lambda m: points[m] / tries[m] + curiosity / math.sqrt(tries[m]))
        tries[move] += 1
        points[move] += playout(view, move)
    return max(tries, key=lambda m: (tries[m], points[m]))


def playout(view, move):
    state = view.sample()
    state.play(move)
    while not state.is_over:
        state.play(random.choice(state.legal_moves))
    return state.share(view.seat)
