"""What a league's games are played with: the defaults, and the reading of a typed value."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

from msgspec import Struct, structs

from mules_league.errors import InputError
from mules_league.games import GAMES, Option
from mules_league.games.registry import BUILT_IN
from mules_league.names import game_named

BOTH = "both"
"""The two mule games. Another package's game is played only where it is named, so installing it changes nothing."""
MOST_SEATS = 6
REMOVED, KEPT = "removed", "kept"


class Settings(Struct, frozen=True):
    game: str = BOTH
    seats: int = 2
    games: int = 100
    time: float = 5.0
    load_time: float = 30.0
    memory: int = 512
    luck: str = REMOVED
    deadline: str = ""
    """For submissions to the server, with its offset from UTC. Empty for none."""
    of_games: dict[str, Any] = {}
    """The games' own settings, such as the track, where they have been set."""

    def changed(self, typed: Mapping[str, object]) -> Settings:
        """These settings with values as a user typed them. None leaves a setting as it is."""
        given = {setting_named(key): value for key, value in typed.items() if value is not None}
        return self.having({key: parse(key, str(value)) for key, value in given.items()})

    def having(self, values: Mapping[str, Any]) -> Settings:
        general = {key: value for key, value in values.items() if key in _GENERAL}
        of_games = {key: value for key, value in values.items() if key not in _GENERAL}
        return structs.replace(self, **general, of_games=self.of_games | of_games)

    def complete(self) -> Settings:
        """With the games' defaults written out, for a tournament to store."""
        games = {*BUILT_IN, *self.game_names}
        return structs.replace(self, of_games={key: self.value(key) for game in games for key in GAMES[game].settings})

    def identity(self) -> dict[str, Any]:
        """All that decides which games are played, and so goes into a tournament's seeds."""
        return {
            key: getattr(self, key) for key in _GENERAL if key not in ("luck", "deadline")
        } | self.complete().of_games

    @property
    def is_past_deadline(self) -> bool:
        return self.is_closed_at(datetime.now())

    def is_closed_at(self, moment: datetime) -> bool:
        return bool(self.deadline) and moment.astimezone() > moment_of(self.deadline)

    @property
    def removes_luck(self) -> bool:
        return self.luck == REMOVED

    @property
    def game_names(self) -> list[str]:
        return list(BUILT_IN) if self.game == BOTH else [self.game]

    def options(self, game: str) -> dict[str, Any]:
        """What the game's `Rules` take."""
        return {key: self.value(key) for key in GAMES[game].settings}

    def value(self, key: str) -> Any:
        if key in _GENERAL:
            return getattr(self, key)
        return self.of_games[key] if key in self.of_games else _default(key)

    def shown(self, key: str) -> Any:
        return _option(key).show(self.value(key))


def _game_or_both(text: str) -> str:
    return BOTH if text.lower() == BOTH else GAMES[game_named(text)].name


def _removed_or_kept(text: str) -> str:
    if text.lower() not in (REMOVED, KEPT):
        raise InputError(f"`luck` must be {REMOVED} or {KEPT}, not {text!r}.")
    return text.lower()


def moment_of(text: str) -> datetime:
    """In this machine's time zone, unless it names another. A day alone lasts until its end."""
    try:
        return datetime.fromisoformat(text if ":" in text else f"{text} 23:59:59").astimezone()
    except (ValueError, OverflowError):
        raise InputError(f"{text[:40]!r} is not a deadline. Write it like 2026-03-14 23:59.") from None


def _deadline(text: str) -> str:
    return "" if text.lower() in ("", "none") else moment_of(text).isoformat(" ", "seconds")


_DEFAULTS = Settings()
_GENERAL = {"game": Option("the game to play, or both", BOTH, _game_or_both)} | {
    key: Option.number(key, meaning, getattr(_DEFAULTS, key), least, most)
    for key, meaning, least, most in (
        ("seats", "players at a table", 2, MOST_SEATS),
        ("games", "games a table", 1, 10_000_000),
        ("time", "seconds of CPU per bot and game", 0.001, 3600),
        ("load_time", "seconds to import a bot", 0.1, 3600),
        ("memory", "MB per bot", 16, 1_000_000),
    )
}
_GENERAL["luck"] = Option("the dice's part in bots' results: removed or kept", REMOVED, _removed_or_kept)
_GENERAL["deadline"] = Option("when the server stops taking submissions", "none", _deadline, lambda at: at or "none")
_ALWAYS = _GENERAL | {key: option for game in BUILT_IN.values() for key, option in game.settings.items()}


def options() -> dict[str, Option]:
    """Every setting, by key."""
    found = dict(_ALWAYS)
    for game in GAMES.installed:
        settings: Mapping[str, Option] = {}
        with suppress(InputError):  # a game that does not load says so when it is played
            settings = GAMES[game].settings
        for key in settings.keys() & found.keys():
            raise InputError(f"The game {game!r} has a setting {key!r}, but that name is taken. Rename it there.")
        found |= settings
    return found


def setting_named(text: str) -> str:
    key = text.lower().replace("-", "_")
    if key not in _ALWAYS and key not in options():
        raise InputError(f"There is no setting {text!r}. The settings are {', '.join(options())}.")
    return key


def parse(key: str, text: str) -> Any:
    return _option(key).parse(text)


def _option(key: str) -> Option:
    return _ALWAYS.get(key) or options()[key]


@cache
def _default(key: str) -> Any:
    return parse(key, _option(key).default)
