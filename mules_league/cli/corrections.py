"""Commands that put things right."""

from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import league_of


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
    from mules_league.cli import output

    changed = league_of(ctx).void(match, tournament=tournament, undo=undo)
    what, words = (
        (f"Tournament {tournament}", f"--tournament {tournament}") if tournament else (f"Match {match}", match)
    )
    if changed:
        output.say(f"{what} counts again." if undo else f"{what} is void. To undo: league void {words} --undo")
    else:
        output.say(f"{what} is not void." if undo else f"{what} is void already.")


def rename(
    ctx: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A person or a bot.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new name.")],
    merge: Annotated[bool, typer.Option("--merge", help="OLD and NEW are one person: join their results.")] = False,
) -> None:
    """Rename a player, or merge two.

    \b
    Example:
      league rename bob Robert
      league rename Anne Ann --merge
    """
    from mules_league.cli import output

    old, new = league_of(ctx).rename(old, new, merge=merge)
    output.say(f"Merged {old} into {new}, and rated their games afresh." if merge else f"Renamed {old} to {new}.")


def retire(ctx: typer.Context, names: Annotated[list[str], typer.Argument(metavar="NAME")]) -> None:
    """Take bots out of tournaments. Their games stay.

    Submitting a bot again brings it back, and so does `league submit house-search` for a house bot.

    \b
    Example:
      league retire mybot house-random
    """
    from mules_league.cli import output

    for name, was_active in league_of(ctx).retire(*names):
        output.say(f"Retired {name}." if was_active else f"{name} was retired already.")
