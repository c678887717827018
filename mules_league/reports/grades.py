"""The grade sheet: a row for each entrant, and for each student who has none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import hypot
from typing import Any

from mules_league.bots import HOUSE
from mules_league.course.collecting import explanation
from mules_league.entry.likeness import copies_among
from mules_league.errors import ConflictError
from mules_league.ratings.tally import places
from mules_league.reports.standings import Standing, Standings
from mules_league.store import players, students
from mules_league.store.database import Session
from mules_league.store.rare_tables import Student
from mules_league.store.tables import Player


@dataclass
class Grade:
    bot: Player | None
    student: Student | None
    rows: Mapping[str, Standing]
    """By game. Empty for one who is not graded."""
    status: str
    reason: str
    overall: float | None = None
    rank: int | None = None
    """Among all but the house bots."""


def grades_of(session: Session, standings: Standings) -> list[Grade]:
    """The best first. Every game weighs the same, and one that a bot did not enter counts 0."""
    if standings.unfit_for_grades:
        raise ConflictError(standings.unfit_for_grades)
    by_bot: dict[str, dict[str, Standing]] = {}
    for row in standings:
        by_bot.setdefault(row.label, {})[row.game] = row
    grades, games = [], len(standings.by_game())
    for label, rows in by_bot.items():
        bot = players.find(session, label)
        student = students.owner_of(session, bot.key)
        overall = sum(row.share for row in rows.values()) / games
        grades.append(Grade(bot, student, rows, "graded", _since(session, student, bot), overall))

    def behind(grade: Grade) -> float:
        """In a single game the standings decide, since a final's first places need not follow the shares."""
        return min(row.rank for row in grade.rows.values()) if games == 1 else -(grade.overall or 0)

    grades.sort(key=lambda grade: (behind(grade), grade.bot and grade.bot.name))
    ranked = [grade for grade in grades if not is_house(grade)]
    for grade, rank in zip(ranked, places(map(behind, ranked)), strict=True):
        grade.rank = rank
    return grades + list(_not_graded(session, standings, {grade.student.id for grade in grades if grade.student}))


def is_house(grade: Grade) -> bool:
    return grade.bot is not None and grade.bot.key in HOUSE


def _since(session: Session, student: Student | None, graded: Player) -> str:
    """What the grader should know of a student's later hand-ins."""
    if student and student.verdict == "refused":
        return f"The latest hand-in was refused: {_first_line(student.detail)}"
    current = players.find(session, graded.name)
    return f"{current.label} has since taken its place." if student and current.id != graded.id else ""


def _not_graded(session: Session, standings: Standings, graded: set[int]) -> Iterator[Grade]:
    for bot in (players.find(session, label) for label in standings.disqualified):
        if students.owner_of(session, bot.key) is None:
            yield Grade(bot, None, {}, "disqualified", _DISQUALIFIED)
    is_friendly = standings.tournament and "friendly" in standings.tournament.status
    for student in [] if is_friendly else sorted(students.every(session), key=lambda student: student.label):
        own = students.bot_of(session, student)
        if student.id in graded:
            continue
        if own is None:
            yield Grade(None, student, {}, student.verdict, _first_line(explanation(student, None)))
        elif own.disqualified:
            yield Grade(own, student, {}, "disqualified", _DISQUALIFIED)
        elif not own.active:
            yield Grade(own, student, {}, "retired", "The bot was retired before this tournament.")
        else:
            yield Grade(own, student, {}, "not played", "The bot was not in this tournament. A top-up lets it play.")


_DISQUALIFIED = "Its games were made void."


def grade_sheet(session: Session, standings: Standings) -> list[dict[str, Any]]:
    grades, games = grades_of(session, standings), list(standings.by_game())
    entered = {at: grade.bot for at, grade in enumerate(grades) if grade.bot and not is_house(grade)}
    labels = {at: student.label if (student := grades[at].student) else bot.name for at, bot in entered.items()}
    copies = copies_among(session, entered, labels)
    return [_row(grade, games, copies.get(at, "")) for at, grade in enumerate(grades)]


def _row(grade: Grade, games: list[str], identical: str) -> dict[str, Any]:
    bot, student, rows = grade.bot, grade.student, grade.rows.values()
    # The games are independent, so their errors add up as squares.
    below = hypot(*[row.share - row.low for row in rows]) / max(1, len(games))
    above = hypot(*[row.high - row.share for row in rows]) / max(1, len(games))

    def graded(value: object) -> object:
        return value if rows else None

    def by_game(field: str, suffix: str = "") -> dict[str, object]:
        return {game + suffix: graded(getattr(grade.rows.get(game), field, 0.0)) for game in games}

    return {
        "name": bot and bot.name,
        "version": bot and bot.version,
        "source_hash": bot and bot.digest,
        **by_game("share"),
        "overall": grade.overall,
        "forfeits": graded(sum(row.forfeits for row in rows)),
        "benched": " ".join(row.game for row in rows if row.benched),
        **by_game("plain_share", "_plain"),
        "overall_plain": graded(sum(row.plain_share for row in rows) / max(1, len(games))),
        "student_id": student and student.shown_id,
        "student": student and student.name,
        "rank": grade.rank,
        "low": graded((grade.overall or 0) - below),
        "high": graded((grade.overall or 0) + above),
        "games": sum(row.games for row in rows),
        "late": bot.late if bot else student and student.late,
        "house_bot": is_house(grade),
        "identical": identical,
        "status": grade.status,
        "reason": grade.reason,
    }


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
