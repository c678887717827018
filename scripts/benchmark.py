"""How fast the league is. Every figure is a ratio to something measured in the same run.

Usage: python scripts/benchmark.py [PART ...]

Parts: tournament (the default), variants, thinking, playouts, startup, memory, planning, cluster, million,
versions, and peers, which needs `pip install '.[peers]'`. `all` runs them all.
"""

import json
import os
import random
import subprocess
import sys
import time
from statistics import median

from harness import LEAGUE, RANDOM, copies, measure, scratch_league
from simulated import CRASHES, SimulatedLeague

from mules_league.arena.seeds import draws
from mules_league.games.registry import BUILT_IN as GAMES
from mules_league.settings import Settings
from mules_league.tournament import bot_ratings
from mules_league.tournament.schedule import tables_of

SM, RMR = GAMES
WITH_NUMPY = "import numpy\n" + RANDOM
THINKS = """import random, time

def choose(view):
    until = time.process_time() + 0.001
    while time.process_time() < until:
        pass
    return random.choice(view.legal_moves)
"""
PING_PONG = """import os, time
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
(ask, asking), (answer, answering) = os.pipe(), os.pipe()
if os.fork() == 0:
    os.close(asking)
    while message := os.read(ask, 64):
        os.write(answering, message)
    os._exit(0)
began = time.perf_counter()
for _ in range(100_000):
    os.write(asking, b"x")
    os.read(answer, 64)
print((time.perf_counter() - began) / 100_000)
"""


def round_trip():
    """Seconds for a byte to go there and back between two Python processes on one core."""
    return median(float(subprocess.check_output([sys.executable, "-c", PING_PONG])) for _ in range(3))


def play(league, game, games, *options):
    """One tournament, start to exit: how it ran, its games, its decisions, and the CPU time of its bots."""
    ran = league("run-tournament", "--game", game, "--games", games, *options)
    latest = "(SELECT max(id) FROM tournament)"
    (played,) = league.query(f"SELECT games_done FROM tournament WHERE id = {latest}")
    assert league.query("SELECT count(forfeits) FROM match") == (0,)
    return ran, played, *league.query(f"SELECT sum(decisions), sum(cpu) FROM entry WHERE tournament_id = {latest}")


def report(label, bots, game, games, *options):
    with scratch_league(bots) as league:
        before = round_trip()
        ran, played, decisions, _ = play(league, game, games, *options)
        trip, each = (before + round_trip()) / 2, ran.cpu / decisions
    print(
        f"{label}: {played:,} games at {played / ran.seconds:,.0f} a second; a decision takes "
        f"{each * 1e6:.1f} µs of CPU, {each / trip:.2f} round trips of {trip * 1e6:.1f} µs"
    )
    return played / ran.seconds


def tournament():
    report("Stubborn Mules, two random bots", copies(2), SM, 40_000)
    return report("The same with luck kept", copies(2), SM, 40_000, "--luck", "kept")


def variants():
    report("A short run", copies(2), SM, 2000)
    report("Run, Mule, Run", copies(2), RMR, 40_000)
    for game, seats in ((SM, 4), (SM, 5), (RMR, 4), (RMR, 6)):
        report(f"{GAMES[game].title}, {seats} seats", copies(seats), game, 30_000, "--seats", seats)
    report("Bots that import numpy", copies(2, WITH_NUMPY), SM, 30_000)
    report("100 entrants", copies(100), SM, 100)
    report("100 entrants, 10 games a table", copies(100), SM, 10)


def thinking():
    with scratch_league(copies(2, THINKS)) as league:
        (one, *_), (two, _, decisions, cpu) = (play(league, SM, 1500, "--jobs", jobs, "--seed", 1) for jobs in (1, 2))
    print(
        f"Bots that think 1 ms: their processes get {cpu / two.cpu:.1%} of all CPU time, the thinking alone "
        f"{decisions / 1000 / two.cpu:.1%}; two cores are {one.seconds / two.seconds:.2f} times as fast as one"
    )


def playouts():
    for game, rules_of in GAMES.items():
        rules = rules_of(2, Settings().options(game))
        start = rules.start(rules.deal(random.random))
        if start.to_move is None:
            start.apply(start.throw(random.random))
        view, moves, began = start.view(start.to_move), 0, time.process_time()
        for _ in range(30_000):
            state = view.sample()
            while not state.is_over:
                state.play(random.choice(state.legal_moves))
                moves += 1
        each = (time.process_time() - began) / moves
        print(f"Playouts in {rules.title}: {each * 1e6:.2f} µs a move, {each / round_trip():.2f} round trips")


def typical(command, times=9):
    return median(command().seconds for _ in range(times))


def startup():
    with scratch_league({}) as league:
        league("new-bot", league.folder / "mybot.py"), league("submit", league.folder / "mybot.py")
        print(f"A new league's default tournament with the starter bot: {league('run-tournament').seconds:.1f} s")
        imports = typical(lambda: measure(sys.executable, "-c", "import sqlmodel, typer, rich"))
        for words in ("leaderboard", "--help"):
            took = typical(lambda words=words: league(words))
            print(f"league {words}: {took:.3f} s, {took / imports:.2f} times the imports' {imports:.3f} s")


