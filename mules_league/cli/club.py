"""Commands for people's games."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, OneGame, keywords, league_of
from mules_league.errors import UsageError


def record(
    ctx: typer.Context,
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME",
            callback=options.one_game,
            autocompletion=options.game_names,
            help="stubborn-mules or run-mule-run.",
        ),
    ],
    result: Annotated[
        list[str], typer.Argument(metavar="PLAYER", help="The finishing order, = joining a tie. Or NAME:SCORE each.")
    ],
    date: Annotated[str, typer.Option(metavar="DAY", help="When it was played, like 2026-03-14.")] = "today",
    new_game: Annotated[bool, typer.Option("--new-game", help="It corrects no void match, so it comes last.")] = False,
    format: AsFormat = Format.table,
) -> None:
    """Record a game that people played.

    In Stubborn Mules only the winner counts: the first name won, and the others tie.

    \b
    Example:
      league record run-mule-run ann bob=cy di
      league record run-mule-run ann:4 bob:2 --date 2026-03-14
    """
    from mules_league.cli import views

    views.recorded(league_of(ctx).record(game, *result, date=date, new_game=new_game), format)


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


class Cells(StrEnum):
    scores = "scores"
    ranks = "ranks"


class Newest(StrEnum):
    first = "first"
    last = "last"


class Edited(StrEnum):
    replace_ = "replace"
    add = "add"


Columns = list[str] | None


def import_(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, xlsx, xls or ods, of up to 64 MB.")],
    game: OneGame = None,
    date: Annotated[str | None, typer.Option(metavar="DAY", help="The day, for a sheet without dates.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="The order of day, month and year.")] = None,
    cells: Annotated[Cells | None, typer.Option(help="What a column for each player holds.")] = None,
    newest: Annotated[Newest | None, typer.Option(help="Where the newest games stand.")] = None,
    ignore: Annotated[Columns, typer.Option(metavar="COLUMN", help="Pass over it. Can be repeated.")] = None,
    player: Annotated[Columns, typer.Option(metavar="COLUMN", help="It is a player's. Can be repeated.")] = None,
    sheet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Which tab of a workbook: one at a time.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a text file, such as cp1250.")] = None,
    edited: Annotated[Edited | None, typer.Option(help="Void or keep matches that the sheet no longer has.")] = None,
    separate: Annotated[bool, typer.Option("--separate", help="It shares no game with other sheets.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before storing a new sheet.")] = False,
) -> None:
    """Import a sheet of results: all that is new, or nothing.

    A sheet can have a column of scores for each player; Player 1, Score 1 and so on; Winner and Loser; 1st, 2nd
    and so on; or a row for each player. It shows the first matches as they were read.

    \b
    Example:
      league import club.csv --dry-run
      league import club.xlsx --game run-mule-run --dates dmy
    """
    from mules_league.cli import imports_view, output

    if sheet and len(set(sheet)) > 1:
        raise UsageError("An import reads one tab. Run it once for each, with one `--sheet NAME`.")
    league = league_of(ctx)
    asked = keywords(ctx, but="yes")
    asked.update(ignore=ignore or (), player=player or (), sheet=sheet[0] if sheet else None)
    shown = False
    if not (yes or dry_run) and sys.stdin.isatty() and sys.stdout.isatty():
        rehearsed = league.import_sheet(**{**asked, "dry_run": True})
        if shown := rehearsed.first_time and rehearsed.added > 0:
            imports_view.preview(rehearsed)
            if not imports_view.agreed(rehearsed):
                output.say("Nothing was imported.")
                raise typer.Exit(1)
    done = league.import_sheet(**asked)
    if not shown:
        imports_view.preview(done)
    imports_view.summary(done, dry_run)


def imports(ctx: typer.Context, format: AsFormat = Format.table) -> None:
    """List the imports, with the numbers that `void --import` takes.

    \b
    Example:
      league imports
    """
    from mules_league.cli import imports_view, output
    from mules_league.club.imports import ImportRow

    output.show(league_of(ctx).imports(), ImportRow, format, imports_view.table)


def play(
    ctx: typer.Context,
    players: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PLAYER", help="People and bots by seat, perhaps after the game. Default: you and house-greedy."
        ),
    ] = None,
    game: OneGame = None,
    seed: options.Seed = None,
    track: options.Track = None,
    board: options.Board = None,
    new: Annotated[bool, typer.Option("--new", help="A name close to a bot's is a new person.")] = False,
    no_sandbox: options.NoSandbox = False,
) -> None:
    """Play in the terminal, against bots or each other.

    A finished game is recorded and rated. Type ? for how to win, or q to leave, which records nothing.

    \b
    Example:
      league play stubborn-mules ann house-search
      league play run-mule-run ann bob house-greedy
    """
    from mules_league.cli import output, terminal_game, views

    keyboard = terminal_game.Keyboard()
    try:
        changes = league_of(ctx).play(
            *players or (), choose=keyboard.choose, watch=keyboard.watch, **keywords(ctx, but="players")
        )
    except terminal_game.Quit:
        output.say("You left the game, so nothing was recorded.")
    else:
        views.recorded(changes, Format.table)
