"""Commands for a class."""

from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, NoSandbox, keywords, league_of


def collect(
    ctx: typer.Context,
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="The course system's zip, or a folder.")],
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A sheet with each student's id, name and perhaps nickname.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's, such as cp1250.")] = None,
    due: Annotated[
        str | None, typer.Option(metavar="TIME", help="For Gradescope: the deadline, like '2026-03-14 23:59'.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show who was found. Run and store nothing.")] = False,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Enter a whole class from Canvas, Moodle or Gradescope.

    A folder with a subfolder or a repository for each student works too. Collect again as often as you like: only
    changed code makes a new version.

    \b
    Example:
      league collect submissions.zip --dry-run
      league collect submissions.zip --roster class.csv --format csv > verdicts.csv
    """
    from mules_league.cli import course_view, output
    from mules_league.course.collecting import Collected

    rows = league_of(ctx).collect(**keywords(ctx))
    output.show(rows, Collected, format, course_view.collected)
    course_view.sum_up(rows, dry_run)


def source(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A bot, or name@version.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write out a stored bot's files.

    \b
    Example:
      league source mybot@2 appeal
    """
    from mules_league.cli import output

    for file in league_of(ctx).source(name, folder):
        output.say(f"Wrote {file}")


def feedback(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Made if need be.")],
    tournament: options.TournamentNumber = None,
) -> None:
    """Write each student a private report to hand back.

    It has their verdict, standing, results by opponent, and their own bot's errors and output.

    \b
    Example:
      league feedback reports
    """
    from mules_league.cli import output
    from mules_league.text import counted

    output.say(f"Wrote {counted(len(league_of(ctx).feedback(folder, tournament=tournament)), 'report')} in {folder}.")
