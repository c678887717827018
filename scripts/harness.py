"""What the measuring scripts share: scratch leagues, and running a command under a stopwatch."""

import os
import resource
import select
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from mules_league.bots import HOUSE

LEAGUE = str(Path(sys.executable).with_name("league"))
RANDOM = "import random\n\ndef choose(view):\n    return random.choice(view.legal_moves)\n"


class Ran(NamedTuple):
    out: str
    seconds: float
    cpu: float
    """Of the command and every process that it started."""
    own_cpu: float
    peak_mb: float
    """Of the command's own process."""


def measure(*words, keep_output=True, **options):
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        stdout = out if keep_output else subprocess.DEVNULL
        process = psutil.Popen([str(word) for word in words], stdout=stdout, stderr=errors, **options)
        ended, peak = os.pidfd_open(process.pid), 0
        while not select.select([ended], [], [], 0.2)[0]:
            with suppress(OSError, IndexError):
                peak = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
        seconds, own_cpu = time.perf_counter() - began, sum(process.cpu_times()[:2])
        os.close(ended)
        status, after = process.wait(), resource.getrusage(resource.RUSAGE_CHILDREN)
        out.seek(0), errors.seek(0)
        assert status == 0, errors.read()
        return Ran(out.read(), seconds, sum(after[:2]) - sum(before[:2]), own_cpu, peak / 1024)


class ScratchLeague:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.file = self.folder / "league" / "league.db"

    def __call__(self, *words, **options):
        return measure(LEAGUE, "--home", self.file.parent, *words, **options)

    def query(self, sql):
        with closing(sqlite3.connect(self.file)) as connection:
            return connection.execute(sql).fetchone()


@contextmanager
def scratch_league(bots):
    """A league in which just these bots, given as source by name, are active."""
    with tempfile.TemporaryDirectory() as folder:
        league = ScratchLeague(folder)
        for name, source in bots.items():
            Path(folder, f"{name}.py").write_text(f"{source}# {name}\n")
        if bots:
            league("submit", *Path(folder).glob("*.py"))
            league("retire", *HOUSE)
        yield league


def copies(count, source=RANDOM):
    return {f"bot{number}": source for number in range(count)}
