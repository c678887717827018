"""People's games."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mules_league.errors import UsageError
from mules_league.games import Event, View
from mules_league.league.base import AnyPath, Base, Day, day_of
from mules_league.names import game_named
from mules_league.progress import SILENT, Reporter
from mules_league.store import players as stored_players
from mules_league.store.database import Session
from mules_league.tournament import bot_ratings

if TYPE_CHECKING:
    from mules_league.club.importer import Imported
    from mules_league.club.imports import ImportRow
    from mules_league.club.recording import RatingChange
    from mules_league.club.roster import BotSkills
    from mules_league.club.sitting import GameUnderWay


class Club(Base):
    def record(self, game: str, *players: str, date: Day = "today", new_game: bool = False) -> list[RatingChange]:
        """Enter a result: the finishing order, such as "ann", "bob=cy", or scores, such as "ann:4", "bob:2".

        It takes the place in its day of a void match that it seems to correct, unless it is a `new_game`.
        """
        from mules_league.club.recording import record
        from mules_league.club.result import from_words
        from mules_league.club.roster import Roster

        game, day = game_named(game), day_of(date)

        def enter(session: Session, reporter: Reporter) -> list[RatingChange]:
            roster = Roster(session, _bot_skills(session))
            return record(session, roster, from_words(game, day, players, roster.keys), reporter, new_game=new_game)

        self._database.rehearse(lambda session: enter(session, SILENT))
        with self._database.write() as session:
            return enter(session, self._reporter)

    def import_sheet(
        self,
        file: AnyPath,
        *,
        game: str | None = None,
        date: Day | None = None,
        dates: Literal["dmy", "mdy", "ymd"] | None = None,
        cells: Literal["scores", "ranks"] | None = None,
        newest: Literal["first", "last"] | None = None,
        ignore: Sequence[str] = (),
        player: Sequence[str] = (),
        sheet: str | None = None,
        encoding: str | None = None,
        edited: Literal["replace", "add"] | None = None,
        separate: bool = False,
        dry_run: bool = False,
    ) -> Imported:
        """The command `import`: enter all that is new in a sheet of results, or nothing."""
        from mules_league.club.importer import Importer
        from mules_league.club.sheets.options import SheetOptions
        from mules_league.club.sheets.reader import read_sheet

        _check_choice("dates", dates, "dmy", "mdy", "ymd")
        _check_choice("cells", cells, "scores", "ranks")
        _check_choice("newest", newest, "first", "last")
        _check_choice("edited", edited, "replace", "add")
        options = SheetOptions(
            game=game and game_named(game),
            date=None if date is None else day_of(date),
            dates=dates,
            cells=cells,
            newest=newest,
            ignore=[ignore] if isinstance(ignore, str) else ignore,
            players=[player] if isinstance(player, str) else player,
            tab=sheet,
            encoding=encoding,
        )
        known: set[str] = set()
        if self.exists:
            with self._database.read() as session:
                known = stored_players.keys(session)
        with self._reporter.step("Reading", None):
            read = read_sheet(Path(file), options, known)

        def importer(session: Session) -> Importer:
            return Importer(session, read, Path(file), _bot_skills(session), self._reporter)

        if dry_run or read.problems:
            with self._database.read() as session:
                return importer(session).run(edited, separate=separate, dry_run=True)
        self._database.rehearse(lambda session: importer(session).check())
        with self._database.write() as session:
            return importer(session).run(edited, separate=separate, dry_run=False)

    def imports(self) -> list[ImportRow]:
        """Every import that added, replaced or moved a match, the oldest first."""
        from mules_league.club.imports import listing

        with self._database.read() as session:
            return listing(session)

    def play(
        self,
        *players: str,
        choose: Callable[[View], Event],
        watch: Callable[[GameUnderWay], object] = lambda _: None,
        seed: str | int | None = None,
        new: bool = False,
        no_sandbox: bool = False,
        **settings: object,
    ) -> list[RatingChange]:
        """Referee a game between people and bots, and record it. `choose` makes the people's moves, as a bot's does.

        `watch` is called before the first move and after the last. If either raises an error, nothing is recorded.
        """
        from mules_league.arena.seeds import new_seed
        from mules_league.club import sitting

        with self._database.write(keep=False) as session:  # so that a league that cannot take the result says so now
            arranged = sitting.arrange(session, players, settings, sandboxed=not no_sandbox, new=new)
        for remark in arranged.remarks:
            self._reporter.note(remark, "warning")
        record = arranged.play(new_seed() if seed is None else str(seed), choose, watch)
        with self._database.write() as session:
            return sitting.store(session, arranged, record, _bot_skills(session), self._reporter)


def _bot_skills(session: Session) -> BotSkills:
    return partial(bot_ratings.skills, session)


def _check_choice(option: str, value: str | None, *choices: str) -> None:
    if value not in (None, *choices):
        raise UsageError(f"`--{option} {value}` is not known. Choose {' or '.join(choices)}.")
