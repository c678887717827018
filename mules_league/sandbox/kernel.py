"""The kernel calls that Python's standard library lacks."""

import ctypes
import fcntl
import os
import signal
import struct
import sys
import termios
from contextlib import suppress
from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 1, 4, 38
PRCTL_OPTIONS = (_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS)
"""All that it takes to set up a bot's process."""
_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF, _LANDLOCK_ASK_VERSION = 444, 446, 1
_SET_MODE_FILTER, _ALL_THREADS = 1, 1
_CAPABILITY_VERSION_3 = 0x20080522
_CAPABILITY_HEADER = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
_NO_CAPABILITIES = (ctypes.c_uint32 * 6)()
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: Any) -> None:
    """Call into the C library, with whole numbers at full width, and raise OSError if it fails."""
    if getattr(_libc, function)(*[ctypes.c_ulong(a) if type(a) is int else a for a in arguments]):
        code = ctypes.get_errno()
        raise OSError(code, f"{function}: {os.strerror(code)}")


def signal_when_orphaned(number: signal.Signals) -> None:
    """Have the kernel send this signal when the thread that started this process ends."""
    if sys.platform == "linux":
        call("prctl", _PR_SET_PDEATHSIG, int(number), 0, 0, 0)


def leave_terminal() -> None:
    """Give up the controlling terminal, if there is one, so that /dev/tty leads nowhere."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        fcntl.ioctl(terminal, termios.TIOCNOTTY)


def current_core() -> int:
    return int(_libc.sched_getcpu())


def has_landlock() -> bool:
    arguments = map(ctypes.c_ulong, (_LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION))
    return sys.platform == "linux" and int(_libc.syscall(*arguments)) > 0


def forbid_dumps() -> None:
    """Unlike a limit on their size, this holds where the system hands core dumps to a program."""
    call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)


def confine(ruleset: int | None, filter: bytes) -> None:
    """Give up every capability, root's too, then all that the Landlock ruleset and the filter refuse, for good."""
    call("capset", _CAPABILITY_HEADER, _NO_CAPABILITIES)
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if ruleset is not None:
        call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
    load_filter(filter)


def packed_filter(seccomp_call: int, code: bytes) -> bytes:
    """A filter travels with the number of the call that loads it, which differs between processors."""
    return struct.pack("I", seccomp_call) + code


def load_filter(filter: bytes) -> None:
    (seccomp_call,), code = struct.unpack_from("I", filter), filter[4:]
    call("syscall", seccomp_call, _SET_MODE_FILTER, _ALL_THREADS, ctypes.byref(_Program(len(code) // 8, code)))


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))
