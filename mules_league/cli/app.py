"""The list of commands, and the options that come before any of them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mules_league import __version__
from mules_league.cli import bots, club, results, tournaments, upkeep

COMMANDS: dict[str, Callable[..., None]] = {
    "submit": bots.submit,
    "run-tournament": tournaments.run_tournament,
    "leaderboard": results.leaderboard,
    "standings": tournaments.standings,
    "tournaments": tournaments.tournaments,
    "new-bot": bots.new_bot,
    "compare": bots.compare,
    "retire": bots.retire,
    "show": results.show,
    "matches": results.matches,
    "replay": results.replay,
    "export": results.export,
    "site": results.site,
    "play": club.play,
    "record": club.record,
    "import": club.import_,
    "rename": club.rename,
    "void": upkeep.void,
    "config": upkeep.config,
    "doctor": upkeep.doctor,
    "verify": upkeep.verify,
    "backup": upkeep.backup,
}


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Take --home after the command too."""
        for at, word in enumerate(args[: args.index("--")] if "--" in args else args):
            end = at + (2 if word == "--home" else 1)
            if word.partition("=")[0] == "--home" and end <= len(args):
                return super().parse_args(ctx, args[at:end] + args[:at] + args[end:])
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich's help would take longer to load than all the rest
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mules-league {__version__}")
        raise typer.Exit


@app.callback()
def league(
    ctx: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The league's folder. Default: $LEAGUE_HOME, else the nearest .league/."),
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Tournaments and ratings for Stubborn Mules and Run, Mule, Run.

    \b
    Example:
      league new-bot mybot.py
      league submit mybot.py
      league run-tournament
      league leaderboard
    """
    ctx.obj = home
