"""The kernel calls that Python's standard library lacks."""

import ctypes
import os
import signal
import sys
from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_NO_NEW_PRIVS = 1, 4, 38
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


def drop_privileges() -> None:
    """Give up every capability, root's too, and with them core dumps, for good."""
    call("capset", _CAPABILITY_HEADER, _NO_CAPABILITIES)
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)
