"""In a row with several names, the columns that belong to each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from mules_league.club.sheets.columns import TWO_SCORES, Columns, is_absent
from mules_league.club.sheets.drafts import Seat, name_in, names_in, number_in, score_in
from mules_league.club.sheets.headings import ORDINALS, Role, place_of, words_of
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError

_PLURALS = {"winners", "losers", "others", "opponents"}
_CHESS = {("½", "½"), ("1/2", "1/2")}


@dataclass
class Side:
    key: str | None
    """As in `Heading.side`."""
    name: int
    several: bool = False
    """Whether a cell may list names, as under `Losers`."""
    score: int | None = None
    rank: int | None = None

    @property
    def place(self) -> int | None:
        return place_of(self.key)

    def seats(self, row: Row, lists: Collection[str] = ()) -> list[Seat]:
        """`lists` are texts that are known to be several names."""
        cells = map(row.text, (self.name, self.score, self.rank))
        name, score, rank = ("" if is_absent(text) else text for text in cells)
        if row.cells[self.name] in ("na", "nan"):  # nobody, or Nan in small letters: `check_names` decides
            name = row.cells[self.name]
        if not name:
            if score or rank:
                raise InputError(f"It has the result {(score or rank)[:20]!r} without a name.")
            return []
        seats = [Seat(player) for player in (names_in(name) if self.several or name in lists else [name_in(name)])]
        for seat in seats:
            seat.score = score_in(score, f"score of {name}") if score else None
            seat.rank = number_in(rank, f"rank of {name}") if rank else None
        return seats


def sides_of(columns: Columns) -> list[Side]:
    sides = []
    for at, (role, key) in columns.headings.items():
        if role in (Role.PLAYER, Role.PLAYERS):
            several = role is Role.PLAYERS or not _PLURALS.isdisjoint(words_of(columns.titles[at]))
            sides.append(Side(key, at, several))
        elif role is Role.RANK and key in ORDINALS and columns.holds_words(at):  # names under `Place 1`
            sides.append(Side(ORDINALS[key], at))
    for key in filter(None, dict.fromkeys(side.key for side in sides)):
        columns.only([side.name for side in sides if side.key == key], "same player")
    if sum(bool(side.key) and not side.place for side in sides) > 1:  # a plain `Name` then filled in the form
        sides = [side for side in sides if side.key]
    for side, at in _numbers(columns, Role.SCORE, sides):
        side.score = at
    for side, at in _numbers(columns, Role.RANK, [side for side in sides if not side.place]):
        side.rank = at
    # Numbers under `White` and `Black` are two people's scores, and those under `Players` are a count.
    return [side for side in sides if side.score is not None or not columns.holds_numbers(side.name)]


def _numbers(columns: Columns, role: Role, sides: list[Side]) -> Iterator[tuple[Side, int]]:
    """A column goes to the side that its heading names. Those that name none go from left to right."""
    found = [(at, heading.side) for at, heading in columns.headings.items() if heading.role is role]
    found = [(at, key) for at, key in found if not columns.holds_words(at)]
    rest = []
    for side in sides:
        own = [at for at, key in found if key and side.key == (ORDINALS.get(key, key) if side.place else key)]
        if (at := columns.only(own, f"same {role.name.lower()}")) is not None:
            yield side, at
        else:
            rest.append(side)
    rest = [side for side in rest if not side.place] or rest
    plain = [at for at, key in found if key is None]
    if len(plain) == len(rest):
        yield from zip(rest, plain, strict=True)


def share_out(text: str, seats: list[Seat]) -> bool:
    """Give two players their parts of a result like `3-1`. False if the text is no such thing."""
    if not (found := TWO_SCORES.fullmatch(text)):
        return False
    if len(seats) != 2:
        raise InputError(f"The result {text} needs two players, but the row has {len(seats)}.")
    for seat, part in zip(seats, found.groups(), strict=True):
        if found.groups() in _CHESS:
            seat.rank = 1
        elif seat.score in (None, score := number_in(part, "score")):
            seat.score = score
        else:
            raise InputError(f"{seat.name.text} has {seat.score}, but the result is given as {text}.")
    return True
