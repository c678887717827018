"""A tournament under way, as its organiser sees it."""

import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from mules_league.cli import output
from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.text import counted
from mules_league.tournament.run import Coordinator


def resume_command(ctx: typer.Context) -> str:
    words = ["league", *(["--home", str(ctx.obj)] if ctx.obj else []), "run-tournament", "--resume"]
    for option in ("jobs", "cluster"):
        if ctx.params[option]:
            words += [f"--{option}", str(ctx.params[option])]
    return shlex.join(words + ["--no-sandbox"] * ctx.params["no_sandbox"])


def play(run: Coordinator, resume: str) -> None:
    with _stop_requests() as stopped:
        _announce(run)
        if not run.tournament.checked:
            with output.progress("Opening check", sum(map(len, run.tournament.entrants.values()))) as advance:
                run.opening_check(stopped, advance)
        for game, bot in sorted(run.benched):
            output.note(f"{run.bots[bot].label} is benched in {GAMES[game].title}: it always timed out.", "yellow")
        try:
            with output.progress("Playing", run.tournament.games, run.games_kept) as advance:
                run.play(stopped, advance)
        except LeagueError as error:
            raise LeagueError(f"{error}\nThe games stored so far are safe. To go on: {resume}") from None
    if run.tournament.games_done < run.tournament.games:
        output.note(f"Stopped, with {run.games_kept:,} of {run.tournament.games:,} games kept. To go on: {resume}")
        raise typer.Exit(130)


def _announce(run: Coordinator) -> None:
    tournament, schedule = run.tournament, run.schedule
    left = f", {tournament.games - run.games_kept:,} of them still to play" if run.games_kept else ""
    output.note(f"Tournament {tournament.id}: {counted(tournament.games, 'game')}{left}.", "bold")
    for game, tables in schedule.tables.items():
        selection = f" (a balanced selection of {tables.possible:,})" if len(tables) < tables.possible else ""
        output.note(
            f"  {GAMES[game].title}: {len(tournament.entrants[game])} bots, {counted(len(tables), 'table')} "
            f"of {tournament.settings.seats}{selection}, {schedule.games_a_table:,} games each"
        )
    if schedule.games_a_table != tournament.settings.games:
        output.note("  The games a table are rounded up, so that every deal is played from every seat.")


@contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """Turn signals into a request, which the coordinator honours between two transactions."""
    requests: list[int] = []
    wanted = [
        s for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if s != signal.SIGHUP or not signal.getsignal(s)
    ]
    before = {number: signal.signal(number, lambda number, _: requests.append(number)) for number in wanted}
    try:
        yield lambda: bool(requests)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
