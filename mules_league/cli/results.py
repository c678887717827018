"""Commands that read results."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, OneGame, keywords, league_of


def leaderboard(
    ctx: typer.Context,
    game: OneGame = None,
    people: Annotated[bool, typer.Option("--people", help="Only people.")] = False,
    bots: Annotated[bool, typer.Option("--bots", help="Only bots.")] = False,
    all: Annotated[bool, typer.Option("--all", help="Also retired bots and earlier versions.")] = False,
    seats: Annotated[int | None, typer.Option(metavar="N", help="Rate just the games at tables of this size.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    format: AsFormat = Format.table,
) -> None:
    """Show the ratings, game by game.

    \b
    Example:
      league leaderboard
      league leaderboard --game run-mule-run --people --format csv
      league leaderboard --since 2026-09-01 --until 2026-12-31
    """
    from mules_league.cli import output, views
    from mules_league.reports.leaderboard import LeaderboardRow

    league = league_of(ctx)
    rows = league.leaderboard(**keywords(ctx))
    if not rows and (seats or since or until):
        output.note("No rated game fits.")
    elif not rows:
        lack = "Nobody here is rated yet" if league.exists else f"There is no league in {league.home} yet"
        output.note(f"{lack}. Start with `league submit` and `league run-tournament`, or `league record`.")
    output.show(rows, LeaderboardRow, format, views.leaderboard)


def show(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A person, a bot or name@version.")],
    format: AsFormat = Format.table,
) -> None:
    """Show a player's versions, curve, results and forfeits.

    As CSV it gives the results by opponent.

    \b
    Example:
      league show mybot
    """
    from mules_league.cli import output, profile_view

    found = league_of(ctx).show(name)
    if format is Format.table:
        profile_view.show(found)
    elif format is Format.json:
        output.as_json(found)
    else:
        rows = [(part.game, split.name, split.games, split.share) for part in found.games for split in part.opponents]
        output.as_csv(["game", "opponent", "games", "share"], rows)


def matches(
    ctx: typer.Context,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="A person, a bot or name@version.")] = None,
    game: OneGame = None,
    tournament: options.TournamentNumber = None,
    people: options.OnlyPeople = False,
    lost: Annotated[bool, typer.Option("--lost", help="Only those in which --player did not come first.")] = False,
    forfeited: Annotated[bool, typer.Option("--forfeited", help="Only those with a forfeit (by --player).")] = False,
    since: options.Since = None,
    until: options.Until = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many at most.")] = 20,
    format: AsFormat = Format.table,
) -> None:
    """List matches, the last entered first.

    \b
    Example:
      league matches --player mybot --lost --game stubborn-mules
    """
    from mules_league.cli import output, views
    from mules_league.reports.records import MatchSummary

    output.show(league_of(ctx).matches(**keywords(ctx)), MatchSummary, format, views.matches)


class ExportFormat(StrEnum):
    json = "json"
    csv = "csv"


def export(
    ctx: typer.Context,
    game: OneGame = None,
    tournament: options.TournamentNumber = None,
    people: options.OnlyPeople = False,
    format: Annotated[
        ExportFormat, typer.Option(case_sensitive=False, help="A JSON record a line, or a sheet for `import`.")
    ] = ExportFormat.json,
) -> None:
    """Print every match that is not void.

    \b
    Example:
      league export --game run-mule-run > games.jsonl
      league export --people --format csv > results.csv
    """
    from msgspec import json

    from mules_league.cli import output
    from mules_league.reports.records import SheetRow

    league = league_of(ctx, bars=not sys.stdout.isatty())
    if format is ExportFormat.csv:
        output.as_csv(SheetRow._fields, league.export_sheet(**keywords(ctx)))
    else:
        sys.stdout.buffer.writelines(json.encode(record) + b"\n" for record in league.export(**keywords(ctx)))


def site(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Made if need be.")],
    title: Annotated[str, typer.Option(metavar="TEXT", help="The heading of every page.")] = "Mules League",
    since: options.Since = None,
    until: options.Until = None,
) -> None:
    """Write the league as web pages, with replays.

    They open from disk or from any static host. Files in DIR that it did not write are left alone.

    \b
    Example:
      league site public --title "Spring Cup"
    """
    from mules_league.cli import output
    from mules_league.text import counted

    pages = league_of(ctx).site(**keywords(ctx))
    output.say(f"Wrote {counted(pages, 'page')}. Open {folder / 'index.html'}")
