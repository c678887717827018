def choose(view):
    return next(event for event in view.rules.events.values() if event not in view.legal_moves)
