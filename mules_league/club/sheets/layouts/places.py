"""A row for each match, with the names in finishing order: `1st, 2nd, 3rd`, or `Winner, Loser`."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from mules_league.club.sheets.columns import TIE, Columns
from mules_league.club.sheets.drafts import BETWEEN_NAMES, NOT_PLAYED, Seat
from mules_league.club.sheets.headings import LOSER, Role
from mules_league.club.sheets.layouts.sides import Side, share_out
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError
from mules_league.games.protocol import ranks_of
from mules_league.names import key_of


class Places:
    @classmethod
    def of(cls, columns: Columns, sides: list[Side], known: Collection[str]) -> Places | None:
        sides = [replace(side, key=LOSER) if side.key == "opponent" else side for side in sides]
        placed = sorted((side for side in sides if side.place), key=lambda side: side.place or 0)
        names = {key_of(name) for side in placed for name in columns.filled(side.name)}
        beside_own_columns = any(key_of(columns.titles[at]) in names for at in columns.all(Role.UNKNOWN))
        return cls(columns, placed, known) if len(placed) > 1 and not beside_own_columns else None

    def __init__(self, columns: Columns, sides: list[Side], known: Collection[str]) -> None:
        if any(side.score is None for side in sides):  # only the winning score is kept
            sides = [Side(side.key, side.name, side.several) for side in sides]
        self._sides = sides
        self._known, texts = known, {text for side in sides for text in columns.filled(side.name)}
        self._ties = _ties(texts, known)
        self._surnames_first = all(text.count(",") == 1 for text in texts)
        self._results = columns.all(Role.RESULT) + columns.all(Role.SCORE)
        self.used = {at for side in sides for at in (side.name, side.score)} | set(self._results)
        self.description = f"a finishing order under {', '.join(columns.titles[side.name] for side in sides)}"

    def read(self, row: Row) -> tuple[list[Seat], str]:
        seats, places = [], []
        for side in self._sides:
            for seat in side.seats(row, self._ties):
                if "," in seat.name.text and not self._surnames_first and seat.name.key not in self._known:
                    raise InputError(
                        f"{seat.name.text!r} could be one player or several. Write `&` between names, "
                        "or one name without a comma."
                    )
                seats.append(seat)
                places.append(side.place or 0)
        if seats and places[0] != 1:
            raise InputError("It names no winner.")
        for seat, rank in zip(seats, ranks_of([-place for place in places]), strict=True):
            seat.rank = rank
        for text in map(row.text, self._results if seats else ()):
            if not share_out(text, seats) and text.casefold() in TIE:
                return seats, text
            if NOT_PLAYED.fullmatch(text):
                raise InputError(f"Its result is {text!r}. Delete the row if the game does not count.")
        return seats, ""


def _ties(texts: set[str], known: Collection[str]) -> set[str]:
    """The cells that hold several names. `Smith, Jo` does only if Smith and Jo are players in their own right."""
    keys = {*map(key_of, texts), *known}
    lists = {text for text in texts if BETWEEN_NAMES.search(text) and key_of(text) not in known}
    return {
        text
        for text in lists
        if re.search(r"[;/&+=]|\band\b", text) or keys.issuperset(map(key_of, BETWEEN_NAMES.split(text)))
    }
