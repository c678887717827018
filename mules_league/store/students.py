"""The students of a class. Each owns the bot of one name, whether or not there is one yet."""

from sqlalchemy import func
from sqlmodel import Session, col, select

from mules_league.store import players
from mules_league.store.rare_tables import Student
from mules_league.store.tables import Player


def every(session: Session) -> list[Student]:
    return list(session.exec(select(Student).order_by(col(Student.id))))


def add(session: Session, student: Student) -> Student:
    session.add(student)
    session.flush()
    return student


def remove(session: Session, student: Student) -> None:
    session.delete(student)
    session.flush()


def with_system_id(session: Session, system_id: str) -> Student | None:
    return session.exec(select(Student).where(Student.system_id == system_id)).first()


def with_roster_id(session: Session, roster_id: str) -> Student | None:
    """A spreadsheet drops the zeros that a number begins with, so those do not count."""
    same = func.ltrim(func.lower(Student.roster_id), "0") == func.ltrim(func.lower(roster_id), "0")
    return session.exec(select(Student).where(same)).first()


def with_token(session: Session, token_hash: str) -> Student | None:
    return session.exec(select(Student).where(Student.token_hash == token_hash)).first()


def owner_of(session: Session, bot_key: str) -> Student | None:
    return session.exec(select(Student).where(Student.bot_key == bot_key)).first()


def versions_of(session: Session, student: Student) -> list[Player]:
    return [player for player in players.versions_of(session, student.bot_name) if player.digest]


def bot_of(session: Session, student: Student) -> Player | None:
    """Its current version."""
    return max(versions_of(session, student), key=lambda bot: (bot.active, bot.version), default=None)
