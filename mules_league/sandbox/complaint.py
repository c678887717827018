"""Telling a bot's author what their bot raised, in terms of their own files."""

import os
import re
import traceback
from collections import deque

from mules_league.games.record import Reason
from mules_league.sandbox.advice import advice_for, is_lack_of_memory, over_memory
from mules_league.sandbox.wire import Complaint, Conditions, Fault

MAX_FRAMES = 8
MAX_LINES, MAX_LINE = 50, 300
_SANDBOX = os.path.dirname(__file__)


def complaint_about(error: BaseException, folder: str, conditions: Conditions, is_full: bool) -> Complaint:
    if isinstance(error, Fault):
        reason, detail = error.reason, error.detail
    elif is_full or is_lack_of_memory(error):
        reason, detail = Reason.MEMORY, _describe(error, over_memory(conditions.memory))
    else:
        reason, detail = Reason.CRASH, _describe(error)
        if conditions.sandboxed and (advice := advice_for(error)):
            detail = detail.replace("\n", f"\n{advice}\n", 1)
    # Addresses and scratch paths differ from run to run, and a record must not.
    detail = re.sub(r" at 0x[0-9a-f]+", "", detail).replace(f"{folder}/", "")
    lines = [line[:MAX_LINE] for line in detail.encode(errors="backslashreplace").decode().splitlines()[:MAX_LINES]]
    return Complaint(reason, "\n".join(lines))


def _describe(error: BaseException, summary: str = "") -> str:
    # Runaway recursion can leave millions of frames, and even `limit` has the library look at each closely.
    last_frames = deque([error.__traceback__], maxlen=4 * MAX_FRAMES)
    while last_frames[-1] and last_frames[-1].tb_next:
        last_frames.append(last_frames[-1].tb_next)
    report = traceback.TracebackException(type(error), error, last_frames[0], compact=True)
    frames = [frame for frame in report.stack if not frame.filename.startswith((_SANDBOX, "<frozen"))]
    report.stack[:] = frames[-MAX_FRAMES:]
    # The bot's own files go by relative names.
    places = [(frame.filename, frame.lineno) for frame in frames if not frame.filename.startswith(("/", "<"))]
    message = str(report)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
        message = error.msg
    summary = summary or ": ".join(filter(None, [type(error).__name__, message.partition("\n")[0]]))
    where = "{}, line {}: ".format(*places[-1]) if places else ""
    return f"{where}{summary}\n{''.join(report.format(chain=False))}"
