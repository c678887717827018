import csv
import hashlib
import io
import os
import pty
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress

import kill_test
import psutil
import pytest
from conftest import BOTS, RANDOM, ROOT, transaction, wait_for, write

from mules_league import League
from mules_league.games import GAMES
from mules_league.games.record import replay
from mules_league.progress import SILENT
from mules_league.store import plans
from mules_league.tournament import planning

CRASHES = "def choose(view):\n    print('oh no')\n    raise KeyError('always')"
SPINS = "def choose(view):\n    while True: pass"
SM = ("--game", "stubborn-mules")


def randoms(count):
    return {f"r{number}": RANDOM for number in range(count)}


def test_the_same_seed_gives_the_same_records_and_ratings_for_any_jobs(league, monkeypatch):
    results = []
    for home, jobs, seed in (("a", 1, 7), ("b", 3, 7), ("c", 2, 8)):
        monkeypatch.setenv("LEAGUE_HOME", home)
        league.field(**randoms(2), counts=(BOTS / "fine" / "counts_its_games.py").read_text(), crashes=CRASHES)
        league("run-tournament", "--seats", 3, "--games", 6, "--seed", seed, "--jobs", jobs)
        results.append((league.records(), league.json("leaderboard"), league.json("standings")))
    assert results[0] == results[1]
    assert results[0][0] != results[2][0]


@pytest.mark.parametrize(("game", "seats"), [(game, n) for game, rules in GAMES.items() for n in rules.table_sizes])
def test_a_dominant_bot_is_credited_from_every_seat(league, game, seats):
    league.field(**{f"loser{number}": CRASHES for number in range(seats - 1)}, m_winner=RANDOM)
    league("run-tournament", "--game", game, "--seats", seats, "--games", seats, "--luck", "kept")
    records = league.records()
    assert sorted(record["players"].index("m_winner@1") for record in records) == list(range(seats))
    for record in records:
        assert record["ranks"] == [1 if name == "m_winner@1" else 2 for name in record["players"]]
    for top in (league.json("leaderboard")[0], league.json("standings")[0]):
        assert (top["name"], top.get("share") or top["win_share"], top["games"]) == ("m_winner", 1, seats)


def test_a_round_robin_mirrors_its_deals_and_varies_who_follows_whom(league):
    league.field(**randoms(4))
    ran = league("run-tournament", "--game", "run-mule-run", "--seats", 3, "--games", 29, "--board", "canyon")
    assert "120 games" in ran.err and "rounded up" in ran.err
    records = league.records()
    assert set(Counter(frozenset(record["players"]) for record in records).values()) == {30}
    for first, second, third in zip(records[::3], records[1::3], records[2::3], strict=True):
        assert first["setup"] == second["setup"] == third["setup"]
        assert second["players"] == first["players"][1:] + first["players"][:1]
    assert len({str(record["setup"]) for record in records}) == 40
    assert len({tuple(record["players"]) for record in records}) > 18


def test_an_exported_record_replays_from_its_text(league):
    league.field(**randoms(2))
    league("run-tournament", "--games", 4, "--track", 5, "--board", ROOT / "data" / "sprint.toml")
    for record in league.records():
        assert record["setup"].get("track") == 5 or record["setup"]["board"]["name"] == "sprint"
        rules = GAMES[record["game"]](2, record["setup"])
        codes = {str(event): code for code, event in rules.events.items()}
        state = replay(rules, record["setup"], [codes[event] for event in record["events"]])
        assert (state.is_over, state.scores, state.ranks) == (True, record["scores"], record["ranks"])
    first, mirrored = league.records(*SM)[:2]
    assert first["events"][0] == mirrored["events"][0]


