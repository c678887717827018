"""Legal moves only, but it holds the mules back, so that a game takes many times as many decisions."""


def choose(view):
    def progress(move):
        state = view.sample()
        state.play(move)
        rows = [space.row for space in state.positions.values()]
        return len(state.podium), max(rows), sum(rows)

    return min(view.legal_moves, key=progress)
