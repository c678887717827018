"""Checking on bots whoever's turn it is. The referee sees only the one that it has asked, and a bot can run on."""

import signal
import threading
from collections.abc import Callable

from mules_league.errors import SandboxError
from mules_league.sandbox.fork_server import CHECK_THE_MACHINE

_EVERY = 0.02


class Patrol:
    """Calls each check every few milliseconds, on a thread of its own."""

    def __init__(self) -> None:
        self._checks: set[Callable[[], None]] = set()
        self._lock = threading.Lock()
        self._ended = threading.Event()
        try:
            threading.Thread(target=self._go_round, daemon=True).start()
        except RuntimeError as error:
            raise SandboxError(f"No bot can be started ({error}). {CHECK_THE_MACHINE}") from None

    def add(self, check: Callable[[], None]) -> None:
        with self._lock:
            self._checks.add(check)

    def remove(self, check: Callable[[], None]) -> None:
        """Once this returns, the check is not under way either."""
        with self._lock:
            self._checks.discard(check)

    def close(self) -> None:
        self._ended.set()

    def _go_round(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # they are to interrupt the referee
        while not self._ended.wait(_EVERY):
            with self._lock:
                for check in self._checks:
                    check()