def test_a_forfeit_ends_a_game_for_two_and_a_stand_in_plays_on_at_three(league):
    league.field(**randoms(2), crashes=CRASHES)
    league("run-tournament", "--game", "run-mule-run", "--games", 2)
    league("run-tournament", "--game", "run-mule-run", "--games", 6, "--seats", 3)
    for record in (record for record in league.records() if "crashes@1" in record["players"]):
        (forfeit,) = record["forfeits"]
        seats, seat = len(record["players"]), forfeit["seat"]
        assert (record["players"][seat], forfeit["reason"], record["ranks"][seat]) == ("crashes@1", "crash", seats)
        assert (forfeit["event"] == len(record["events"])) == (seats == 2)
        if seats == 3:
            a, b = (other for other in range(3) if other != seat)
            assert record["ranks"][a] == 1 + (record["scores"][b] > record["scores"][a])
    shown = league("show", "crashes").out
    assert "crashes.py, line 3: KeyError: 'always'" in shown and "oh no" in shown
    assert len(league.json("matches", "--forfeited")) == 10
    assert league.json("matches", "--forfeited", "--player", "r0") == []
    league("verify")


def test_a_bot_that_always_times_out_is_benched_and_a_rare_fault_is_not(league):
    sometimes = "def choose(view):\n    while view.seat == 0: pass\n    return view.legal_moves[0]"
    league.field(fine=RANDOM, spins=SPINS, sometimes=sometimes)
    ran = league("run-tournament", *SM, "--games", 4, "--time", 0.05)
    assert "spins@1 (benched)" in ran.out and "sometimes@1 (benched)" not in ran.out
    benched = [record for record in league.records() if "spins@1" in record["players"]]
    assert [(record["events"], record["forfeits"][0]["reason"]) for record in benched] == [([], "timeout")] * 8
    forfeits = {row["name"]: row["forfeits"] for row in league.json("standings")}
    assert forfeits == {"fine": 0, "sometimes": 2, "spins": 8}
    league("verify")


def test_friendlies_and_repeats_are_stored_but_never_rated(league):
    league.field(**randoms(3))
    league("run-tournament", "--games", 2, "--seed", 1)
    ratings = league.ratings()
    assert "repeats tournament 1" in league("run-tournament", "--games", 2, "--seed", 1).err
    assert "friendly" in league("run-tournament", "--games", 2, "--bots", "r0, house-random").out
    assert league.ratings() == ratings
    assert [record["rated"] for record in league.records()] == [True] * 12 + [False] * 16


def test_a_challenger_plays_only_its_own_tables(league):
    league.field(**randoms(5))
    league("run-tournament", *SM, "--games", 3, "--seats", 3, "--challenger", "r2")
    assert [("r2@1" in record["players"], record["rated"]) for record in league.records()] == [(True, True)] * 18


def test_a_table_that_cannot_be_filled_says_what_to_do(league):
    assert "Enter 1 more (`league submit`), or play with `--seats 3`" in league.refusal("run-tournament", "--seats", 4)
    assert "2 to 5 players" in league.refusal("run-tournament", *SM, "--seats", 6)
    assert "nothing to resume" in league.refusal("run-tournament", "--resume")
    league("run-tournament", "--resume", "--games", 4, status=2)
    assert os.listdir() == []
    league.field(**randoms(6))
    assert "that game is left out" in league("run-tournament", "--seats", 6, "--games", 1).err


def test_the_grade_sheet_counts_a_game_not_entered_as_nothing(league):
    league.field(good=RANDOM, bad=CRASHES)
    league("submit", ROOT / "data" / "bots" / "ten_lines.py")
    league("run-tournament", "--games", 4, "--luck", "kept")
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(league("standings", "--format", "csv").out))}
    racer = rows["ten_lines"]
    assert (racer["stubborn-mules"], float(racer["overall"])) == ("0.0", float(racer["run-mule-run"]) / 2)
    assert (rows["good"]["stubborn-mules"], rows["bad"]["overall"], rows["bad"]["forfeits"]) == ("1.0", "0.0", "12")
    assert rows["good"]["source_hash"] == hashlib.sha256(RANDOM.encode()).hexdigest()


