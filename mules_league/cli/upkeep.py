"""Commands that look after a league."""

from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, league_of
from mules_league.errors import LeagueError

_DIFFERENCES_SHOWN = 100


def void(
    ctx: typer.Context,
    match: Annotated[int | None, typer.Argument(metavar="MATCH", help="Its number, from `league matches`.")] = None,
    tournament: options.TournamentNumber = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
) -> None:
    """Take a match or a tournament out of the ratings.

    It stays on record, marked void.

    \b
    Example:
      league void 17
      league void --tournament 3 --undo
    """
    number = tournament or match
    if number is None or (tournament and match is not None):
        raise typer.BadParameter("name either a match or a --tournament.")
    from mules_league.cli import output
    from mules_league.store import corrections

    change = corrections.void_tournament if tournament else corrections.void_match
    what, words = (f"Tournament {number}", f"--tournament {number}") if tournament else (f"Match {number}", number)
    if not league_of(ctx).change(lambda session: change(session, number, not undo, output.track)):
        output.say(f"{what} is not void." if undo else f"{what} is void already.")
    else:
        output.say(f"{what} counts again." if undo else f"{what} is void. To undo: league void {words} --undo")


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
    from mules_league.cli import output
    from mules_league.settings import options, parse, setting_named
    from mules_league.store.config import change_setting, settings_of

    league, keys = league_of(ctx), list(options()) if key is None else [setting_named(key)]
    if value is not None:
        parsed = parse(keys[0], value)
        with league.write() as session:
            change_setting(session, keys[0], parsed)
    with league.read() as session:
        settings = settings_of(session)
    rows = [{"key": key, "value": settings.shown(key), "meaning": options()[key].meaning} for key in keys]
    if format is Format.table:
        output.table(["Setting", "Value", "Meaning"], [list(row.values()) for row in rows])
    else:
        output.as_data(rows, format, rows[0])


def doctor(format: AsFormat = Format.table) -> None:
    """Try each guard of the sandbox on this machine.

    \b
    Example:
      league doctor
    """
    from mules_league.arena.doctor import Guard, examine
    from mules_league.cli import output

    guards, landlock = examine()
    if format is Format.table:
        output.table(["A bot tries to", "The guard"], [(guard.against, guard.status) for guard in guards])
    else:
        output.as_data(guards, format, Guard.__annotations__)
    if any(guard.status == "FAILS" for guard in guards):
        raise LeagueError("Not every guard holds. Do not run strangers' bots on this machine.")
    output.note(
        "The sandbox holds, with seccomp and Landlock."
        if landlock
        else "The sandbox holds, with seccomp alone. Without Landlock, bots cannot read their data files."
    )


def verify(
    ctx: typer.Context,
    repair: Annotated[
        bool, typer.Option("--repair", help="First rebuild standings and ratings from the matches.")
    ] = False,
) -> None:
    """Referee every stored game again, and check the ratings.

    \b
    Example:
      league verify
    """
    from mules_league.cli import output
    from mules_league.store import matches, verify
    from mules_league.text import counted

    league, found = league_of(ctx), 0
    if not league.exists:
        raise LeagueError(f"There is no league in {league.home} to verify. Name its folder with --home.")
    if repair:
        league.change(lambda session: verify.repair(session, output.track))
    with league.read() as session:
        for found, difference in enumerate(verify.differences(session, output.track), 1):
            if found <= _DIFFERENCES_SHOWN:
                output.say(difference)
        if found:
            raise LeagueError(
                f"Found {counted(found, 'difference')}. --repair mends standings and ratings; a wrong match needs "
                "`league void` or a backup."
            )
        output.say(f"All is in order: {counted(matches.count(session), 'match', 'matches')}, standings and ratings.")


def backup(ctx: typer.Context, file: Annotated[Path, typer.Argument(metavar="FILE", help="The new file.")]) -> None:
    """Write a consistent copy of the league, even during a run.

    To use the copy, put it in an empty folder as league.db and pass that folder as --home.

    \b
    Example:
      league backup spring.db
    """
    from mules_league.cli import output

    league_of(ctx).backup(file)
    output.say(f"Wrote {file}.")
