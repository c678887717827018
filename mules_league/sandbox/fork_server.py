"""The referee's handle on one fork server."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from msgspec import msgpack, structs

from mules_league.errors import SandboxError
from mules_league.sandbox import kernel
from mules_league.sandbox.installation import PACKAGE
from mules_league.sandbox.wire import MAX_REQUEST, Conditions, Fork, Hello, Preload, Reap, Start

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ENVIRONMENT = ONE_THREAD | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MIMALLOC_ARENA_RESERVE": "0",  # or free-threaded Python starts with a gigabyte that a bot could fill uncounted
}
PATIENCE = 120
"""Seconds to wait for a step of the league's own, which takes milliseconds unless the machine has frozen it."""
CHECK_THE_MACHINE = (
    "Check the machine's free memory, and its limits on processes and memory (`ulimit -u`, `ulimit -v`)."
)
# The package's parent may be a checkout, so it is on the path only for as long as it takes to find the package.
_START = """\
import sys
sys.path.insert(0, {parent!r})
import mules_league
sys.path[:] = sys.path[1:] + {start.sites!r}
from mules_league.sandbox.server import Start, main
main(Start(**{fields!r}))
"""


class ForkServer:
    def __init__(self, start: Start) -> None:
        code = _START.format(parent=str(PACKAGE.parent), start=start, fields=structs.asdict(start))
        # Some builds of Python cannot start without their library path.
        needed = {key: value for key, value in os.environ.items() if key == "LD_LIBRARY_PATH"}
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", code],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=ENVIRONMENT | needed,
                cwd="/",
                # It has to outlive a killed process group, to clean up. In a session of its own, Linux's
                # autogroups would give its bots a full share of the CPU whatever their niceness.
                process_group=0,
            )
        self._control.settimeout(PATIENCE)
        self._keeps_scratch = start.temporary is not None
        self.children = 0
        hello = self._request(None, Hello)
        self.scratch: str = hello.scratch
        self.has_landlock: bool = hello.landlock

    def preload(self, request: Preload, ruleset: list[int], seconds: float) -> bool:
        """Whether the libraries loaded in time, and can be shared. If not, the server has ended."""
        self._follow()
        self._control.settimeout(seconds)
        with suppress(SandboxError):
            if self._request(request, bool, ruleset):
                self._control.settimeout(PATIENCE)
                return True
        self.close()
        return False

    def fork(self, conditions: Conditions, descriptors: list[int]) -> tuple[int, int]:
        """Gives the id of a new process on the caller's core, and the most data that it may hold."""
        self._follow()
        self.children += 1
        return self._request(Fork(conditions), tuple[int, int], descriptors)  # type: ignore[no-any-return]

    def reap(self, pid: int) -> int:
        """End a bot's process. Gives its exit status, or minus the signal that it died of."""
        self.children -= 1
        return int(self._request(Reap(pid), int))

    def close(self) -> str:
        """Wait for the server to clean up, and give its last words."""
        self._control.close()
        if self._process.returncode is not None:
            return ""
        if not self._keeps_scratch:  # it has nothing to clean up, and a library may have left it stuck
            self._kill()
        return self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]

    def _follow(self) -> None:
        """A library that sees more than one core would want a thread for each."""
        if sys.platform == "linux":
            os.sched_setaffinity(self._process.pid, {kernel.current_core()})

    def _kill(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def _request(self, request: object, reply_type: Any, descriptors: list[int] | None = None) -> Any:
        try:
            if descriptors:
                socket.send_fds(self._control, [msgpack.encode(request)], descriptors)
            elif request:
                self._control.sendall(msgpack.encode(request))
            if reply := self._control.recv(MAX_REQUEST):
                return msgpack.decode(reply, type=reply_type)
        except TimeoutError:
            self._kill()
        except OSError:
            pass
        cause = self.close() or "it was killed"
        raise SandboxError(f"The process that starts the bots failed ({cause}). {CHECK_THE_MACHINE}")
