"""Tournaments and ratings for Stubborn Mules and Run, Mule, Run."""

from typing import TYPE_CHECKING

from mules_league.errors import (
    ConflictError,
    InputError,
    LeagueError,
    NotFoundError,
    SandboxError,
    StoreError,
    UsageError,
)

if TYPE_CHECKING:
    from mules_league.league import League

__version__ = "0.2.0"
__all__ = [
    "ConflictError",
    "InputError",
    "League",
    "LeagueError",
    "NotFoundError",
    "SandboxError",
    "StoreError",
    "UsageError",
]


def __getattr__(name: str) -> object:
    """`League` loads SQLModel, which a bot's process and `league --help` do without."""
    if name != "League":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mules_league.league import League

    return League
