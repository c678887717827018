"""Kill a tournament at random moments, and check that nothing is left behind and nothing is lost.

Usage: python scripts/kill_test.py [KILLS]

After each kill: no process and no scratch folder stays, `verify` passes, and `--resume` ends in the very
records, standings and ratings of an unbroken run.
"""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

LEAGUE = [sys.executable, "-m", "mules_league"]
WAYS = ("Ctrl-C", "SIGKILL", "SIGKILL to every process", "SIGTERM")
BOTS = {
    "moody": "import random\ncalls = 0\ndef choose(view):\n    global calls\n    calls += 1\n"
    "    return None if calls == 200 else random.choice(view.legal_moves)\n"
}


def league(home, *words, **options):
    environment = os.environ | {"LEAGUE_HOME": str(home), "TMPDIR": str(home.parent / "tmp")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*LEAGUE, *words], env=environment, text=True, **pipes, **options)


def run(home, *words):
    process = league(home, *words)
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return out


def outcome(home):
    records = [json.loads(line) | {"date": None} for line in run(home, "export").splitlines()]
    return records, run(home, "leaderboard", "--format", "json"), run(home, "standings", "--format", "json")


def still_running(processes):
    alive = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def kill(process, way):
    """Gives the seconds until the command had ended."""
    family, began = psutil.Process(process.pid).children(recursive=True), time.monotonic()
    if way == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    else:
        process.send_signal(signal.SIGTERM if way == "SIGTERM" else signal.SIGKILL)
    for member in family if way == "SIGKILL to every process" else ():
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    _, errors = process.communicate()
    took = time.monotonic() - began
    assert "Traceback" not in errors, errors
    if "Stopped" in errors:
        assert (process.returncode, "league run-tournament --resume" in errors) == (130, True)
    while still_running(family):
        assert time.monotonic() < began + 20, f"left running: {still_running(family)}"
        time.sleep(0.02)
    return took


def main(kills, games=600):
    rng, stops, unfinished = random.Random(1), [], 0
    command = ("run-tournament", "--seed", "1", "--games", str(games))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tmp").mkdir()
        for bot, source in BOTS.items():
            (folder / f"{bot}.py").write_text(source)
            run(folder / "new", "submit", str(folder / f"{bot}.py"))
        run(folder / "new", "retire", "house-search")
        whole, began = shutil.copytree(folder / "new", folder / "whole"), time.monotonic()
        run(whole, *command)
        length, expected = time.monotonic() - began, outcome(whole)
        for number in range(kills):
            home, way = shutil.copytree(folder / "new", folder / str(number)), WAYS[number % len(WAYS)]
            process = league(home, *command, start_new_session=True)
            process.stderr.readline()  # the tournament now exists
            time.sleep(rng.uniform(0, 0.8 * length))
            took = kill(process, way)
            stops += [took] * (way == "Ctrl-C")
            if way != "SIGKILL to every process":  # then it falls to the next run to sweep up
                assert not list((folder / "tmp").iterdir())
            run(home, "verify")
            if "unfinished" in run(home, "tournaments"):
                unfinished += 1
                run(home, "run-tournament", "--resume", "--jobs", str(rng.randint(1, 3)))
                assert not list((folder / "tmp").iterdir())
            assert outcome(home) == expected, f"kill {number} ({way}) changed the results"
            for leftover in (home, *(folder / "tmp").iterdir()):
                shutil.rmtree(leftover)
    print(f"{kills} kills, {unfinished} in mid-run: all resumed exactly. The slowest Ctrl-C took {max(stops):.2f} s.")
    return unfinished


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
