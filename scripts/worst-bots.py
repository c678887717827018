"""What the most wasteful bots cost a game, in multiples of `time`, against the bound in docs/sandbox.md.

Usage: python scripts/worst-bots.py

It measures the time that passes, so run it on an idle machine. `load_time` is six times `time`, as by default.
"""

import sys
import time
from contextlib import closing
from pathlib import Path

from msgspec import msgpack

from mules_league.arena.block import Block, BlockResult, conditions_for
from mules_league.sandbox.source import Source
from mules_league.settings import Settings
from mules_league.workers.local import LocalPool

TIME, LOAD_TIME, DEALS = 0.5, 3.0, 8
STALLS = (Path(__file__).parent.parent / "tests/bots/fine/stalls.py").read_bytes()
TOOLS = f"""import os, time, stalls
TIME, LOAD_TIME = {TIME}, {LOAD_TIME}
def compute(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
"""
BOTS = {
    "loads slowly, stalls and crashes": """
compute(0.9 * LOAD_TIME)
def choose(view):
    compute(0.9 * view.time_left)
    time.sleep(0.9 * TIME)
    raise SystemExit""",
    "loads for just under `time`, stalls and crashes": """
compute(0.9 * TIME)
def choose(view):
    compute(0.9 * view.time_left)
    time.sleep(0.9 * TIME)
    raise SystemExit""",
    "never finishes loading": "compute(0.9 * LOAD_TIME)\ntime.sleep(3600)",
    "naps in a blink": "def choose(view):\n    while True: time.sleep(0.00005)",
    "wakes for every look": "def choose(view):\n    while True: time.sleep(0.004), compute(0.001)",
    "prints letter by letter": "def choose(view):\n    while True: os.write(1, b'.')",
    "prints and naps": "def choose(view):\n    while True: os.write(1, b'.'), time.sleep(0.00005)",
    "drags the game on, and takes all that it is given": """
class Bot:
    def __init__(self):
        time.sleep(0.6 * TIME)
    def choose(self, view):
        began, move = time.process_time(), stalls.choose(view)
        time.sleep(0.006 * TIME)
        compute(view.time_left - 0.2 * TIME - (time.process_time() - began))
        return move""",
}


def bound(decisions):
    """For one game, leaving out the first load of each process."""
    return 3 + max(0, decisions - 40) / 40 + (decisions + 1) / 100


def main():
    conditions = conditions_for("run-mule-run", Settings(time=TIME, load_time=LOAD_TIME), True)
    other, games, is_within = Source({"bot.py": STALLS}), 2 * DEALS, True
    with closing(LocalPool(1)) as pool:
        for name, code in BOTS.items():
            bot, began = Source({"bot.py": (TOOLS + code).encode(), "stalls.py": STALLS}), time.monotonic()
            sources = {source.key(): source for source in (bot, other)}
            done = pool.submit(Block(conditions, list(sources), "seed", DEALS), sources).result()
            cost = (time.monotonic() - began) / games / TIME
            decisions = msgpack.decode(done, type=BlockResult).usage[0].decisions / games
            most = bound(decisions) + (LOAD_TIME + 0.5) / TIME / DEALS
            print(f"{name}: {cost:.1f} times `time` a game of {decisions:.0f} decisions; the bound is {most:.1f}")
            is_within &= cost <= most
    return is_within


if __name__ == "__main__":
    sys.exit(not main())
