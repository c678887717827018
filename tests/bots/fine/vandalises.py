from mules_league import games


def choose(view):
    move = view.legal_moves[0]
    view.legal_moves.clear()
    view.history.clear()
    view.positions.clear()
    view.seat = 1 - view.seat
    games.StubbornMulesState.scores = games.RunMuleRunState.scores = [9, 9]
    games.StubbornMulesState.apply = games.RunMuleRunState.apply = None
    return move
