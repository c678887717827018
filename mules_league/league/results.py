"""Reading results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mules_league.errors import UsageError
from mules_league.league.base import AnyPath, Base, Day, check_range, scope_of
from mules_league.names import game_named
from mules_league.reports.leaderboard import LeaderboardRow, leaderboard
from mules_league.settings import MOST_SEATS
from mules_league.store import matches, players, tournaments
from mules_league.store.tables import Match
from mules_league.text import printable

if TYPE_CHECKING:
    from mules_league.reports.profile import Profile
    from mules_league.reports.records import MatchRecord, MatchSummary, Records, SheetRow

T = TypeVar("T")


class Results(Base):
    def leaderboard(
        self,
        *,
        game: str | None = None,
        people: bool = False,
        bots: bool = False,
        all: bool = False,
        seats: int | None = None,
        since: Day | None = None,
        until: Day | None = None,
    ) -> list[LeaderboardRow]:
        """The ratings, game by game and the best first. With `seats`, `since` or `until`, those of just these games."""
        check_range("--seats", seats, 2, MOST_SEATS)
        scope, game = scope_of(since, until, seats), game and game_named(game)
        with self._database.read() as session:
            return leaderboard(session, game, scope, people=people or not bots, bots=bots or not people, retired=all)

    def show(self, name: str) -> Profile:
        """A player's versions, rating curves, results and latest forfeits."""
        from mules_league.reports.profile import Profiles

        with self._database.read() as session:
            return Profiles(session).of(players.find(session, name))

    def matches(
        self,
        *,
        player: str | None = None,
        game: str | None = None,
        tournament: int | None = None,
        people: bool = False,
        lost: bool = False,
        forfeited: bool = False,
        since: Day | None = None,
        until: Day | None = None,
        limit: int = 20,
    ) -> list[MatchSummary]:
        """The last entered first."""
        from mules_league.reports.records import Records

        if lost and player is None:
            raise UsageError("With `--lost`, say who lost them, by `--player NAME`.")
        check_range("--limit", limit, 1, 100_000)
        _, first, last = scope_of(since, until)
        with self._database.read() as session:
            if tournament is not None:
                tournaments.get(session, tournament)
            seated = [] if player is None else players.find_all(session, player)
            wanted = matches.Filter(
                seated, game and game_named(game), tournament, people, lost, forfeited, since=first, until=last
            )
            found = matches.latest(session, wanted, limit + 1)
            if len(found) > limit:
                self._reporter.note(f"These are the last {limit:,}. `--limit` shows more, and `league export` all.")
            return list(map(Records(session).summary, found[:limit]))

    def export(
        self, *, game: str | None = None, tournament: int | None = None, people: bool = False
    ) -> Iterator[MatchRecord]:
        """Every match that is not void, the oldest first, read as you go."""
        return self._export(game, tournament, people, lambda records, match: (records.record(match),))

    def export_sheet(
        self, *, game: str | None = None, tournament: int | None = None, people: bool = False
    ) -> Iterator[SheetRow]:
        """The same as a sheet that can be imported, with a row for each player."""
        return self._export(game, tournament, people, lambda records, match: records.sheet_rows(match))

    def _export(
        self, game: str | None, tournament: int | None, people: bool, told: Callable[[Records, Match], Iterable[T]]
    ) -> Iterator[T]:
        from mules_league.reports.records import Records
        from mules_league.store.people import stream_as_played

        wanted = matches.Filter(game=game and game_named(game), tournament=tournament, people=people, void=False)
        if tournament is not None:
            with self._database.read() as session:  # now, and not when the first match is asked for
                tournaments.get(session, tournament)

        def rows() -> Iterator[T]:
            with self._database.read() as session:
                records, count = Records(session), matches.count(session, wanted)
                for match in self._reporter.track(stream_as_played(session, wanted), count, "Exporting"):
                    yield from told(records, match)

        return rows()

    def site(
        self, folder: AnyPath, *, title: str = "Mules League", since: Day | None = None, until: Day | None = None
    ) -> int:
        """Write the league as web pages, and give their number."""
        from mules_league.site.build import build_site

        scope = scope_of(since, until)
        with self._database.read() as session:
            return build_site(session, Path(folder), printable(title), scope, self._reporter)
