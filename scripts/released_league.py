"""Make the test fixture of a released format: a small league with every kind of row, and what that release says of it.

Usage: python scripts/released_league.py LEAGUE FORMAT

LEAGUE is the `league` command of that release, installed from its commit, and FORMAT its number, such as 0001.
"""

import gzip
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

RANDOM = "import random\n\ndef choose(view):\n    return random.choice(view.legal_moves)\n"
MOODY = """import random
games = 0
class Bot:
    def __init__(self):
        global games
        games += 1
    def choose(self, view):
        print('thinking')
        assert view.time_left > 4.5 or games % 2, 'a mood'
        return random.choice(view.legal_moves)
"""
FILES = {
    "ann/bot.py": RANDOM,
    "team/bot.py": "import helper\n" + RANDOM,
    "team/helper.py": "",
    "team/weights.txt": "1 2 3",
    "moody.py": MOODY,
    "spins.py": "def choose(view):\n    while view.time_left < 1: pass\n    return view.legal_moves[0]\n",
    "slow.py": "import time\ndef choose(view):\n    time.sleep(0.1 * (len(view.history) < 4))\n"
    "    return view.legal_moves[0]\n",
    "season.csv": "match,date,game,player,score\n"
    + "".join(
        f"{number},2026-03-0{day},run-mule-run,{name},{score}\n"
        for number, day, scores in ((1, 1, "Zoë:4 Bob:2 Cy:2"), (2, 1, "Bob:3 Zoë:0"), (3, 8, "Cy:4 Bobby:1"))
        for name, score in (pair.split(":") for pair in scores.split())
    ),
}
LISTINGS = ["export", "tournaments --format json", "config --format json", "leaderboard --all --format json"]
LISTINGS += [f"standings {number} --format {form}" for number in range(1, 8) for form in ("json", "csv")]
LISTINGS += [f"show {name} --format json" for name in ("ann", "ann@1", "moody", "Cyd")]
LISTINGS += ["matches --player moody --forfeited --format json"]


def league(words, keys=None):
    return subprocess.run([COMMAND, *words.split()], input=keys, text=True, capture_output=True, check=True).stdout


def query(sql):
    with closing(sqlite3.connect(".league/league.db")) as connection:
        return connection.execute(sql).fetchone()[0]


def fill():
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    league("config track 6"), league("config board canyon")
    league("submit ann team moody.py spins.py"), league("retire house-search")
    league("run-tournament --games 4 --time 0.05 --seed 1")
    league("retire spins")
    league("run-tournament --games 3 --seats 3 --time 4 --game run-mule-run --seed 2")
    Path("ann/bot.py").write_text(RANDOM + "# better\n"), Path("team/weights.txt").write_text("4 5 6")
    league("submit ann team")
    league("run-tournament --games 4 --challenger ann --seed 3")
    league("run-tournament --games 2 --bots ann@1,ann --seed 4")
    league("run-tournament --games 2 --game stubborn-mules --seed 5"), league("void --tournament 5")
    league("run-tournament --games 6 --game stubborn-mules --seed 6"), league("void 3")
    league("import season.csv")
    league("record stubborn-mules Zoë house-greedy Bob --date 2026-03-02")
    league("record run-mule-run Cy Zoë --date 2026-03-03"), league(f"void {query('SELECT max(id) FROM match')}")
    league("play run-mule-run Zoë house-random --seed 1", "1\n" * 500)
    league("rename Bobby Bob --merge"), league("rename Cy Cyd"), league("rename team Crew")
    league("submit slow.py")
    words = [COMMAND, *["run-tournament", "--games", "8", "--game", "stubborn-mules", "--seed", "7", "--jobs", "2"]]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while not (
            query("SELECT count(*) FROM earlyblock") and query("SELECT count(*) FROM match WHERE tournament_id = 7")
        ):
            assert run.poll() is None, "no block finished early: try again"
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
    assert query("SELECT count(*) FROM earlyblock"), "no early block was left: try again"


COMMAND, target = (
    os.path.abspath(sys.argv[1]),
    Path(__file__).absolute().parent.parent / "tests" / "formats" / sys.argv[2],
)
target.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory(prefix="club-") as folder:
    os.chdir(folder)
    fill()
    (target / "league.db.gz").write_bytes(gzip.compress(Path(".league/league.db").read_bytes(), mtime=0))
    shutil.copy("season.csv", target)
    said = {words: league(words) for words in LISTINGS}
    league("run-tournament --resume")
    said["resumed"] = league("export --tournament 7")
    (target / "said.json.gz").write_bytes(gzip.compress(json.dumps(said).encode(), mtime=0))
