"""Recognising the errors that the sandbox's rules cause, in whatever words a library reports them."""

import errno
import re
import traceback
from collections.abc import Iterator
from itertools import islice

_MOST_CAUSES, _MOST_FRAMES, _MOST_TEXT = 10, 200, 5000
NO_MEMORY = re.compile(
    r"(?i)failed to map segment|cannot map zero-fill|(can't|cannot|failed to|unable to) allocate|bad_alloc"
    r"|allocation (still )?failed|out of memory"
)
_THREADS = (
    "A bot may not start threads. Do the work in a plain loop, and set a library's `n_jobs` or number of threads to 1."
)
_WRITING = (
    "A bot may not write files, logs and temporary files included. Keep data in memory (`io.BytesIO`), and log with "
    "`print`."
)
# Matched, in this order, against the error's type, its text, and the modules that it passed through.
_ADVICE = {
    r"cannot cache function": "A bot may not write files, so numba cannot keep a cache. Leave out `cache=True`.",
    r"can't start new thread|pthread_create": _THREADS,
    r"No usable temporary directory": _WRITING,
    r"sqlite3.*(unable to open database|readonly database|disk I/O)": (
        "A bot may only read a database, in its own folder. Open it with "
        '`sqlite3.connect("file:book.db?immutable=1", uri=True)`, and keep changes in `":memory:"`.'
    ),
    r"PermissionError.*\bin (subprocess|multiprocessing|concurrent\.futures\.process)\b": (
        "A bot may not start processes. Do the work in a plain loop, and load compiled code with `ctypes`."
    ),
    r"(PermissionError|gaierror).*\bin socket\b": "A bot may not use the network. Put what it needs in its folder.",
    rf"PermissionError: \[Errno {errno.EACCES}\]": (
        "A bot may read only its own folder and installed packages. Put the file in its folder, and submit the folder."
    ),
    rf"PermissionError: \[Errno {errno.EPERM}\][^\n]*: b?['\"]": _WRITING,
    r"Operation not permitted": (
        "A bot may not start processes or threads, use the network or write files. Do the work in its own process."
    ),
}
_SIGNS = {re.compile(sign, re.DOTALL): advice for sign, advice in _ADVICE.items()}  # here, and not in every fork


def over_memory(memory: int) -> str:
    return f"used more than its {memory} MB of memory"


def is_lack_of_memory(error: BaseException) -> bool:
    return any(
        isinstance(cause, MemoryError)
        or getattr(cause, "errno", None) == errno.ENOMEM
        or NO_MEMORY.search(_text(cause))
        for cause in _causes(error)
    )


def advice_for(error: BaseException) -> str:
    """The rule that the bot ran into and what to do instead, if it was one."""
    return next(filter(None, (advice_on(_text(cause) + _modules(cause)) for cause in _causes(error))), "")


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


def _modules(error: BaseException) -> str:
    frames = islice(traceback.walk_tb(error.__traceback__), _MOST_FRAMES)
    return "".join(f"\nin {frame.f_globals.get('__name__')}" for frame, _ in frames)
