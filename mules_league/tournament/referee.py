"""The game loop: the one place where games are played, by bots in the sandbox or out of it and by people."""

from collections.abc import Sequence
from typing import Protocol

from mules_league.games import Event, State
from mules_league.games.protocol import Draw
from mules_league.games.record import Forfeit, ends_early
from mules_league.sandbox.wire import Fault
from mules_league.tournament.luck import bot_seed, luck


class Player(Protocol):
    """Either method forfeits the game by raising a Fault."""

    def begin(self, seat: int, seed: int) -> None: ...

    def choose(self, state: State) -> Event: ...


class StandIn:
    """Moves at random, for a seat that forfeited and as the opponent in trial games."""

    def begin(self, seat: int, seed: int) -> None:
        self._draw = luck(str(seed))

    def choose(self, state: State) -> Event:
        return state.legal_moves[int(self._draw() * len(state.legal_moves))]


def referee(state: State, players: Sequence[Player], dice: Draw, seed: str, forfeits: list[Forfeit]) -> list[Forfeit]:
    """Play `state` to its end, adding to `forfeits` as they happen. `seed` is for the players' generators."""
    choosers = [player.choose for player in players]

    def forfeit(seat: int, fault: Fault) -> None:
        forfeits.append(Forfeit(seat, fault.reason, fault.detail, len(state.codes)))
        stand_in = StandIn()
        stand_in.begin(seat, bot_seed(f"{seed}/{seat}/stand-in"))
        choosers[seat] = stand_in.choose

    for seat, player in enumerate(players):
        try:
            player.begin(seat, bot_seed(f"{seed}/{seat}"))
        except Fault as fault:
            forfeit(seat, fault)

    apply = state.apply
    stopped = ends_early(state.seats, forfeits)
    while not (state.is_over or stopped):
        to_move = state.to_move
        if to_move is None:
            apply(state.throw(dice))
        elif len(state.legal_moves) == 1:
            apply(state.legal_moves[0])
        else:
            try:
                apply(choosers[to_move](state))
            except Fault as fault:
                forfeit(to_move, fault)
                stopped = ends_early(state.seats, forfeits)
    return forfeits
