"""Running a contest for a class."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mules_league.errors import InputError
from mules_league.league.base import AnyPath, Base
from mules_league.sandbox.wire import ENTRY
from mules_league.settings import moment_of
from mules_league.store import players, sources, tournaments
from mules_league.store.config import settings_of
from mules_league.store.database import Session

if TYPE_CHECKING:
    from mules_league.course.collecting import Collected, Trials
    from mules_league.course.exports import HandIn
    from mules_league.course.rosters import Enrolled
    from mules_league.reports.standings import Standings


class Course(Base):
    def collect(
        self,
        export: AnyPath,
        *,
        roster: AnyPath | None = None,
        encoding: str | None = None,
        due: str | datetime | None = None,
        dry_run: bool = False,
        no_sandbox: bool = False,
    ) -> list[Collected]:
        """Enter a whole class, as its course system exports it. Gives a verdict for each student."""
        from mules_league.course import collecting, enrolling, exports, rosters

        enrolled, remarks = rosters.read_roster(Path(roster), encoding) if roster else ([], ())
        with exports.opened(Path(export), None if due is None else moment_of(str(due))) as found:
            owners = rosters.owners(found.hand_ins, enrolled)
            for remark in (*remarks, *collecting.remarks_on(found, owners if roster else None)):
                self._reporter.note(remark)
            present = set(owners.values())
            trials = None if dry_run else self._try_hand_ins(found.hand_ins, owners, not no_sandbox)
            with self._database.write(keep=not dry_run) as session:
                in_export = collecting.admit_all(session, found.hand_ins, owners, trials, self._reporter)
                for absent in (row for row in enrolled if row not in present):
                    enrolling.enrol(session, None, absent, self._reporter)
                return collecting.summary(session, in_export, dry_run)

    def _try_hand_ins(self, hand_ins: list[HandIn], owners: dict[str, Enrolled], sandboxed: bool) -> Trials:
        from mules_league.course import collecting
        from mules_league.entry.trial import try_out

        trials: Trials = {}
        with self._reporter.step("Trial games", len(hand_ins)) as advance:
            for done, batch in collecting.in_batches(hand_ins, owners):
                with self._database.read() as session:
                    settings, new = settings_of(session), collecting.new_sources(session, batch)
                trials |= try_out(new, settings, sandboxed, partial(_offset, advance, done))
        return trials

    def source(self, name: str, folder: AnyPath) -> list[Path]:
        """Write a stored bot's files into a new or empty folder, and give their paths."""
        with self._database.read() as session:
            source = sources.of(session, players.find_bot(session, name))
        target = Path(folder)
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{target} exists and is not an empty folder. Choose a new one.")
        source.unpack(target)
        if source.filename not in source.files:
            (target / ENTRY).rename(target / Path(source.filename).name)
        return sorted(path for path in target.rglob("*") if path.is_file())

    def grade_sheet(self, standings: Standings | int | None = None) -> list[dict[str, Any]]:
        """What `standings --format csv` prints: for standings or a tournament, by default the latest rated one."""
        from mules_league.reports.grades import grade_sheet

        with self._database.read() as session:
            return grade_sheet(session, _standings(session, standings))

    def feedback(self, folder: AnyPath, *, tournament: int | None = None) -> list[Path]:
        """Write each student a private report on a tournament, by default the latest rated one. Gives the files."""
        from mules_league.reports.feedback import reports
        from mules_league.site.folder import write_files

        with self._database.read() as session:
            texts = reports(session, _standings(session, tournament))
        write_files(Path(folder), texts, prune=False)
        return [Path(folder, name) for name in texts]


def _standings(session: Session, which: Standings | int | None) -> Standings:
    from mules_league.reports.standings import standings

    return which if isinstance(which, list) else standings(session, tournaments.get(session, which, rated=True))


def _offset(advance: Callable[[int], None], done: int, count: int) -> None:
    advance(done + count)
