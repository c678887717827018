def play(view):
    return view.legal_moves[0]
