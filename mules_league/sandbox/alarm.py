"""A deadline for a plain blocking read, which takes fewer system calls than polling first.

When the alarm rings, the pipes stop blocking. Python then tries the interrupted read again, and it returns at once.
"""

import os
import signal

_is_enabled = False
_blocking: set[int] = set()


def enable() -> None:
    """For a process that is all the league's own: this takes over SIGALRM. Elsewhere, no pipe is made to block."""
    global _is_enabled
    signal.signal(signal.SIGALRM, _ring)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    _is_enabled = True


def block(pipe: int, seconds: float) -> None:
    """Let reads from this pipe block, for no more than the next `seconds`."""
    if _is_enabled and pipe not in _blocking:
        # In this order, a ring between two steps does no harm. It repeats, in case it comes just before the read.
        os.set_blocking(pipe, True)
        _blocking.add(pipe)
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)


def forget(pipe: int) -> None:
    _blocking.discard(pipe)


def _ring(*_: object) -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
    for pipe in _blocking.copy():
        os.set_blocking(pipe, False)
    _blocking.clear()
