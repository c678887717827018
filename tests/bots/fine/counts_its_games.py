games = 0


class Bot:
    """Has a memory from game to game, and a set whose order hangs on the hash seed."""

    def __init__(self):
        global games
        games += 1

    def choose(self, view):
        names = list({str(move) for move in view.legal_moves})
        return next(move for move in view.legal_moves if str(move) == names[games % len(names)])
