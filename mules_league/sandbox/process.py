"""One bot's process, as the referee sees it: questions go in, and untrusted bytes come out."""

from __future__ import annotations

import os
import re
import select
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import FileIO
from math import inf
from time import monotonic, thread_time
from typing import NoReturn

from msgspec import DecodeError, json, msgpack

from mules_league.errors import SandboxError
from mules_league.games import GAMES, Event, State
from mules_league.games.record import Reason
from mules_league.sandbox import advice, alarm, limits
from mules_league.sandbox.contract import illegal
from mules_league.sandbox.fork_server import CHECK_THE_MACHINE, PATIENCE
from mules_league.sandbox.launcher import Launcher, Unpacked, unavailable
from mules_league.sandbox.watch import watch
from mules_league.sandbox.wire import (
    CONFINED,
    MAX_ANSWER,
    UNSUPPORTED,
    Complaint,
    Conditions,
    Fault,
    Load,
    Ready,
    answer_for,
)
from mules_league.text import printable

OUTPUT_KEPT = 4096
LEAST_PATIENCE = 0.5
"""A bot may sleep for as long as it may compute, and for this many seconds at least."""
DECISIONS_A_GAME = 40
"""`time` is for this many. Each further one adds its share, so that nobody can run down a clock by dragging on."""
_LOOKS_A_GAME = 100
_TICK_MS = range(1, 21)
"""How soon the referee looks at a bot that has not answered: a hundredth of `time`, within these bounds."""
_CLOCK_GRAIN = 0.001
"""A bot's `time_left` can be out of date by this part of itself, which saves a system call on most quick moves."""

_encode = msgpack.Encoder().encode
_decode_report = json.Decoder(Ready | Complaint).decode


