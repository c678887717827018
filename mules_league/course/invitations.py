"""Tokens, with which entrants submit for themselves. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass

from mules_league.bots import HOUSE
from mules_league.errors import ConflictError, NotFoundError
from mules_league.names import key_of, tidy
from mules_league.store import players, students
from mules_league.store.database import Session
from mules_league.store.rare_tables import Student


@dataclass
class Invitation:
    name: str
    """That of the entrant's bot."""
    token: str
    link: str
    student_id: str
    email: str


def entrant_called(session: Session, name: str, *, create: bool) -> Student:
    """By their bot's name, their id or their own name. A name that nobody has becomes a new entrant's."""
    key, everyone = key_of(name), students.every(session)
    found = [one for one in everyone if key and key in map(key_of, (one.bot_name, one.shown_id, one.name))]
    if len(found) > 1:
        whom = " or ".join(f"{student.label}, whose bot is {student.bot_name}," for student in found)
        raise ConflictError(
            f"{name} could be {whom.rstrip(',')}. Give the id or the bot's name, whichever is theirs alone."
        )
    versions = players.versions_of(session, name)
    if found:
        return found[0]
    if not create:
        raise NotFoundError(f"Nobody called {name!r} has been invited.")
    if key in HOUSE or (versions and not versions[-1].digest):
        raise ConflictError(f"{name} is {'a house bot' if key in HOUSE else 'another player'}. Choose another name.")
    name = versions[-1].name if versions else tidy(name)
    return students.add(session, Student(system_id=f"invitation:{name}", bot_name=name, bot_key=key_of(name)))


def invite(student: Student, url: str) -> Invitation:
    """Any earlier token of theirs stops working."""
    token = secrets.token_hex(20)  # with no dash, which at the start of a CSV cell gets an apostrophe before it
    student.token_hash, student.revoked = _hashed(token), False
    return Invitation(student.bot_name, token, f"{url.rstrip('/')}/me/{token}", student.shown_id, student.email)


def holder_of(session: Session, token: str) -> Student:
    student = students.with_token(session, _hashed(token))
    if student is None:
        raise NotFoundError("This token is not valid, or no longer. Ask the organiser for a new one.")
    return student


def _hashed(token: str) -> str:
    """A token has 160 random bits, so a quick hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