def test_show_and_matches_agree_with_the_records(league):
    league.field(**randoms(3))
    league("run-tournament", "--games", 10), league("run-tournament", "--games", 4)
    own = [record for record in league.records(*SM) if "r1@1" in record["players"]]
    lost = [r for r in own if r["ranks"][r["players"].index("r1@1")] > 1]
    listed = league.json("matches", "--player", "R1", *SM, "--lost", "--tournament", 1, "--limit", 99)
    assert [row["match"] for row in listed] == [r["match"] for r in reversed(lost) if r["tournament"] == 1]
    part = league.json("show", "r1")["games"][0]
    for splits in (part["opponents"], part["seats"]):
        assert [split["games"] for split in splits] == [14, 14]
        assert sum(split["share"] * 14 for split in splits) == pytest.approx(28 - len(lost))
    last = part["curve"][-1]
    assert (last["mu"], last["sigma"], last["games"]) == league.ratings()["stubborn-mules", "r1"]
    assert 0 < part["cpu_per_move"] < 0.01


@pytest.mark.slow
def test_killed_at_any_moment_a_tournament_resumes_to_the_same_end():
    assert kill_test.main(kills=4, games=300) > 0


@pytest.mark.slow
def test_other_commands_work_during_a_run_and_a_second_run_is_refused(league, tmp_path):
    league.field(**randoms(2))
    with league.start("run-tournament", "--games", 1_000_000) as run:
        try:
            wait_for(lambda: league.json("leaderboard"))
            assert "Another tournament is running" in league.refusal("run-tournament")
            league("new-bot", "late.py"), league("submit", "late.py")
            league("record", "run-mule-run", "ann", "bob")
            league("backup", "copy/league.db")
        finally:
            run.send_signal(signal.SIGINT)
        assert "league run-tournament --resume" in run.communicate()[1]
    assert run.returncode == 130
    league("verify"), league("verify", "--home", "copy")


def test_a_slow_block_holds_up_neither_the_others_nor_their_keeping_and_its_bot_can_be_benched(league, monkeypatch):
    stuck = "import time\ndef choose(view):\n    time.sleep(600)"
    league.field(**randoms(5), stuck=stuck)
    with transaction() as session:  # as if it had behaved in the opening check
        options = planning.RunOptions({"game": "stubborn-mules", "games": 4, "time": 999})
        tournament, plan, _ = planning.decide(session, options, SILENT)
        tournament.checked = True
        plans.add_tournament(session, tournament, plan)

    def early_games():
        with closing(sqlite3.connect(".league/league.db")) as connection:
            return connection.execute("SELECT total(games) FROM earlyblock").fetchone()[0]

    with league.start("run-tournament", "--resume", "--jobs", 6) as run:
        wait_for(lambda: len(league.records()) + early_games() == 40)  # all but the five tables of the stuck bot
        run.send_signal(signal.SIGINT)
        assert "Stopped, with 40 of 60 games kept" in run.communicate()[1]
    assert len(league.records()) < 40
    assert "have not met" in league.refusal("standings", "--format", "csv")

    monkeypatch.setattr("mules_league.tournament.schedule.MAX_BLOCK_DEALS", 1)
    with league.start("run-tournament", "--resume") as run:
        assert "20 of them still to play" in run.stderr.readline()
        league("bench", "stuck")
        assert "stuck@1 is benched" in run.communicate(timeout=60)[1]
    assert [(row["benched"], row["forfeits"]) for row in league.json("standings")] == [(False, 0)] * 5 + [(True, 20)]
    assert len(league.records()) == 60
    league("verify")
    assert "league retire" in league.refusal("bench", "r0")


