"""One bot's process, as the referee sees it: questions go in, and untrusted bytes come out."""

from __future__ import annotations

import os
import re
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from io import FileIO
from time import monotonic
from typing import NoReturn

import psutil
from msgspec import DecodeError, json, msgpack

from mules_league.games import GAMES, Event, State
from mules_league.games.record import Reason
from mules_league.sandbox.contract import illegal
from mules_league.sandbox.launcher import Launcher, unavailable
from mules_league.sandbox.wire import CONFINED, MAX_ANSWER, Complaint, Conditions, Fault, Load, Ready, answer_for
from mules_league.text import printable

OUTPUT_KEPT = 4096
LEAST_PATIENCE = 0.5
"""A bot may sleep for as long as it may compute, and for this many seconds at least."""
_TICK_MS = 20
_CLOCK_GRAIN = 0.0002
"""Seconds. A bot's `time_left` can be this much out of date, which saves a system call on most quick moves."""
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)

_encode = msgpack.Encoder().encode
_decode_report = json.Decoder(Ready | Complaint).decode


class BotProcess:
    """`load` it, then `begin` each game. A Fault ends the process."""

    def __init__(self, launcher: Launcher, key: str, conditions: Conditions) -> None:
        self._server, self._folder, self._filename = launcher.prepare(key, conditions.sandboxed)
        self._conditions = conditions
        self._moves = _moves_by_answer(conditions.game)
        their_questions, self._questions = os.pipe()
        self._answers, their_answers = os.pipe()
        self._log, their_log = os.pipe()
        theirs = [their_questions, their_answers, their_log]
        self._pid = self._server.fork(conditions, theirs)
        for pipe in theirs:
            os.close(pipe)
        os.set_blocking(self._questions, False)
        os.set_blocking(self._log, False)
        self._poller = select.poll()
        self._poller.register(self._answers, select.POLLIN)
        self._poller.register(self._log, select.POLLIN)
        self._read_answer = FileIO(self._answers, closefd=False).readinto
        self._buffer = memoryview(bytearray(MAX_ANSWER))
        self._clock = _cpu_clock(self._pid)
        self._status: int | None = None
        self._cpu = self._cpu_to_load = self._clock_due = 0.0
        self.failed = False
        self.decisions = 0
        self.first_output = self.last_output = b""

    @property
    def cpu_in_play(self) -> float:
        return self._cpu - self._cpu_to_load

    def load(self, seed: int) -> list[str]:
        """Import the bot, and give the games that it enters."""
        os.write(self._questions, _encode(Load(self._folder, self._filename, seed)))
        first = os.read(self._answers, 1)
        if first != CONFINED:
            cause = (first + os.read(self._answers, MAX_ANSWER)).decode(errors="replace")
            raise unavailable(cause or "its process died")
        os.set_blocking(self._answers, False)
        self._allow(self._conditions.load_time, "to load")
        self._wait()
        answer = os.read(self._answers, MAX_ANSWER)
        report = _report(answer)
        if not isinstance(report, Ready):
            self._fail_on(answer)
        self._cpu = self._cpu_to_load = self._clock()
        return [game for game in GAMES if report.games is None or game in report.games]

    def begin(self, seat: int, seed: int) -> Callable[[State], Event]:
        self._seat = seat
        self._opening: tuple[int, int] | None = (seat, seed)
        self._told = 0
        self._allow(self._conditions.time, "for the game")
        return self._choose

    def _choose(self, state: State) -> Event:
        codes = state.codes
        question = (self._deadline - self._cpu, codes[self._told :], state.known_to(self._seat), self._opening)
        self._told = len(codes)
        self._opening = None
        self.decisions += 1
        try:
            os.write(self._questions, _encode(question))
        except BrokenPipeError:
            pass  # what it left on the wire says why
        except BlockingIOError:
            self._fail(Reason.ILLEGAL_MOVE, "answered without reading the referee's questions")
        # On one core the question usually hands the core to the bot, so a quick bot has answered by now.
        size = self._read_answer(self._buffer)
        if size is None:
            ready = self._poller.poll(_TICK_MS)
            if not ready:
                self._check_limits()
            if ready != [(self._answers, select.POLLIN)]:
                self._wait()
            size = self._read_answer(self._buffer)
        answer = self._buffer[:size].tobytes()
        if monotonic() > self._clock_due:
            self._read_clock()
        move = self._moves.get(answer)
        if move is None:
            self._fail_on(answer)
        if move not in state.legal_moves:
            self._fail(Reason.ILLEGAL_MOVE, illegal(move, state.legal_moves))
        return move

    def close(self) -> int:
        if self._status is None:
            self._status = self._server.reap(self._pid)
            while self._drain():
                pass
            for pipe in (self._questions, self._answers, self._log):
                os.close(pipe)
        return self._status

    def _allow(self, seconds: float, purpose: str) -> None:
        # Counted from the last answer, so that work done between questions is charged too.
        self._deadline = self._cpu + seconds
        self._allowance = seconds, purpose
        self._asleep = 0.0

    def _wait(self) -> None:
        """Until there is an answer to read. Waiting for a core counts against neither limit."""
        next_look = monotonic() + _TICK_MS / 1000
        while True:
            if monotonic() >= next_look:
                self._check_limits()
                next_look = monotonic() + _TICK_MS / 1000
            ready = dict(self._poller.poll(max(0.0, next_look - monotonic()) * 1000))
            if self._log in ready and not self._drain():
                self._poller.unregister(self._log)
            if self._answers in ready:
                return

    def _read_clock(self) -> None:
        self._cpu = self._clock()
        if self._cpu > self._deadline:
            self._fail(Reason.TIMEOUT, "used more than its {:g} s of CPU {}".format(*self._allowance))
        # A process with one thread uses CPU time no faster than time passes, so no overrun comes before this.
        self._clock_due = monotonic() + min(_CLOCK_GRAIN, self._deadline - self._cpu)

    def _check_limits(self) -> None:
        self._read_clock()
        with suppress(psutil.Error):
            if psutil.Process(self._pid).status() in _BUSY:
                return
        if self._poller.poll(0):  # it waits for us: it has answered, or filled the log
            return
        self._asleep += _TICK_MS / 1000
        seconds, purpose = self._allowance
        if self._asleep > max(seconds, LEAST_PATIENCE):
            self._fail(Reason.TIMEOUT, f"slept or blocked for longer than its {seconds:g} s {purpose}")

    def _drain(self) -> bool:
        try:
            output = os.read(self._log, 65536)
        except BlockingIOError:
            return False
        self.first_output += output[: OUTPUT_KEPT - len(self.first_output)]
        self.last_output = (self.last_output + output)[-OUTPUT_KEPT:]
        return bool(output)

    def _fail(self, reason: Reason, detail: str) -> NoReturn:
        self.failed = True
        self.close()
        raise Fault(reason, printable(detail))

    def _fail_on(self, answer: bytes) -> NoReturn:
        if not answer:
            self._fail(Reason.CRASH, self._cause_of_death())
        report = _report(answer)
        if isinstance(report, Complaint):
            self._fail(report.reason, report.detail)
        self._fail(Reason.ILLEGAL_MOVE, "wrote something that is not a move to the referee's wire")

    def _cause_of_death(self) -> str:
        status = self.close()
        if status >= 0:
            return f"ended its process, with status {status}"
        if status == -signal.SIGKILL:
            return "was killed, or closed the referee's wire"
        # faulthandler has written the innermost frames first.
        dump = self.last_output.decode(errors="replace").partition("Fatal Python error")[2]
        places = re.findall(r'File "([^/<].*)", (line \d+)', dump)
        where = "{}, {}: ".format(*places[0]) if places else ""
        return f"{where}died of signal {-status} ({signal.strsignal(-status)})"


def _report(answer: bytes) -> Ready | Complaint | None:
    try:
        return _decode_report(answer)
    except (DecodeError, UnicodeError, RecursionError):
        return None


@cache
def _moves_by_answer(game: str) -> dict[bytes, Event]:
    return {answer_for(event): event for event in GAMES[game].events.values()}


def _cpu_clock(pid: int) -> Callable[[], float]:
    if sys.platform == "linux":
        return partial(time.clock_gettime, ~pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
    process = psutil.Process(pid)
    return lambda: sum(process.cpu_times()[:2])
