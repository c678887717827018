"""Recognising the errors that the sandbox's rules cause, in whatever words a library reports them."""

import errno
import linecache
import re
import traceback
from collections.abc import Iterator
from itertools import islice
from opcode import opmap
from types import TracebackType

_MOST_CAUSES, _MOST_FRAMES, _MOST_TEXT = 10, 200, 5000
_RAISE = bytes([opmap["RAISE_VARARGS"]])
NO_MEMORY = re.compile(
    r"(?i)failed to map segment|cannot map zero-fill|bad_alloc|\bout of memory\b|memory allocation .{0,30}failed"
    r"|(can't|cannot|failed to|unable to) allocate (\w+ )?(memory|bytes)\b"
)
_THREADS = (
    "A bot may not start threads. Do the work in a plain loop, and set a library's `n_jobs` or number of threads to 1."
)
_WRITING = (
    "A bot may not write files, logs and temporary files included. Keep data in memory (`io.BytesIO`), and log with "
    "`print`."
)
# Matched, in this order, against the error's type, its text, the modules that it passed through, and its last line.
_ADVICE = {
    r"cannot cache function": "A bot may not write files, so numba cannot keep a cache. Leave out `cache=True`.",
    r"can't start new thread|pthread_create": _THREADS,
    r"not allowed to raise maximum limit": (
        "A bot may not change its limits. Leave out `resource.setrlimit`: for deep recursion in Python, "
        "`sys.setrecursionlimit` is enough."
    ),
    r"No usable temporary directory": _WRITING,
    r"sqlite3.*(unable to open database|readonly database|disk I/O)": (
        "A bot may only read a database, in its own folder. Open it with "
        '`sqlite3.connect("file:book.db?immutable=1", uri=True)`, and keep changes in `":memory:"`.'
    ),
    r"PermissionError.*\bin (subprocess|multiprocessing|concurrent\.futures\.process)\b": (
        "A bot may not start processes. Do the work in a plain loop, and load compiled code with `ctypes`."
    ),
    r"(PermissionError|gaierror).*\bin socket\b": "A bot may not use the network. Put what it needs in its folder.",
    r"PermissionError: \[Errno \d+\] [\w ]+\n.*\bmmap\(": (
        "A bot may not map shared memory, or a file for writing. Use `bytearray(n)` or "
        "`mmap.mmap(-1, n, flags=mmap.MAP_PRIVATE)`, and map a file with `access=mmap.ACCESS_READ`."
    ),
    rf"PermissionError: \[Errno {errno.EACCES}\]": (
        "A bot may read only its own folder and installed packages. Put the file in its folder, and submit the folder."
    ),
    rf"PermissionError: \[Errno {errno.EPERM}\][^\n]*: b?['\"]": _WRITING,
    r"Operation not permitted": (
        "A bot may not start processes or threads, use the network, write files, or change how the system runs it. "
        "Leave this call out, and do the work in its own process."
    ),
}
_SIGNS = {re.compile(sign, re.DOTALL): advice for sign, advice in _ADVICE.items()}  # here, and not in every fork


def over_memory(memory: int) -> str:
    return f"used more than its {memory} MB of memory"


def is_lack_of_memory(error: BaseException) -> bool:
    return any(
        isinstance(cause, MemoryError)
        or getattr(cause, "errno", None) == errno.ENOMEM
        or (NO_MEMORY.search(_text(cause)) and not _is_in_the_bots_words(cause))
        for cause in _causes(error)
    )


def advice_for(error: BaseException) -> str:
    """The rule that the bot ran into and what to do instead, if it was one."""
    causes = (cause for cause in _causes(error) if not _is_in_the_bots_words(cause))
    return next(filter(None, (advice_on(_text(cause) + _modules(cause) + _line(cause)) for cause in causes)), "")


def advice_on(text: str) -> str:
    return next((advice for sign, advice in _SIGNS.items() if sign.search(text)), "")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_MOST_CAUSES):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _text(error: BaseException) -> str:
    try:
        return f"{type(error).__module__}.{type(error).__name__}: {error}"[:_MOST_TEXT]
    except Exception:  # the bot's own __str__
        return ""


def _origin(error: BaseException) -> TracebackType | None:
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    return entry


def _is_in_the_bots_words(error: BaseException) -> bool:
    """Whether it comes from a `raise` or `assert` in the bot's own files, which go by relative names."""
    if (origin := _origin(error)) is None:
        return False
    code = origin.tb_frame.f_code
    return not code.co_filename.startswith(("/", "<")) and code.co_code.startswith(_RAISE, origin.tb_lasti)


def _line(error: BaseException) -> str:
    """A function in C leaves no frame, so only the line that called it can name it."""
    if (origin := _origin(error)) is None:
        return ""
    return "\nat " + linecache.getline(origin.tb_frame.f_code.co_filename, origin.tb_lineno or 0)[:_MOST_TEXT]


def _modules(error: BaseException) -> str:
    frames = islice(traceback.walk_tb(error.__traceback__), _MOST_FRAMES)
    return "".join(f"\nin {frame.f_globals.get('__name__')}" for frame, _ in frames)
