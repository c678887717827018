"""What a large import and a backdated record cost, against `trueskill` alone on the same matches.

Usage: python scripts/club_speed.py [MATCHES [PEOPLE]]

All times are CPU seconds. Start-up is what the same command takes for one match, and is left out of the ratio.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

import trueskill

from mules_league.games.protocol import ranks_of

SIZE = int(sys.argv[1]) if sys.argv[1:] else 10_000
PEOPLE = int(sys.argv[2]) if sys.argv[2:] else SIZE
CASES = [("run-mule-run", 2), ("run-mule-run", 4), ("stubborn-mules", 4)]


def invent(game, seats):
    """Everybody plays, and there are ten matches a day."""
    rng = random.Random(1)
    for number in range(SIZE):
        people = [(number + step) % PEOPLE for step in (0, *rng.sample(range(1, PEOPLE), seats - 1))]
        scores = [rng.randrange(5) for _ in people] if game == "run-mule-run" else [1] + [0] * (seats - 1)
        yield date(2020, 1, 2) + timedelta(number // 10), [f"Player {person}" for person in people], scores


def alone(matches):
    ratings, began = defaultdict(trueskill.Rating), time.process_time()
    for _, names, scores in matches:
        rated = trueskill.rate([(ratings[name],) for name in names], ranks_of(scores))
        ratings.update((name, rating) for name, (rating,) in zip(names, rated, strict=True))
    return time.process_time() - began


def league(home, *words):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "mules_league", "--home", home, *words], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def both_commands(folder, game, matches):
    sheet, home = Path(folder, f"{len(matches)}.csv"), Path(folder, str(len(matches)))
    rows = [
        f"{number},{day},{name},{score}\n"
        for number, (day, names, scores) in enumerate(matches)
        for name, score in zip(names, scores, strict=True)
    ]
    sheet.write_text("match,date,player,score\n" + "".join(rows))
    imported = league(home, "import", sheet, "--game", game)
    return imported, league(home, "record", game, *matches[0][1], "--date", "2020-01-01")


for game, seats in CASES:
    matches = list(invent(game, seats))
    with tempfile.TemporaryDirectory() as folder:
        before = alone(matches)
        start_ups, wholes = both_commands(folder, game, matches[:1]), both_commands(folder, game, matches)
        package = (before + alone(matches)) / 2
    print(f"{game}, {seats} seats: trueskill alone {package:.1f} s")
    for command, start_up, whole in zip(("import", "backdated record"), start_ups, wholes, strict=True):
        print(f"  {command}: {whole:.1f} s with {start_up:.1f} s of start-up, {(whole - start_up) / package:.2f} times")
