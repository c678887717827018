"""Imports, as the terminal shows them."""

from rich.prompt import Confirm

from mules_league.cli import output
from mules_league.club.importer import Imported
from mules_league.club.imports import ImportRow
from mules_league.text import counted


def preview(done: Imported) -> None:
    if done.preview:
        output.say(f"The sheet is read as {done.layout}:")
    for line in done.preview:
        output.say(f"  {line}")
    if more := done.added - len(done.preview):
        output.say(f"  … and {more:,} more.")
    for remark in done.notes:
        output.note(remark)


def agreed(rehearsed: Imported) -> bool:
    try:
        return Confirm.ask(f"Store {counted(rehearsed.added, 'match', 'matches')}?", console=output.console())
    except EOFError:
        return False


def summary(done: Imported, dry_run: bool) -> None:
    replaced = f", {done.replaced:,} replaced" if done.replaced else ""
    counts = f"{counted(done.added, 'new match', 'new matches')}{replaced}; {done.known:,} in the league already."
    output.say(f"Would import {counts} Nothing was changed." if dry_run else f"Imported {counts}")
    if done.number:
        output.say(f"To take it back: league void --import {done.number}")


def table(rows: list[ImportRow]) -> None:
    if not rows:
        output.say("No sheet has been imported.")
        return
    output.table(
        [">#", "When", ">Added", ">Replaced", "Played", "File"],
        [
            (
                row.number,
                (row.time or "-")[:16],
                f"{row.added:,}",
                f"{row.replaced:,}",
                " to ".join(dict.fromkeys(filter(None, (row.first_day, row.last_day)))),
                "VOID " * row.void + row.file + (f" ({row.sheet})" if row.sheet else ""),
            )
            for row in rows
        ],
    )
