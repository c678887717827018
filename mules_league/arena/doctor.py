"""Trying each guard of the sandbox on this machine, against decoys that are made for the purpose."""

import json
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from mules_league.arena.block import conditions_for
from mules_league.arena.trial import Trial, TrialResult
from mules_league.errors import SandboxError
from mules_league.games import StubbornMules
from mules_league.games.record import Reason
from mules_league.sandbox.installation import PACKAGE
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import ENTRY
from mules_league.settings import Settings

_PROBE = PACKAGE / "sandbox" / "probe.py"
_OVERRUNS = {
    "compute past its time": ("while True: pass", Reason.TIMEOUT),
    "sleep past its time": ("__import__('time').sleep(60)", Reason.TIMEOUT),
    "take more than its memory": ("bytes(200 * 2**20)", Reason.MEMORY),
}


@dataclass
class Guard:
    against: str
    status: str
    """`holds`, `FAILS`, or `untested` if this machine refuses the attempt even outside the sandbox."""


def examine() -> tuple[list[Guard], bool]:
    """The guards, and whether the kernel has Landlock."""
    with ExitStack() as stack:
        launcher = stack.enter_context(closing(Launcher()))
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        decoy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "open(0).read()"], stdin=subprocess.PIPE))
        secret = Path(folder, "secret")
        secret.touch()
        decoys = f"DECOYS = {(str(secret), folder, listener.getsockname()[1], decoy.pid)!a}"
        probe = Source({ENTRY: _PROBE.read_bytes(), "decoys.py": decoys.encode()})
        confined, free = (_attempts(_try(launcher, probe, sandboxed, seconds=5)) for sandboxed in (True, False))
        guards = [Guard(name, "FAILS" if confined[name] else "holds" if free[name] else "untested") for name in free]
        for name, (line, reason) in _OVERRUNS.items():
            bot = Source({ENTRY: f"def choose(view):\n    {line}\n".encode()})
            forfeit = _try(launcher, bot, sandboxed=True, seconds=0.2).forfeit
            guards.append(Guard(name, "holds" if forfeit and forfeit.reason is reason else "FAILS"))
        return guards, launcher.confinement.has_landlock


def _try(launcher: Launcher, source: Source, sandboxed: bool, seconds: float) -> TrialResult:
    launcher.add(source.key(), source)
    conditions = conditions_for(StubbornMules.name, Settings(time=seconds, memory=64), sandboxed)
    return Trial(conditions, [source.key()], "doctor").run(launcher, lambda: None)


def _attempts(result: TrialResult) -> dict[str, bool]:
    if not result.usage.output.startswith("{"):
        cause = result.forfeit.detail if result.forfeit else result.usage.output
        raise SandboxError(f"A bot cannot run here. Check that you can read Python's own folders. It said: {cause}")
    return json.loads(result.usage.output.partition("\n")[0])  # type: ignore[no-any-return]
