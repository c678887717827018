"""Plays any legal move. Every other bot should beat it."""

import random

from mules_league.games import Event, View


def choose(view: View) -> Event:
    moves: list[Event] = view.legal_moves
    return random.choice(moves)
