"""Importing a sheet: all of what is new in it, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from mules_league.club import rating
from mules_league.club.reconcile import Facts, Reconciled, reconcile
from mules_league.club.result import Entered, read_name, told
from mules_league.club.roster import BotSkills, Roster
from mules_league.club.sheets.layouts import Sheet
from mules_league.errors import InputError, LeagueError
from mules_league.progress import Reporter
from mules_league.store import matches, people, players, tables
from mules_league.store.database import Session
from mules_league.text import counted

_ROWS_A_STATEMENT = 5000
_NO_MOVES = dict.fromkeys(("layout_id", "deal", "events", "forfeits"))
"""If the league refereed a match, its moves no longer fit once the result is replaced."""


@dataclass
class Imported:
    added: int
    known: int
    replaced: int
    notes: list[str]


def refuse(problems: dict[int, str], remedy: str) -> None:
    if problems:
        lines = [f"Line {line}: {problem}" for line, problem in sorted(problems.items())]
        raise InputError("\n".join([*lines, f"Nothing was imported. {remedy}"]))


def import_sheet(
    session: Session, sheet: Sheet, path: Path, edits: str | None, bot_skills: BotSkills, reporter: Reporter
) -> Imported:
    """`edits` says what to do with an edited row: `replace` its match, `add` it as another, or None to refuse."""
    results, everyone, where = sheet.results, players.everyone(session), ascii(str(path.resolve()))
    notes = [*sheet.notes, *_use_current_names(session, results, list(everyone.values()))]
    for heading in sheet.wordy_columns:
        if players.versions_of(session, heading):
            raise InputError(f"{heading} is a player, but that column has no numbers. Correct it, or pass `--ignore`.")
    rows = [_facts(at, r.label, r, [name.key for name in r.names]) for at, r in enumerate(results)]
    keys = {number: player.key for number, player in everyone.items()}
    stored = [
        _facts(match.id, match.sheet_label, match, [keys[p] for p in match.players], match.sheet_id, match.voided)
        for match in matches.stream(session, matches.Filter(people=True))
    ]
    found = reconcile(rows, stored, people.sheets_at(session, where))
    if edits == "add":
        found.new, found.edited = (sorted(found.new + [row for row, _ in found.edited], key=lambda row: row.number), [])

    roster, problems, columns = Roster(session, bot_skills), dict(sheet.problems), {}
    origin = people.keep_sheet(session, found.sheet, where)
    to_store = found.new + [row for row, _ in found.edited]
    for row in reporter.track(to_store, len(to_store), "Checking"):
        result = results[row.number]
        try:
            columns[row] = roster.columns_for(result) | {"sheet_id": origin, "sheet_label": result.label}
        except LeagueError as error:
            problems[result.line] = error.message
    refuse(problems, "Correct the sheet and import it again.")
    if edits is None:
        refuse(
            {results[row.number].line: _edit(session, results[row.number], match) for row, match in found.edited},
            "Pass `--edited replace` to take the sheet's version, or `--edited add` if these are different games.",
        )

    for row, match in found.edited:
        matches.change(session, matches.get(session, match.number), columns[row] | _NO_MOVES)
    for row, match in found.known:
        if match.sheet is None:  # typed in earlier; from now on an edit of its row is noticed
            typed = matches.get(session, match.number)
            typed.sheet_id, typed.sheet_label = origin, row.label
    batches = range(0, len(found.new), _ROWS_A_STATEMENT)
    for first in reporter.track(batches, len(batches), "Storing"):
        matches.add(session, [columns[row] for row in found.new[first : first + _ROWS_A_STATEMENT]])
    if found.edited:
        rating.rebuild(session, reporter)
    else:
        for game in {row.game for row in found.new}:
            rating.rerate(session, game, (min(row.day for row in found.new if row.game == game), 0), reporter)
    notes += [*roster.newcomers, *_remarks(found, rows, results)]
    return Imported(len(found.new), len(found.known), len(found.edited), notes)


def _facts(
    number: int,
    label: str | None,
    result: Entered | tables.Match,
    keys: list[str],
    sheet: int | None = None,
    void: bool = False,
) -> Facts:
    scores = result.scores
    names, ranks, points = zip(*sorted(zip(keys, result.ranks, scores or result.ranks, strict=True)), strict=True)
    return Facts(number, label, result.game, result.day, names, ranks, points if scores else None, sheet, void)


def _use_current_names(session: Session, results: Sequence[Entered], everyone: list[tables.Player]) -> list[str]:
    """A sheet may still use a name that was changed or merged in the league."""
    current = {player.key: player.name for player in everyone}
    renamed = {old: current[new] for old, new in people.former_names(session).items() if old not in current}
    bots = {player.key for player in everyone if player.is_bot}
    notes = {}
    for result in results:
        for seat, name in enumerate(result.names):
            if name.key in renamed:
                notes[name.key] = f"{name.text} is taken to be {renamed[name.key]}, as renamed in the league."
                result.names[seat] = structs.replace(read_name(renamed[name.key]), version=name.version)
            elif name.key in bots and name.version is None:
                notes[name.key] = f"{name.text} is taken to be the bot of that name."
    return list(notes.values())


def _edit(session: Session, result: Entered, stored: Facts) -> str:
    match = matches.get(session, stored.number)
    names = [players.get(session, player).label for player in match.players]
    was = told(match.day, names, match.ranks, match.scores)
    return f"It looks like an edited match {match.id} ({match.game}, {was}), and now says {result.game}, {result}."


def _remarks(found: Reconciled, rows: Sequence[Facts], results: Sequence[Entered]) -> list[str]:
    remarks, labels = [], {None, *[row.label for row in rows]}
    renumbered = [(r, m) for r, m in found.known if m.label not in labels and r.label not in (None, str(m.number))]
    if renumbered:
        row, match = renumbered[0]
        remarks.append(
            f"Taken as known despite another match number: {counted(len(renumbered), 'match', 'matches')}, such as "
            f"line {results[row.number].line}, which equals match {match.number}. `league record` adds a second game."
        )
    if found.dropped:
        numbers = ", ".join(str(match.number) for match in found.dropped[:10])
        numbers += ", …" if len(found.dropped) > 10 else ""
        remarks.append(
            f"No longer in the sheet, but still in the league: match {numbers}. `league void` takes one out."
        )
    return remarks
