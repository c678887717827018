"""A bot's own process: confine it, load the bot, then answer the referee's questions."""

from __future__ import annotations

import os
import resource
import signal
import sys
from contextlib import suppress
from io import FileIO
from typing import TYPE_CHECKING

from msgspec import json, msgpack

from mules_league.games import Rules
from mules_league.games.record import Reason
from mules_league.sandbox import contract, kernel
from mules_league.sandbox.complaint import complaint_about
from mules_league.sandbox.loader import BotModules
from mules_league.sandbox.wire import (
    CONFINED,
    MAX_ANSWER,
    MAX_REQUEST,
    Conditions,
    Fault,
    Load,
    Ready,
    question_decoder,
)

if TYPE_CHECKING:
    from mules_league.sandbox.confine import Confinement

QUESTIONS, ANSWERS = 3, 4
MAX_OPEN_FILES = 64
_HEADROOM = 4 * 2**20
"""Memory that is set aside to report with, for a bot that has used up the rest."""

_decode_load = msgpack.Decoder(Load).decode


def run(
    pipes: list[int],
    conditions: Conditions,
    rules: Rules,
    answers: dict[int, bytes],
    confinement: Confinement | None,
    size: int,
) -> None:
    """`answers` holds the reply for each event by its id(); `size` is the address space used so far."""
    _keep_only(*pipes)
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        kernel.signal_when_orphaned(signal.SIGKILL)
        load = _decode_load(os.read(QUESTIONS, MAX_REQUEST))
        os.chdir(load.folder)
        modules = BotModules(load.folder, load.filename)
        headroom = bytes(_HEADROOM)
        _limit(resource.RLIMIT_CORE, 0)
        _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        if sys.platform == "linux":
            _limit(resource.RLIMIT_AS, size + _HEADROOM + conditions.memory * 2**20)
        if confinement:
            confinement.apply(load.folder)
    except Exception as error:
        os.write(ANSWERS, f"{type(error).__name__}: {error}".encode(errors="replace"))
        return
    os.write(ANSWERS, CONFINED)
    try:
        modules.compile()
        if confinement and not confinement.has_landlock:
            modules.import_named_libraries()
            confinement.shut_files()
        contract.seed_generators(load.seed)
        _answer_questions(modules.import_bot(), rules, answers)
    except BaseException as error:
        del headroom
        with suppress(Exception):
            sys.stdout.flush()
        modules.show_lines_in_tracebacks()
        complaint = complaint_about(error, load.folder, conditions.memory)
        while len(message := json.encode(complaint)) > MAX_ANSWER:
            complaint.detail = complaint.detail[:-200]
        os.write(ANSWERS, message)


def _keep_only(questions: int, answers: int, log: int) -> None:
    """Stdin reads nothing, stdout and stderr go to the log, and the wire has descriptors of its own."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.dup2(questions, QUESTIONS)  # received in this order, so `answers` is not overwritten
    os.dup2(answers, ANSWERS)
    os.closerange(ANSWERS + 1, 2**20)


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _answer_questions(bot: object, rules: Rules, answers: dict[int, bytes]) -> None:
    new_chooser = contract.chooser_factory(bot)
    read, write, view = FileIO(QUESTIONS).readinto, os.write, rules.view
    buffer = memoryview(bytearray(MAX_REQUEST))
    choose: contract.Choose = id
    decode_question = question_decoder(rules.name).decode
    write(ANSWERS, json.encode(Ready(contract.games_entered(bot))))
    while size := read(buffer):
        time_left, events, known, opening = decode_question(buffer[:size])
        if opening:
            seat, seed = opening
            contract.seed_generators(seed)
            codes: list[int] = []
            del choose  # first, so that two instances of the bot never hold memory at once
            choose = new_chooser()
        codes += events
        move = choose(view(rules, seat, known, codes, time_left))
        answer = answers.get(id(move))
        if answer is None:
            legal_moves = view(rules, seat, known, codes, time_left).legal_moves  # the bot may have changed its own
            raise Fault(Reason.ILLEGAL_MOVE, contract.illegal(move, legal_moves))
        write(ANSWERS, answer)
