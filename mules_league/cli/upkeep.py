"""Commands that look after a league."""

from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli.options import AsFormat, Format, league_of
from mules_league.errors import SandboxError, StoreError


def config(
    ctx: typer.Context,
    key: Annotated[str | None, typer.Argument(metavar="KEY", help="The setting to show or change.")] = None,
    value: Annotated[str | None, typer.Argument(metavar="VALUE", help="Its new value.")] = None,
    format: AsFormat = Format.table,
) -> None:
    """Show or change this league's defaults.

    \b
    Example:
      league config
      league config time 2.5
    """
    from mules_league.cli import output, views
    from mules_league.league.upkeep import Setting

    output.show(league_of(ctx).config(key, value), Setting, format, views.settings)


def doctor(ctx: typer.Context, format: AsFormat = Format.table) -> None:
    """Try each guard of the sandbox on this machine.

    \b
    Example:
      league doctor
    """
    from mules_league.arena.doctor import Guard
    from mules_league.cli import output, views

    guards = league_of(ctx).doctor()
    output.show(guards, Guard, format, views.guards)
    if any(guard.status == "FAILS" for guard in guards):
        raise SandboxError("Not every guard holds. Do not run strangers' bots on this machine.")


def verify(
    ctx: typer.Context,
    repair: Annotated[bool, typer.Option("--repair", help="First rebuild all that follows from the matches.")] = False,
) -> None:
    """Referee every stored game again, and check the ratings.

    \b
    Example:
      league verify
    """
    from mules_league.cli import output
    from mules_league.text import counted

    result = league_of(ctx).verify(repair=repair)
    for difference in result.differences:
        output.say(difference)
    if result.found:
        raise StoreError(
            f"Found {counted(result.found, 'difference')}. `--repair` mends all that follows from the matches; a wrong "
            "match needs `league void` first, or `league restore`."
        )
    output.say(f"All is in order: {counted(result.matches, 'match', 'matches')}, standings and ratings.")


def backup(ctx: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="The new file.")]) -> None:
    """Write a consistent copy of the league, even during a run.

    `league restore` puts it back.

    \b
    Example:
      league backup spring.db
    """
    from mules_league.cli import output

    league_of(ctx).backup(file)
    output.say(f"Wrote {file}.")


def restore(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="From `league backup`.")]
) -> None:
    """Put a backup in the league's place.

    What the league held is kept beside it, in a file that can be restored in turn.

    \b
    Example:
      league restore spring.db
    """
    from mules_league.cli import output

    former = league_of(ctx).restore(file)
    output.say(f"Restored {file}." + (f" What the league held before is in {former}" if former else ""))
