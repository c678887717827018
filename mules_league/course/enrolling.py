"""Who is which student, and what their bot is called."""

import re
from itertools import count

from mules_league.bots import HOUSE
from mules_league.course.exports import HandIn
from mules_league.course.rosters import Enrolled
from mules_league.errors import InputError
from mules_league.names import MAX_NAME, key_of, tidy
from mules_league.progress import Reporter
from mules_league.store import players, students
from mules_league.store.database import Session
from mules_league.store.rare_tables import Student
from mules_league.text import printable

_LONGEST = MAX_NAME - len(" (9999)")


def known(session: Session, hand_in: HandIn | None, enrolled: Enrolled | None) -> list[Student]:
    """The student with this hand-in's id, and the one with this row's if that is another."""
    by_system = students.with_system_id(session, _system_id(hand_in)) if hand_in else None
    by_roster = students.with_roster_id(session, _text(enrolled.id)) if enrolled else None
    return list({student.id: student for student in (by_system, by_roster) if student}.values())


def enrol(session: Session, hand_in: HandIn | None, enrolled: Enrolled | None, reporter: Reporter) -> Student:
    """The student, made or brought up to date."""
    found = known(session, hand_in, enrolled)
    student = _joined(session, *found, reporter=reporter) if len(found) == 2 else found[0] if found else Student()
    wanted_before, nickname_before = _wanted_name(student), student.nickname
    if hand_in:
        student.system_id = _system_id(hand_in)
        student.name, student.email = student.name or _text(hand_in.name), student.email or _text(hand_in.email)
    if enrolled:
        if students.with_roster_id(session, _text(enrolled.id)) is None:
            student.roster_id = _text(enrolled.id)
        student.name, student.email = _text(enrolled.name) or student.name, _text(enrolled.email) or student.email
        student.nickname = enrolled.nickname or student.nickname
    # A better name replaces one that the league chose. Only a nickname replaces one that the organiser chose.
    is_our_choice = re.sub(r" \(\d+\)$", "", student.bot_name) == wanted_before
    if not found or student.nickname != nickname_before or (is_our_choice and _wanted_name(student) != wanted_before):
        name_bot(session, student, reporter)
    return students.add(session, student)


def name_bot(session: Session, student: Student, reporter: Reporter) -> None:
    """Reserve a name for it, and give that to any versions that it has."""
    wanted, versions = _wanted_name(student), students.versions_of(session, student)
    names = (f"{wanted[:_LONGEST]} ({number})" if number > 1 else wanted for number in count(1))
    # A bot that was submitted under a student's own name is theirs. A nickname, which they chose, takes none over.
    may_take_over = not (versions or student.nickname)
    name = next(name for name in names if _is_free(session, name, student, may_take_over and name == wanted))
    if name != wanted and wanted != "student":
        reporter.note(f"The name {wanted} is taken, so the bot of {student.label} is called {name}.")
    student.bot_name, student.bot_key = name, key_of(name)
    for version in versions:
        version.name, version.key = name, key_of(name)


def _is_free(session: Session, name: str, student: Student, may_take_over: bool) -> bool:
    key, holders = key_of(name), players.versions_of(session, name)
    if key in HOUSE or students.owner_of(session, key) not in (None, student):
        return False
    return not holders or bool(holders[-1].digest and (may_take_over or key == student.bot_key))


def _joined(session: Session, by_system: Student, by_roster: Student, *, reporter: Reporter) -> Student:
    """Two records that a roster now ties together. Gives the one that the hand-in belongs to."""
    system = str(by_system.system_id).partition(":")[0]
    if by_system.roster_id or str(by_roster.system_id).startswith(f"{system}:"):
        # They are two students, and the roster has been corrected: the row's id changes hands.
        by_roster.system_id, by_roster.roster_id = by_roster.system_id or f"roster:{by_roster.roster_id}", None
        return by_system
    has_bot = [student for student in (by_roster, by_system) if students.versions_of(session, student)]
    kept = has_bot[0] if has_bot else by_roster
    gone = by_system if kept is by_roster else by_roster
    for version in students.versions_of(session, gone):
        if version.active:
            version.active = False
            reporter.note(f"{by_roster.label} had two bots. {version.label} is retired, and {kept.bot_name} stays.")
    token_hash = by_roster.token_hash or by_system.token_hash
    students.remove(session, gone)
    kept.token_hash = token_hash
    return kept


def _wanted_name(student: Student) -> str:
    """A bot's name is published, so it is never an email address or a number of any length."""
    handle = (student.system_id or "").partition(":")[2]
    is_a_handle = (student.system_id or "").startswith(("folders:", "invitation:")) and not re.search(
        r"@|\d{5}", handle
    )
    text = student.name or handle * is_a_handle
    try:
        return student.nickname or tidy(text.replace("@", " ")[:_LONGEST])
    except InputError:
        return "student"


def _system_id(hand_in: HandIn) -> str:
    return f"{hand_in.system}:{_text(hand_in.id)}"


def _text(text: str) -> str:
    return printable(" ".join(text.split()))
