"""What a league's games are played with: the defaults, and the reading of a typed value."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field, structs

from mules_league.boards import read_board
from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.games.stubborn_mules import TRACKS
from mules_league.names import game_named

_MOST_SEATS = max(rules.table_sizes[-1] for rules in GAMES.values())
_NUMBERS: dict[str, tuple[type, float, float]] = {
    "seats": (int, 2, _MOST_SEATS),
    "games": (int, 1, 10_000_000),
    "time": (float, 0.001, 3600),
    "load_time": (float, 0.1, 3600),
    "memory": (int, 16, 1_000_000),
    "track": (int, TRACKS[0], TRACKS[-1]),
}
MEANINGS = {
    "game": "the game to play, or both",
    "seats": "players at a table",
    "games": "games a table",
    "time": "seconds of CPU per bot and game",
    "load_time": "seconds of CPU to import a bot",
    "memory": "MB per bot",
    "track": "length of the Stubborn Mules track",
    "board": "board of Run, Mule, Run",
}


class Settings(Struct, frozen=True):
    game: str = "both"
    seats: int = 2
    games: int = 100
    time: float = 5.0
    load_time: float = 30.0
    memory: int = 512
    track: int = 10
    board: dict[str, Any] = field(default_factory=lambda: read_board("meadow"))

    def changed(self, typed: Mapping[str, object]) -> Settings:
        """These settings with values as a user typed them. None leaves a setting as it is."""
        values = {key: parse(key, str(value)) for key, value in typed.items() if value is not None}
        return structs.replace(self, **values)

    @property
    def game_names(self) -> list[str]:
        return list(GAMES) if self.game == "both" else [self.game]

    def options(self, game: str) -> dict[str, Any]:
        """What the game's `Rules` take."""
        option = GAMES[game].option
        return {option: getattr(self, option)}

    def shown(self, key: str) -> object:
        return self.board["name"] if key == "board" else getattr(self, key)


def setting_named(text: str) -> str:
    key = text.lower().replace("-", "_")
    if key not in MEANINGS:
        raise LeagueError(f"There is no setting {text!r}. The settings are {', '.join(MEANINGS)}.")
    return key


def parse(key: str, text: str) -> Any:
    if key == "game":
        return "both" if text.lower() == "both" else game_named(text)
    if key == "board":
        return read_board(text)
    kind, least, most = _NUMBERS[key]
    try:
        if least <= kind(text) <= most:
            return kind(text)
    except ValueError:
        pass
    number = "a whole number" if kind is int else "a number"
    raise LeagueError(f"`{key}` ({MEANINGS[key]}) must be {number} from {least:,} to {most:,}, not {text!r}.")
