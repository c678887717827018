"""How quickly the server and `collect` answer, on the loopback interface.

Usage: python scripts/benchmark_server.py [submission] [pages] [collect]
"""

import json
import random
import subprocess
import sys
import time
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import fmean, median, quantiles

from benchmark import long_league
from harness import LEAGUE, RANDOM, copies, scratch_league


@contextmanager
def serving(league):
    words = [LEAGUE, "--home", league.file.parent, "serve", "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stderr if "Serving" in line).split()[-1]
        finally:
            server.terminate()
            server.communicate()


def get(url):
    with urllib.request.urlopen(url) as answer:
        return answer.read()


def upload(url, token, code):
    request = urllib.request.Request(
        f"{url}/api/submit?filename=bot.py", code.encode(), {"Authorization": f"Bearer {token}"}
    )
    return json.loads(get(request))


def tokens_of(league, names):
    return {row["name"]: row["token"] for row in json.loads(league("invite", *names, "--format", "json").out)}


def wait_until(condition):
    while not condition():
        time.sleep(0.1)


def games_of(url, name):
    return [row["games"] for row in json.loads(get(f"{url}/api/leaderboard")) if row["name"] == name and row["games"]]


def submission():
    with scratch_league(copies(40)) as league:
        league("run-tournament")
        tokens = tokens_of(league, [f"new{n}" for n in range(43)])
        with serving(league) as url:
            for opponents, name in enumerate(["new0", "new1", "new2"], 40):
                began = time.perf_counter()
                upload(url, tokens.pop(name), f"{RANDOM}# {name}")
                verdict = time.perf_counter() - began
                wait_until(lambda name=name: len(games_of(url, name)) == 2)
                rated = time.perf_counter() - began
                wait_until(lambda name=name, games=100 * opponents: games_of(url, name) == [games] * 2)
                print(
                    f"Among {opponents} bots: the verdict after {verdict:.1f} s, on the board after {rated:.1f} s, "
                    f"all its games after {time.perf_counter() - began:.1f} s"
                )
            began = time.perf_counter()
            with ThreadPoolExecutor(40) as threads:
                verdicts = list(threads.map(lambda name: upload(url, tokens[name], f"{RANDOM}# {name}"), tokens))
            accepted = sum(row["verdict"] == "accepted" for row in verdicts)
            print(f"40 uploads at once: {accepted} accepted, the last after {time.perf_counter() - began:.1f} s")


def visit(url, paths):
    """At 20 a second, whether or not the earlier ones have been answered. Gives the seconds that each took."""

    def timed(path):
        began = time.perf_counter()
        get(f"{url}/{path}")
        return time.perf_counter() - began

    with ThreadPoolExecutor(50) as threads:
        start, asked = time.perf_counter(), []
        for number, path in enumerate(paths):
            time.sleep(max(0.0, start + number / 20 - time.perf_counter()))
            asked.append(threads.submit(timed, path))
        return [answer.result() for answer in asked]


def pages():
    with scratch_league({}) as league:
        library = long_league(league.file.parent)
        library.retire(*library.board())
        for name, source in copies(40).items():
            (league.folder / f"{name}.py").write_text(f"{source}# {name}")
            library.submit(league.folder / f"{name}.py", name=name)
        library.config("games", 10), league("run-tournament")
        matches = [match.match for match in library.matches(limit=5000)]
        (last,), rng = league.query("SELECT max(id) FROM player"), random.Random(1)
        lists = ["", "run-mule-run.html", "api/leaderboard", f"tournament-{library.tournaments()[0].tournament}.html"]
        players = [f"player-{last - n}.html" for n in range(40)]
        # Half are the boards, a quarter are players' pages, and a quarter are replays that nobody has asked for before.
        kinds = {"boards": lambda: rng.choice(lists), "players": lambda: rng.choice(players)}
        kinds["new replays"] = lambda: f"match-{matches.pop()}.html"
        mix = rng.choices(list(kinds), (2, 1, 1), k=600)
        paths = [kinds[kind]() for kind in mix]

        def open_the_popular_pages(url):
            for path in lists + players:
                get(f"{url}/{path}")

        passes = {}  # each on a new server, to which the same replays are new again
        for name in ("idle", "idle again"):
            with serving(league) as url:
                open_the_popular_pages(url)
                passes[name] = visit(url, paths)
        with serving(league) as url:
            (start,) = league.query("SELECT max(id) FROM match")
            library.config("games", 100_000)
            wait_until(lambda: league.query("SELECT max(id) FROM match")[0] > start + 2000)
            open_the_popular_pages(url)
            (before,) = league.query("SELECT max(id) FROM match")
            passes["during a run"] = visit(url, paths)
            (after,) = league.query("SELECT max(id) FROM match")
        print(f"20 pages a second in a league of {before:,} matches. The run stored {after - before:,} more meanwhile.")
        report(passes, paths, mix)


def report(passes, paths, mix):
    """A page's own time is its median in the first pass. The second pass shows what noise alone makes of that."""
    own = {path: median(those(passes["idle"], paths, path)) for path in paths}
    for name, times in passes.items():
        in_time = [took <= 3 * own[path] for took, path in zip(times, paths, strict=True)]
        is_compared = name != "idle"
        print(f"  {name}" + f": {fmean(in_time):.1%} come within 3 times their own idle time" * is_compared)
        for kind in sorted(set(mix)):
            ms = [1000 * took for took in those(times, mix, kind)]
            share = f"; {fmean(those(in_time, mix, kind)):.1%} within 3 times" * is_compared
            print(f"    {kind}: median {median(ms):.1f} ms, 95% within {quantiles(ms, n=20)[-1]:.1f} ms{share}")


def those(values, labels, wanted):
    return [value for value, label in zip(values, labels, strict=True) if label == wanted]


def collect():
    for students in (30, 300):
        with scratch_league({}) as league:
            with zipfile.ZipFile(export := league.folder / "submissions.zip", "w") as archive:
                for number in range(students):
                    archive.writestr(f"student{number}_{number}_{number}_bot.py", f"{RANDOM}NUMBER = {number}\n")
            first, again = (league("collect", export).seconds for _ in range(2))
            print(f"Collecting {students} students: {first:.1f} s, and again {again:.1f} s")


PARTS = {"submission": submission, "pages": pages, "collect": collect}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
