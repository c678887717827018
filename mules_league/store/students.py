"""The students of a class, and their bots."""

from sqlmodel import Session, col, select

from mules_league.store import players
from mules_league.store.tables import Player, Student


def every(session: Session) -> list[Student]:
    return list(session.exec(select(Student).order_by(col(Student.id))))


def add(session: Session, student: Student) -> Student:
    session.add(student)
    session.flush()
    return student


def find(session: Session, system_id: str | None, roster_id: str | None) -> Student | None:
    """By the course system's id, or else by the roster's."""
    by_system = session.exec(select(Student).where(Student.system_id == system_id)).first() if system_id else None
    by_roster = session.exec(select(Student).where(Student.roster_id == roster_id)).first() if roster_id else None
    return by_system or by_roster


def with_token(session: Session, token_hash: str) -> Student | None:
    return session.exec(select(Student).where(Student.token_hash == token_hash)).first()


def set_ids(session: Session, student: Student, system_id: str | None, roster_id: str | None) -> None:
    """If the roster's id was that of a student without a hand-in, the two were one, and that one goes."""
    if roster_id and roster_id != student.roster_id:
        for other in session.exec(select(Student).where(Student.roster_id == roster_id)).all():
            other.roster_id = None
            if other.system_id is None and other.player_id is None:
                session.delete(other)
        session.flush()
    student.system_id, student.roster_id = system_id or student.system_id, roster_id or student.roster_id


def forget_all_but(session: Session, roster_ids: set[str]) -> None:
    """Those who never handed anything in, and are no longer on the roster."""
    for student in session.exec(select(Student).where(col(Student.system_id).is_(None))).all():
        if student.roster_id not in roster_ids and student.player_id is None:
            session.delete(student)


def versions_of(session: Session, student: Student) -> list[Player]:
    return players.versions_of(session, players.get(session, student.player_id).name) if student.player_id else []


def bot_of(session: Session, student: Student) -> Player | None:
    """Its current version."""
    return max(versions_of(session, student), key=lambda bot: (bot.active, bot.version), default=None)


def owner_of(session: Session, bot: Player) -> Student | None:
    return session.exec(select(Student).join(Player).where(Player.key == bot.key)).first()
