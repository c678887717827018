"""Commands that enter bots."""

from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli.options import AsFormat, Format, NoSandbox, league_of


def submit(
    ctx: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH", readable=False, help="A .py file, a notebook, a folder, a zip, or name@version."
        ),
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Default: that of the file, or of a bot.py's folder.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Send it to this league's server, with the token in $LEAGUE_TOKEN."),
    ] = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Enter bots, after trial games in the sandbox.

    New source under a known name is a new version, which takes the old one's place. An earlier version, by
    its source or as name@version, becomes the active one again, with its games.

    \b
    Example:
      league submit mybot.py
      league submit mybot@2
      league submit class/*/ --format csv > verdicts.csv
    """
    from mules_league.cli import output, views
    from mules_league.entry.admission import Submission

    submissions = league_of(ctx).submit(*paths, name=name, to=to, no_sandbox=no_sandbox)
    output.show(submissions, Submission, format, views.submissions)
    if any(submission.version is None for submission in submissions):
        raise typer.Exit(1)
