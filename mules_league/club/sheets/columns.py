"""Which column holds what, by its heading and by its cells."""

import re
from collections.abc import Sequence

from mules_league.club import dates
from mules_league.club.result import whole_number
from mules_league.club.sheets.grid import Grid
from mules_league.club.sheets.headings import WINNER, Heading, Role, read_heading
from mules_league.club.sheets.rows import is_error
from mules_league.errors import InputError
from mules_league.names import key_of

TWO_SCORES = re.compile(r"(\d+|½|1/2)\s*[-–:]\s*(\d+|½|1/2)")
YES = {"1", "x", "y", "yes", "true", "ja", "wahr", "✓", "✔"}
NO = {"0", "n", "no", "false", "nein", "falsch"}
TIE = {"tie", "tied", "draw", "drawn", "remis", "unentschieden"}
_INITIAL = re.compile(r" [^\W\d_]\.?$")
_ALSO_NAMES = {"victor", "kitty", "min", "price", "best"}
_ABSENT = {"", "-", "–", "—", "n/a", "na", "null", "none", "nan"}


def is_absent(text: str) -> bool:
    return text.lower() in _ABSENT and text not in ("Na", "Nan", "NAN")


def marks_a_tie(text: str) -> bool:
    """For a cell under `Tie?`."""
    if text.casefold() in YES | TIE:
        return True
    if is_absent(text) or text.casefold() in NO:
        return False
    raise InputError(f"{text[:40]!r} does not say whether it was a tie. Write `yes` or `no`.")


def _has_a_date(cells: list[str], _: list[str]) -> bool:
    dated = any(read_heading(cell).role in (Role.DATE, Role.TIMESTAMP) for cell in cells)
    return dated and sum(map(bool, cells)) > 2 and not any(map(dates.looks_like_date, cells))


def _names_the_players(cells: list[str], _: list[str]) -> bool:
    headings = [read_heading(cell) for cell in cells]
    players = [heading for heading in headings if heading.role in (Role.PLAYER, Role.PLAYERS)]
    return len(players) > 1 or (bool(players) and any(heading.role in (Role.SCORE, Role.RANK) for heading in headings))


def _stands_above_numbers(cells: list[str], below: list[str]) -> bool:
    if any(whole_number(cell) is not None for cell in cells):
        return False
    return sum(bool(cell) and whole_number(under) is not None for cell, under in zip(cells, below, strict=False)) > 1


HEADER_TESTS = (_has_a_date, _names_the_players, _stands_above_numbers)
"""The surest first, so that a tab of standings is not taken for results."""


def heads_standings(cells: list[str], _: list[str]) -> bool:
    """One column of names, and nothing that tells matches apart."""
    headings = [read_heading(cell) for cell in cells]
    of_matches = (Role.DATE, Role.TIMESTAMP, Role.TIME, Role.MATCH, Role.ROUND, Role.TABLE)
    return headings.count(Heading(Role.PLAYER)) == 1 and not any(heading.role in of_matches for heading in headings)


class Columns:
    def __init__(self, grid: Grid, ignore: Sequence[str], players: Sequence[str]) -> None:
        self.titles, self._rows = grid.header.cells, grid.rows
        self._filled: dict[int, set[str]] = {}
        self.ignored, self.declared = self._called(ignore), self._called(players)
        self.headings = {at: read_heading(grid.header.text(at)) for at in self._left()}
        self.headings |= dict.fromkeys(self.declared, Heading(Role.UNKNOWN))
        self._go_by_cells()

    def all(self, role: Role) -> list[int]:
        """The columns of this role that belong to no side."""
        return [at for at, heading in self.headings.items() if heading == Heading(role)]

    def one(self, role: Role) -> int | None:
        """A column's own name goes before a synonym, such as `match` before `id`."""
        found = self.all(role)
        best = [at for at in found if self.titles[at].casefold() == role.name.lower()] or found
        return self.only(best, role.name.lower())

    def date(self) -> int | None:
        """A form's timestamp says when the result was sent, so any other date goes before it."""
        return self.one(Role.DATE if self.all(Role.DATE) else Role.TIMESTAMP)

    def winner(self) -> int | None:
        return self.only([at for at, heading in self.headings.items() if heading == WINNER], "winner")

    def filled(self, at: int | None) -> set[str]:
        """The different texts in the column."""
        if at is None:
            return set()
        if at not in self._filled:
            self._filled[at] = {text for text in {row.cells[at] for row in self._rows} if not is_absent(text)}
        return self._filled[at]

    def holds_numbers(self, at: int) -> bool:
        """Nothing else, and at least one."""
        return {whole_number(text) is None for text in self.filled(at)} == {False}

    def holds_words(self, at: int) -> bool:
        """Something, but no number."""
        return {whole_number(text) is None for text in self.filled(at) if not is_error(text)} == {True}

    def only(self, found: list[int], what: str) -> int | None:
        if len(found) > 1:
            titles = " and ".join(repr(self.titles[at]) for at in found)
            raise InputError(
                f"The columns {titles} could each be the {what}. Pass `--ignore COLUMN` for one, or rename it."
            )
        return found[0] if found else None

    def _left(self) -> list[int]:
        return [at for at in range(len(self.titles)) if at not in self.ignored]

    def _called(self, titles: Sequence[str]) -> set[int]:
        keys = [key_of(title) for title in self.titles]
        for title in titles:
            if key_of(title) not in keys:
                raise InputError(f"The sheet has no column {title!r}. It has {', '.join(self.titles)}.")
        wanted = set(map(key_of, titles))
        return {at for at, key in enumerate(keys) if key in wanted}

    def _go_by_cells(self) -> None:
        """Some headings mean more than one thing, and a column of dates shows itself under any."""
        for at, heading in self.headings.items():
            first_name, initials = _INITIAL.subn("", self.titles[at].casefold())
            like_a_name = first_name in _ALSO_NAMES or (initials and heading.role is Role.OTHER)
            if like_a_name and not self.holds_words(at):
                self.headings[at] = Heading(Role.UNKNOWN)
        for at in self.all(Role.GAME):
            if self._all_like(at, r"(?i)(game|spiel|g|#)? ?\d+\.?"):
                self.headings[at] = Heading(Role.OTHER if self.all(Role.MATCH) else Role.MATCH)
            elif self._all_like(at, TWO_SCORES.pattern):
                self.headings[at] = Heading(Role.RESULT)
        for at in self.all(Role.TIME):
            if any(map(dates.looks_like_date, self.filled(at))):
                self.headings[at] = Heading(Role.TIMESTAMP)
            elif all(dates.time_of_day(text) is None for text in self.filled(at)):  # how long it took
                self.headings[at] = Heading(Role.OTHER)
        if not self.all(Role.DATE) and not self.all(Role.TIMESTAMP):
            for at in self.all(Role.UNKNOWN) + self.all(Role.OTHER):
                if (texts := self.filled(at)) and sum(map(dates.looks_like_date, texts)) > len(texts) / 2:
                    self.headings[at] = Heading(Role.DATE)

    def _all_like(self, at: int, pattern: str) -> bool:
        texts = self.filled(at)
        return bool(texts) and all(re.fullmatch(pattern, text) for text in texts)
