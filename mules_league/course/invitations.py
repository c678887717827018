"""Tokens, with which entrants submit for themselves. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass

from mules_league.bots import HOUSE
from mules_league.course.collecting import name_for
from mules_league.errors import ConflictError, NotFoundError
from mules_league.names import key_of, tidy
from mules_league.store import players, students
from mules_league.store.database import Session
from mules_league.store.tables import Student


@dataclass
class Invitation:
    name: str
    """That of the entrant's bot."""
    token: str
    link: str
    student_id: str


def entrant_called(session: Session, name: str, *, create: bool) -> Student:
    """By their bot's name, their id or their own name. A name that nobody has becomes a new entrant's."""
    key, everyone = key_of(name), students.every(session)
    versions = players.versions_of(session, name)
    if versions and (owner := students.owner_of(session, versions[0])):
        return owner
    found = [s for s in everyone if key in map(key_of, (s.shown_id, s.name, s.nickname))]
    if len(found) > 1:
        raise ConflictError(f"{name} could be {' or '.join(student.label for student in found)}. Give the id.")
    if found:
        return found[0]
    if not create:
        raise NotFoundError(f"Nobody called {name!r} has been invited.")
    if key in HOUSE or (versions and not versions[-1].digest):
        raise ConflictError(f"{name} is {'a house bot' if key in HOUSE else 'another player'}. Choose another name.")
    name = versions[-1].name if versions else tidy(name)
    return students.add(
        session, Student(system_id=f"invitation:{name}", player_id=versions[-1].id if versions else None)
    )


def invite(session: Session, student: Student, url: str) -> Invitation:
    """Any earlier token of theirs stops working."""
    token = secrets.token_urlsafe(32)
    student.token_hash = _hashed(token)
    return Invitation(name_for(session, student), token, f"{url.rstrip('/')}/me/{token}", student.shown_id)


def holder_of(session: Session, token: str) -> Student:
    student = students.with_token(session, _hashed(token))
    if student is None:
        raise NotFoundError("This token is not valid, or no longer. Ask the organiser for a new one.")
    return student


def _hashed(token: str) -> str:
    """A token has 256 random bits, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