class BotProcess:
    """`load` it, then `begin` each game. A Fault ends the process."""

    def __init__(self, launcher: Launcher, bot: Unpacked, conditions: Conditions) -> None:
        self._server = launcher.server_for(bot, conditions)
        self._launcher, self._bot, self._patrol = launcher, bot, launcher.patrol
        self._conditions = conditions
        self._moves = _moves_by_answer(conditions.game)
        confinement = launcher.confinement if conditions.sandboxed else None
        their_questions, self._questions = os.pipe()
        self._answers, their_answers = os.pipe()
        self._log, their_log = os.pipe()
        theirs = [their_log, their_questions, their_answers]
        if confinement:
            for pipe in theirs:
                os.fchmod(pipe, 0)  # or the bot could open our end of it, through /proc/self/fd
        theirs.append(os.open(bot.cache, os.O_RDWR))
        theirs += confinement.ruleset(bot.folder) if confinement else []
        self._pid, self._most_data = self._server.fork(conditions, theirs)
        for descriptor in theirs:
            os.close(descriptor)
        self._watch = watch(self._pid)
        self._load = Load(bot.folder, bot.filename)
        if confinement:
            self._load.filter, self._load.no_files = confinement.bot_filter(self._pid), confinement.no_files
        for pipe in (self._questions, self._answers, self._log):
            os.set_blocking(pipe, False)
        self._poller = select.poll()
        self._poller.register(self._answers, select.POLLIN)
        self._answered = [(self._answers, select.POLLIN)]
        self._read_answer = FileIO(self._answers, closefd=False).read
        self._tick_ms = min(max(int(conditions.time * 1000 / _LOOKS_A_GAME), _TICK_MS[0]), _TICK_MS[-1])
        self._status: int | None = None
        self._cpu = self._clock_due = self._asleep = 0.0
        self._cpu_to_load = inf
        self._deadline, self._allowance = inf, (0.0, "")
        self._cpu_at_patrol = 0.0
        self._killed_for: tuple[Reason, str] | None = None
        self.failed = False
        self.decisions = 0
        self.cost_to_load = 0.0
        """Seconds of CPU and sleep, whether or not it loaded."""
        self.first_output = self.last_output = b""

    @property
    def cpu_in_play(self) -> float:
        return max(0.0, self._cpu - self._cpu_to_load)

    def load(self, seed: int) -> Ready:
        self._await_confinement()
        self._poller.register(self._log, select.POLLIN)
        self._allow(self._conditions.load_time, "to load", LEAST_PATIENCE)
        self._shares_sleep_above = 0.0
        self._patrol.add(self._check_on_patrol)
        try:
            with suppress(BrokenPipeError):
                os.write(self._questions, b"%d" % seed)
            self._wait()
            answer = os.read(self._answers, MAX_ANSWER)
            self._read_clock()
        finally:
            self.cost_to_load = self._cpu + self._asleep
        report = _report(answer)
        if not isinstance(report, Ready):
            self._fail_on(answer)
        self._cpu_to_load = self._cpu
        return report

    def begin(self, seat: int, seed: int) -> Callable[[State], Event]:
        """Gives what asks for each of this game's moves. That is the hot path, so what it needs is in its closure."""
        seconds = self._conditions.time
        self._allow(seconds, "for the game", max(seconds, LEAST_PATIENCE))
        self._shares_sleep_above = self._deadline
        alarm.block(self._answers, self._tick_ms / 1000)
        questions, read, moves = self._questions, self._read_answer, self._moves
        opening: tuple[int, int] | None = (seat, seed)
        told, last_covered = 0, self.decisions + DECISIONS_A_GAME

        def choose(state: State) -> Event:
            nonlocal opening, told
            self.decisions += 1
            if self.decisions > last_covered:
                self._deadline += seconds / DECISIONS_A_GAME
            codes = state.codes
            try:
                os.write(questions, _encode((self._deadline - self._cpu, codes[told:], state.known_to(seat), opening)))
            except BrokenPipeError:
                pass  # what it left on the wire says why
            except BlockingIOError:
                self._fail(Reason.ILLEGAL_MOVE, "answered without reading the referee's questions")
            opening, told = None, len(codes)
            answer = read(MAX_ANSWER)
            if answer is None:
                asked = monotonic()
                if self._poller.poll(self._tick_ms) != self._answered:
                    self._wait(asked)
                answer = read(MAX_ANSWER)
            if monotonic() > self._clock_due:
                self._read_clock()
            move = moves.get(answer)
            if move is None:
                self._fail_on(answer)
            if move not in state.legal_moves:
                self._fail(Reason.ILLEGAL_MOVE, illegal(move, state.legal_moves))
            return move

        return choose

    def take_output(self) -> bytes:
        """The start of what it has printed since the last call."""
        if self._status is None:
            self._drain()  # one read empties the pipe
        output, self.first_output = self.first_output, b""
        return output

    def close(self) -> int:
        if self._status is None:
            self._patrol.remove(self._check_on_patrol)
            alarm.forget(self._answers)
            if not self.failed:
                with suppress(OSError):  # its server has died, as the next line will find
                    self._cpu = self._watch.cpu()
            self._status = self._server.reap(self._pid)
            while self._drain():
                pass
            for pipe in (self._questions, self._answers, self._log):
                os.close(pipe)
            self._watch.close()
        return self._status

    def _await_confinement(self) -> None:
        """None of the bot's code has run yet, so whatever goes wrong here is the machine's doing."""
        with suppress(BrokenPipeError):
            os.write(self._questions, _encode(self._load))
        answer = os.read(self._answers, MAX_ANSWER) if self._poller.poll(PATIENCE * 1000) else b""
        if answer != CONFINED:
            cause = answer[1:].decode(errors="replace") or "it died or froze"
            if answer.startswith(UNSUPPORTED):
                raise unavailable(cause)
            raise SandboxError(f"A process for a bot could not be set up ({cause}). {CHECK_THE_MACHINE}")

    def _allow(self, seconds: float, purpose: str, patience: float) -> None:
        # Counted from the last answer, so that work done between questions is charged too.
        self._deadline = self._cpu + seconds
        self._allowance = seconds, purpose
        self._patience = patience
        self._asleep = 0.0

    def _wait(self, asked: float | None = None) -> None:
        """Until there is an answer to read. Waiting for a core counts against neither limit."""
        tick = self._tick_ms / 1000
        next_look, is_first = (asked or monotonic()) + tick, True
        while True:
            if monotonic() >= next_look:
                self._look(tick, is_first)
                next_look, is_first = monotonic() + tick, False
            began = thread_time()
            ready = dict(self._poller.poll(max(0.0, next_look - monotonic()) * 1000))
            if self._log in ready:
                if not self._drain():
                    self._poller.unregister(self._log)
                self._asleep += thread_time() - began  # a flood of small prints costs us more than it costs the bot
            if self._answers in ready:
                return

    def _look(self, tick: float, is_first: bool) -> None:
        self._read_clock()
        slept = self._watch.sleep(tick, is_first)
        ready = dict(self._poller.poll(0))
        if self._answers in ready or (ready and is_first):  # it waits for us
            return
        self._asleep += slept
        # The time to load, and the time that a long game adds, are for computing and sleeping together.
        if self._asleep > self._patience + self._deadline - max(self._cpu, self._shares_sleep_above):
            self._fail(Reason.TIMEOUT, "slept or blocked for longer than its {:g} s {}".format(*self._allowance))

    def _read_clock(self) -> None:
        self._cpu = self._watch.cpu()
        if self._cpu > self._deadline:
            self._fail(*self._over_time())
        # A process with one thread uses CPU time no faster than time passes, so no overrun comes before this.
        self._clock_due = monotonic() + _CLOCK_GRAIN * (self._deadline - self._cpu)

    def _over_time(self) -> tuple[Reason, str]:
        return Reason.TIMEOUT, "used more than its {:g} s of CPU {}".format(*self._allowance)

    def _check_on_patrol(self) -> None:
        with suppress(OSError):  # its server has died, as the referee will find
            before, self._cpu_at_patrol = self._cpu_at_patrol, self._watch.cpu()
            if self._cpu_at_patrol == before or self._killed_for:
                return
            if self._cpu_at_patrol > self._deadline + self._conditions.time:  # its next game's time is gone too
                self._killed_for = self._over_time()
            # The kernel's limit is on what can be written to, and misses what was filled and then made read-only.
            elif self._watch.memory() > self._most_data + limits.STACK:
                self._killed_for = Reason.MEMORY, advice.over_memory(self._conditions.memory)
            if self._killed_for:
                os.kill(self._pid, signal.SIGKILL)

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
        self._launcher.check_files(self._bot)
        raise Fault(reason, printable(detail))

    def _fail_on(self, answer: bytes) -> NoReturn:
        if not answer:
            self._fail(*self._cause_of_death())
        report = _report(answer)
        if isinstance(report, Complaint):
            self._fail(report.reason, report.detail)
        self._fail(Reason.ILLEGAL_MOVE, "wrote something that is not a move to the referee's wire")

    def _cause_of_death(self) -> tuple[Reason, str]:
        was_dying = self._watch.is_dying()
        status = self.close()
        if self._killed_for:
            return self._killed_for
        if status == -signal.SIGKILL:
            if not was_dying:
                return Reason.CRASH, "closed the referee's wire" + " or was killed" * (sys.platform != "linux")
            raise SandboxError(
                "The system killed a bot's process, as it does when memory runs out. Lower `--jobs` or `memory`."
            )
        # A library in C says what is wrong and ends the process. faulthandler then writes the innermost frames first.
        said, _, dump = self.last_output.decode(errors="replace").partition("Fatal Python error")
        said = "\n".join(said.strip().splitlines()[-3:])
        places = re.findall(r'File "([^/<].*)", (line \d+)', dump)
        where = "{}, {}: ".format(*places[0]) if places else ""
        if advice.NO_MEMORY.search(said):
            return Reason.MEMORY, where + advice.over_memory(self._conditions.memory)
        how = f"ended its process, with status {status}"
        if status < 0:
            how = f"died of signal {-status} ({signal.strsignal(-status)})"
        return Reason.CRASH, f"{where}{how}\n{advice.advice_on(said)}".rstrip()


def _report(answer: bytes) -> Ready | Complaint | None:
    try:
        return _decode_report(answer)
    except (DecodeError, UnicodeError, RecursionError):
        return None


@cache
def _moves_by_answer(game: str) -> dict[bytes, Event]:
    return {answer_for(event): event for event in GAMES[game].events.values()}
