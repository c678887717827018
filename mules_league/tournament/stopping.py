"""Stopping a tournament between two transactions."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

RESUME = "`league run-tournament --resume`"


class Stopped(KeyboardInterrupt):
    """A signal such as Ctrl-C stopped the tournament, and its finished games are stored."""

    def __init__(self, kept: int, planned: int) -> None:
        super().__init__(f"Stopped, with {kept:,} of {planned:,} games kept.")
        self.kept, self.planned = kept, planned


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Turn signals into a request. Gives a function that says whether one has come.

    If the work ends without honouring it, the signal takes its usual course then.
    """
    requests: list[tuple[int, float]] = []

    def request(number: int, _: object) -> None:
        requests.append((number, time.monotonic()))
        if requests[-1][1] > requests[0][1] + 1:  # asked again, while another command keeps the league locked
            raise KeyboardInterrupt

    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # unless under nohup
        signals.append(signal.SIGHUP)
    gets_signals = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, request) for number in signals if gets_signals}
    try:
        yield lambda: bool(requests)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if requests:
        signal.raise_signal(requests[0][0])
