"""Commands that read results."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, OneGame, league_of


def leaderboard(
    ctx: typer.Context,
    game: OneGame = None,
    people: Annotated[bool, typer.Option("--people", help="Only people.")] = False,
    bots: Annotated[bool, typer.Option("--bots", help="Only bots.")] = False,
    all_: Annotated[bool, typer.Option("--all", help="Also retired bots and earlier versions.")] = False,
    format: AsFormat = Format.table,
) -> None:
    """Show the ratings, game by game.

    \b
    Example:
      league leaderboard
      league leaderboard --game run-mule-run --people --format csv
    """
    from mules_league.cli import output, views
    from mules_league.reports.leaderboard import Row, leaderboard

    league = league_of(ctx)
    with league.read() as session:
        rows = leaderboard(session, game, people=people or not bots, bots=bots or not people, retired=all_)
    if not rows:
        lack = "Nobody here is rated yet" if league.exists else f"There is no league in {league.home} yet"
        output.note(f"{lack}. Start with `league submit` and `league run-tournament`, or `league record`.")
    if format is Format.table:
        views.leaderboard(rows)
    else:
        output.as_data(rows, format, Row.__annotations__)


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
    from mules_league.reports.profile import profile
    from mules_league.store import players

    with league_of(ctx).read() as session:
        found = profile(session, players.find(session, name), players.everyone(session))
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
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000, help="How many at most.")] = 20,
    format: AsFormat = Format.table,
) -> None:
    """List matches, the last entered first.

    \b
    Example:
      league matches --player mybot --lost --game stubborn-mules
    """
    if lost and player is None:
        raise typer.BadParameter("say who lost them, with --player.", param_hint="--lost")
    from mules_league.cli import output, views
    from mules_league.reports.records import SUMMARY_COLUMNS, Records
    from mules_league.store import matches, players, tournaments

    with league_of(ctx).read() as session:
        if tournament:
            tournaments.get(session, tournament)
        seated = [] if player is None else players.find_all(session, player)
        found = matches.latest(session, matches.Filter(seated, game, tournament, people, lost, forfeited), limit + 1)
        rows = list(map(Records(session).summary, found[:limit]))
    if format is Format.table:
        views.matches(rows)
    else:
        output.as_data(rows, format, SUMMARY_COLUMNS)
    if len(found) > limit:
        output.note(f"These are the last {limit:,}. --limit shows more, and `league export` all.", "dim")


def replay(
    ctx: typer.Context,
    match: Annotated[int, typer.Argument(metavar="MATCH", help="Its number, from `league matches`.")],
    step: Annotated[bool, typer.Option("--step", help="Wait for Enter after each turn.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained page instead.")] = None,
) -> None:
    """Draw a stored game, turn by turn.

    \b
    Example:
      league replay 17 --step
      league replay 17 --html final.html
    """
    from mules_league.cli import output, terminal_game
    from mules_league.reports.replay import replay_of

    with league_of(ctx).read() as session:
        replayed = replay_of(session, match)
    if html is None:
        terminal_game.show_replay(replayed, step)
    else:
        from mules_league.site.build import write_replay

        write_replay(replayed, html)
        output.say(f"Wrote {html}.")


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
    from mules_league.reports.records import SHEET_COLUMNS, Records
    from mules_league.store import matches, tournaments

    with league_of(ctx).read() as session:
        if tournament:
            tournaments.get(session, tournament)
        where = matches.Filter(game=game, tournament=tournament, people=people, void=False).conditions()
        records, games = Records(session), matches.stream(session, *where)
        if not sys.stdout.isatty():
            games = output.track(games, matches.count(session, *where), "Exporting")
        if format is ExportFormat.csv:
            output.as_csv(SHEET_COLUMNS, records.sheet_rows(games))
        else:
            sys.stdout.buffer.writelines(json.encode(records.record(match)) + b"\n" for match in games)


def site(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Made if need be.")],
    title: Annotated[str, typer.Option(metavar="TEXT", help="The heading of every page.")] = "Mules League",
) -> None:
    """Write the league as web pages, with replays.

    They open from disk or from any static host. Files in DIR that it did not write are left alone.

    \b
    Example:
      league site public --title "Spring Cup"
    """
    from mules_league.cli import output
    from mules_league.site.build import build_site
    from mules_league.text import counted, printable

    with league_of(ctx).read() as session:
        pages = build_site(session, folder, printable(title), output.track)
    output.say(f"Wrote {counted(pages, 'page')}. Open {folder / 'index.html'}")
