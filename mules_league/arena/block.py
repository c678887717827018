"""The unit of work: some deals at one table. It is plain data, and gives the same result on any worker."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from mules_league.arena.referee import Chooser, referee
from mules_league.arena.sandboxed_bot import Usage, seated
from mules_league.arena.seeds import draws
from mules_league.games.protocol import shuffled
from mules_league.games.record import LUCK_UNITS, Reason, Record
from mules_league.sandbox.launcher import Launcher
from mules_league.sandbox.wire import Conditions, Fault
from mules_league.settings import Settings


def conditions_for(game: str, settings: Settings, sandboxed: bool, seats: int | None = None) -> Conditions:
    options, seats = settings.options(game), seats or settings.seats
    return Conditions(game, seats, options, settings.time, settings.load_time, settings.memory, sandboxed)


class _Benched:
    def begin(self, seat: int, seed: int) -> Chooser:
        raise Fault(Reason.TIMEOUT, "benched: it forfeits its games unplayed")


class Played(Struct, array_like=True):
    seating: list[int]
    """Who sat in each seat, as an index into the block's bots."""
    record: Record
    luck: list[int] | None = None
    """By seat, in LUCK_UNITS: the chance to win that the dice gave it, over what they give on average."""


class BlockResult(Struct):
    games: list[Played]
    """Deal by deal, each deal once for every rotation of the seats."""
    usage: list[Usage]


class Block(Struct, tag=True):
    """One table of bots, and some deals to play once for each rotation of the seats."""

    conditions: Conditions
    bots: list[str]
    """The keys of their sources."""
    seed: str
    deals: int
    benched: list[int] = []
    measure_luck: bool = False

    def run(self, launcher: Launcher, on_game: Callable[[], None]) -> BlockResult:
        rules, seats = self.conditions.rules(), self.conditions.seats
        draw = draws(self.seed)
        # Who follows whom matters, so each deal has its own order round the table.
        deals = [(rules.deal(draw), shuffled(range(seats), draw)) for _ in range(self.deals)]
        usage = [Usage() for _ in self.bots]
        games = {}
        for rotation in range(seats):
            # Fresh processes, so that no bot meets a deal that it could remember.
            with seated(launcher, self.bots, self.conditions, usage) as bots:
                for index in self.benched:
                    bots[index] = _Benched()
                for number, (deal, order) in enumerate(deals):
                    seating = order[rotation:] + order[:rotation]
                    state, seed = rules.start(deal), f"{self.seed}/{number}"
                    forfeits = referee(state, [bots[index] for index in seating], draws(seed), f"{seed}/{rotation}")
                    games[number, rotation] = Played(seating, Record.of(deal, state, forfeits))
                    on_game()
        in_order = [games[key] for key in sorted(games)]
        if self.measure_luck and (model := rules.luck_model()):
            for played, luck in zip(in_order, model.luck([played.record for played in in_order]), strict=True):
                played.luck = [round(LUCK_UNITS * part) for part in luck]
        return BlockResult(in_order, usage)
