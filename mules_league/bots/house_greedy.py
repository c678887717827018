"""Takes whatever looks best right now, without a thought for what comes next."""

import random

from mules_league.games import Colour, Event, Home, Move, Reroll, RunMuleRunView, StubbornMulesView

STEPS = {1: 1, 2: -1, 3: 3}  # by the number of dice that show a colour


def choose(view: StubbornMulesView | RunMuleRunView) -> Event:
    # The random number breaks ties.
    if isinstance(view, StubbornMulesView):
        return max(view.legal_moves, key=lambda move: (dice_value(view, move), random.random()))
    return max(view.legal_moves, key=lambda move: (race_value(view, move), random.random()))


def dice_value(view: StubbornMulesView, move: Reroll | Home) -> float:
    """Dice that stay on the table are sure to move their pieces, so keep those that help."""
    if isinstance(move, Home):
        return wish_home(view, move.piece)
    kept = list(view.dice)
    for die in move.dice:
        kept.remove(die)
    homeward = 1 if view.homeward else -1
    return sum(wish_home(view, colour) * STEPS[kept.count(colour)] * homeward for colour in sorted(set(kept)))


def wish_home(view: StubbornMulesView, piece: Colour) -> float:
    """The plan is to be the last mule out once the shepherds are home."""
    if piece == view.mule:
        return -1
    if piece in view.shepherds:
        return 1
    return 1 / (view.seats - 1) if piece in view.mules[: view.seats] else -0.3


def race_value(view: RunMuleRunView, move: Move) -> float:
    """What our best card would score if the race stopped after this move, and then how clear that is."""
    state = view.sample()
    state.apply(move)
    rows = {mule: space.row for mule, space in state.positions.items()}
    rows |= {mule: view.board.goal_row + 2 - place for place, mule in enumerate(state.podium)}
    first, second, third, _ = sorted(rows, key=rows.__getitem__, reverse=True)
    points = max(card.points(first, second) for card in view.hand)
    return points + (points - 2.5) * (rows[second] - rows[third]) / 100
