"""Processes that call `League`, so that the one which takes requests is never busy."""

import asyncio
import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from mules_league.league import League
from mules_league.sandbox.kernel import signal_when_orphaned

T = TypeVar("T")
PROCESSES = multiprocessing.get_context("spawn")


def become_helper(niceness: int) -> None:
    """In a new process: it ends with the server, which alone handles Ctrl-C."""
    os.setpgrp()
    signal_when_orphaned(signal.SIGTERM)
    os.nice(niceness)


class Backend:
    def __init__(self, home: Path, processes: int, niceness: int = 0) -> None:
        self._home = home
        self._new_pool = partial(ProcessPoolExecutor, processes, PROCESSES, become_helper, (niceness,))
        self._pool = self._new_pool()

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """It gets the League first."""
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(_with_league, self._home, function, *arguments))
        except BrokenProcessPool:
            if pool is self._pool:
                self._pool = self._new_pool()
            raise

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _with_league(home: Path, function: Callable[..., T], *arguments: object) -> T:
    return function(_league(home), *arguments)


@cache
def _league(home: Path) -> League:
    gc.freeze()  # or every few pages the collector goes through all that the libraries hold, for 50 ms
    return League(home, lagging_ratings=True)
