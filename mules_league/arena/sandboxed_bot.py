"""A sandboxed bot at the table, over any number of games."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from msgspec import Struct

from mules_league.arena.referee import Agent, Chooser
from mules_league.arena.seeds import bot_seeds
from mules_league.games import GAMES
from mules_league.games.record import Reason
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.process import LEAST_PATIENCE, BotProcess
from mules_league.sandbox.wire import Conditions, Fault
from mules_league.text import printable


class Usage(Struct):
    """What a bot used and printed. Unlike its records, this differs from run to run."""

    cpu: float = 0.0
    decisions: int = 0
    output: str = ""
    """The start of what it printed."""
    last_words: str = ""
    """The end of what it printed before its latest forfeit."""


class SandboxedBot:
    """An Agent whose process lasts from game to game, and is replaced after a forfeit."""

    def __init__(self, launcher: Launcher, key: str, conditions: Conditions, usage: Usage) -> None:
        self._launcher, self._key, self._conditions, self._usage = launcher, key, conditions, usage
        self._process: BotProcess | None = None
        self._owed = 0.0
        """Seconds of loading that its games have not yet paid for."""
        self.games: list[str] = []
        """The games that the bot enters, once it has loaded."""

    def load(self, seed: int) -> BotProcess:
        if self._process and self._process.failed:
            self.end_process()
        while self._process is None:
            bot = self._launcher.unpack(self._key)
            self._process = process = BotProcess(self._launcher, bot, self._conditions)
            try:
                ready = process.load(*bot_seeds(str(seed), 1))
            finally:
                self._owed = process.cost_to_load
            self.games = [game for game in GAMES if ready.games is None or game in ready.games]
            if self._launcher.learn(bot, ready.libraries):
                self.end_process()  # so that its first process is like all the later ones
        return self._process

    def begin(self, seat: int, seed: int) -> Chooser:
        """Each game pays for `time` of loading. A bot that could always load again would cost `load_time` a game."""
        self._owed -= max(self._conditions.time, LEAST_PATIENCE)
        if self._owed > 0 and self._process and self._process.failed:
            raise Fault(Reason.TIMEOUT, "sat this game out after a forfeit: it takes longer than `time` to load again")
        return self.load(seed).begin(seat, seed)

    def end_process(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.close()
        usage = self._usage
        usage.cpu += process.cpu_in_play
        usage.decisions += process.decisions
        usage.output = usage.output or printable(process.first_output.decode(errors="replace"))
        if process.failed:
            usage.last_words = printable(process.last_output.decode(errors="replace"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_process()


@contextmanager
def seated(
    launcher: Launcher, keys: Sequence[str], conditions: Conditions, usage: Sequence[Usage]
) -> Iterator[list[Agent]]:
    """The bots with these sources, each in a fresh process that ends with the block."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(SandboxedBot(launcher, key, conditions, used))
            for key, used in zip(keys, usage, strict=True)
        ]