def memory():
    for games in (20_000, 200_000):
        with scratch_league(copies(2)) as league:
            print(
                f"A tournament of {games:,} games: the coordinator peaks at {play(league, SM, games)[0].peak_mb:.0f} MB"
            )


def planning():
    for bots, seats in ((50, 3), (500, 3), (500, 6)):
        began = time.process_time()
        tables = tables_of(range(bots), seats, None, draws("seed"))
        print(f"Planning {len(tables):,} tables for {bots} bots at {seats} seats: {time.process_time() - began:.2f} s")


def cluster():
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with scratch_league(copies(2)) as league:
        file, started = league.folder / "scheduler.json", []
        try:
            for words in (["scheduler", "--port", "0"], ["worker", "--nthreads", str(os.cpu_count()), "--no-nanny"]):
                command = [sys.executable, "-m", "dask", *words, "--scheduler-file", file, *loopback]
                started.append(subprocess.Popen(command, cwd=league.folder, stderr=subprocess.DEVNULL))
                time.sleep(3)
            ran, played, *_ = play(league, SM, 100_000, "--cluster", json.loads(file.read_text())["address"])
        finally:
            for process in reversed(started):
                process.terminate()
                process.wait()
    print(
        f"On a cluster on this machine: {played / ran.seconds:,.0f} games a second. The coordinator takes "
        f"{ran.own_cpu / played * 1e6:.0f} µs a game, so one core of it limits at {played / ran.own_cpu:,.0f} a second"
    )


def million():
    with scratch_league(copies(4)) as small, scratch_league(copies(200)) as large:
        small("run-tournament"), large("run-tournament", "--games", 26)
        time_commands(small, large)


def time_commands(small, large):
    def void(league):
        latest = league.query("SELECT max(id) FROM match")[0]
        league("void", latest, "--undo")
        return league("void", latest)

    (matches,) = large.query("SELECT count(*) FROM match")
    print(f"{matches:,} matches take {large.file.stat().st_size / matches:.0f} bytes each")
    commands = ["leaderboard", "show bot1", "standings", "matches", "matches --player bot1 --lost"]
    commands += [f"matches --game {SM}", "matches --forfeited", f"record {RMR} ann bob bot1"]
    actions = {words: lambda league, words=words: league(*words.split()) for words in commands} | {"void": void}
    for words, action in actions.items():
        few, many = (typical(lambda league=league, action=action: action(league), 5) for league in (small, large))
        print(f"  {words}: {many:.2f} s, {many / few:.2f} times a small league")
    site = large.folder / "site"
    for words in (["site", site], ["export"], ["verify"], ["void", 1]):
        ran = large(*words, keep_output=False)
        what = "void, of a game between bots" if words[0] == "void" else words[0]
        print(f"  {what}: {ran.seconds:.1f} s, {ran.peak_mb:.0f} MB")
    print(f"  the site takes {sum(path.stat().st_size for path in site.iterdir()) / 1e6:.0f} MB")


def long_league(home):
    """A million simulated matches among 2,000 versions: each week 40 of 50 entrants hand in a new one."""
    rng, league = random.Random(1), SimulatedLeague(home, house=True)
    for week in range(50):
        entrants = rng.sample(range(47), 40) if week else range(47)
        league.enter({f"bot{n}": CRASHES if rng.random() < 0.03 else rng.gauss(22 + week / 8, 2) for n in entrants})
        league.run_tournament(games=18, seed=week)
    return league


def versions():
    with scratch_league(copies(4)) as small, scratch_league({}) as large:
        small("run-tournament")
        with long_league(large.file.parent)._database.read() as session:
            began = time.perf_counter()
            rated = bot_ratings.fitted(session, RMR)
            took = time.perf_counter() - began
        (matches,) = large.query("SELECT count(*) FROM match")
        print(f"{len(rated):,} versions and {matches:,} matches: the fit takes {took:.2f} s")
        for words in ("leaderboard", "show bot1"):
            few, many = (
                typical(lambda league=league, words=words: league(*words.split()), 5) for league in (small, large)
            )
            print(f"  {words}: {many:.2f} s, {many / few:.2f} times a small league")
        for words in ("leaderboard --seats 2", "void 500000", "run-tournament --top-up --games 18"):
            print(f"  {words}: {large(*words.split()).seconds:.2f} s")


def peers():
    import peers

    ours = tournament()
    for label, rate in peers.rates():
        print(f"{label}: {rate:,.0f} games a second; the league is {ours / rate:.1f} times as fast")


PARTS = (tournament, variants, thinking, playouts, startup, memory, planning, cluster, million, versions, peers)

if __name__ == "__main__":
    by_name = {part.__name__: part for part in PARTS}
    wanted = list(by_name) if sys.argv[1:] == ["all"] else sys.argv[1:] or ["tournament"]
    if not by_name.keys() >= set(wanted) or not os.path.exists(LEAGUE):
        sys.exit(__doc__)
    for name in wanted:
        by_name[name]()
