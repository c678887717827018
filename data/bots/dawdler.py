"""Both games, by rules of thumb. A class gets a new instance for each game, so it can remember things."""

from mules_league.games import Home


class Bot:
    def __init__(self):
        self.bet = None

    def choose(self, view):
        if view.game == "stubborn-mules":
            return max(view.legal_moves, key=lambda move: self.dawdle(view, move))
        self.bet = self.bet or view.hand[0]  # stay true to one card
        return max(view.legal_moves, key=lambda move: self.lead(view, move))

    def dawdle(self, view, move):
        """The last mule out often wins, so on the way home hurry everybody else along."""
        if isinstance(move, Home):
            return move.piece != view.mule
        kept = list(view.dice)
        for die in move.dice:
            kept.remove(die)
        hurry = sum(-1 if die == view.mule else 1 for die in kept if kept.count(die) == 1)
        return hurry if view.homeward else -hurry

    def lead(self, view, move):
        """How far ahead our card's mules are once the move's chain has run."""
        state = view.sample()
        state.play(move)
        weight = {self.bet.first: 3, self.bet.second: 1}
        rows = {mule: space.row for mule, space in state.positions.items()}
        rows |= dict.fromkeys(state.podium, view.board.goal_row + 5)
        return sum(weight.get(mule, -2) * row for mule, row in rows.items())
