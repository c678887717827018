import time

while time.process_time() < 2:
    pass


def choose(view):
    return view.legal_moves[0]
