"""Commands that put things right."""

import shlex
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import league_of


def void(
    ctx: typer.Context,
    matches: Annotated[list[int] | None, typer.Argument(metavar="MATCH", help="Numbers from `league matches`.")] = None,
    tournament: options.TournamentNumber = None,
    import_: Annotated[int | None, typer.Option("--import", metavar="N", help="As `league imports` has it.")] = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Disqualify it, with all its games.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
) -> None:
    """Take results out of the ratings, or disqualify a bot.

    They stay on record, marked void.

    \b
    Example:
      league void 17 18
      league void --import 2
      league void --bot mybot
      league void --tournament 3 --undo
    """
    from mules_league.cli import output

    changed = league_of(ctx).void(*matches or (), tournament=tournament, import_=import_, bot=bot, undo=undo)
    kind = "match" if matches else "tournament" if tournament else "bot" if bot else "import"
    named: list[object] = [*matches] if matches else [tournament or bot or import_]
    for which in dict.fromkeys(named):
        what, words = f"{kind.title()} {which}", which if matches else f"--{kind} {shlex.quote(str(which))}"
        if which in changed:
            output.say(f"{what} counts again." if undo else f"{what} is void. To undo: league void {words} --undo")
        else:
            output.say(f"{what} is not void." if undo else f"{what} is void already.")


def rename(
    ctx: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A person or a bot.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The new name.")],
    merge: Annotated[bool, typer.Option("--merge", help="OLD and NEW are one person: join their results.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Part the two again, after a merge.")] = False,
) -> None:
    """Rename a player, or merge two.

    \b
    Example:
      league rename bob Robert
      league rename Anne Ann --merge
      league rename Anne Ann --merge --undo
    """
    from mules_league.cli import output

    old, new = league_of(ctx).rename(old, new, merge=merge, undo=undo)
    if undo:
        output.say(f"Parted {old} from {new}, and rated their games afresh.")
    elif merge:
        words = shlex.join([old, new])
        output.say(f"Merged {old} into {new}, and rated their games afresh. To undo: league rename {words} --undo")
    else:
        output.say(f"Renamed {old} to {new}.")


def retire(
    ctx: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME")],
    undo: Annotated[bool, typer.Option("--undo", help="Bring people back now.")] = False,
) -> None:
    """Take bots or people off the leaderboard. Their games stay.

    A person returns with their next game. A bot plays in no tournament until it is submitted again, as with
    `league submit house-search` for a house bot.

    \b
    Example:
      league retire mybot house-random
      league retire ann
    """
    from mules_league.cli import output

    for name, was_active in league_of(ctx).retire(*names, undo=undo):
        if undo:
            output.say(f"{name} was not retired." if was_active else f"{name} is back.")
        else:
            output.say(f"Retired {name}." if was_active else f"{name} was retired already.")
