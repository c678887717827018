"""One bot goes through a finished game again, so that its author can read what it prints at one move."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from mules_league.arena.sandboxed_bot import SandboxedBot, Usage
from mules_league.arena.seeds import bot_seeds
from mules_league.games import State
from mules_league.games.analysis import Decision
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.process import OUTPUT_KEPT
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import Conditions, Fault
from mules_league.text import printable


@dataclass
class Rerun:
    printed: str = ""
    is_cut: bool = False
    """Whether it may have printed more than is kept."""
    move: str | None = None
    """What it chose this time. None if it forfeited."""
    forfeit: str | None = None
    first_difference: int | None = None
    """The first earlier event at which it did not do as in the match."""


def rerun(source: Source, conditions: Conditions, seed: str, earlier: Sequence[Decision], state: State) -> Rerun:
    """Put its `earlier` decisions to the bot, and then `state`. `seed` is what the referee had for the players."""
    seat, found = state.to_move or 0, Rerun()
    own_seed = bot_seeds(seed, 2 * state.seats)[seat]
    process, asked_at = None, earlier[0].event if earlier else len(state.codes)
    with closing(Launcher()) as launcher, SandboxedBot(launcher, source.key(), conditions, Usage()) as bot:
        launcher.add(source.key(), source)
        try:
            process = bot.load(own_seed)
            choose = bot.begin(seat, own_seed)
            for asked_at, _, position, move in earlier:
                process.take_output()
                if choose(position) is not move and found.first_difference is None:
                    found.first_difference = asked_at
            asked_at = len(state.codes)
            process.take_output()
            found.move = str(choose(state))
        except Fault as fault:
            found.forfeit = f"{fault.reason} at event {asked_at}: {fault.detail}"
        output = process.take_output() if process else b""
    found.printed, found.is_cut = printable(output.decode(errors="replace")), len(output) == OUTPUT_KEPT
    return found
