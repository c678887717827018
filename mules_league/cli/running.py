"""A tournament under way, as its organiser sees it."""

import shlex
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import typer

from mules_league.cli import output
from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.store.database import League
from mules_league.text import counted
from mules_league.tournament import plan
from mules_league.tournament.coordinator import Coordinator
from mules_league.workers.choice import open_pool


def resume_command(ctx: typer.Context) -> str:
    words = ["league", *(["--home", str(ctx.obj)] if ctx.obj else []), "run-tournament", "--resume"]
    for option in ("jobs", "cluster"):
        if ctx.params[option]:
            words += [f"--{option}", str(ctx.params[option])]
    return shlex.join([*words, "--no-sandbox"] if ctx.params["no_sandbox"] else words)


def run(league: League, wishes: plan.Wishes, jobs: int | None, cluster: str | None, resume: str) -> int:
    """Gives the tournament's number."""
    league.rehearse(lambda session: plan.decide(session, wishes, note=lambda _: None))
    with league.tournament_lock(), closing(open_pool(jobs, cluster)) as pool:
        with league.write() as session:
            tournament = plan.decide(session, wishes, output.note)
        _play(Coordinator(league, tournament, pool, wishes.sandboxed), resume)
    return tournament.id


def _play(run: Coordinator, resume: str) -> None:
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
            raise LeagueError(f"{error.message}\nThe games stored so far are safe. To go on:\n  {resume}") from None
    if run.tournament.games_done < run.tournament.games:
        output.note(f"Stopped, with {run.games_kept:,} of {run.tournament.games:,} games kept. To go on:\n  {resume}")
        raise typer.Exit(130)


def _announce(run: Coordinator) -> None:
    tournament, schedule = run.tournament, run.schedule
    left = f", {tournament.games - run.games_kept:,} of them still to play" if run.games_kept else ""
    output.note(f"Tournament {tournament.id}: {counted(tournament.games, 'game')}{left}.", "bold")
    for game, tables in schedule.tables.items():
        output.note(
            f"  {GAMES[game].title}: {len(tournament.entrants[game])} bots, {counted(len(tables), 'table')} "
            f"of {tournament.settings.seats}, {schedule.games_a_table:,} games each"
        )
        if len(tables) < tables.possible:
            output.note(f"    These are a balanced selection of the {tables.possible:,} possible tables.")
    if schedule.games_a_table != tournament.settings.games:
        output.note("  The games a table are rounded up, so that every deal is played from every seat.")


@contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """Turn signals into a request, which the coordinator honours between two transactions."""
    requests: list[float] = []

    def request(*_: object) -> None:
        requests.append(time.monotonic())
        if requests[-1] > requests[0] + 1:  # asked again, while another command keeps the league locked
            raise KeyboardInterrupt

    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # unless under nohup
        signals.append(signal.SIGHUP)
    before = {number: signal.signal(number, request) for number in signals}
    try:
        yield lambda: bool(requests)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
