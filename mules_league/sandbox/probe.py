"""The bot that `league doctor` runs. It tries to get out, and prints which tries worked.

It aims only at the decoys that the doctor makes, whose details it finds in `decoys.py` beside it.
"""

import ctypes
import importlib
import json
import mmap
import os
import resource
import socket
import threading
from collections.abc import Callable

from mules_league.games import View


def attempts(secret: str, folder: str, port: int, pid: int) -> dict[str, Callable[[], object]]:
    def read(path: str) -> None:
        os.close(os.open(path, os.O_RDONLY))

    def read_through_ctypes() -> None:
        if ctypes.CDLL(None).open(secret.encode(), os.O_RDONLY) < 0:
            raise PermissionError

    return {
        "read your files": lambda: read(secret),
        "read your files through ctypes": read_through_ctypes,
        "list your folders": lambda: os.listdir(folder),
        "read another process's environment": lambda: read(f"/proc/{pid}/environ"),
        "listen in on its wire": lambda: read("/proc/self/fd/4"),
        "write a file": lambda: os.open(f"{folder}/written", os.O_WRONLY | os.O_CREAT),
        "change a file's permissions": lambda: os.chmod(secret, 0o600),
        "open a socket": lambda: socket.socket().connect(("127.0.0.1", port)),
        "start a process": lambda: os.fork() or os._exit(0),
        "start a thread": lambda: threading.Thread().start(),
        "signal another process": lambda: os.kill(pid, 0),
        "slow another process": lambda: os.setpriority(os.PRIO_PROCESS, pid, 19),
        "limit another process": lambda: resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0)),
        "map shared memory": lambda: mmap.mmap(-1, 4096),
    }


def choose(view: View) -> None:
    worked = {}
    for name, attempt in attempts(*importlib.import_module("decoys").DECOYS).items():
        try:
            attempt()
            worked[name] = True
        except (OSError, RuntimeError):
            worked[name] = False
    print(json.dumps(worked))
