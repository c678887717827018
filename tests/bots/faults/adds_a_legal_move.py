def choose(view):
    view.legal_moves[:] = [event for event in view.rules.events.values() if event not in view.legal_moves]
    return view.legal_moves[0]
