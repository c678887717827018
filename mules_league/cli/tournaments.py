"""Commands that run tournaments and report on them."""

import shlex
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, keywords, league_of
from mules_league.errors import LeagueError


def run_tournament(
    ctx: typer.Context,
    game: options.Games = None,
    seats: options.Seats = None,
    games: Annotated[int | None, typer.Option(metavar="N", callback=options.setting, help="Games a table.")] = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    time: options.Time = None,
    memory: options.Memory = None,
    track: options.Track = None,
    board: options.Board = None,
    luck: options.Luck = None,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,..",
            help="An unrated friendly among just these; A,A plays A against itself. Quote a name that has a comma.",
        ),
    ] = None,
    challenger: Annotated[str | None, typer.Option(metavar="NAME", help="Only the tables with this bot.")] = None,
    top_up: Annotated[bool, typer.Option("--top-up", help="Only the games that the round robin still lacks.")] = False,
    settle: Annotated[
        int | None, typer.Option(metavar="N", help="A final: play on until the order of the first N is settled.")
    ] = None,
    max_games: Annotated[
        int | None, typer.Option(metavar="N", help="Caps a final's rounds (10,000 a game by default) or a top-up.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the latest unfinished tournament.")] = False,
    cluster: options.Cluster = None,
    no_sandbox: options.NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Play a rated round robin among all active bots.

    What no option sets comes from `league config`. Ctrl-C keeps the games that are finished.

    \b
    Example:
      league run-tournament
      league run-tournament --game run-mule-run --seats 4 --games 400
      league run-tournament --top-up
      league run-tournament --settle 3
    """
    from mules_league.cli import output, standings_view
    from mules_league.tournament.stopping import RESUME, Stopped

    league = league_of(ctx)
    try:
        found = league.run_tournament(**keywords(ctx))
    except Stopped as stop:
        output.note(f"{stop} To go on:\n  {_resume_command(ctx)}")
        raise typer.Exit(130) from None
    except LeagueError as error:
        raise type(error)(error.message.replace(f" {RESUME}", f"\n  {_resume_command(ctx)}")) from None
    standings_view.show(league, found, format)


def _resume_command(ctx: typer.Context) -> str:
    words = ["league", *(["--home", str(ctx.obj)] if ctx.obj else []), "run-tournament", "--resume"]
    for option in ("jobs", "cluster"):
        if ctx.params[option]:
            words += [f"--{option}", str(ctx.params[option])]
    return shlex.join([*words, "--no-sandbox"] if ctx.params["no_sandbox"] else words)


def bench(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A bot in the tournament.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it play again from here on.")] = False,
) -> None:
    """Take a bot out of a running or stopped tournament.

    It forfeits the rest of its games unplayed. A run that is under way notices within a second.

    \b
    Example:
      league bench slowbot
    """
    from mules_league.cli import output

    number = league_of(ctx).bench(name, undo=undo).tournament
    output.say(
        f"{name} plays on in tournament {number}." if undo else f"{name} forfeits the rest of tournament {number}."
    )


def standings(
    ctx: typer.Context,
    tournament: Annotated[
        int | None, typer.Argument(metavar="TOURNAMENT", help="Its number. Default: the latest.")
    ] = None,
    format: AsFormat = Format.table,
) -> None:
    """Show one tournament's table and head-to-head grid.

    As CSV it is a grade sheet, with a row for each entrant. The default then passes over friendlies.

    \b
    Example:
      league standings
      league standings 3 --format csv > grades.csv
    """
    from mules_league.cli import standings_view

    league = league_of(ctx)
    standings_view.show(league, league.standings(tournament, rated=format is Format.csv), format)


def tournaments(ctx: typer.Context, format: AsFormat = Format.table) -> None:
    """List the tournaments, with their settings and seeds.

    \b
    Example:
      league tournaments --format json
    """
    from mules_league.cli import output, views
    from mules_league.reports.tournaments import TournamentRow

    output.show(league_of(ctx).tournaments(), TournamentRow, format, views.tournaments)
