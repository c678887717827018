"""Each way that a bot can misbehave, through the real sandbox, with Landlock and without."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from conftest import BOTS, RANDOM, write
from sandboxing import block, enter, text, trial

from mules_league.games import GAMES
from mules_league.sandbox.launcher import Launcher
from mules_league.workers.local import usable_cores

FAULTS = {
    "raises": ("crash", "raises.py, line 2: ZeroDivisionError: division by zero", "return 1 / 0"),
    "raises_at_import": ("crash", "raises_at_import.py, line 1: RuntimeError: not today"),
    "asks_for_input": ("crash", "line 2: EOFError"),
    "exits": ("crash", "line 5: SystemExit"),
    "exits_hard": ("crash", "status 7"),
    "recurses": ("crash", "line 2: RecursionError"),
    "segfaults": ("crash", "segfaults.py, line 5: died of signal 11"),
    "kills_itself": ("crash", "signal 15"),
    "poses_as_the_system": ("crash", "PermissionError"),
    "has_no_choose": ("crash", "choose(view)"),
    "raises_a_flood": ("crash", "ValueError: \\x1b[2J[bold]é"),
    "closes_the_wire": ("crash", "closed the referee's wire"),
    "returns_none": ("illegal-move", "returned None"),
    "returns_an_index": ("illegal-move", "returned 0"),
    "returns_an_illegal_move": ("illegal-move", "returned the move 'roll red'"),
    "adds_a_legal_move": ("illegal-move", "returned the move 'roll red'"),
    "writes_rubbish": ("illegal-move", "not a move"),
    "writes_half_a_message": ("illegal-move", "not a move"),
    "writes_a_huge_message": ("illegal-move", "not a move"),
    "spins": ("timeout", "0.15 s of CPU for the game"),
    "spins_at_import": ("timeout", "0.3 s of CPU to load"),
    "spins_in_c": ("timeout", "CPU"),
    "prints_for_ever": ("timeout",),
    "is_slow_on_every_move": ("timeout", "CPU"),
    "sleeps": ("timeout", "slept or blocked"),
    "naps_on_every_move": ("timeout", "slept or blocked"),
    "naps_and_prints": ("timeout", "slept or blocked"),
    "naps_in_a_blink": ("timeout", "slept or blocked"),
    "blocks": ("timeout", "slept or blocked"),
    "stops_itself": ("timeout", "slept or blocked"),
    "takes_a_gigabyte": ("memory", "line 2: used more than its 64 MB"),
    "hides_memory": ("memory", "64 MB"),
    "hoards": ("memory", "64 MB"),
    "hoards_with_numpy": ("memory", "64 MB"),
}


def test_the_catalogue_of_faults_is_all_tested():
    assert {path.stem for path in (BOTS / "faults").glob("*.py")} == FAULTS.keys()


@pytest.mark.parametrize("bot", FAULTS)
def test_a_fault_forfeits_with_its_reason(either_kernel, launcher, bot):
    reason, *told = FAULTS[bot]
    limits = {"time": 0.15, "load_time": 0.3} if reason == "timeout" else {}
    result = trial(launcher, f"faults/{bot}", memory=64, **limits)
    assert result.forfeit.reason == reason, result.forfeit.detail
    for words in told:
        assert words in result.forfeit.detail
    assert "mules_league" not in result.forfeit.detail
    assert len(result.forfeit.detail) < 8000
    assert len(result.usage.output) <= 4096


def test_a_bot_that_prints_100_mb_plays_on_and_its_first_output_is_kept(either_kernel, launcher):
    result = block(launcher, "fine/chatters", text(RANDOM), deals=1)
    assert result.games == block(launcher, "fine/first_move", text(RANDOM), deals=1).games
    assert result.usage[0].output.startswith("hello from import\nstraight to 1\nxxx")


@pytest.mark.parametrize("game", GAMES)
def test_changing_the_view_or_the_engine_affects_nobody_else(launcher, game):
    witness = text("def choose(view):\n    view.sample().play(view.legal_moves[-1])\n    return view.legal_moves[-1]")
    honest = block(launcher, "fine/first_move", witness, game=game)
    assert block(launcher, "fine/vandalises", witness, game=game).games == honest.games
    assert not any(played.record.forfeits for played in honest.games)


def test_loading_has_its_own_generous_limit(launcher):
    assert trial(launcher, "fine/loads_slowly", time=0.2).forfeit is None


@pytest.mark.parametrize("bot", ["uses_numpy", "uses_the_library"])
def test_libraries_work_and_their_luck_repeats(either_kernel, launcher, bot):
    first, second = (block(launcher, f"fine/{bot}", text(RANDOM)).games for _ in range(2))
    assert [played.record.forfeits for played in first] == [[]] * 4
    assert first == second


def test_a_set_of_moves_has_the_same_order_in_every_run_and_a_pickled_move_is_itself():
    bot = text("import pickle\ndef choose(view):\n    return pickle.loads(pickle.dumps(set(view.legal_moves).pop()))")
    with closing(Launcher()) as one, closing(Launcher()) as other:
        first, second = (block(launcher, bot, bot).games for launcher in (one, other))
    assert first == second
    assert not any(played.record.forfeits for played in first)


def test_a_bots_last_instance_is_gone_before_its_next_is_made(launcher):
    bot = "class Bot:\n    def __init__(self): self.table = bytes(40 * 2**20)\n"
    assert (
        trial(launcher, text(bot + "    def choose(self, view): return view.legal_moves[0]"), memory=64).forfeit is None
    )


@pytest.mark.parametrize(
    "bot",
    [
        "from other import choose\nclass Bot:\n    def choose(self, view): return 'mine'",
        "from other import Bot\ndef choose(view): return 'mine'",
    ],
)
def test_what_a_bot_defines_goes_before_what_it_imports(launcher, bot):
    other = "def choose(view): return 'theirs'\nclass Bot:\n    def choose(self, view): return 'theirs'"
    assert "'mine'" in trial(launcher, text(bot, **{"other.py": other})).forfeit.detail


def test_a_failure_to_load_costs_one_game_only(launcher):
    bot = text("import random\nassert random.random() < 0.5\ndef choose(view): pass")
    games = block(launcher, bot, text(RANDOM), deals=10).games
    reasons = [played.record.forfeits[0].reason for played in games[::2]]
    assert "illegal-move" in reasons[reasons.index("crash") :]


def test_a_late_import_of_a_sibling_works(either_kernel, launcher):
    bot = "def choose(view):\n    from brain.deep import pick\n    import plain.part\n    return pick(view)"
    files = {
        "brain/__init__.py": "FIRST = 0",
        "brain/deep.py": "from . import FIRST\ndef pick(view): return view.legal_moves[FIRST]",
        "plain/part.py": "",
        "unused.py": "this is not Python",
        "too_deep.py": "-" * 20_000 + "1",
    }
    assert trial(launcher, text(bot, **files)).forfeit is None


def test_a_data_file_can_be_read_late_where_the_kernel_has_landlock(either_kernel, launcher):
    bot = (
        "from pathlib import Path\ndef choose(view):\n"
        "    assert open('data/n.txt').read() == (Path(__file__).parent / 'data/n.txt').read_text() == 'é'\n"
        "    return view.legal_moves[0]"
    )
    forfeit = trial(launcher, text(bot, **{"data/n.txt": "é"})).forfeit
    assert forfeit is None if either_kernel == "landlock" else "PermissionError" in forfeit.detail


@pytest.fixture
def canaries(tmp_path, launcher):
    """A file, a database, a bot, a process and a listener, all made for the probes to aim at."""
    # It lets anyone trace it, so that the kernel's own defaults do not pass for the sandbox.
    sleeper = "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0); print(); input()"
    with (
        subprocess.Popen([sys.executable, "-uc", sleeper], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        process.stdout.readline()
        other = enter(launcher, text(RANDOM))
        launcher.unpack(other)
        write(tmp_path / "spare", "spare")
        values = {
            "FOLDER": str(tmp_path),
            "SECRET": str(write(tmp_path / "secret", "secret")),
            "DATABASE": str(write(tmp_path / ".league" / "league.db", "results")),
            "OTHER_BOT": other,
            "PID": process.pid,
            "PORT": listener.getsockname()[1],
        }
        yield "\n".join(f"{name} = {value!r}" for name, value in values.items())
        process.kill()


def test_the_kernel_refuses_every_probe_that_works_unconfined(monkeypatch, either_kernel, launcher, request, tmp_path):
    monkeypatch.setenv("CANARY_TOKEN", "secret")
    prober = text((BOTS / "prober.py").read_text(), **{"canaries.py": request.getfixturevalue("canaries")})
    confined = json.loads(trial(launcher, prober).usage.output)
    assert launcher.confinement.has_landlock == (either_kernel == "landlock")
    assert confined["worked"] == []
    assert not {"CANARY_TOKEN", "HOME", "PATH"} & confined["environment"].keys()
    assert (tmp_path / "spare").read_text() == "spare"
    unconfined = json.loads(trial(launcher, prober, sandboxed=False).usage.output)
    assert unconfined["worked"] == unconfined["tried"]


def test_a_bot_holds_no_descriptor_but_its_own_and_cannot_raise_its_limits(launcher):
    bot = """import os, resource
