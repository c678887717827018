"""A bot's own process: confine it, load the bot, then answer the referee's questions."""

from __future__ import annotations

import errno
import os
import signal
import sys
from contextlib import suppress
from io import FileIO

from msgspec import json, msgpack

from mules_league.games import Rules
from mules_league.games.record import Reason
from mules_league.sandbox import contract, kernel, limits
from mules_league.sandbox.complaint import complaint_about
from mules_league.sandbox.libraries import ImportLog
from mules_league.sandbox.loader import BotModules
from mules_league.sandbox.wire import (
    CONFINED,
    FAILED,
    MAX_ANSWER,
    MAX_REQUEST,
    UNSUPPORTED,
    Conditions,
    Fault,
    Load,
    Ready,
    question_decoder,
)

QUESTIONS, ANSWERS, _CACHE, _RULESET = 3, 4, 5, 6
_KERNEL_LACKS_IT = (errno.ENOSYS, errno.EINVAL, errno.EOPNOTSUPP, errno.EPERM)

_decode_load = msgpack.Decoder(Load).decode


def run(
    descriptors: list[int], conditions: Conditions, rules: Rules, answers: dict[int, bytes], base: limits.Size
) -> None:
    """`answers` holds the reply for each event by its id()."""
    _keep_only(*descriptors)
    is_confining = False
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        kernel.signal_when_orphaned(signal.SIGKILL)
        load = _decode_load(os.read(QUESTIONS, MAX_REQUEST))
        os.chdir(load.folder)
        limits.impose(base, conditions.memory)
        if load.filter:
            is_confining = True
            kernel.forbid_dumps()
            kernel.confine(None if load.no_files else _RULESET, load.filter)
    except OSError as error:
        outcome = UNSUPPORTED if is_confining and error.errno in _KERNEL_LACKS_IT else FAILED
        os.write(ANSWERS, outcome + str(error).encode(errors="replace"))
        return
    os.write(ANSWERS, CONFINED)
    seed = int(os.read(QUESTIONS, MAX_ANSWER))
    modules, headroom = BotModules(load.folder, load.filename), b""
    try:
        headroom = bytes(limits.HEADROOM)
        modules.read()
        modules.compile(_CACHE)
        imports = ImportLog(load.folder, modules.mentions)
        sys.meta_path.insert(0, imports)
        if load.no_files:
            modules.import_named_libraries()
            kernel.load_filter(load.no_files)
        contract.seed_generators(seed)
        bot = modules.import_bot()
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not imports]
        _answer_questions(bot, imports.libraries(), rules, answers)
    except BaseException as error:
        is_full = not limits.has_room()  # then a library may fail in any words
        del headroom
        with suppress(Exception):
            sys.stdout.flush()
        modules.show_lines_in_tracebacks()
        complaint = complaint_about(error, load.folder, conditions, is_full)
        while len(message := json.encode(complaint)) > MAX_ANSWER:
            complaint.detail = complaint.detail[:-200]
        os.write(ANSWERS, message)


def _keep_only(log: int, *others: int) -> None:
    """Stdout and stderr go to the log, and the others get the numbers from QUESTIONS on."""
    os.dup2(log, 1)
    os.dup2(log, 2)
    for number, descriptor in enumerate(others, QUESTIONS):  # they came in rising order, so none is overwritten
        os.dup2(descriptor, number)
    os.closerange(QUESTIONS + len(others), max(others) + limits.MAX_OPEN_FILES)


def _answer_questions(bot: object, libraries: list[str], rules: Rules, answers: dict[int, bytes]) -> None:
    new_chooser = contract.chooser_factory(bot)
    read, write, view = FileIO(QUESTIONS).readinto, os.write, rules.view
    buffer = memoryview(bytearray(MAX_REQUEST))
    choose: contract.Choose = id
    decode_question = question_decoder(rules.name).decode
    write(ANSWERS, json.encode(Ready(contract.games_entered(bot), libraries)))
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
