"""Commands for a bot's author."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, NoSandbox, keywords, league_of


def new_bot(
    ctx: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The .py file, or the folder, to make.")],
) -> None:
    """Write a starter bot that plays both games.

    \b
    Example:
      league new-bot mybot.py
    """
    from mules_league.cli import output

    output.say(f"Wrote {league_of(ctx).new_bot(path)}. Next: league submit {shlex.quote(str(path))}")


def compare(
    ctx: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="A name, name@version or path.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Likewise.")],
    game: options.Games = None,
    margin: Annotated[
        float,
        typer.Option(metavar="SHARE", help="The least difference that matters: 0.05 is a score of 55%."),
    ] = 0.05,
    max_games: Annotated[int, typer.Option(metavar="N", help="Give up, undecided, after this many.")] = 5000,
    seats: options.Seats = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    time: options.Time = None,
    memory: options.Memory = None,
    track: options.Track = None,
    board: options.Board = None,
    luck: options.Luck = None,
    keep: Annotated[bool, typer.Option("--keep", help="Store the games as a friendly, to replay them.")] = False,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Is A better than B? Plays until it can tell.

    Nothing is rated, and a path need not be submitted.

    \b
    Example:
      league compare mybot.py mybot@1
    """
    from mules_league.cli import comparison_view, output
    from mules_league.tournament.compare import Comparison

    output.show(league_of(ctx).compare(**keywords(ctx)), Comparison, format, comparison_view.comparisons)


def replay(
    ctx: typer.Context,
    match: Annotated[int, typer.Argument(metavar="MATCH", help="Its number, from `league matches`.")],
    event: Annotated[int, typer.Option(metavar="N", help="Start at the event with this number.")] = 0,
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each turn.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained page instead.")] = None,
) -> None:
    """Draw a stored game, turn by turn.

    \b
    Example:
      league replay 17 --step --event 40
      league replay 17 --html final.html
    """
    from mules_league.cli import output, terminal_game

    replayed = league_of(ctx).replay(match, event=event, html=html)
    if html is None:
        terminal_game.show_replay(replayed, step)
    else:
        output.say(f"Wrote {html}.")


def analyse(
    ctx: typer.Context,
    subject: Annotated[str, typer.Argument(metavar="MATCH|NAME", help="A match's number, a name or name@version.")],
    event: Annotated[int | None, typer.Option(metavar="N", help="Weigh every move at this event of the match.")] = None,
    printed: Annotated[
        bool, typer.Option("--printed", help="Play the bot up to that event again, and show what it prints there.")
    ] = False,
    game: options.OneGame = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="How many of the player's latest matches of each game. Default: 20.")
    ] = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Show where a match turned, or a bot's worst moves.

    \b
    Example:
      league analyse mybot
      league analyse 17
      league analyse 17 --event 41 --printed
    """
    from mules_league.cli import analysis_view

    analysis_view.show(league_of(ctx).analyse(**keywords(ctx)), format)
