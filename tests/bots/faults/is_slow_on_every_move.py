import time


def choose(view):
    until = time.process_time() + 0.08
    while time.process_time() < until:
        pass
    return view.legal_moves[0]
