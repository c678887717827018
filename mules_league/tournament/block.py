"""The units of work. Each is plain data, and gives the same result on any worker."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from itertools import takewhile

from msgspec import Struct

from mules_league.games.protocol import shuffled
from mules_league.games.record import Forfeit, Reason, Record
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.wire import Fault, Table
from mules_league.settings import Settings
from mules_league.tournament.luck import bot_seeds, luck
from mules_league.tournament.referee import Chooser, Player, StandIn, referee
from mules_league.tournament.seat import SandboxedBot, Usage

TRIAL_GAMES = 4


def table_for(game: str, settings: Settings, sandboxed: bool, seats: int | None = None) -> Table:
    options, seats = settings.options(game), seats or settings.seats
    return Table(game, seats, options, settings.time, settings.load_time, settings.memory, sandboxed)


class _Benched:
    def begin(self, seat: int, seed: int) -> Chooser:
        raise Fault(Reason.TIMEOUT, "benched: it timed out in every game of the opening check")


class Played(Struct, array_like=True):
    seating: list[int]
    """Who sat in each seat, as an index into the block's bots."""
    record: Record


class BlockResult(Struct):
    games: list[Played]
    """Deal by deal, each deal once for every rotation of the seats."""
    usage: list[Usage]


class Block(Struct, tag=True):
    """One table of bots, and some deals to play once for each rotation of the seats."""

    table: Table
    bots: list[str]
    """The keys of their sources."""
    seed: str
    deals: int
    benched: list[int] = []

    def run(self, launcher: Launcher, on_game: Callable[[], None]) -> BlockResult:
        rules, seats = self.table.rules(), self.table.seats
        draw = luck(self.seed)
        # Who follows whom matters, so each deal has its own order round the table.
        deals = [(rules.deal(draw), shuffled(range(seats), draw)) for _ in range(self.deals)]
        usage = [Usage() for _ in self.bots]
        games = {}
        for rotation in range(seats):
            # Fresh processes, so that no bot meets a deal that it could remember.
            with ExitStack() as stack:
                bots: list[Player] = [
                    stack.enter_context(SandboxedBot(launcher, key, self.table, used))
                    for key, used in zip(self.bots, usage, strict=True)
                ]
                for index in self.benched:
                    bots[index] = _Benched()
                for number, (deal, order) in enumerate(deals):
                    seating = order[rotation:] + order[:rotation]
                    state, seed = rules.start(deal), f"{self.seed}/{number}"
                    forfeits = referee(state, [bots[index] for index in seating], luck(seed), f"{seed}/{rotation}")
                    games[number, rotation] = Played(seating, Record.of(deal, state, forfeits))
                    on_game()
        return BlockResult([games[key] for key in sorted(games)], usage)


class TrialResult(Struct):
    games: list[str]
    """The games that the bot enters; none if it did not load."""
    forfeit: Forfeit | None
    """Set if the bot failed the trial."""
    usage: Usage


class Trial(Struct, tag=True):
    """A few games of one bot against random moves, from different seats."""

    table: Table
    bots: list[str]
    seed: str
    opening_check: bool = False
    """If so, the bot fails only by timing out in every game. Otherwise any forfeit fails it."""

    def run(self, launcher: Launcher, on_game: Callable[[], None]) -> TrialResult:
        usage = Usage()
        with SandboxedBot(launcher, self.bots[0], self.table, usage) as bot:
            forfeits = (self._play(bot, number) for number in range(TRIAL_GAMES))
            if self.opening_check:
                timeouts = list(takewhile(lambda forfeit: forfeit and forfeit.reason is Reason.TIMEOUT, forfeits))
                failure = timeouts[-1] if len(timeouts) == TRIAL_GAMES else None
            else:
                failure = next(filter(None, forfeits), None)
        return TrialResult(bot.games, failure, usage)

    def _play(self, bot: SandboxedBot, number: int) -> Forfeit | None:
        rules, seat, seed = self.table.rules(), number % self.table.seats, f"{self.seed}/{number}"
        try:
            bot.load(*bot_seeds(seed, 1))
        except Fault as fault:
            return Forfeit(seat, fault.reason, fault.detail, 0)
        if self.table.game not in bot.games:
            return None
        players, draw = [bot if at == seat else StandIn() for at in range(rules.seats)], luck(seed)
        return next(iter(referee(rules.start(rules.deal(draw)), players, draw, seed)), None)


Task = Block | Trial
