"""Information-set Monte Carlo tree search: one tree of moves, and a new guess at the cards for each playout."""

import math
import random
from collections import defaultdict

GAMES = ["run-mule-run"]
PLAYOUTS = 500


class Node:
    """A move, after the moves that lead to it."""

    def __init__(self):
        self.replies = defaultdict(Node)
        self.visits = 0
        self.points = 0.0  # for the seat that makes the move


def choose(view):
    root = Node()
    for _ in range(PLAYOUTS):
        explore(root, view.sample())
    return max(view.legal_moves, key=lambda move: root.replies[move].visits)


def explore(node, state):
    """Follow the most promising moves until one is new, finish the game at random, and credit each move."""
    if node.visits and not state.is_over:
        seat, move = state.to_move, max(state.legal_moves, key=lambda move: promise(node.replies[move], node.visits))
        state.play(move)
        explore(node.replies[move], state)
        node.replies[move].points += state.share(seat)
    while not state.is_over:
        state.play(random.choice(state.legal_moves))
    node.visits += 1


def promise(node, tries):
    """UCB1. The legal moves here never depend on the cards, so each was on offer in all of the parent's tries."""
    if not node.visits:
        return math.inf
    return node.points / node.visits + 0.7 * math.sqrt(math.log(tries) / node.visits)
