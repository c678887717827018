"""Commands that run tournaments and report on them."""

import csv
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, league_of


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
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,..", help="An unrated friendly among just these. Put a name with a comma in double quotes."
        ),
    ] = None,
    challenger: Annotated[str | None, typer.Option(metavar="NAME", help="Only the tables with this bot.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the latest unfinished tournament.")] = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    no_sandbox: options.NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Play a rated round robin among all active bots.

    What no option sets comes from `league config`. Ctrl-C keeps the games that are finished.

    \b
    Example:
      league run-tournament
      league run-tournament --game run-mule-run --seats 4 --games 400
    """
    typed = {
        "game": game,
        "seats": seats,
        "games": games,
        "time": time,
        "memory": memory,
        "track": track,
        "board": board,
    }
    if resume and any(value is not None for value in (*typed.values(), seed, bots, challenger)):
        raise typer.BadParameter("a tournament keeps its settings, so leave them out.", param_hint="--resume")
    if cluster and jobs:
        raise typer.BadParameter("a cluster plays a game on each of its workers' threads.", param_hint="--jobs")
    from mules_league.cli import running, views
    from mules_league.tournament.plan import Wishes

    friends = None
    if bots is not None:
        friends = [name for row in csv.reader(bots.splitlines(), skipinitialspace=True) for name in row if name]
    league, wishes = league_of(ctx), Wishes(typed, seed, friends, challenger, resume, sandboxed=not no_sandbox)
    views.standings(league, running.run(league, wishes, jobs, cluster, running.resume_command(ctx)), format)


def standings(
    ctx: typer.Context,
    tournament: Annotated[
        int | None, typer.Argument(metavar="TOURNAMENT", help="Its number. Default: the latest.")
    ] = None,
    format: AsFormat = Format.table,
) -> None:
    """Show one tournament's table and head-to-head grid.

    As CSV it is a grade sheet, with a row for each entrant.

    \b
    Example:
      league standings
      league standings 3 --format csv > grades.csv
    """
    from mules_league.cli import views

    views.standings(league_of(ctx), tournament, format)


def tournaments(ctx: typer.Context, format: AsFormat = Format.table) -> None:
    """List the tournaments, with their settings and seeds.

    \b
    Example:
      league tournaments --format json
    """
    from mules_league.cli import output
    from mules_league.reports.standings import TournamentRow, all_tournaments

    with league_of(ctx).read() as session:
        rows = all_tournaments(session)
    if format is not Format.table:
        output.as_data(rows, format, TournamentRow.__annotations__)
    elif not rows:
        output.note("This league has had no tournament yet. Start one with `league run-tournament`.")
    else:
        output.table(
            [">#", "Started", "Game", ">Seats", ">Bots", ">Games", "Status"],
            [(r.tournament, r.started[:16], r.game, r.seats, r.bots, f"{r.games:,}", r.status) for r in rows],
        )
