"""How a class's verdicts look in a terminal."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from mules_league.cli import output
from mules_league.course.collecting import Collected
from mules_league.names import label_of


def collected(rows: Sequence[Collected]) -> None:
    output.table(
        ["Id", "Student", "Bot", "Verdict", "File"],
        [
            (
                row.student_id,
                row.student,
                label_of(row.name, row.version) if row.name else "",
                row.verdict + ", late" * bool(row.late),
                row.file,
            )
            for row in rows
        ],
    )
    for row in rows:
        if row.verdict == "refused":
            output.say(f"\nRefused {row.student or row.student_id}:", "red")
            output.say(indent(row.detail, "  "))
    output.say()


def sum_up(rows: Sequence[Collected], dry_run: bool) -> None:
    for row in rows:
        if row.identical:
            output.note(f"The bot of {row.student or row.student_id} is {row.identical}.", "yellow")
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in Counter(row.verdict for row in rows).most_common())
    output.note(f"{counts}.{' Nothing was run or stored.' * dry_run}", "bold")
