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
from contextlib import ExitStack, suppress
from functools import cache

from msgspec import msgpack

from mules_league.games import GAMES
from mules_league.sandbox import host, kernel, limits
from mules_league.sandbox.libraries import PlacedModules
from mules_league.sandbox.scratch import scratch_folder
from mules_league.sandbox.wire import MAX_REQUEST, Fork, Hello, Preload, Reap, Start, answer_for, question_decoder

# Loaded once here and not in every fork: what most bots import, and what a traceback needs.
PRELOADED = ("collections", "copy", "functools", "heapq", "itertools", "json", "math", "random", "time", "unicodedata")
_MOST_DESCRIPTORS = 5
_decode_request = msgpack.Decoder(Preload | Fork | Reap).decode


def main(start: Start) -> None:
    GAMES.installed = start.games  # looking them up would load modules that slow every fork
    sys.meta_path.append(PlacedModules(start.places))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # it ends with its worker, and cleans up first
    limits.lift_inherited()
    kernel.leave_terminal()
    control = socket.socket(fileno=os.dup(0))
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    for name in (*PRELOADED, "numpy.random") if start.with_numpy else PRELOADED:
        with suppress(ModuleNotFoundError):
            importlib.import_module(name)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable()
    with ExitStack() as stack, suppress(ConnectionError):
        scratch = stack.enter_context(scratch_folder(start.temporary)) if start.temporary else ""
        control.sendall(msgpack.encode(Hello(scratch, kernel.has_landlock())))
        _Server().serve(control)
    os._exit(0)  # its worker waits, and nothing is left to tidy


class _Server:
    def __init__(self) -> None:
        self._children: set[int] = set()
        self._games: set[str] = set()
        self._base = limits.own_size()
        """What is not counted against a bot's memory."""
        self._is_shared = False

    def serve(self, control: socket.socket) -> None:
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(control, MAX_REQUEST, _MOST_DESCRIPTORS)
                if not message:
                    return
                match request := _decode_request(message):
                    case Fork():
                        reply: object = self._fork(request, descriptors)
                    case Reap():
                        reply = self._reap(request.pid)
                    case Preload():
                        reply = self._preload(request, descriptors)
                control.sendall(msgpack.encode(reply))
        finally:
            for pid in list(self._children):
                self._reap(pid)

    def _preload(self, request: Preload, ruleset: list[int]) -> bool:
        """Whether forks can use the libraries. A bot chose their names, so they are imported under its limits."""
        self._is_shared = True
        os.dup2(1, 2)  # nobody reads what they print
        if request.filter:
            kernel.confine(ruleset[0] if ruleset else None, request.filter)
        before = _open_descriptors()
        with limits.at_most(self._base, request.memory):
            for name in request.libraries:
                importlib.import_module(name)
        os.waitpid(os.fork() or os._exit(0), 0)  # if they broke forking, it is better to know now
        return _open_descriptors() == before  # a fork keeps none of them

    def _fork(self, request: Fork, descriptors: list[int]) -> tuple[int, int]:
        """Gives the new process's id, and the most data that it may hold."""
        conditions = request.conditions
        rules, answers = conditions.rules(), _answers(conditions.game)
        if rules.name not in self._games:
            self._games.add(rules.name)
            question_decoder(rules.name)  # built once here, and not in every fork
            if not self._is_shared:
                self._base = limits.own_size()  # the game may have loaded libraries of its own
        gc.freeze()  # or the child's first collection would copy every page
        pid = os.fork()
        if pid == 0:
            try:
                host.run(descriptors, conditions, rules, answers, self._base)
            finally:
                os._exit(1)
        self._children.add(pid)
        for descriptor in descriptors:
            os.close(descriptor)
        return pid, limits.most_data(self._base, conditions.memory)

    def _reap(self, pid: int) -> int:
        self._children.remove(pid)
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _open_descriptors() -> set[int]:
    found = set()
    for descriptor in range(limits.MAX_OPEN_FILES):
        with suppress(OSError):
            os.fstat(descriptor)
            found.add(descriptor)
    return found


@cache
def _answers(game: str) -> dict[int, bytes]:
    return {id(event): answer_for(event) for event in GAMES[game].events.values()}
