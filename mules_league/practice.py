"""Games in your own process, with no sandbox and no limits: for pdb, a profiler and pytest."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType, SimpleNamespace

from mules_league.arena.referee import Chooser, referee
from mules_league.arena.seeds import draws
from mules_league.bots import HOUSE
from mules_league.games import GAMES, Event, IllegalMoveError, State
from mules_league.games.record import replay
from mules_league.names import game_named
from mules_league.sandbox import contract
from mules_league.sandbox.wire import Fault
from mules_league.settings import Settings

Bot = str | ModuleType | type | contract.Choose
_DEFAULTS = Settings()


def play_game(
    bots: Sequence[Bot],
    game: str | None = None,
    *,
    seed: int | str = 0,
    track: int | None = None,
    board: str | None = None,
    match: int | None = None,
    event: int | None = None,
    home: str | Path | None = None,
) -> State:
    """Play one game and give its final state. Whatever a bot raises reaches the caller.

    `bots` has one entry for each seat: a `choose` function, a `Bot` class, a module that defines either, or
    the name of a house bot. Name a `game`, or else a stored `match` to play on from after `event` events.
    By default that is where its first forfeit happened, or its start.
    """
    draw = draws(str(seed))
    if match is not None and game is None:
        state = _stored_position(match, event, home)
    elif game is not None and match is None:
        game = game_named(game)
        rules = GAMES[game](len(bots), _DEFAULTS.changed({"track": track, "board": board}).options(game))
        state = rules.start(rules.deal(draw))
    else:
        raise ValueError(f"name either a game ({' or '.join(GAMES)}) or a stored match")
    if len(bots) != state.seats:
        raise ValueError(f"match {match} has {state.seats} seats, so it takes {state.seats} bots")
    referee(state, [_OwnBot(bot) for bot in bots], draw, str(seed))
    return state


class _OwnBot:
    def __init__(self, bot: Bot) -> None:
        module: object = bot
        if isinstance(bot, str):
            if bot not in HOUSE:
                raise ValueError(f"{bot!r} is not one of {', '.join(HOUSE)}: import your own bot and pass the module")
            module = importlib.import_module(f"mules_league.bots.{HOUSE[bot].stem}")
        elif callable(bot):
            module = SimpleNamespace(Bot=bot) if isinstance(bot, type) else SimpleNamespace(choose=bot)
        try:
            self._new_chooser = contract.chooser_factory(module)
        except Fault as fault:
            raise TypeError(f"{bot!r} {fault.detail}") from None

    def begin(self, seat: int, seed: int) -> Chooser:
        contract.seed_generators(seed)
        choose = self._new_chooser()

        def checked_choice(state: State) -> Event:
            move: Event = choose(state.view(seat, _DEFAULTS.time))
            if not any(move is legal for legal in state.legal_moves):
                raise IllegalMoveError(f"seat {seat} {contract.illegal(move, state.legal_moves)}")
            return move

        return checked_choice


def _stored_position(number: int, event: int | None, home: str | Path | None) -> State:
    from mules_league.league import League  # slow to import, and most games need no league

    replayed = League(home).replay(number)
    rules, record = replayed.story.state.rules, replayed.record
    codes = record.codes
    if event is None:
        event = record.forfeits[0].event if record.forfeits else 0
    if not 0 <= event <= len(codes):
        raise ValueError(f"match {number} has {len(codes)} events, so there is no position after {event}")
    return replay(rules, record.deal, codes[:event])
