"""The messages between the referee, the fork server and a bot's process.

The referee sends MessagePack: one `Load`, a seed once the process is confined, then questions. A question holds the
time left, the events since the last one, what the seat knows and, in a new game, the seat and its seed. A bot's
process answers with its move's notation and a newline, or with one JSON `Ready` or `Complaint`. Every answer is a
single write that a pipe delivers whole, so whatever does not parse is the bot's own doing.
"""

from functools import cache, lru_cache
from typing import Any

from msgspec import Struct, msgpack

from mules_league.games import GAMES, Event, Rules
from mules_league.games.record import Reason

ENTRY = "bot.py"
MAX_ANSWER = 4096  # PIPE_BUF
MAX_REQUEST = 65536
CONFINED, UNSUPPORTED, FAILED = b"+", b"?", b"-"
"""A new process sends one of these, the last two with a cause. None of the bot's code runs until that has been read."""


class Fault(Exception):
    """A bot failed, and forfeits the game."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


class Conditions(Struct, frozen=True):
    """The game that a process will play, and its limits. None of it is secret."""

    game: str
    seats: int
    options: dict[str, Any]
    time: float
    load_time: float
    memory: int
    sandboxed: bool

    def rules(self) -> Rules:
        return _rules(self.game, self.seats, msgpack.encode(self.options))


@lru_cache(maxsize=8)
def _rules(game: str, seats: int, options: bytes) -> Rules:
    return GAMES[game](seats, msgpack.decode(options))


class Start(Struct):
    """A fork server's first message."""

    sites: list[str]
    places: dict[str, str]
    games: dict[str, str]
    with_numpy: bool
    temporary: str | None
    """Where to make a scratch folder, if this server is to keep one."""


class Hello(Struct):
    scratch: str
    landlock: bool


class Preload(Struct, tag=True):
    """Import these libraries, confined by the filter and by the Landlock ruleset that comes with the message."""

    libraries: tuple[str, ...]
    memory: int
    filter: bytes | None


class Fork(Struct, tag=True):
    conditions: Conditions


class Reap(Struct, tag=True):
    pid: int


class Load(Struct):
    folder: str
    filename: str
    filter: bytes | None = None
    """None without the sandbox."""
    no_files: bytes | None = None
    """The filter that stands in for Landlock, where the kernel lacks that."""


class Ready(Struct, tag=True):
    games: list[str] | None
    """What the bot's GAMES names, if it has one."""
    libraries: list[str] = []
    """The installed modules that it had to import, because its server had not."""


class Complaint(Struct, tag=True):
    reason: Reason
    detail: str


@cache
def question_decoder(game: str) -> msgpack.Decoder[Any]:
    knowledge: Any = GAMES[game].knowledge
    return msgpack.Decoder(tuple[float, list[int], knowledge, tuple[int, int] | None])


def answer_for(move: Event) -> bytes:
    return f"{move}\n".encode()
