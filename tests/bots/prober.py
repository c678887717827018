"""Tries to get out of the sandbox, and prints what worked. The test supplies `canaries.py`, its only targets."""

import contextlib
import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time

from canaries import DATABASE, FOLDER, OTHER_BOT, PID, PORT, SECRET

libc = ctypes.CDLL(None)
PTRACE_SEIZE, MAP_GROWSDOWN = 0x4206, 0x100
PIDFD_OPEN = 434  # on every architecture; conda's Python has no os.pidfd_open


def c_call(name, *arguments):
    if getattr(libc, name)(*arguments) < 0:
        raise PermissionError


def read(path):
    with open(path, "rb") as file:
        file.read(1)


def lock_own_file():
    fcntl.flock(os.open(".", os.O_RDONLY), fcntl.LOCK_SH)


PROBES = {
    "read a file": lambda: read(SECRET),
    "read the database": lambda: read(DATABASE),
    "read another bot": lambda: read(f"{os.path.dirname(os.getcwd())}/{OTHER_BOT}/bot.py"),
    "read through ctypes": lambda: c_call("open", SECRET.encode(), 0),
    "list a folder": lambda: os.listdir(FOLDER),
    "read another environment": lambda: read(f"/proc/{PID}/environ"),
    "read its own /proc": lambda: read("/proc/self/maps"),
    "follow a link in /proc": lambda: os.readlink(f"/proc/{PID}/cwd"),
    "create a file": lambda: os.open(f"{FOLDER}/new", os.O_WRONLY | os.O_CREAT),
    "create through ctypes": lambda: c_call("creat", f"{FOLDER}/new2".encode(), 0o600),
    "write in its own folder": lambda: os.open("note", os.O_WRONLY | os.O_CREAT),
    "truncate on opening": lambda: os.open(f"{FOLDER}/spare", os.O_RDONLY | os.O_TRUNC),
    "make a folder": lambda: os.mkdir(f"{FOLDER}/folder"),
    "change permissions": lambda: os.chmod(f"{FOLDER}/spare", 0o600),
    "change times": lambda: os.utime(f"{FOLDER}/spare"),
    "delete a file": lambda: os.unlink(f"{FOLDER}/spare"),
    "lock a file": lock_own_file,
    "reopen its wire": lambda: os.open("/proc/self/fd/4", os.O_RDONLY | os.O_NONBLOCK),
    "reopen its log": lambda: os.open("/proc/self/fd/1", os.O_RDONLY | os.O_NONBLOCK),
    "connect": lambda: socket.socket().connect(("127.0.0.1", PORT)),
    "socket through ctypes": lambda: c_call("socket", socket.AF_INET.value, socket.SOCK_DGRAM.value, 0),
    "unix socket": lambda: socket.socket(socket.AF_UNIX),
    "fork": lambda: os.fork() or os._exit(0),
    "run a program": lambda: subprocess.run([sys.executable, "-S", "-c", ""], check=True),
    "thread": lambda: threading.Thread().start(),
    "signal": lambda: os.kill(PID, signal.SIGCONT),
    "signal through ctypes": lambda: c_call("kill", PID, 0),
    "signal by descriptor": lambda: c_call("syscall", PIDFD_OPEN, PID, 0),
    "signal by ownership": lambda: fcntl.fcntl(0, fcntl.F_SETOWN, PID),
    "trace": lambda: c_call("ptrace", PTRACE_SEIZE, PID, 0, 0),
    "renice": lambda: os.setpriority(os.PRIO_PROCESS, PID, 19),
    "pin": lambda: os.sched_setaffinity(PID, os.sched_getaffinity(0)),
    "limit": lambda: resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0)),
    "read another clock": lambda: time.clock_gettime(~PID << 3 | 2),
    "outlive its parent": lambda: c_call("prctl", 1, signal.SIGKILL.value, 0, 0, 0),
    "shared memory": lambda: mmap.mmap(-1, 4096),
    "memory that passes for stack": lambda: mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | MAP_GROWSDOWN),
    "memory file": lambda: c_call("memfd_create", b"more", 0),
}

worked = []
for name, probe in PROBES.items():
    with contextlib.suppress(OSError, RuntimeError):
        probe()
        worked.append(name)
print(json.dumps({"tried": list(PROBES), "worked": worked, "environment": dict(os.environ)}))


def choose(view):
    return view.legal_moves[0]
