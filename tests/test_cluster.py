"""Against a real Dask scheduler and real workers, on the loopback interface."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from conftest import RANDOM, wait_for

from mules_league.sandbox.installation import PACKAGE
from mules_league.workers import cluster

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


def test_a_cluster_gives_a_local_runs_records_though_a_worker_is_killed(league, dask, monkeypatch):
    doomed, _ = dask.worker(), dask.worker()
    words = ("run-tournament", "--seed", 1, "--games", 600)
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
