"""A whole bot in a few lines: in Run, Mule, Run, it pushes the mule that its cards most want first."""

GAMES = ["run-mule-run"]


def choose(view):
    def wanted(move):
        return sum(card.first == move.mule for card in view.hand), move.to.row

    return max(view.legal_moves, key=wanted)
