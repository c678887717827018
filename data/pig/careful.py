"""A bot for Pig: it throws until it is out of debt and ahead of all who have played."""

GAMES = ["pig"]


def choose(view):
    throw, hold = view.legal_moves
    return hold if view.points[view.seat] > max([0, *view.points[: view.seat]]) else throw
