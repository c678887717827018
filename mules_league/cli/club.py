"""Commands for people's games."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, OneGame, keywords, league_of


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

    views.recorded(league_of(ctx).record(game, *result, date=date), format)


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


class Cells(StrEnum):
    scores = "scores"
    ranks = "ranks"


class Edited(StrEnum):
    replace_ = "replace"
    add = "add"


def import_(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV or xlsx, of up to 64 MB and a million rows.")],
    game: OneGame = None,
    dates: Annotated[DateOrder | None, typer.Option(help="The order of day, month and year.")] = None,
    cells: Annotated[Cells | None, typer.Option(help="What a column for each player holds. Default: scores.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Pass over it. Can be repeated.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook.")] = None,
    edited: Annotated[Edited | None, typer.Option(help="What to do with rows edited since an earlier import.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
) -> None:
    """Import a sheet of results: all that is new, or nothing.

    A sheet has either a row for each player (match, date, game, player, and rank or score), or a row for
    each match (date, game, and a column of scores for each player).

    \b
    Example:
      league import club.csv --dry-run
      league import club.xlsx --game run-mule-run --dates dmy
    """
    from mules_league.cli import output
    from mules_league.text import counted

    done = league_of(ctx).import_sheet(**keywords(ctx, but="ignore"), ignore=ignore or ())
    for remark in done.notes:
        output.note(remark)
    replaced = f", {done.replaced:,} replaced" if done.replaced else ""
    summary = f"{counted(done.added, 'new match', 'new matches')}{replaced}; {done.known:,} in the league already."
    output.say(f"Would import {summary} Nothing was changed." if dry_run else f"Imported {summary}")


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
    no_sandbox: options.NoSandbox = False,
) -> None:
    """Play in the terminal, against bots or each other.

    A finished game is recorded and rated. Type q to leave, which records nothing.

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
