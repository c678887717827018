"""The game loop: the one place where games are played, by bots in the sandbox or out of it and by people."""

from collections.abc import Callable, Sequence
from typing import Protocol

from mules_league.arena.seeds import bot_seeds, draws
from mules_league.games import Event, State
from mules_league.games.protocol import Draw
from mules_league.games.record import Forfeit, ends_early
from mules_league.sandbox.wire import Fault

Chooser = Callable[[State], Event]


class Agent(Protocol):
    def begin(self, seat: int, seed: int) -> Chooser:
        """Sit down for a new game. This and the Chooser forfeit it by raising a Fault."""


class StandIn:
    """Moves at random, for a seat that forfeited and as the opponent in trial games."""

    def begin(self, seat: int, seed: int) -> Chooser:
        draw = draws(str(seed))
        return lambda state: state.legal_moves[int(draw() * len(state.legal_moves))]


def referee(
    state: State, players: Sequence[Agent], dice: Draw, seed: str, on_forfeit: Callable[[Forfeit], None] | None = None
) -> list[Forfeit]:
    """Play `state` to its end. `seed` is for the players' own generators."""
    forfeits: list[Forfeit] = []
    seeds = bot_seeds(seed, 2 * len(players))  # the second half for stand-ins

    def forfeit(seat: int, fault: Fault) -> Chooser:
        forfeits.append(Forfeit(seat, fault.reason, fault.detail, len(state.codes)))
        if on_forfeit:
            on_forfeit(forfeits[-1])
        return StandIn().begin(seat, seeds[len(players) + seat])

    choosers = []
    for seat, player in enumerate(players):
        try:
            choosers.append(player.begin(seat, seeds[seat]))
        except Fault as fault:
            choosers.append(forfeit(seat, fault))
    if ends_early(state.seats, forfeits):
        return forfeits

    while not state.is_over:
        to_move = state.to_move
        if to_move is None:
            state.apply(state.throw(dice))
        elif len(state.legal_moves) == 1:
            state.apply(state.legal_moves[0])
        else:
            try:
                state.apply(choosers[to_move](state))
            except Fault as fault:
                choosers[to_move] = forfeit(to_move, fault)
                if ends_early(state.seats, forfeits):
                    break
    return forfeits
