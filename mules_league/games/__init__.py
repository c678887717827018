"""The games, and the types that a bot meets. No clock, and no heavy library."""

from mules_league.games.protocol import Colour, Event, IllegalMoveError, Option, Rules, State, View
from mules_league.games.registry import GAMES
from mules_league.games.run_mule_run.board import LEFT, RIGHT, Arrow, Board, Space
from mules_league.games.run_mule_run.rules import Card, Move, RunMuleRun, RunMuleRunState, RunMuleRunView, Stop
from mules_league.games.stubborn_mules.rules import (
    Home,
    Reroll,
    Roll,
    StubbornMules,
    StubbornMulesState,
    StubbornMulesView,
)

__all__ = [
    "GAMES", "LEFT", "RIGHT", "Arrow", "Board", "Card", "Colour", "Event", "Home", "IllegalMoveError", "Move",
    "Option", "Reroll", "Roll", "Rules", "RunMuleRun", "RunMuleRunState", "RunMuleRunView", "Space", "State", "Stop",
    "StubbornMules", "StubbornMulesState", "StubbornMulesView", "View",
]  # fmt: skip
