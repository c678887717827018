def choose(view):
    return view.legal_moves[0]
