"""The kernel's limits on a bot's process, and whether those that the league inherited leave room for them."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mules_league.errors import SandboxError
from mules_league.sandbox.wire import Conditions

MB = 2**20
MAX_OPEN_FILES = 64
HEADROOM = 4 * MB
"""Memory that is set aside to report with, for a bot that has used up the rest."""
STACK = 8 * MB
_MOST_MAPPED = 16_384 * MB
"""Address space for what is not a bot's own data: the code of libraries, and mapped files."""
_ROOM_FOR_LIBRARIES, _ROOM_FOR_PYTHON = 2048 * MB, 256 * MB
_MOST_GAMES_A_PROCESS = 400
_UNLIMITED = resource.RLIM_INFINITY


class Size(NamedTuple):
    """Of a process, in bytes."""

    mapped: int
    data: int


def own_size() -> Size:
    """Read without psutil: whatever the fork server loads makes every fork slower."""
    if sys.platform != "linux":
        return Size(0, 0)
    with open("/proc/self/statm") as file:
        mapped, _, _, _, _, data, _ = (int(pages) * os.sysconf("SC_PAGE_SIZE") for pages in file.read().split())
    return Size(mapped, data)


def check_inherited(conditions: Conditions) -> None:
    """A limit of the shell's must never be what stops a bot. One that can be raised is no obstacle."""
    memory, seconds = conditions.memory * MB, conditions.load_time + 2 * _MOST_GAMES_A_PROCESS * conditions.time
    for kind, flag, unit, needed, remedy in (
        (resource.RLIMIT_AS, "v", 1024, memory + _ROOM_FOR_LIBRARIES, ", or lower `memory`"),
        (resource.RLIMIT_DATA, "d", 1024, memory + _ROOM_FOR_PYTHON, ", or lower `memory`"),
        (resource.RLIMIT_CPU, "t", 1, int(seconds) + 1, ", or lower `time`"),
        (resource.RLIMIT_STACK, "s", 1024, STACK, ""),
        (resource.RLIMIT_NOFILE, "n", 1, MAX_OPEN_FILES, ""),
    ):
        _, hard = resource.getrlimit(kind)
        if hard != _UNLIMITED and hard < needed:
            raise SandboxError(
                f"`ulimit -{flag}` is {hard // unit} here, which could stop a bot that keeps the league's own limits. "
                f"Raise it to {needed // unit}{remedy}."
            )


def lift_inherited() -> None:
    _limit(resource.RLIMIT_CORE, 0)
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_CPU):
        _, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (hard, hard))
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if soft != _UNLIMITED and soft < STACK and sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_STACK, (STACK, hard))


@contextmanager
def at_most(base: Size, memory: int) -> Iterator[None]:
    """A limit that is lifted again, and leaves a fork of this process its headroom."""
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (base.data + memory * MB, hard))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, (hard, hard))


def most_data(base: Size, memory: int) -> int:
    return base.data + HEADROOM + memory * MB


def impose(base: Size, memory: int) -> None:
    """Leave this process `memory` MB more than `base`."""
    _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    if sys.platform == "linux":
        _limit(resource.RLIMIT_DATA, most_data(base, memory))
        _limit(resource.RLIMIT_AS, base.mapped + memory * MB + _MOST_MAPPED)


def has_room() -> bool:
    try:
        return bool(bytes(2 * MB))
    except MemoryError:
        return False


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == _UNLIMITED else min(value, hard)
    resource.setrlimit(kind, (value, value))
