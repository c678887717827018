"""The one place where rows become a table, JSON or CSV. Data goes to stdout, notes and progress to stderr."""

from __future__ import annotations

import csv
import dataclasses
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import structs, to_builtins
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mules_league.cli.options import Format
from mules_league.progress import Note, Progress
from mules_league.reports.closeness import CLOSE_KEY
from mules_league.text import printable, to_cell

if TYPE_CHECKING:
    import rich.progress

T = TypeVar("T")
_NOTE_STYLES = {"heading": "bold", "remark": "", "warning": "yellow"}


def console(*, stderr: bool = False) -> Console:
    """It takes no text for markup. In a pipe it folds no line, unless $COLUMNS says where."""
    unfolded = not (sys.stderr if stderr else sys.stdout).isatty() and "COLUMNS" not in os.environ
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=1000 if unfolded else None)


def say(text: str = "", style: str = "", *, fold: bool = True) -> None:
    console().print(Text(printable(text), style), soft_wrap=not fold)


def note(text: str, style: str = "") -> None:
    console(stderr=True).print(Text(printable(text), style), soft_wrap=True)


def relay(remark: Note) -> None:
    note(remark.text, _NOTE_STYLES[remark.kind])


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with `>` is that of a column of figures, which is set right and never folded."""
    screen = console()
    cells = [[cell if isinstance(cell, Text) else Text(printable(str(cell))) for cell in row] for row in rows]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        figures = heading.startswith(">")
        grid.add_column(heading[figures:], justify="right" if figures else "left", no_wrap=figures, overflow="fold")
    columns = list(zip(*cells, strict=True))
    widths = [
        max(len(h), *[cell.cell_len for cell in column]) + 2 for h, column in zip(headings, columns, strict=False)
    ]
    if cells and sum(widths) <= screen.width:  # nothing folds, and Rich lays out one tall row several times faster
        cells = [[Text("\n").join(column) for column in columns]]
    for row in cells:
        grid.add_row(*row)
    screen.print(grid)


def explain_too_close(rows: Iterable[Any]) -> None:
    if any(row.too_close_to_next for row in rows):
        say(CLOSE_KEY, "dim")


def percent(share: float | None, digits: int = 1) -> str:
    return "-" if share is None else f"{share:.{digits}%}"


def as_json(value: object) -> None:
    print(json.dumps(to_builtins(value), indent=2))


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # whatever the locale: no name may be lost
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([to_cell(cell) if type(cell) is str else cell for cell in row] for row in rows)


def show(rows: list[T], kind: type[T], format: Format, as_table: Callable[[list[T]], None]) -> None:
    """`kind` is a dataclass or a Struct, whose fields are the columns."""
    if format is Format.table:
        as_table(rows)
    else:
        fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else structs.fields(kind)  # type: ignore[arg-type]
        as_data(rows, format, [field.name for field in fields])


def as_data(rows: Sequence[Any], format: Format, columns: Iterable[str]) -> None:
    """Dataclasses or dicts, as JSON or as CSV. In CSV, a list becomes one cell."""
    if format is Format.json:
        as_json(rows)
        return
    columns, plain = list(columns), to_builtins(rows)
    as_csv(columns, ([_flat(row[column]) for column in columns] for row in plain))


def _flat(value: object) -> object:
    if isinstance(value, Mapping):
        return f"seat {value['seat']}: {value['reason']}"
    return "; ".join(str(_flat(item)) for item in value) if isinstance(value, list) else value


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """Shows a League's progress on a terminal, with the time left."""

    def __init__(self) -> None:
        self._errors = console(stderr=True)
        self._bar: rich.progress.Progress | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.ended or not self._errors.is_terminal:
            self.__exit__()
            return
        if self._bar is None:
            self._bar = self._started(progress)
        self._bar.update(
            self._bar.task_ids[0], description=progress.what, completed=progress.done, total=progress.total
        )

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _started(self, progress: Progress) -> rich.progress.Progress:
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        left = "at most" if progress.may_end_early else "left"
        # Stdout may be a file that is being written meanwhile, so it is left alone.
        bar = Progress(
            *columns, left, console=self._errors, transient=True, redirect_stdout=False, refresh_per_second=4
        )
        bar.add_task(progress.what, total=progress.total, completed=progress.done)
        bar.start()
        return bar
