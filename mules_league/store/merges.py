"""People who were merged into others, and what it takes to bring them back."""

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from mules_league.store.people import former_names
from mules_league.store.rare_tables import Merge
from mules_league.store.tables import Alias, Player


def merge_away(session: Session, person: Player, seats: list[tuple[int, int]]) -> None:
    """Remove the person, and keep what it takes to bring them back."""
    former = [old for old, new in former_names(session).items() if new == person.key]
    kept = person.model_dump(include={"key", "name", "added", "active"})
    session.add(Merge(**kept, seats=seats, former_keys=former))
    session.delete(person)


def latest(session: Session, key: str) -> Merge | None:
    return session.exec(select(Merge).filter_by(key=key).order_by(col(Merge.id).desc())).first()


def undo(session: Session, merge: Merge) -> Player:
    """The person again, under their names but without matches."""
    person = Player(**merge.model_dump(include={"key", "name", "added", "active"}))
    session.exec(delete(Alias).where(col(Alias.key) == merge.key))
    session.exec(update(Alias).where(col(Alias.key).in_(merge.former_keys)).values(current_key=merge.key))
    session.add(person)
    session.delete(merge)
    session.flush()
    return person
