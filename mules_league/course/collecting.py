"""Entering each student's hand-in as that student's one bot."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from mules_league.course.enrolling import enrol, known, name_bot
from mules_league.course.exports import Export, HandIn
from mules_league.course.rosters import Enrolled
from mules_league.entry.admission import ORIGIN, with_what_plays_on
from mules_league.entry.likeness import copies_among
from mules_league.entry.trees import InMemory
from mules_league.errors import InputError
from mules_league.names import key_of
from mules_league.progress import Reporter
from mules_league.sandbox.source import Source
from mules_league.store import players, students
from mules_league.store.database import Session
from mules_league.store.rare_tables import Student
from mules_league.store.tables import Player
from mules_league.text import counted, printable

_UPLOAD = "upload"
_BYTES_AT_ONCE = 200 * 2**20

Trials = dict[str, list[str] | str]
"""By the source's key: the games that the bot enters, or what went wrong."""


@dataclass
class Collected:
    student_id: str
    student: str
    name: str | None
    """That of the student's bot, once one has been accepted."""
    version: int | None
    """The one that plays."""
    verdict: Literal["accepted", "unchanged", "restored", "refused", "missing", "found"]
    """`found` is for a dry run, which has no trial games."""
    late: bool | None
    file: str
    """The one that was taken for the bot."""
    identical: str
    detail: str


@dataclass
class Work:
    """A hand-in that has been read."""

    hand_in: HandIn
    enrolled: Enrolled | None
    source: Source | None = None
    file: str = ""
    problem: str = ""


def remarks_on(export: Export, owners: dict[str, Enrolled] | None) -> Iterator[str]:
    """`owners` is None without a roster."""
    yield f"Found {counted(len(export.hand_ins), 'hand-in')}, from {export.system}."
    if export.passed_over:
        yield f"These belong to no student: {_some(export.passed_over)}."
    if owners is not None and (strangers := [h.name or h.id for h in export.hand_ins if h.id not in owners]):
        yield f"No one row of the roster has the id or the name of: {_some(strangers)}. They are entered all the same."


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")


def _read(hand_in: HandIn, owners: dict[str, Enrolled]) -> Work:
    try:
        return Work(hand_in, owners.get(hand_in.id), *hand_in.source())
    except InputError as error:
        return Work(hand_in, owners.get(hand_in.id), problem=error.message)


def uploaded(filename: str, content: bytes) -> Work:
    """What an entrant sent to the server."""
    name = re.split(r"[/\\]", filename)[-1]
    return _read(HandIn(_UPLOAD, "", "", parts=[(name, InMemory(name, content))]), {})


def in_batches(hand_ins: Iterable[HandIn], owners: dict[str, Enrolled]) -> Iterator[tuple[int, list[Work]]]:
    """Each with the number of those before it. A class of large bots is never all in memory."""
    done, size = 0, 0
    batch: list[Work] = []
    for hand_in in hand_ins:
        batch.append(work := _read(hand_in, owners))
        size += sum(map(len, work.source.files.values())) if work.source else 0
        if size > _BYTES_AT_ONCE:
            yield done, batch
            done, size, batch = done + len(batch), 0, []
    yield done, batch


def new_sources(session: Session, batch: list[Work]) -> dict[str, Source]:
    """Those that need trial games, by key."""
    new = {}
    for work in batch:
        records = known(session, work.hand_in, work.enrolled)
        stored = [{bot.digest for bot in students.versions_of(session, student)} for student in records]
        if work.source and not (stored and all(work.source.digest() in digests for digests in stored)):
            new[work.source.key()] = work.source
    return new


def admit_all(
    session: Session, hand_ins: list[HandIn], owners: dict[str, Enrolled], trials: Trials | None, reporter: Reporter
) -> set[int]:
    """Gives the students. Without `trials`, in a dry run, every bot is taken to pass."""
    admitted, gone_back = set(), []
    for hand_in in reporter.track(hand_ins, len(hand_ins), "Storing"):
        work = _read(hand_in, owners)
        trial = [] if trials is None else trials.get(work.source.key() if work.source else "")
        student = enrol(session, hand_in, work.enrolled, reporter)
        admit(session, student, work, trial, reporter)
        admitted.add(student.id)
        if student.verdict == "restored":
            gone_back.append(student.label)
    if gone_back:
        doubt = "If this download is older than the last, collect the newest again."
        reporter.note(f"Back at a version that they had before: {_some(gone_back)}. {doubt}", "warning")
    return admitted


def admit(session: Session, student: Student, work: Work, trial: list[str] | str | None, reporter: Reporter) -> None:
    """`trial` is the games that the bot enters, or what went wrong, or None if the hand-in is not new."""
    is_upload, seen = work.hand_in.system == _UPLOAD, work.source.digest() if work.source else printable(work.problem)
    is_repeat = not is_upload and seen == student.collected  # collecting again undoes nothing that was done since
    if is_repeat and student.uploaded_since:
        student.verdict = "refused" if student.verdict == "refused" else "unchanged"
        return
    student.collected, student.uploaded_since = student.collected if is_upload else seen, is_upload
    student.late, student.file = work.hand_in.late, printable(work.file)
    versions = students.versions_of(session, student)
    bot = max((v for v in versions if v.digest == seen), key=lambda v: (v.active, v.version), default=None)
    if work.source is None or isinstance(trial, str) or (bot is None and trial is None):
        problem = work.problem or trial or "It changed while it was being collected. Collect again."
        student.verdict, student.detail = "refused", printable(str(problem))
        return
    if bot is None:
        if not versions and players.versions_of(session, student.bot_name):  # a person has taken the name since
            name_bot(session, student, reporter)
        bot = players.add_version(session, student.bot_name, work.source, trial or [], ORIGIN)
        student.verdict = "accepted"
    elif bot.active or is_repeat:
        student.verdict = "unchanged"
    else:
        players.activate(session, bot)
        student.verdict = "restored"
    # Code that once came in time stays so, and an extension that was granted since counts.
    if bot.late is None or work.hand_in.late is False:
        bot.late = work.hand_in.late
    student.detail = ""


def summary(session: Session, in_export: set[int], dry_run: bool) -> list[Collected]:
    """Every student of the league, by name."""
    everyone = students.every(session)
    bots = {student.id: bot for student in everyone if (bot := students.bot_of(session, student))}
    copies = copies_among(session, bots, {student.id: student.label for student in everyone})
    rows = []
    for student in everyone:
        bot = bots.get(student.id)
        row = Collected(
            student_id=student.shown_id,
            student=student.name,
            name=bot.name if bot else None,
            version=bot.version if bot else None,
            verdict=student.verdict,  # type: ignore[arg-type]
            late=student.late,
            file=student.file,
            identical=copies.get(student.id, ""),
            detail=explanation(student, bot),
        )
        if student.id not in in_export and row.verdict in ("accepted", "restored", "unchanged"):
            row.verdict, row.detail = "unchanged", "Not in this export."
        elif dry_run and row.verdict == "accepted":
            row.verdict = "found"
        rows.append(row)
    return sorted(rows, key=lambda row: (key_of(row.student or row.student_id), row.student_id))


def explanation(student: Student, bot: Player | None) -> str:
    if student.verdict == "missing":
        return "Nothing was handed in."
    if student.verdict == "refused":
        return with_what_plays_on(student.detail, bot)
    return "The bot is disqualified, so it does not play." if bot and bot.disqualified else ""
