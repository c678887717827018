"""Running tournaments, and reporting on them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from mules_league.errors import UsageError
from mules_league.league.base import MOST_JOBS, Base, check_range
from mules_league.progress import SILENT
from mules_league.store import tournaments

if TYPE_CHECKING:
    from mules_league.reports.standings import Standings
    from mules_league.reports.tournaments import TournamentRow

_SETTLED = "The order is settled, or the cap allows no round"
_COMPLETE = "Nothing is missing from the round robin"


class Tournaments(Base):
    def run_tournament(
        self,
        *,
        seed: str | int | None = None,
        bots: str | Sequence[str] | None = None,
        challenger: str | None = None,
        top_up: bool = False,
        settle: int | None = None,
        max_games: int | None = None,
        resume: bool = False,
        jobs: int | None = None,
        cluster: str | None = None,
        no_sandbox: bool = False,
        **settings: object,
    ) -> Standings:
        """Play a round robin, and give its standings. Any setting, such as `games=100`, holds for this run alone.

        Ctrl-C stores the finished games, and then raises KeyboardInterrupt.
        """
        from mules_league.entry import house
        from mules_league.names import names_in
        from mules_league.reports.standings import standings
        from mules_league.store import plans
        from mules_league.tournament import planning
        from mules_league.tournament.coordinator import Coordinator
        from mules_league.workers.choice import open_pool

        check_range("--jobs", jobs, 1, MOST_JOBS)
        if cluster and jobs:
            raise UsageError("A cluster plays a game on each of its workers' threads, so leave out `--jobs`.")
        options = planning.RunOptions(
            settings,
            seed=None if seed is None else str(seed),
            bots=names_in(bots) if isinstance(bots, str) else bots,
            challenger=challenger,
            top_up=top_up,
            settle=settle,
            max_games=max_games,
            resume=resume,
            sandboxed=not no_sandbox,
        )
        database = self._database
        database.rehearse(lambda session: planning.decide(session, options, SILENT))
        with (
            database.tournament_lock(),
            closing(
                Coordinator(database, self._reporter, lambda: open_pool(jobs, cluster, self._reporter.note))
            ) as coordinator,
        ):
            with database.write() as session:
                house.install(session)
            with database.read() as session:  # planning can take seconds, in which others must be able to write
                tournament, plan, resumed = planning.decide(session, options, self._reporter)
                if idle := not (plan or resumed):
                    self._reporter.note(f"{_SETTLED if settle else _COMPLETE}, so nothing was played.", "heading")
                    # It may be stored all the same, since the grade sheet and the site follow the latest.
                    if not planning.changes_the_standings(session, tournament):
                        return standings(session, tournament)
            with database.write() as session:
                if not resumed:
                    plans.add_tournament(session, tournament, plan)
                tournament = tournaments.get(session, tournament.id)
                tournament.sandboxed &= options.sandboxed
            if not idle:
                coordinator.run(tournament, options.sandboxed)
        return self.standings(tournament.id)

    def standings(self, tournament: int | None = None, *, rated: bool = False) -> Standings:
        """One tournament's table: by default the latest's, or with `rated` that of the latest that is no friendly.

        `grade_sheet` gives what the command prints as CSV.
        """
        from mules_league.reports.standings import standings

        with self._database.read() as session:
            return standings(session, tournaments.get(session, tournament, rated=rated))

    def tournaments(self) -> list[TournamentRow]:
        """The latest first."""
        from mules_league.reports.tournaments import TournamentRow

        with self._database.read() as session:
            return [TournamentRow.of(tournament) for tournament in reversed(tournaments.every(session))]

    def bench(self, name: str, *, undo: bool = False) -> TournamentRow:
        """Take a bot out of the tournament that runs or waits to be resumed: it forfeits the rest unplayed."""
        from mules_league.reports.tournaments import TournamentRow
        from mules_league.tournament.corrections import bench

        return TournamentRow.of(self._database.change(lambda session: bench(session, name, not undo)))
