"""The rules of both games, and the types that a bot meets. No I/O and no clock."""

from mules_league.games.board import LEFT, RIGHT, Arrow, Board, Space
from mules_league.games.protocol import Colour, Event, IllegalMoveError, Rules, State, View
from mules_league.games.run_mule_run import Card, Move, RunMuleRun, RunMuleRunState, RunMuleRunView, Stop
from mules_league.games.stubborn_mules import Home, Reroll, Roll, StubbornMules, StubbornMulesState, StubbornMulesView

GAMES: dict[str, type[Rules]] = {game.name: game for game in (StubbornMules, RunMuleRun)}

__all__ = [
    "GAMES", "LEFT", "RIGHT", "Arrow", "Board", "Card", "Colour", "Event", "Home", "IllegalMoveError", "Move",
    "Reroll", "Roll", "Rules", "RunMuleRun", "RunMuleRunState", "RunMuleRunView", "Space", "State", "Stop",
    "StubbornMules", "StubbornMulesState", "StubbornMulesView", "View",
]  # fmt: skip
