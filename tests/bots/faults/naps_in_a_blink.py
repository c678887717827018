"""It wakes so often that it is ready to run whenever the referee looks."""

import time


def choose(view):
    while True:
        time.sleep(0.0002)
