"""The list of commands, and the options that come before any of them."""

from collections.abc import Callable
from inspect import getdoc
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from mules_league import __version__
from mules_league.cli import authoring, bots, club, corrections, course, results, serving, tournaments, upkeep

GROUPS: dict[str, dict[str, Callable[..., None]]] = {
    "Running a contest": {
        "submit": bots.submit,
        "collect": course.collect,
        "run-tournament": tournaments.run_tournament,
        "bench": tournaments.bench,
        "standings": tournaments.standings,
        "tournaments": tournaments.tournaments,
        "feedback": course.feedback,
        "source": course.source,
        "retire": corrections.retire,
    },
    "A live ladder": {
        "serve": serving.serve,
        "invite": serving.invite,
    },
    "Reading the results": {
        "leaderboard": results.leaderboard,
        "show": results.show,
        "matches": results.matches,
        "replay": authoring.replay,
        "export": results.export,
        "site": results.site,
    },
    "Writing a bot": {
        "new-bot": authoring.new_bot,
        "compare": authoring.compare,
        "analyse": authoring.analyse,
    },
    "Keeping a club": {
        "play": club.play,
        "record": club.record,
        "import": club.import_,
        "imports": club.imports,
        "rename": corrections.rename,
    },
    "Looking after the league": {
        "void": corrections.void,
        "config": upkeep.config,
        "doctor": upkeep.doctor,
        "verify": upkeep.verify,
        "backup": upkeep.backup,
        "restore": upkeep.restore,
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """By who needs them."""
        width = max(map(len, COMMANDS))
        for title, group in GROUPS.items():
            with formatter.section(title):
                room = formatter.width - width - 4
                formatter.write_dl([(name.ljust(width), _summary(name, room)) for name in group])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Take --home after the command too."""
        home, others = _home_apart(args)
        return super().parse_args(ctx, home + others)


def _summary(name: str, room: int) -> str:
    return TyperCommand(name, help=getdoc(COMMANDS[name])).get_short_help_str(room)


def _home_apart(args: list[str]) -> tuple[list[str], list[str]]:
    for at, word in enumerate(args[: args.index("--")] if "--" in args else args):
        end = at + (2 if word == "--home" else 1)
        if word.partition("=")[0] == "--home" and end <= len(args):
            return args[at:end], args[:at] + args[end:]
    return [], args


def app_for(args: list[str]) -> typer.Typer:
    """Typer inspects every command that it is given, which takes time. So it gets only those that are needed."""
    app = typer.Typer(
        cls=_Commands,
        callback=league,
        no_args_is_help=True,
        rich_markup_mode=None,  # Rich's help would take longer to load than all the rest
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    _, others = _home_apart(args)
    if others not in (["--help"], ["-h"]):
        for name in COMMANDS.keys() & others[:1] or COMMANDS:
            app.command(name)(COMMANDS[name])
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mules-league {__version__}")
        raise typer.Exit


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