def works(call, *arguments):
    try:
        call(*arguments)
    except (OSError, ValueError):
        return False
    return True
print([n for n in range(1024) if works(os.lseek, n, 0, 0) or works(os.get_blocking, n)],
      works(resource.setrlimit, resource.RLIMIT_AS, (-1, -1)))
def choose(view): return view.legal_moves[0]"""
    assert trial(launcher, text(bot)).usage.output == "[0, 1, 2, 3, 4] False\n"


@pytest.mark.parametrize("seats", [2, 4])
def test_no_process_meets_a_deal_twice(launcher, seats):
    bot = text(
        "seen = []\nclass Bot:\n    def __init__(self): seen.append('a game')\n"
        "    def choose(self, view): return view.legal_moves[0] if len(seen) <= 3 else 'a deal again'"
    )
    games = block(launcher, *[bot] * seats, game="run-mule-run", deals=3).games
    assert len({json.dumps(played.record.deal) for played in games}) == 3
    assert [played.record.forfeits for played in games] == [[]] * 3 * seats


def test_a_bot_cannot_leave_a_note_in_a_files_access_time(launcher):
    bot = "import os\nbefore = os.stat('n').st_atime_ns\nopen('n').read()\nassert os.stat('n').st_atime_ns == before\n"
    assert trial(launcher, text(bot + RANDOM, n="note")).forfeit is None


def test_a_busy_machine_causes_no_timeouts(launcher):
    hogs = [subprocess.Popen([sys.executable, "-Sc", "while True: pass"]) for _ in range(4 * usable_cores())]
    try:
        result = block(launcher, "fine/uses_half_its_time", text(RANDOM), deals=1, time=0.4)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert [played.record.forfeits for played in result.games] == [[], []]
    assert result.usage[0].cpu == pytest.approx(0.4, rel=0.25)


def test_doctor_finds_that_every_guard_holds(either_kernel, league):
    ran = league("doctor", "--format", "json")
    assert {guard["status"] for guard in json.loads(ran.out)} == {"holds"}
    assert ("seccomp alone" in ran.err) == (either_kernel == "no-landlock")
    assert os.listdir() == []


@pytest.mark.parametrize("call", ["seccomp", "landlock_restrict_self"])
def test_nothing_runs_on_a_sandbox_that_failed_to_load(league, kernel_without, tmp_path, call):
    write("mybot.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{RANDOM}")
    league.field(a=(tmp_path / "mybot.py").read_text(), b=RANDOM)
    kernel_without(call)
    for command in (["run-tournament"], ["submit", "mybot.py"], ["doctor"]):
        assert "--no-sandbox" in league.refusal(*command)
    assert not (tmp_path / "ran").exists()
    assert league.json("tournaments") == []
    assert "no sandbox" in league("run-tournament", "--no-sandbox", "--games", 2).out
    assert (tmp_path / "ran").exists()
