"""Neither another bot nor the machine can cost a bot a game, and no bot can cost a run much."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from conftest import BOTS, RANDOM, wait_for, write
from msgspec import msgpack
from sandboxing import block, enter, text, trial

from mules_league.arena.block import Block, BlockResult, conditions_for
from mules_league.arena.sandboxed_bot import Usage, seated
from mules_league.arena.seeds import draws
from mules_league.arena.trial import Trial, TrialResult
from mules_league.entry.files import read_source
from mules_league.errors import SandboxError
from mules_league.sandbox import launcher as launching
from mules_league.sandbox import process, watch
from mules_league.sandbox.wire import Fault
from mules_league.settings import Settings
from mules_league.workers.local import LocalPool
from mules_league.workers.pool import finished

RMR = "run-mule-run"
STALLS = {"stalls.py": (BOTS / "fine/stalls.py").read_text()}
SPEND = """import random, time
def compute(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
"""


def forfeits(result):
    return [forfeit for played in result.games for forfeit in played.record.forfeits]


@pytest.mark.parametrize("spend", ["compute", "time.sleep"])
def test_a_bot_that_spends_a_fiftieth_a_move_outlasts_any_staller(launcher, monkeypatch, spend):
    monkeypatch.setattr(process, "LEAST_PATIENCE", 0.2)
    # It stalls too, so that the games are as long as can be.
    patient = f"{SPEND}import stalls\ndef choose(view):\n    began = time.process_time()\n"
    patient += "    assert view.time_left >= 0.2 / 50\n    move = stalls.choose(view)\n"
    patient += f"    {spend}(max(0, 0.2 / 50 - (time.process_time() - began)))\n    return move"
    result = block(launcher, text(patient, **STALLS), "fine/stalls", game=RMR, deals=1, time=0.2)
    assert forfeits(result) == []
    assert result.usage[0].decisions > 2 * 55


@pytest.mark.parametrize(("part", "reasons"), [(0.5, []), (1.2, ["timeout"] * 2)])
def test_time_left_is_truthful_in_a_long_game(launcher, part, reasons):
    bot = f"""{SPEND}import stalls
class Bot:
    decisions = 0
    def choose(self, view):
        self.decisions += 1
        if self.decisions == 50:
            assert view.time_left > 0.1, "the game has been given more time"
            compute({part} * view.time_left)
        return stalls.choose(view)
"""
    result = block(launcher, text(bot, **STALLS), "fine/stalls", game=RMR, deals=1, time=0.1)
    assert [forfeit.reason for forfeit in forfeits(result)] == reasons


def test_a_bot_that_loads_slowly_and_always_crashes_is_loaded_only_as_often_as_its_games_pay_for(launcher, monkeypatch):
    monkeypatch.setattr("mules_league.arena.sandboxed_bot.LEAST_PATIENCE", 0)
    bot = text(f"{SPEND}compute(0.1)\ntime.sleep(0.1)\ndef choose(view): 1 / 0")
    reasons = [forfeit.reason for forfeit in forfeits(block(launcher, bot, text(RANDOM), deals=20, time=0.02))]
    assert len(reasons) == 40
    assert 2 <= reasons.count("crash") <= 8


def test_sleeping_and_computing_share_the_time_to_load(launcher, monkeypatch):
    monkeypatch.setattr(process, "LEAST_PATIENCE", 0)
    bot = text(f"{SPEND}compute(0.3)\ntime.sleep(60)")
    assert "slept or blocked for longer than its 0.4 s to load" in trial(launcher, bot, load_time=0.4).forfeit.detail


def test_a_sleeper_times_out_where_only_its_cpu_time_is_known(launcher, monkeypatch):
    monkeypatch.setattr(process, "watch", watch.Watch)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)  # as on macOS
    assert "slept or blocked" in trial(launcher, "faults/sleeps", sandboxed=False, time=0.1).forfeit.detail
    assert trial(launcher, text(RANDOM), sandboxed=False).forfeit is None


@pytest.mark.parametrize(("mischief", "reason"), [("hides_memory.choose(view)", "memory"), ("compute(60)", "timeout")])
def test_a_bot_that_runs_on_after_its_answer_is_ended_though_nobody_waits_for_it(launcher, mischief, reason):
    code = f"{SPEND}import os, hides_memory\ndef choose(view):\n"
    code += f"    os.write(4, f'{{view.legal_moves[0]}}\\n'.encode())\n    {mischief}\n    time.sleep(60)"
    bot = enter(launcher, text(code, **{"hides_memory.py": (BOTS / "faults/hides_memory.py").read_text()}))
    conditions = conditions_for(RMR, Settings(time=0.1 if reason == "timeout" else 5, memory=64), True)
    rules = conditions.rules()
    state = rules.start(rules.deal(draws("seed")))
    with seated(launcher, [bot], conditions, [Usage()]) as (agent,):
        choose = agent.begin(state.to_move, 1)
        choose(state)
        (running,) = [child for server in psutil.Process().children() for child in server.children()]
        wait_for(lambda: running.status() == psutil.STATUS_ZOMBIE)
        with pytest.raises(Fault) as fault:
            choose(state)
    assert fault.value.reason == reason


def test_a_bot_cannot_tell_the_trial_by_its_seed(league):
    write("mybot.py", "import random\nraise ValueError(random.random())")
    assert league.refusal("submit", "mybot.py") != league.refusal("submit", "mybot.py")


@pytest.mark.parametrize("words", [b"?seccomp is missing", b"-seccomp is missing", b"+"])
def test_whatever_a_bot_says_while_loading_is_its_own_forfeit(launcher, words):
    assert trial(launcher, text(f"import os\nos.write(4, {words})\nos._exit(0)")).forfeit.reason == "illegal-move"


@pytest.mark.parametrize("kept", [0, 5, 8, 60])
def test_a_compile_cache_that_was_cut_short_costs_no_game(launcher, kept):
    bot = text(RANDOM)
    whole = block(launcher, bot, bot).games
    cache = launcher.unpack(bot.key()).cache
    size = os.path.getsize(cache)
    os.truncate(cache, kept)
    assert block(launcher, bot, bot).games == whole
    assert os.path.getsize(cache) == size


def test_a_bot_that_the_system_kills_does_not_forfeit(launcher):
    bot = enter(launcher, text(RANDOM))

    def kill_the_bots():
        for server in psutil.Process().children():
            for child in server.children():
                if "sandbox.server" in str(child.cmdline()):
                    child.send_signal(signal.SIGKILL)

    with pytest.raises(SandboxError, match="The system killed"):
        Block(conditions_for(RMR, Settings(), True), [bot, bot], "seed", 2).run(launcher, kill_the_bots)


@pytest.mark.parametrize("lost", ["weights", "brain.py", "bot.py"])
def test_a_bot_that_has_lost_a_file_does_not_forfeit_and_is_unpacked_again(launcher, lost):
    bot = text("from brain import choose\nopen('weights')", **{"brain.py": RANDOM, "weights": ""})
    whole = block(launcher, bot, bot).games
    os.unlink(f"{launcher.unpack(bot.key()).folder}/{lost}")
    with pytest.raises(SandboxError, match="removed a bot's files"):
        block(launcher, bot, bot)
    assert block(launcher, bot, bot).games == whole


@pytest.mark.parametrize("lost", ["*/*/weights", "*/*.compiled", "*"])
def test_a_block_is_played_again_after_a_clean_up_of_the_temporary_folder(monkeypatch, tmp_path, lost):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    bot = text(f"open('weights')\n{RANDOM}", weights="")
    task = Block(conditions_for(RMR, Settings(), True), [bot.key()] * 2, "seed", 2)
    with closing(LocalPool(1)) as pool:
        pool.submit(task, {bot.key(): bot}).result()
        (path,) = tmp_path.glob(lost)
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        assert forfeits(msgpack.decode(pool.submit(task, {bot.key(): bot}).result(), type=BlockResult)) == []


def limited(league, kind, soft, hard, *words):
    with league.start(*words, preexec_fn=lambda: resource.setrlimit(kind, (soft, hard))) as run:
        return run.communicate()[1]


@pytest.mark.parametrize(
    ("kind", "limit", "told"),
    [
        (resource.RLIMIT_AS, 2**31, "ulimit -v"),
        (resource.RLIMIT_CPU, 60, "ulimit -t"),
        (resource.RLIMIT_FSIZE, 2**20, "cannot be unpacked"),
    ],
)
def test_an_inherited_limit_is_no_verdict_on_a_bot(league, kind, limit, told):
    write("big/bot.py", RANDOM), write("big/data", bytes(2**21))
    error = limited(league, kind, limit, limit, "submit", "big")
    assert told in error
    assert not any(words in error for words in ("Traceback", "--no-sandbox", "refused"))


def test_a_limit_that_can_be_raised_does_not_reach_a_bot(league):
    write("mybot.py", f"import resource\nassert resource.getrlimit(resource.RLIMIT_CPU)[0] == -1\n{RANDOM}")
    assert limited(league, resource.RLIMIT_CPU, 60, -1, "submit", "mybot.py") == ""


def test_a_machine_that_cannot_fork_names_the_limit(league, kernel_without):
    write("mybot.py", RANDOM)
    kernel_without("clone", "clone3", "vfork", errno="EAGAIN")
    error = league.refusal("submit", "mybot.py")
    assert "ulimit -u" in error and "seccomp" not in error


def test_a_worker_fetches_a_bot_once_and_only_if_it_plays():
    class Sources(dict):
        def __getitem__(self, key):
            looked_up.append(key)
            return super().__getitem__(key)

    looked_up, bots = [], [text(RANDOM), text(RANDOM + "#")]
    keys = [bot.key() for bot in bots]
    blocks = [(n, Block(conditions_for(RMR, Settings(), True), keys, str(n), 1, benched=[1])) for n in range(3)]
    with closing(LocalPool(1)) as pool:
        assert sum(map(len, finished(pool, blocks, Sources(zip(keys, bots, strict=True))))) == 3
    assert looked_up == keys[:1]


def test_the_files_of_bots_that_are_out_of_play_make_room_and_come_back(launcher, monkeypatch):
    monkeypatch.setattr(launching, "MOST_UNPACKED", 0)
    bots = [text(f"{RANDOM}# {number}") for number in range(20)]
    folders = [launcher.unpack(enter(launcher, bot)).folder for bot in bots]
    assert sum(map(os.path.exists, folders)) < 10
    assert trial(launcher, bots[0]).forfeit is None


def test_a_worker_that_cannot_see_the_others_claims_stays_on_the_core_that_the_kernel_gave_it():
    last = max(os.sched_getaffinity(0))
    code = f"""import os, socket
from mules_league.workers import worker
socket.socket.bind = lambda *_: None  # as in a container of its own
worker.kernel.current_core = lambda: {last}
with worker._own_core(): print(*os.sched_getaffinity(0))"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) == last


def test_a_worker_waits_neither_for_a_sleeper_nor_for_a_bot_that_fills_its_log():
    bots = {name: read_source(BOTS / f"{name}.py") for name in ("faults/blocks", "fine/chatters")}
    conditions = conditions_for(RMR, Settings(time=0.2), True)
    trials = [(name, Trial(conditions, [bot.key()], "seed")) for name, bot in bots.items()]
    with closing(LocalPool(1)) as pool:
        batches = list(finished(pool, trials, {bot.key(): bot for bot in bots.values()}))
    failures = {name: msgpack.decode(result, type=TrialResult).forfeit for batch in batches for name, result in batch}
    assert (failures["faults/blocks"].reason, failures["fine/chatters"]) == ("timeout", None)


def test_measuring_luck_starts_no_threads_and_reaches_no_bot(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    bot = text(f"import sys\nassert not any(name.startswith('nump') for name in sys.modules)\n{RANDOM}")
    conditions = conditions_for("stubborn-mules", Settings(), True)
    with closing(LocalPool(1)) as pool:
        for seed in "ab":
            done = pool.submit(Block(conditions, [bot.key()] * 2, seed, 1, measure_luck=True), {bot.key(): bot})
            assert forfeits(msgpack.decode(done.result(), type=BlockResult)) == []
        (worker,) = [child for child in psutil.Process().children() if "mules_league.workers.worker" in child.cmdline()]
        assert worker.environ()["OPENBLAS_NUM_THREADS"] == "1"
        assert worker.num_threads() == 2  # the referee and its patrol
