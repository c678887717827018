"""Entering each student's hand-in as that student's one bot."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal

from mules_league.bots import HOUSE
from mules_league.course.exports import Export, HandIn
from mules_league.course.rosters import Enrolled
from mules_league.entry.admission import ORIGIN, with_what_plays_on
from mules_league.entry.likeness import likeness_of, remarks
from mules_league.entry.trees import InMemory
from mules_league.errors import InputError
from mules_league.names import MAX_NAME, key_of, tidy
from mules_league.progress import SILENT, Reporter
from mules_league.sandbox.source import Source
from mules_league.store import players, sources, students
from mules_league.store.database import Session
from mules_league.store.tables import Player, Student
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
        student = _known(session, work.hand_in, work.enrolled)
        if work.source and not (student and student.digest == work.source.digest()):
            new[work.source.key()] = work.source
    return new


def admit_all(
    session: Session, hand_ins: list[HandIn], owners: dict[str, Enrolled], trials: Trials | None, reporter: Reporter
) -> set[int]:
    """Gives the students. Without `trials`, in a dry run, every bot is taken to pass."""
    admitted = set()
    for hand_in in reporter.track(hand_ins, len(hand_ins), "Storing"):
        work = _read(hand_in, owners)
        trial = [] if trials is None else trials.get(work.source.key() if work.source else "")
        student = _enrol(session, hand_in, work.enrolled, reporter)
        admit(session, student, work, trial, reporter)
        admitted.add(student.id)
    return admitted


def enrol_the_rest(session: Session, roster: list[Enrolled], owners: dict[str, Enrolled], reporter: Reporter) -> None:
    handed_in = set(owners.values())
    for enrolled in roster:
        if enrolled not in handed_in:
            _enrol(session, None, enrolled, reporter)
    students.forget_all_but(session, {printable(enrolled.id) for enrolled in roster})


def _enrol(session: Session, hand_in: HandIn | None, enrolled: Enrolled | None, reporter: Reporter) -> Student:
    """The student, made or brought up to date."""
    student = _known(session, hand_in, enrolled) or students.add(session, Student())
    students.set_ids(session, student, *_ids(hand_in, enrolled))
    if hand_in:
        student.name = student.name or printable(hand_in.name)
    if enrolled:
        student.name = printable(enrolled.name) or student.name
        renamed = enrolled.nickname and enrolled.nickname != student.nickname
        student.nickname = enrolled.nickname or student.nickname
        if renamed and (versions := students.versions_of(session, student)):
            name = _free_name(session, student, reporter, own=versions[0].key)
            for version in versions:
                version.name, version.key = name, key_of(name)
    return student


def admit(session: Session, student: Student, work: Work, trial: list[str] | str | None, reporter: Reporter) -> None:
    """`trial` is the games that the bot enters, or what went wrong, or None if the hand-in is not new."""
    is_upload = work.hand_in.system == _UPLOAD
    student.late, student.file = work.hand_in.late, printable(work.file)
    if work.source is None or isinstance(trial, str):
        student.verdict, student.detail = "refused", printable(work.problem or str(trial))
        return
    digest = work.source.digest()
    versions = students.versions_of(session, student)
    if not (versions or is_upload):
        versions = _submitted_before(session, student, digest)
    bot = max((v for v in versions if v.digest == digest), key=lambda v: (v.active, v.version), default=None)
    if bot is None and trial is None:
        student.verdict, student.detail = "refused", "It changed while it was being collected. Collect again."
        return
    if bot is None:
        name = versions[0].name if versions else _free_name(session, student, reporter)
        bot = players.add_version(session, name, work.source, trial or [], ORIGIN)
        student.verdict = "accepted"
    elif bot.active or (digest == student.digest and not is_upload):  # collecting again undoes nothing done since
        student.verdict = "unchanged"
    else:
        players.activate(session, bot)
        student.verdict = "restored"
    # Code that once came in time stays so, and an extension that was granted since counts.
    bot.late = work.hand_in.late if bot.late is None else bot.late and work.hand_in.late is not False
    student.player_id, student.detail = bot.id, ""
    student.digest = student.digest if is_upload else digest


def summary(session: Session, in_export: set[int], dry_run: bool) -> list[Collected]:
    """Every student of the league, by name."""
    everyone = students.every(session)
    bots = {student.id: bot for student in everyone if (bot := students.bot_of(session, student))}
    likenesses = {number: likeness_of(sources.of(session, bot)) for number, bot in bots.items()}
    copies = remarks(likenesses, {student.id: student.label for student in everyone})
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


def name_for(session: Session, student: Student) -> str:
    """That of their bot, or the one that it would get now."""
    versions = students.versions_of(session, student)
    return versions[0].name if versions else _free_name(session, student, SILENT)


def explanation(student: Student, bot: Player | None) -> str:
    if student.verdict == "missing":
        return "Nothing was handed in."
    return with_what_plays_on(student.detail, bot) if student.verdict == "refused" else ""


def _known(session: Session, hand_in: HandIn | None, enrolled: Enrolled | None) -> Student | None:
    return students.find(session, *_ids(hand_in, enrolled))


def _ids(hand_in: HandIn | None, enrolled: Enrolled | None) -> tuple[str | None, str | None]:
    """The course system's, and the roster's."""
    system_id = f"{hand_in.system}:{printable(hand_in.id)}" if hand_in else None
    return system_id, printable(enrolled.id) if enrolled else None


def _wanted_name(student: Student) -> str:
    text = "".join(filter(str.isprintable, student.nickname or student.name or student.shown_id)).replace("@", " ")
    try:
        return tidy(text[: MAX_NAME - len(" (9999)")] if not student.nickname else student.nickname)
    except InputError:
        return "student"


def _free_name(session: Session, student: Student, reporter: Reporter, own: str = "") -> str:
    """Never with the student's id in it, since a bot's name is published."""
    wanted = _wanted_name(student)
    names = (f"{wanted[: MAX_NAME - 7]} ({number})" if number > 1 else wanted for number in count(1))
    name = next(name for name in names if key_of(name) == own or not players.versions_of(session, name))
    if name != wanted:
        reporter.note(f"The name {wanted} is taken, so the bot of {student.label} is called {name}.")
    return name


def _submitted_before(session: Session, student: Student, digest: str) -> list[Player]:
    """The bot of the student's name, if `submit` entered this very code under it."""
    versions = players.versions_of(session, _wanted_name(student))
    is_free = versions and versions[0].key not in HOUSE and students.owner_of(session, versions[0]) is None
    return versions if is_free and any(version.digest == digest for version in versions) else []
