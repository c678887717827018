"""Options that several commands share."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mules_league.errors import LeagueError

if TYPE_CHECKING:
    from mules_league.league import League


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def league_of(ctx: typer.Context, *, bars: bool = True) -> League:
    from mules_league.cli import output
    from mules_league.league import League

    return League(ctx.obj, progress=ctx.with_resource(output.ProgressBar()) if bars else None, notes=output.relay)


def keywords(ctx: typer.Context, *, but: str = "") -> dict[str, Any]:
    """The command's parameters, which are those of its method of League."""
    return {name: value for name, value in ctx.params.items() if name not in ("format", but)}


def one_game(text: str | None) -> str | None:
    from mules_league.names import game_named

    try:
        return None if text is None else game_named(text)
    except LeagueError as error:
        raise typer.BadParameter(error.message) from None


def _game_or_both(text: str | None) -> str | None:
    return text if text == "both" else one_game(text)


def setting(parameter: typer.CallbackParam, value: object) -> Any:
    from mules_league.settings import parse

    try:
        return None if value is None else parse(str(parameter.name), str(value))
    except LeagueError as error:
        raise typer.BadParameter(error.message) from None


def game_names() -> list[str]:
    from mules_league.games import GAMES

    return list(GAMES)


_GAME = "stubborn-mules, run-mule-run or an installed game"

AsFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print it.")]
OneGame = Annotated[
    str | None, typer.Option("--game", metavar="GAME", callback=one_game, autocompletion=game_names, help=f"{_GAME}.")
]
Games = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="GAME", callback=_game_or_both, autocompletion=game_names, help=f"{_GAME}; or both."
    ),
]
Seats = Annotated[int | None, typer.Option(metavar="N", callback=setting, help="Players at a table.")]
Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Repeat a run exactly. Default: 128 random bits.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Games at once. Default: one a core.")]
Time = Annotated[float | None, typer.Option(metavar="SECONDS", callback=setting, help="CPU time per bot and game.")]
Memory = Annotated[int | None, typer.Option(metavar="MB", callback=setting, help="Memory per bot.")]
Track = Annotated[
    int | None, typer.Option(metavar="N", callback=setting, help="Length of the Stubborn Mules track, 4 to 20.")
]
Board = Annotated[str | None, typer.Option(metavar="NAME|FILE", help="meadow, canyon or a board file.")]
Luck = Annotated[
    str | None, typer.Option(metavar="removed|kept", callback=setting, help="The dice's part in the bots' results.")
]
Since = Annotated[str | None, typer.Option(metavar="DAY", help="Only games on or after this day, like 2026-03-14.")]
Until = Annotated[str | None, typer.Option(metavar="DAY", help="Only games on or before this day.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run bots unconfined. Only for bots that you trust.")]
TournamentNumber = Annotated[
    int | None, typer.Option("--tournament", metavar="T", min=1, max=10**18, help="A tournament's number.")
]
OnlyPeople = Annotated[bool, typer.Option("--people", help="Only people's.")]
