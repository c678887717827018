"""Commands for a live ladder."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, keywords, league_of
from mules_league.errors import InputError


def serve(
    ctx: typer.Context,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N")] = 8000,
    title: Annotated[str, typer.Option(metavar="TEXT", help="The heading of every page.")] = "Mules League",
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Run a live ladder that entrants submit to.

    It plays whatever the round robin lacks, always in the sandbox, and shows the results as they come.

    \b
    Example:
      league serve --title "Spring Cup"
    """
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise InputError("The server needs FastAPI. Install the league with its extra: pip install '.[server]'")
    from mules_league.server import main

    main.serve(league_of(ctx, bars=False), **keywords(ctx))


def invite(
    ctx: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="A new name, a bot's, or a student's id.")
    ] = None,
    all: Annotated[bool, typer.Option("--all", help="Every student who has no token yet.")] = False,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="The same, after reading this roster.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's, such as cp1250.")] = None,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="The server's, for the links.")] = "http://127.0.0.1:8000",
    revoke: Annotated[bool, typer.Option("--revoke", help="End their tokens instead.")] = False,
    format: AsFormat = Format.table,
) -> None:
    """Give entrants a token and a private link.

    A token is shown only this once. Inviting someone again gives them a new one, and ends the old.

    \b
    Example:
      league invite ann bob
      league invite --roster class.csv --url https://league.example.org --format csv > links.csv
    """
    from mules_league.cli import output
    from mules_league.course.invitations import Invitation

    def as_lines(rows: list[Invitation]) -> None:
        for row in rows:
            output.say(f"{row.name}\n  link:  {row.link}\n  token: {row.token}", fold=False)

    output.show(league_of(ctx).invite(*names or (), **keywords(ctx, but="names")), Invitation, format, as_lines)
    if revoke:
        output.note("Their tokens and links no longer work. Their bots stay.")
