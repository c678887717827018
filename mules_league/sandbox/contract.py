"""What a bot must define and return, checked the same way in the sandbox and outside it."""

import random
import reprlib
import sys
from collections.abc import Callable, Sequence
from typing import Any

from mules_league.games import GAMES, Event, View
from mules_league.games.record import Reason
from mules_league.sandbox.wire import Fault

Choose = Callable[[View], Any]


def chooser_factory(module: object) -> Callable[[], Choose]:
    """What makes the bot's `choose` for each new game."""
    bot_class, choose = getattr(module, "Bot", None), getattr(module, "choose", None)
    if isinstance(bot_class, type) and callable(getattr(bot_class, "choose", None)):
        is_imported = bot_class.__module__ != getattr(module, "__name__", None)
        if not (is_imported and callable(choose)):  # then the bot's own function only makes use of it
            return lambda: bot_class().choose
    if callable(choose):
        return lambda: choose
    raise Fault(Reason.CRASH, "defines neither a function choose(view) nor a class Bot with choose(self, view)")


def games_entered(module: object) -> list[str] | None:
    games = getattr(module, "GAMES", GAMES)
    if games is GAMES:  # also when the bot imported the league's own GAMES
        return None
    names = [games] if isinstance(games, str) else games
    if not isinstance(names, list | tuple | set) or not names or any(str(name) not in GAMES for name in names):
        raise Fault(Reason.CRASH, f"GAMES is {reprlib.repr(games)}, but must list some of {', '.join(GAMES)}")
    return [game for game in GAMES if game in names]


def seed_generators(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed & 0xFFFF_FFFF)
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(seed)


def illegal(returned: object, legal_moves: Sequence[Event]) -> str:
    what = f"the move '{returned}'" if isinstance(returned, Event) else reprlib.repr(returned)
    if isinstance(returned, str):
        return f"returned the text {what}, but must return one of the objects in view.legal_moves"
    choices = ", ".join(map(str, legal_moves))
    return f"returned {what}, which is not one of view.legal_moves ({choices})"
