"""A class's roster, and which hand-in is whose."""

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
    other_ids: frozenset[str]
    """All of its ids, as they are compared."""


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
    # Moodle's worksheet has "Participant 123", in the language of the site.
    numbers = [text.split()[-1] for text in cells(["identifier"]) if re.fullmatch(r"\D+ \d+", text)]
    ids, name = cells(_IDS), next(iter(cells(_NAMES)), " ".join(cells(_FIRST_NAMES)[:1] + cells(_LAST_NAMES)[:1]))
    if not ids and _letters(name) in ("", "pointspossible"):  # a row of Canvas's gradebook
        return None
    if not ids:
        raise InputError(f"{name} has no id. Fill it in.")
    nickname = next(map(tidy, cells(_NICKNAMES)), "")
    return Enrolled(ids[0], name, nickname, frozenset(map(_comparable, ids + numbers)))


def owners(hand_ins: Sequence[HandIn], roster: Sequence[Enrolled]) -> dict[str, Enrolled]:
    """By the hand-in's id: by any id that they share, and else by a name that only one row and one hand-in have."""
    by_id, by_name = defaultdict(set), defaultdict(set)
    for student in roster:
        for key in student.other_ids:
            by_id[key].add(student)
        for key in _name_forms(student.name):
            by_name[key].add(student)

    def by_ids(hand_in: HandIn) -> set[Enrolled]:
        # GitHub Classroom calls a repository assignment-username.
        endings = [hand_in.id[at + 1 :] for at, letter in enumerate(hand_in.id) if letter == "-"]
        keys = [hand_in.id, hand_in.email, *endings * (hand_in.system == "folders")]
        return next(
            (fitting for key in keys if (fitting := {s for s in by_id[_comparable(key)] if _may_be(hand_in, s)})), set()
        )

    found = _unique({hand_in.id: by_ids(hand_in) for hand_in in hand_ins})
    rest = {h.id: by_name[_letters(h.name or h.id)] - set(found.values()) for h in hand_ins if h.id not in found}
    return found | _unique(rest)


def _unique(choices: dict[str, set[Enrolled]]) -> dict[str, Enrolled]:
    claims = Counter(student for students in choices.values() for student in students)
    return {
        key: student
        for key, students in choices.items()
        for student in students
        if len(students) == claims[student] == 1
    }


def _may_be(hand_in: HandIn, student: Enrolled) -> bool:
    """A course system's number can equal another student's number of another kind, so some of the name must agree."""
    if not (hand_in.id.isdigit() and hand_in.system in ("Canvas", "Moodle")) or hand_in.name in ("", "Participant"):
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
