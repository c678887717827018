"""Commands for a bot's author."""

from pathlib import Path
from typing import Annotated

import typer

from mules_league.cli import options
from mules_league.cli.options import AsFormat, Format, NoSandbox, league_of
from mules_league.errors import LeagueError


def submit(
    ctx: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", readable=False, help="A .py file, or a folder with bot.py in it.")
    ],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Default: that of the file, or of a bot.py's folder.")
    ] = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Enter bots, after trial games in the sandbox.

    New source under a known name is a new version, which takes the old one's place.

    \b
    Example:
      league submit mybot.py
      league submit class/*/ --format csv > verdicts.csv
    """
    if name is not None and len(paths) > 1:
        raise typer.BadParameter("it names one bot, so give one path with it.", param_hint="--name")
    from mules_league.cli import output, views
    from mules_league.entry.admission import Verdict, submit

    with output.progress("Trial games", len(paths)) as advance:
        verdicts = submit(league_of(ctx), paths, name, not no_sandbox, advance)
    if format is Format.table:
        views.verdicts(verdicts)
    else:
        output.as_data(verdicts, format, Verdict.__annotations__)
    if any(verdict.version is None for verdict in verdicts):
        raise typer.Exit(1)


def new_bot(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The .py file, or the folder, to make.")],
) -> None:
    """Write a starter bot that plays both games.

    \b
    Example:
      league new-bot mybot.py
    """
    import shlex

    from mules_league.bots import STARTER
    from mules_league.cli import output

    file = path if path.suffix == ".py" else path / "bot.py"
    if file.exists() or file.is_symlink():
        raise LeagueError(f"{file} exists already. Choose another name.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(STARTER.read_bytes())
    output.say(f"Wrote {file}. Next: league submit {shlex.quote(str(path))}")


def retire(ctx: typer.Context, names: Annotated[list[str], typer.Argument(metavar="NAME")]) -> None:
    """Take bots out of tournaments. Their games stay.

    Submitting a bot again brings it back, and so does `league submit house-search` for a house bot.

    \b
    Example:
      league retire mybot house-random
    """
    from mules_league.cli import output
    from mules_league.store import players

    for bot, was_active in league_of(ctx).change(lambda session: [players.retire(session, name) for name in names]):
        output.say(f"Retired {bot.label}." if was_active else f"{bot.label} was retired already.")


def compare(
    ctx: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="A name, name@version or path.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Likewise.")],
    game: options.Games = None,
    margin: Annotated[
        float,
        typer.Option(
            metavar="SHARE", min=0.005, max=0.4, help="The least difference that matters: 0.05 is a score of 55%."
        ),
    ] = 0.05,
    max_games: Annotated[int, typer.Option(metavar="N", min=2, help="Give up, undecided, after this many.")] = 5000,
    seats: options.Seats = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    time: options.Time = None,
    memory: options.Memory = None,
    track: options.Track = None,
    board: options.Board = None,
    no_sandbox: NoSandbox = False,
    format: AsFormat = Format.table,
) -> None:
    """Is A better than B? Plays until it can tell.

    Nothing is stored or rated, and a path need not be submitted.

    \b
    Example:
      league compare mybot.py mybot@1
    """
    from mules_league.arena.block import conditions_for
    from mules_league.arena.seeds import new_seed
    from mules_league.cli import output, views
    from mules_league.games import GAMES
    from mules_league.store.config import settings_of
    from mules_league.tournament import compare

    typed = {"game": game, "seats": seats, "time": time, "memory": memory, "track": track, "board": board}
    with league_of(ctx).read() as session:
        settings = settings_of(session).changed(typed)
        pair = compare.contender(session, a), compare.contender(session, b)
    seed, results = new_seed() if seed is None else seed, []
    for name in compare.common_games(*pair, settings, not no_sandbox):
        table, title = conditions_for(name, settings, not no_sandbox), GAMES[name].title
        with output.progress(title, max_games, left="at most") as advance:
            for result in compare.compare(*pair, table, seed=seed, margin=margin, max_games=max_games, jobs=jobs):
                advance(result.games, f"{title}: A scores {result.score:.1%}")
        results.append(result)
        if format is Format.table:
            views.comparison(result)
    if format is not Format.table:
        output.as_data(results, format, compare.Comparison.__annotations__)
