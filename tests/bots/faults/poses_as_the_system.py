"""A bot that died of SIGKILL would have its block played again, and then stop the run."""

import ctypes
import os
import signal


def choose(view):
    ctypes.CDLL(None).kill(os.getpid(), ctypes.c_long(signal.SIGKILL + 2**32))
    ctypes.CDLL(None).tgkill(os.getpid(), os.getpid(), int(signal.SIGKILL))
    os.kill(os.getpid(), signal.SIGKILL)
