"""The index from players to their matches."""

from sqlalchemy import delete
from sqlmodel import Session, col

from mules_league.store.database import LARGEST_ID
from mules_league.store.tables import Appearance, Match

# A player can hold two seats: a bot that plays itself, or two people of a void match who were since merged.
_FROM_MATCHES = """
    SELECT seat.value, match.id, max(json_extract(ranks, '$[' || seat.key || ']') IS NOT 1),
        max(forfeits IS NOT NULL AND seat.key IN (SELECT json_extract(value, '$.seat') FROM json_each(forfeits)))
    FROM match, json_each(players) AS seat
    WHERE match.id BETWEEN ? AND ?
    GROUP BY seat.value, match.id
"""
_STORED = "SELECT player_id, match_id, lost, forfeited FROM appearance"
_ALL = (0, LARGEST_ID)


def add(session: Session, first: int, last: int) -> None:
    """For the matches with these ids, and those between."""
    statement = f"INSERT INTO appearance (player_id, match_id, lost, forfeited) {_FROM_MATCHES}"
    session.connection().exec_driver_sql(statement, (first, last))


def remove(session: Session, match: Match) -> None:
    seats = col(Appearance.player_id).in_(match.players) & (col(Appearance.match_id) == match.id)
    session.exec(delete(Appearance).where(seats))


def rebuild(session: Session) -> None:
    session.exec(delete(Appearance))
    add(session, *_ALL)


def wrong(session: Session) -> int:
    """How many are missing, and how many should not be there."""
    run = session.connection().exec_driver_sql
    one_sided = (f"{_FROM_MATCHES} EXCEPT {_STORED}", f"{_STORED} EXCEPT {_FROM_MATCHES}")
    return sum(int(run(f"SELECT count(*) FROM ({query})", _ALL).scalar_one()) for query in one_sided)
