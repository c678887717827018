"""People's games."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mules_league.games import Event, View
from mules_league.league.base import AnyPath, Base, Day, day_of
from mules_league.names import game_named
from mules_league.store.database import Session
from mules_league.tournament import bot_ratings

if TYPE_CHECKING:
    from mules_league.club.importer import Imported
    from mules_league.club.roster import BotSkills, RatingChange
    from mules_league.club.sitting import GameUnderWay


class Club(Base):
    def record(self, game: str, *players: str, date: Day = "today") -> list[RatingChange]:
        """Enter a result: the finishing order, such as "ann", "bob=cy", or scores, such as "ann:4", "bob:2"."""
        from mules_league.club.roster import record_words

        game, day = game_named(game), day_of(date)
        self._database.rehearse(lambda session: record_words(session, game, day, players, _bot_skills(session)))
        with self._database.write() as session:
            return record_words(session, game, day, players, _bot_skills(session), self._reporter)

    def import_sheet(
        self,
        file: AnyPath,
        *,
        game: str | None = None,
        dates: Literal["dmy", "mdy", "ymd"] | None = None,
        cells: Literal["scores", "ranks"] | None = None,
        ignore: Sequence[str] = (),
        sheet: str | None = None,
        edited: Literal["replace", "add"] | None = None,
        dry_run: bool = False,
    ) -> Imported:
        """The command `import`: enter all that is new in a sheet of results, or nothing."""
        from mules_league.club.importer import import_sheet
        from mules_league.club.sheets.cells import read_grid
        from mules_league.club.sheets.layouts import read_sheet

        with self._reporter.step("Reading", None):
            results = read_sheet(read_grid(Path(file), sheet), game and game_named(game), dates, cells, ignore)
        with self._database.write(keep=not (dry_run or results.problems)) as session:
            return import_sheet(session, results, Path(file), edited, _bot_skills(session), self._reporter)

    def play(
        self,
        *players: str,
        choose: Callable[[View], Event],
        watch: Callable[[GameUnderWay], object] = lambda _: None,
        seed: str | int | None = None,
        no_sandbox: bool = False,
        **settings: object,
    ) -> list[RatingChange]:
        """Referee a game between people and bots, and record it. `choose` makes the people's moves, as a bot's does.

        `watch` is called before the first move and after the last. If either raises an error, nothing is recorded.
        """
        from mules_league.arena.seeds import new_seed
        from mules_league.club import sitting

        with self._database.write(keep=False) as session:  # so that a league that cannot take the result says so now
            arranged = sitting.arrange(session, players, settings, not no_sandbox)
        record = arranged.play(new_seed() if seed is None else str(seed), choose, watch)
        with self._database.write() as session:
            return sitting.store(session, arranged, record, _bot_skills(session), self._reporter)


def _bot_skills(session: Session) -> BotSkills:
    return partial(bot_ratings.skills, session)
