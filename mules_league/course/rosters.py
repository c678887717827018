"""A class's roster, and which hand-in is whose."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mules_league.club.sheets.grid import read_grid
from mules_league.club.sheets.rows import Row
from mules_league.course.exports import HandIn
from mules_league.errors import InputError
from mules_league.names import tidy
from mules_league.text import from_cell

# Headings, as `_letters` leaves them. The first kind of id that a row has is the one on the grade sheet.
_IDS = [
    "studentid",
    "studentnumber",
    "sid",
    "idnumber",
    "sisuserid",
    "id",
    "identifier",
    "userid",
    "username",
    "sisloginid",
    "login",
    "github",
    "githubusername",
    "email",
    "emailaddress",
]
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_NICKNAMES = ("nickname", "nick", "alias", "botname")


@dataclass(frozen=True)
class Enrolled:
    """A row of the roster."""

    id: str
    name: str
    nickname: str
    email: str
    all_ids: frozenset[tuple[str, str]]
    """Each with its column, as they are compared."""


def read_roster(path: Path, encoding: str | None) -> tuple[list[Enrolled], Sequence[str]]:
    """With the reader's remarks."""
    grid = read_grid(path, [lambda cells, _: _is_header(cells)], encoding=encoding)
    if grid is None:
        raise InputError(
            f"{path} has no header of a roster. It needs an id column, such as `id`, `student id` or `email`, "
            "and `name`, or `first name` and `last name`."
        )
    columns = {_letters(heading): at for at, heading in enumerate(grid.header.cells)}
    roster: dict[str, Enrolled] = {}
    for row in grid.rows:
        try:
            student = _enrolled(row, columns, len(grid.header.cells))
            if student and roster.setdefault(student.id, student) != student:
                raise InputError(f"The id {student.id} is also that of {roster[student.id].name}. Correct one of them.")
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error.message}") from None
    return list(roster.values()), grid.notes


def _is_header(cells: list[str]) -> bool:
    headings = set(map(_letters, cells))
    return not headings.isdisjoint(_IDS) and not headings.isdisjoint(_NAMES + _LAST_NAMES)


def _enrolled(row: Row, columns: dict[str, int], width: int) -> Enrolled | None:
    def cells(headings: Sequence[str]) -> list[str]:
        return [from_cell(text) for heading in headings if (text := row.text(columns.get(heading)))]

    if any(row.cells[width:]):
        raise InputError("It has more cells than the header. Put quotation marks round a name with a comma.")
    ids, name = cells(_IDS), next(iter(cells(_NAMES)), " ".join(cells(_FIRST_NAMES)[:1] + cells(_LAST_NAMES)[:1]))
    if _letters(name) in ("pointspossible", "studenttest") or not (ids or name):  # Canvas's gradebook has such rows
        return None
    if not ids:
        raise InputError(f"{name} has no id. Fill it in.")
    nickname = next(map(tidy, cells(_NICKNAMES)), "")
    all_ids = {(heading, _comparable(text)) for heading in _IDS for text in cells([heading])}
    for text in cells(["identifier"]):  # Moodle's worksheet has "Participant 123", in the language of the site
        all_ids |= {("identifier", number) for number in re.findall(r"^\D+ (\d+)$", text)}
    return Enrolled(ids[0], name, nickname, next(iter(cells(["email", "emailaddress"])), ""), frozenset(all_ids))


def owners(hand_ins: Sequence[HandIn], roster: Sequence[Enrolled]) -> dict[str, Enrolled]:
    """By the hand-in's id: by an id that they share, and else by a name that only one row and one hand-in have."""
    by_id, by_name = defaultdict(list), defaultdict(set)
    for student in roster:
        for column, key in student.all_ids:
            by_id[key].append((column, student))
        for key in _name_forms(student.name):
            by_name[key].add(student)
    prefix, choices, columns = _assignment_prefix(hand_ins), {}, set()
    for hand_in in hand_ins:
        for key in (hand_in.email, hand_in.id, hand_in.id.removeprefix(prefix)):
            fitting = [(column, row) for column, row in by_id[_comparable(key)] if _may_be(hand_in, key, row)]
            if fitting and hand_in.id not in choices:
                choices[hand_in.id] = {row for _, row in fitting}
                columns |= {column for column, _ in fitting}
    found = _unique(choices)
    # A row with another id of the kind that this export has is somebody else of that name.
    free = {row for row in set(roster) - set(found.values()) if columns.isdisjoint(dict(row.all_ids))}
    rest = {h.id: by_name[_letters(h.name or h.id.removeprefix(prefix))] & free for h in hand_ins if h.id not in found}
    return found | _unique(rest)


def _assignment_prefix(hand_ins: Sequence[HandIn]) -> str:
    """GitHub Classroom calls a repository assignment-username."""
    names = [hand_in.id for hand_in in hand_ins]
    shared = os.path.commonprefix(names) if len(names) > 1 else ""  # noqa: RUF071  (names, not paths)
    return shared[: shared.rfind("-") + 1]


def _unique(choices: dict[str, set[Enrolled]]) -> dict[str, Enrolled]:
    claims = Counter(student for students in choices.values() for student in students)
    return {
        key: student
        for key, students in choices.items()
        for student in students
        if len(students) == claims[student] == 1
    }


def _may_be(hand_in: HandIn, key: str, student: Enrolled) -> bool:
    """A number can be mistyped, or equal another student's number of another kind, so some of the name must agree."""
    if "@" in key or hand_in.name in ("", "Participant"):
        return True
    words = [_letters(word) for word in student.name.split()]
    return not words or any(word in _letters(hand_in.name) for word in words if word)


def _name_forms(name: str) -> set[str]:
    """With its words in every rotation, since a system may put the last name first."""
    words = re.split(r"[\s,]+", name)
    return {_letters("".join(words[at:] + words[:at])) for at in range(len(words))} - {""}


def _comparable(key: str) -> str:
    """A spreadsheet drops the zeros that a number begins with."""
    return key.casefold().lstrip("0")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
