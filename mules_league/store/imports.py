"""The sheets that people's matches are listed in, and the imports that brought them."""

from collections.abc import Collection

from sqlalchemy import func, update
from sqlmodel import Session, col, select

from mules_league.store.database import numbered
from mules_league.store.matches import OF_PEOPLE
from mules_league.store.rare_tables import Import
from mules_league.store.tables import Match, Sheet


def sheets(session: Session) -> list[Sheet]:
    return list(session.exec(select(Sheet)))


def keep_sheet(session: Session, number: int | None, path: str, tab: str | None) -> int:
    """Note where this sheet is, or a new one. Gives its id."""
    sheet = session.merge(Sheet(id=number, path=path, tab=tab) if number else Sheet(path=path, tab=tab))
    session.flush()
    return sheet.id


def forget_paths(session: Session, numbers: Collection[int]) -> None:
    session.exec(update(Sheet).where(col(Sheet.id).in_(numbers)).values(path=""))


def add(session: Session, new: Import) -> int:
    session.add(new)
    session.flush()
    return new.id


def get(session: Session, number: int) -> Import:
    return numbered(session, Import, number, "imports")


def every(session: Session) -> list[Import]:
    return list(session.exec(select(Import).order_by(col(Import.id))))


def touched_by(session: Session, number: int) -> list[Match]:
    """Read-only rows of the matches that this import added or replaced."""
    either = (col(Match.import_id) == number) | (col(Match.replaced_by) == number)
    return list(session.connection().execute(select(Match).where(OF_PEOPLE, either)))  # type: ignore[arg-type]


def spans(session: Session) -> dict[int | None, tuple[int, str, str]]:
    """By import: how many matches it added, and their first and last day."""
    query = select(Match.import_id, func.count(), func.min(Match.day), func.max(Match.day)).where(OF_PEOPLE)
    return {number: (count, first, last) for number, count, first, last in session.exec(query.group_by("import_id"))}


def replacements(session: Session) -> dict[int | None, int]:
    """By import: how many matches it replaced."""
    return dict(session.exec(select(Match.replaced_by, func.count()).where(OF_PEOPLE).group_by("replaced_by")).all())
