"""Options that several commands share."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from mules_league.errors import LeagueError

if TYPE_CHECKING:
    from mules_league.store.database import League


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def league_of(ctx: typer.Context) -> League:
    from mules_league.store.database import League

    return League(ctx.obj)


def one_game(text: str | None) -> str | None:
    from mules_league.names import game_named

    try:
        return None if text is None else game_named(text)
    except LeagueError as error:
        raise typer.BadParameter(error.message) from None


def _game_or_both(text: str | None) -> str | None:
    return text if text == "both" else one_game(text)


def setting(parameter: typer.CallbackParam, value: float | None) -> float | None:
    from mules_league.settings import parse

    try:
        return None if value is None else parse(str(parameter.name), str(value))
    except LeagueError as error:
        raise typer.BadParameter(error.message) from None


def game_names() -> list[str]:
    from mules_league.games import GAMES

    return list(GAMES)


_GAME = "stubborn-mules or run-mule-run"

AsFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]
OneGame = Annotated[
    str | None, typer.Option("--game", metavar="GAME", callback=one_game, autocompletion=game_names, help=f"{_GAME}.")
]
Games = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="GAME", callback=_game_or_both, autocompletion=game_names, help=f"{_GAME}, or both."
    ),
]
Seats = Annotated[int | None, typer.Option(metavar="N", callback=setting, help="Players at a table.")]
Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Repeat a run exactly. Default: 128 random bits.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, max=1024, help="Games at once. Default: one a core.")]
Time = Annotated[float | None, typer.Option(metavar="SECONDS", callback=setting, help="CPU time per bot and game.")]
Memory = Annotated[int | None, typer.Option(metavar="MB", callback=setting, help="Memory per bot.")]
Track = Annotated[
    int | None, typer.Option(metavar="N", callback=setting, help="Length of the Stubborn Mules track, 4 to 20.")
]
Board = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="meadow, canyon or a board file.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run bots unconfined. Only for bots that you trust.")]
TournamentNumber = Annotated[
    int | None, typer.Option("--tournament", metavar="T", min=1, max=10**18, help="A tournament's number.")
]
OnlyPeople = Annotated[bool, typer.Option("--people", help="Only people's.")]
