import time


def choose(view):
    time.sleep(0.15)
    return view.legal_moves[0]
