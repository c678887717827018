"""Importing a sheet: all of what is new in it, or nothing."""

import ast
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import Literal

from mules_league.club import rating
from mules_league.club.reconcile import Reconciled, Summary, Whereabouts, order_of_day, reconcile
from mules_league.club.result import Entered, told
from mules_league.club.roster import BotSkills, Roster
from mules_league.club.sheets.reader import MOST_PROBLEMS, Reading
from mules_league.errors import ConflictError, LeagueError
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.store import imports, matches, people, players, tables
from mules_league.store.database import Session
from mules_league.store.rare_tables import Import
from mules_league.store.tables import Sheet
from mules_league.text import counted

Edited = Literal["replace", "add"]
SHOWN = 5
_ROWS_A_STATEMENT = 5000


@dataclass
class Imported:
    number: int | None
    """For `void`. None if no match was added, replaced or moved, and in a dry run."""
    added: int
    known: int
    replaced: int
    """Matches that were voided because the sheet no longer has them."""
    first_time: bool
    """Whether the league had no earlier version of this sheet."""
    layout: str
    preview: list[str]
    """The first few new matches, as they were read."""
    new_players: list[str]
    notes: list[str]


class Importer:
    def __init__(self, session: Session, sheet: Reading, path: Path, bot_skills: BotSkills, reporter: Reporter) -> None:
        self._session, self._sheet, self._reporter = session, sheet, reporter
        self._path = path.resolve()
        self._roster = Roster(session, bot_skills)
        self._notes = [*sheet.notes, *self._roster.use_current_names(sheet.results)]
        self._rows = [_summary_of_row(at, result) for at, result in enumerate(sheet.results)]
        every = matches.stream(session, matches.Filter(people=True))
        self._stored = {match.id: match for match in every if not match.withdrawn}
        self._sheets = {earlier.id: self._whereabouts(earlier) for earlier in imports.sheets(session)}

    def check(self) -> None:
        """Raise what a league without matches would."""
        self._columns(self._rows)
        self._sheet.refuse_problems()

    def run(self, edited: Edited | None, *, separate: bool, dry_run: bool) -> Imported:
        """`edited` says what becomes of matches that the sheet no longer has. Without it, they stop the import.

        A `separate` sheet is compared only with typed games, and with what came from its own path and tab.
        """
        stored = sorted(self._stored.values(), key=attrgetter("day", "position", "id"))
        compared = [self._summary(match) for match in stored if not (separate and self._is_another(match.sheet_id))]
        found = reconcile(self._rows, compared, self._sheets)
        new = self._columns(found.new)
        self._sheet.refuse_problems()
        if found.missing and edited is None:
            raise self._question(found)
        replaced = [match.number for match in found.missing] if edited == "replace" else []
        self._remark_on(found)
        continued = any(match.sheet for match in [*found.known.values(), *found.missing])
        number = None if dry_run else self._store(found, new, replaced)
        return Imported(
            number,
            added=len(new),
            known=len(found.known),
            replaced=len(replaced),
            first_time=not continued,
            layout=self._sheet.layout,
            preview=[self._told(row) for row in found.new[:SHOWN]],
            new_players=self._roster.newcomers,
            notes=[*self._notes, *self._roster.remarks()],
        )

    def _remark_on(self, found: Reconciled) -> None:
        today = date.today().isoformat()
        if early := next((row for row in found.new if row.day > today), None):
            self._notes.append(f"Line {self._line(early)}: {early.day} is in the future.")
        if void := [row for row, match in found.known.items() if match.void]:
            self._notes.append(
                f"{counted(len(void), 'row')} left out as void in the league: "
                f"line {self._line(void[0])} is match {found.known[void[0]].number}."
            )

    def _line(self, row: Summary) -> int:
        return self._sheet.results[row.number].line

    def _whereabouts(self, earlier: Sheet) -> Whereabouts:
        path, tabs = ast.literal_eval(earlier.path or "''"), self._sheet.tabs
        if path and earlier.tab != self._sheet.tab and earlier.tab in tabs:  # under any name that the workbook had
            return Whereabouts.ANOTHER_TAB
        if path != str(self._path):
            return Whereabouts.GONE if path and not os.path.exists(path) else Whereabouts.ELSEWHERE
        if earlier.tab == self._sheet.tab or len(tabs) < 2:
            return Whereabouts.HERE
        # Any of the tabs may be that one: it was renamed, or imported before tabs were noted.
        return Whereabouts.GONE if earlier.tab else Whereabouts.ELSEWHERE

    def _is_another(self, sheet: int | None) -> bool:
        return sheet is not None and self._sheets[sheet] is not Whereabouts.HERE

    def _summary(self, match: tables.Match) -> Summary:
        keys = [self._roster.by_id[player].key for player in match.players]
        summary = Summary.of(match.id, match.game, match.day, keys, match.ranks, match.scores)
        summary.label, summary.sheet, summary.void = match.sheet_label, match.sheet_id, match.voided
        return summary

    def _columns(self, rows: Sequence[Summary]) -> dict[Summary, matches.Columns]:
        columns = {}
        for row in self._reporter.track(rows, len(rows), "Checking"):
            result = self._sheet.results[row.number]
            try:
                columns[row] = self._roster.columns_for(result)
            except LeagueError as error:
                self._sheet.problems[result.line] = error.message
        return columns

    def _told(self, row: Summary) -> str:
        result = self._sheet.results[row.number]
        return f"Line {result.line}: {result.game}, {result}"

    def _question(self, found: Reconciled) -> ConflictError:
        lacks = f"it lacks {counted(len(found.missing), 'match', 'matches')}"
        is_sure = all(match.sheet and not self._is_another(match.sheet) for match in found.missing)
        what = "looks like an edited sheet" if is_sure else "may be an edited copy of results that the league has"
        lines = [f"This {what}: {lacks}."]
        for missing in found.missing[:MOST_PROBLEMS]:
            match = self._stored[missing.number]
            names = [self._roster.by_id[player].label for player in match.players]
            result = told(match.day, names, match.ranks, match.scores)
            source = f"import {match.import_id}" if match.import_id else "typed in"
            lines.append(f"  Match {match.id} ({source}): {match.game}, {result}")
        if found.new:
            days = {match.day for match in found.missing}
            nearest = sorted(found.new, key=lambda row: row.day not in days)[:MOST_PROBLEMS]
            lines += [f"It has {counted(len(found.new), 'new one')}.", *[f"  {self._told(row)}" for row in nearest]]
        lines.append(
            "Nothing was imported. If the sheet corrects or drops the matches that it lacks, pass `--edited replace` "
            "to void them. If they are other games, pass `--edited add` to keep them."
        )
        if len(found.missing) > 1:
            lines[-1] += " If only some are wrong, `league void` those first."
        if shared := [row for row, match in found.known.items() if self._is_another(match.sheet)]:
            lines.append(
                f"Either way, {counted(len(shared), 'row')} would not be added, as the league has the same result from "
                f"another sheet (line {self._line(shared[0])}). If the two sheets have no game in "
                "common, pass `--separate` instead."
            )
        return ConflictError("\n".join(lines))

    def _store(self, found: Reconciled, new: dict[Summary, matches.Columns], replaced: list[int]) -> int | None:
        session = self._session
        sheet = self._keep_sheet(set_aside=bool(found.missing) and not replaced)
        days = people.of_days(session, {row.day for row in self._rows}, list(GAMES))
        resorted = self._resorted(found, days)
        number = None
        if new or replaced or resorted:
            last = matches.last_id(session) + len(new)
            file, tab = str(self._path).encode(errors="replace").decode(), self._sheet.tab
            this = Import(file=file, tab=tab, time=players.now(), last=last, other_orders=resorted)
            number = imports.add(session, this)
        self._roster.save(new.values(), may_be_corrections=True)
        self._update_known(found, sheet)
        gone = {"voided": True, "withdrawn": True, "replaced_by": number, "sheet_id": sheet}
        people.set_each(session, [{"number": match, **gone} for match in replaced])

        for row, columns in new.items():
            position = days[row.day][-1].position if days.get(row.day) else 0
            columns |= {"position": position, "sheet_id": sheet, "sheet_label": row.label, "import_id": number}
        rows = list(new.values())
        batches = range(0, len(rows), _ROWS_A_STATEMENT)
        for first in self._reporter.track(batches, len(batches), "Storing"):
            matches.add(session, rows[first : first + _ROWS_A_STATEMENT])

        people.review_returns(session)
        ids = {row: match.number for row, match in found.known.items()} | {row: new[row]["id"] for row in new}
        moved = self._put_days_in_order(days, ids, set(replaced))
        rating.rerate_days(session, [*new, *moved, *[self._stored[match] for match in replaced]], self._reporter)
        return number

    def _resorted(self, found: Reconciled, days: dict[str, list[tables.Match]]) -> dict[str, list[int]]:
        """The present order of each day whose known matches the sheet lists in another."""
        listed = defaultdict(list)
        for row in filter(found.known.__contains__, self._rows):
            listed[row.day].append(found.known[row].number)
        known = {match.number for match in found.known.values()}
        present = {day: [match.id for match in days[day] if match.id in known] for day in listed}
        return {day: order for day, order in present.items() if order != listed[day]}

    def _keep_sheet(self, set_aside: bool) -> int:
        """Matches that are kept although the sheet lacks them stay behind, in a sheet without a path."""
        here = [number for number, where in self._sheets.items() if where is Whereabouts.HERE]
        own = here.pop() if here and not set_aside else None
        imports.forget_paths(self._session, here)
        return imports.keep_sheet(self._session, own, ascii(str(self._path)), self._sheet.tab)

    def _update_known(self, found: Reconciled, sheet: int) -> None:
        """From now on they are this sheet's, typed ones too, and have any scores that only the sheet gives."""
        changes = []
        for row, summary in found.known.items():
            match = self._stored[summary.number]
            scores = match.scores
            if row.scores and not scores:
                scores = [dict(row.scores)[self._roster.by_id[player].key] for player in match.players]
            if (match.sheet_id, match.sheet_label, match.scores) != (sheet, row.label, scores):
                changes.append({"number": match.id, "sheet_id": sheet, "sheet_label": row.label, "scores": scores})
        people.set_each(self._session, changes)

    def _put_days_in_order(
        self, before: dict[str, list[tables.Match]], ids: dict[Summary, int], replaced: set[int]
    ) -> list[tables.Match]:
        """New matches were added at the end of their days. Gives the older matches of the days where that is wrong."""
        listed, orders, moved = defaultdict(list), [], []
        for row in self._rows:
            listed[row.day].append(ids[row])
        for day, older in before.items():
            present = [match.id for match in older]
            order = order_of_day(present, listed[day], replaced)
            if order[: len(present)] != present:
                orders.append(order)
                moved += older
        people.put_in_order(self._session, orders)
        if orders:
            self._notes.append(f"The matches of {counted(len(orders), 'day')} are put in the sheet's order.")
        return moved


def _summary_of_row(at: int, result: Entered) -> Summary:
    summary = Summary.of(at, result.game, result.day, [name.key for name in result.names], result.ranks, result.scores)
    summary.label = result.label
    return summary
