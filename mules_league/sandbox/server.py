"""The fork server: a clean interpreter that holds no secret and no bot, and forks bots' processes.

It takes requests on the socket that is its stdin. When that closes, because its worker ended or
was killed, it kills its bots and removes its scratch folder.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib
import os
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from msgspec import msgpack

from mules_league.games import GAMES
from mules_league.sandbox import host
from mules_league.sandbox.scratch import scratch_folder
from mules_league.sandbox.wire import MAX_REQUEST, Conditions, Hello, answer_for, question_decoder

if TYPE_CHECKING:
    from mules_league.sandbox.confine import Confinement

# Loaded once here and not in every fork: what most bots import, and what a traceback needs.
PRELOADED = ("collections", "copy", "functools", "heapq", "itertools", "json", "math", "time", "unicodedata")


def main(libraries: list[str], games: dict[str, str], temporary: str, sandboxed: bool, with_numpy: bool) -> None:
    GAMES.installed = games  # looking them up would load modules that slow every fork
    control = socket.socket(fileno=0)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # it ends with its worker, and cleans up first
    try:
        confinement = _prepare_confinement(libraries) if sandboxed else None
    except Exception as error:
        control.sendall(msgpack.encode(Hello(error=str(error))))
        return
    for name in (*PRELOADED, "numpy.random") if with_numpy else PRELOADED:
        with suppress(ImportError):
            importlib.import_module(name)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable()
    children: set[int] = set()
    with scratch_folder(temporary) as scratch, suppress(ConnectionError):
        control.sendall(msgpack.encode(Hello(scratch, bool(confinement and confinement.has_landlock))))
        try:
            _serve(control, confinement, children)
        finally:
            for pid in children:
                _reap(pid)


def _prepare_confinement(libraries: list[str]) -> Confinement:
    if sys.platform != "linux":
        raise OSError("it needs Linux")
    from mules_league.sandbox.confine import Confinement

    return Confinement(libraries)


def _serve(control: socket.socket, confinement: Confinement | None, children: set[int]) -> None:
    """A request with pipes forks a bot and is answered with its pid; one without ends a bot."""
    size = _address_space()
    while True:
        request, pipes, _, _ = socket.recv_fds(control, MAX_REQUEST, 3)
        if not request:
            return
        if not pipes:
            children.remove(int(request))
            control.sendall(b"%d" % _reap(int(request)))
            continue
        conditions = msgpack.decode(request, type=Conditions)
        rules, answers = conditions.rules(), _answers(conditions.game)
        question_decoder(rules.name)  # built once here, and not in every fork
        gc.freeze()  # or the child's first collection would copy every page
        pid = os.fork()
        if pid == 0:
            try:
                host.run(pipes, conditions, rules, answers, confinement, size)
            finally:
                os._exit(1)
        children.add(pid)
        for pipe in pipes:
            os.close(pipe)
        control.sendall(b"%d" % pid)


def _address_space() -> int:
    """Read without psutil: whatever this process loads makes every fork slower."""
    if sys.platform != "linux":
        return 0
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")


@cache
def _answers(game: str) -> dict[int, bytes]:
    return {id(event): answer_for(event) for event in GAMES[game].events.values()}


def _reap(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
