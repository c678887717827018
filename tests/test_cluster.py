"""Against a real Dask scheduler and real workers, on the loopback interface."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
from conftest import RANDOM, wait_for

from mules_league.arena.block import Block, conditions_for
from mules_league.errors import SandboxError
from mules_league.sandbox.installation import PACKAGE
from mules_league.sandbox.source import Source
from mules_league.settings import Settings
from mules_league.workers import cluster
from mules_league.workers.choice import open_pool
from mules_league.workers.pool import finished

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(wait_for(lambda: file.exists() and file.read_text().strip()))["address"]

    def worker(self, **environment):
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", **environment)

    def _start(self, *words, **environment):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
        environment = os.environ | {"TMPDIR": str(self._folder)} | environment
        process = subprocess.Popen(command, cwd=self._folder, env=environment, stderr=subprocess.DEVNULL)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def dask(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 30)
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


@pytest.mark.slow
def test_a_cluster_gives_a_local_runs_records_though_a_worker_is_killed(league, dask, monkeypatch):
    doomed, _ = dask.worker(), dask.worker()
    words = ("run-tournament", "--seed", 1, "--games", 200)
    for home in ("local", "remote"):
        monkeypatch.setenv("LEAGUE_HOME", home)
        league.field(a=RANDOM, b=RANDOM + "#", c=f"open({__file__!r})\n{RANDOM}")
    league(*words, "--home", "local")
    with league.start(*words, "--cluster", dask.address) as run:
        wait_for(lambda: run.poll() is not None or league.json("leaderboard"))
        assert run.poll() is None, run.stderr.read()
        doomed.kill()
        assert "Traceback" not in run.communicate()[1]
    assert league.records() == league.records("--home", "local")
    assert league.ratings() == league.ratings("--home", "local")
    assert "PermissionError" in league("show", "c").out  # so the workers sandbox their bots


def test_an_unreachable_scheduler_is_a_clear_error(league, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:  # our own port, on which nothing listens
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert "No Dask scheduler answers" in league.refusal("run-tournament", "--cluster", address)


def test_no_worker_or_one_with_another_version_is_a_clear_error(league, dask, monkeypatch, tmp_path):
    with monkeypatch.context() as impatient:
        impatient.setattr(cluster, "WORKER_SECONDS", 0.5)
        assert "has no workers" in league.refusal("run-tournament", "--cluster", dask.address)
    other = shutil.copytree(PACKAGE, tmp_path / "other" / "mules_league")
    (other / "__init__.py").write_text('__version__ = "0.0.1"')
    dask.worker(PYTHONPATH=str(other.parent))
    assert "has version 0.0.1+" in league.refusal("run-tournament", "--cluster", dask.address)


def test_a_worker_without_a_sandbox_runs_no_bot(league, dask, kernel_without):
    kernel_without("seccomp")
    dask.worker()
    told = league.refusal("run-tournament", "--cluster", dask.address)
    assert "Dask worker" in told and "sandbox cannot be set up" in told
    assert league.json("tournaments") == []


@pytest.mark.slow
def test_a_frozen_worker_loses_its_games_and_a_frozen_scheduler_stops_the_run(dask, monkeypatch, recwarn):
    monkeypatch.setattr(cluster, "SILENCE_SECONDS", 3)
    large = Source({"bot.py": RANDOM.encode(), "weights": bytes(11 * 2**20)})  # Dask warns of anything over 10 MB
    block = Block(conditions_for("stubborn-mules", Settings(), True), [large.key()] * 2, "seed", 1)
    frozen, notes = dask.worker(), []

    def play():
        return [result for batch in finished(pool, [(0, block)], {large.key(): large}) for result in batch]

    with closing(open_pool(None, dask.address, notes.append)) as pool:
        frozen.send_signal(signal.SIGSTOP)
        dask.worker()
        assert len(play()) == 1
        assert wait_for(lambda: pool.slots and notes)[0].endswith("its games go to other workers.")
        wait_for(lambda: not any(key.startswith("bytes") for key in pool._client.futures))  # no longer in play
        dask.scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(SandboxError, match="no longer answers"):
            play()
    assert [str(warning.message) for warning in recwarn if warning.category is UserWarning] == []


@pytest.mark.slow
def test_ctrl_c_ends_a_run_whose_scheduler_is_frozen(league, dask):
    league.field(a=RANDOM, b=RANDOM + "#")
    dask.worker()
    with league.start("run-tournament", "--games", 1_000_000, "--cluster", dask.address) as run:
        try:
            wait_for(lambda: run.poll() is not None or league.json("leaderboard"))
            dask.scheduler.send_signal(signal.SIGSTOP)
            time.sleep(1.5)  # until the run has asked it something
            run.send_signal(signal.SIGINT)
            told = run.communicate(timeout=20)[1]
        finally:
            run.kill()
    assert run.returncode == 130
    assert told.strip().splitlines()[-1].strip().startswith("league run-tournament --resume"), told