def test_a_resumed_run_plays_its_stored_plan_whatever_would_be_planned_today(league, monkeypatch):
    def stop(progress):
        if progress.what == "Playing" and progress.done > 100 and not progress.ended:
            raise TimeoutError

    for home in ("whole", "resumed"):
        monkeypatch.setenv("LEAGUE_HOME", home)
        league.field(**randoms(2))
    league("run-tournament", *SM, "--games", 600, "--seed", 1, "--home", "whole")
    with pytest.raises(TimeoutError):
        League(progress=stop).run_tournament(game="stubborn-mules", games=600, seed=1, jobs=1)
    monkeypatch.setattr("mules_league.tournament.schedule.MAX_BLOCK_DEALS", 7)
    league("run-tournament", "--resume")
    assert league.records() == league.records("--home", "whole")


def test_a_bot_can_play_itself_in_a_friendly(league):
    league.field(**randoms(1))
    (row,) = league.json("run-tournament", *SM, "--games", 6, "--bots", "r0,r0")
    assert (row["share"], row["versus"]) == (pytest.approx(0.5), {"r0@1": 0.5})
    assert [match["players"] for match in league.json("matches", "--player", "r0")] == [["r0@1", "r0@1"]] * 6
    league("verify"), league("show", "r0"), league("void", 1), league("verify"), league("site", "out")


@pytest.mark.parametrize("victim", ["workers.worker", "sandbox.server"])
@pytest.mark.slow
def test_the_death_of_a_worker_or_a_server_is_charged_to_no_bot(league, monkeypatch, victim):
    def with_bots(run):
        with suppress(psutil.Error):
            for worker in psutil.Process(run.pid).children():
                for server in worker.children():
                    if server.children():
                        return {"workers.worker": worker, "sandbox.server": server}[victim]
        return None

    exports = []
    for home in ("broken", "whole"):
        monkeypatch.setenv("LEAGUE_HOME", home)
        league.field(**randoms(2))
        with league.start("run-tournament", *SM, "--games", 2000, "--seed", 1) as run:
            if home == "broken":
                wait_for(lambda: with_bots(run)).kill()
            assert "Traceback" not in run.communicate()[1]
        exports.append(league.records())
    assert len(exports[0]) == 2000
    assert exports[0] == exports[1]


def test_a_machine_that_cannot_fork_charges_no_bot(league, kernel_without):
    league.field(**randoms(2))
    kernel_without("clone", errno="EAGAIN")
    assert "Traceback" not in league.refusal("run-tournament")
    assert league.records() == []


def test_a_bot_has_no_terminal_but_stays_in_the_session_whose_niceness_counts(league):
    look = "import os\nprint('session', os.getsid(0), 'tty', open('/proc/self/stat').read().split()[6])\n"
    league("submit", write("looks.py", look + RANDOM), "--no-sandbox")
    command = ["-m", "mules_league", "run-tournament", "--no-sandbox", "--games", "2", "--bots", "looks,house-random"]
    ours, theirs = pty.openpty()
    leader = f"import os, sys; os.login_tty({theirs}); os.execv(sys.executable, [sys.executable, *{command}])"
    with subprocess.Popen([sys.executable, "-c", leader], pass_fds=[theirs]) as process:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while screen.read(4096):
                pass
    assert f"session {process.pid} tty 0\n" in league("show", "looks").out


def test_a_terminal_gets_a_progress_bar_with_the_time_left(league):
    league.field(**randoms(2))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "mules_league", "run-tournament", "--games", "200"]
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.DEVNULL, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        seen = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                seen += chunk
    assert seen.index(b"400 games") < seen.index(b"Playing") < seen.rindex(b"left")


def test_standings_are_the_same_to_the_last_digit_however_many_blocks_are_stored_at_once(league, monkeypatch):
    standings = []
    for games in (1, 50, 5000):
        monkeypatch.setattr("mules_league.tournament.coordinator._GAMES_A_TRANSACTION", games)
        standings.append(League(f"{games}").run_tournament(bots=["house-random", "house-greedy"], games=400, seed=1))
    assert standings[0] == standings[1] == standings[2]
