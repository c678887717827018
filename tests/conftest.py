import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from mules_league import League, LeagueError, cli
from mules_league.games.registry import BUILT_IN
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.source import Source
from mules_league.store import players

RANDOM = "import random\n\ndef choose(view):\n    return random.choice(view.legal_moves)\n"

# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def transaction():
    return League()._database.write()


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """The `league` command, in an empty folder. It runs in this process, and its bots in their own."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *words, status=0):
        self._capture.readouterr()
        # str() spells an error for Python callers, so nothing that the command shows may come from it.
        with pytest.raises(SystemExit) as stop, patch.object(LeagueError, "__str__", lambda _: "<spelt for Python>"):
            cli.run([str(word) for word in words])
        ran = Ran(stop.value.code or 0, *self._capture.readouterr())
        assert ran.status == status, ran.out + ran.err
        assert "<spelt for Python>" not in ran.out + ran.err
        return ran

    def json(self, *words):
        return json.loads(self(*words, "--format", "json").out)

    def refusal(self, *words):
        return self(*words, status=1).err

    def records(self, *words):
        return [json.loads(line) for line in self("export", *words).out.splitlines()]

    def ratings(self, *words):
        rows = self.json("leaderboard", *words)
        return {(row["game"], row["name"].lower()): (row["mu"], row["sigma"], row["games"]) for row in rows}

    def field(self, **sources):
        """Put just these bots in the league, without the trial that would refuse a broken one."""
        with transaction() as session:
            for bot in players.active_bots(session):
                bot.active = False
            for name, text in sources.items():
                players.add_version(session, name, Source({"bot.py": text.encode()}, f"{name}.py"), list(BUILT_IN), "")

    def start(self, *words, **options):
        command = [sys.executable, "-m", "mules_league", *map(str, words)]
        return subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


@pytest.fixture
def league(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("LEAGUE_HOME", "COLUMNS", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return Command(capsys)


@pytest.fixture
def launcher():
    with closing(Launcher()) as launcher:
        yield launcher


@pytest.fixture
def kernel_without(tmp_path_factory, monkeypatch):
    """From now on, the processes that the league starts find these system calls missing."""

    def remove(*calls, errno="ENOSYS"):
        python = tmp_path_factory.mktemp("kernel") / "python"
        python.write_text(
            f"#!{sys.executable}\n"
            "import errno, os, sys, pyseccomp\n"
            "rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)\n"
            f"for call in {calls}: rules.add_rule(pyseccomp.ERRNO(errno.{errno}), call)\n"
            "rules.load()\n"
            "os.execv(sys.executable, [sys.executable, *sys.argv[1:]])\n"
        )
        python.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(python))

    return remove


@pytest.fixture(params=["landlock", "no-landlock"])
def either_kernel(request, kernel_without):
    if request.param == "no-landlock":
        kernel_without("landlock_create_ruleset")
    return request.param


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ROOT = Path(__file__).parent.parent
BOTS = ROOT / "tests" / "bots"
IS_ROOT = os.geteuid() == 0
