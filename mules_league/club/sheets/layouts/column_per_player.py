"""A row for each match and a column for each player: `Date, Ann, Bob, Cy`."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from mules_league.club.result import is_ordinal, whole_number
from mules_league.club.sheets.columns import Columns, is_absent
from mules_league.club.sheets.drafts import Seat, could_be_ranks, name_in, number_in
from mules_league.club.sheets.headings import Role, names_a_figure, words_of
from mules_league.club.sheets.rows import Row, column_name, is_error
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.names import key_of

_MEANT_AS_NUMBER = re.compile(
    r"[=+-]?\d+([.,]\d*|[.\d]*[eE][+-]?\d+|st|nd|rd|th|[=?*])?|[OolI]|=.+"
    r"|\(\d+\)|\d* ?½|(?i:\d+ ?(pts?|points?)|dn[fs])"
)
_RESULTS = range(max(max(rules.table_sizes[-1], rules.possible_scores[-1]) for rules in GAMES.values()) + 1)
"""Every number that can be a place or a score."""
LAYOUTS = (
    "a column of scores for each player; `Player 1`, `Score 1` and so on; `Winner` and `Loser`; `1st`, `2nd` and so "
    "on; or `match`, `player` and `score`"
)


class ColumnPerPlayer:
    def __init__(self, columns: Columns, rows: Sequence[Row], known: Collection[str]) -> None:
        self._columns, self._rows, self._winner = columns, rows, columns.winner()
        titles = columns.titles
        winners = {key_of(name) for name in columns.filled(self._winner)}
        named = {at for at in columns.headings if key_of(titles[at]) in known or key_of(titles[at]) in winners}
        sure = columns.declared | named
        found = [at for at in columns.headings if self._could_be_player(at) or at in columns.declared]
        if rows and len(found) < 2:
            raise InputError(f"The columns {', '.join(filter(None, titles))} fit no layout. A sheet needs {LAYOUTS}.")
        self._players = {at: name_in(titles[at]) for at in found}
        for at in found:
            if at not in sure and (doubt := self._doubt(at)):
                raise _ask(titles[at], f"{titles[at]!r} could be a player, but {doubt}")
        for at, heading in columns.headings.items():
            if (
                at in sure
                and at not in self._players
                and heading.role in (Role.UNKNOWN, Role.OTHER)
                and columns.filled(at)
            ):
                raise _ask(titles[at], f"{titles[at]} is a player, but that column does not look like a player's")
        if sure.isdisjoint(found):
            self._check_for_names()
        self.used = {*found, self._winner}
        self.description = f"a column for each player ({', '.join(titles[at] for at in found[:8])}"
        self.description += ", …)" if len(found) > 8 else ")"

    def read(self, row: Row) -> tuple[list[Seat], str]:
        seats = [
            Seat(name, number=number_in(row.text(at), f"cell of {name.text}"), ordinal=is_ordinal(row.cells[at]))
            for at, name in self._players.items()
            if row.cells[at] and not is_absent(row.cells[at])
        ]
        winner = row.text(self._winner)
        return seats, "" if is_absent(winner) else winner

    def _could_be_player(self, at: int) -> bool:
        columns = self._columns
        role, side = columns.headings[at]
        # People are called White or `Player 1`, but not Winner or `1st`.
        named_like_a_side = role is Role.PLAYER and side and (side.isdigit() or side in ("white", "black"))
        if role is not Role.UNKNOWN and not named_like_a_side:
            return False
        numeric = any(_MEANT_AS_NUMBER.fullmatch(text) or is_error(text) for text in columns.filled(at))
        if numeric and not columns.titles[at] and at > 0:
            raise InputError(f"Column {column_name(at)} has numbers but no heading. Put the player's name above it.")
        return numeric and bool(columns.titles[at])

    def _doubt(self, at: int) -> str | None:
        """Why a column may be a counter or a fee."""
        if names_a_figure(self._columns.titles[at]):
            return "its heading looks like a count, a sum or a date"
        numbers = [whole_number(row.cells[at]) for row in self._rows if not is_absent(row.cells[at])]
        if len(self._players) < 3 or len(numbers) < 2 or any(map(is_ordinal, self._columns.filled(at))):
            return None
        if not any(number in _RESULTS for number in numbers):
            return "none of its numbers is a score or a place"
        counts = [number for number in numbers if number]
        if len(counts) < len(self._rows) or not _is_regular(counts, at == min(self._players)):
            return None
        rows = [[whole_number(row.cells[player]) for player in self._players] for row in self._rows]
        is_needed = (
            any(len(row) - row.count(None) < 3 for row in rows) or sum(map(could_be_ranks, rows)) > len(rows) / 2
        )
        always_won = all(number in (None, 0, 1) for row in rows for number in row)
        return None if is_needed or always_won else "its numbers run like a counter's or a fee's"

    def _check_for_names(self) -> None:
        """Under headings that are not known, other layouts also show as columns of numbers, which are never empty."""
        if any(is_absent(row.cells[at]) for row in self._rows for at in self._players):
            return
        columns = self._columns
        unread = columns.all(Role.UNKNOWN) + columns.all(Role.PLAYER)
        wordy = [at for at in unread if "your" not in words_of(columns.titles[at]) and columns.holds_words(at)]
        full = [at for at in wordy if columns.titles[at] and all(row.cells[at] for row in self._rows)]
        if len({text for at in full for text in columns.filled(at)}) > 1:
            titles = " and ".join(repr(columns.titles[at]) for at in full)
            raise InputError(
                f"The words under {titles} could be the players' names. If not, pass `--ignore COLUMN` for each; "
                f"if so, the sheet needs {LAYOUTS}."
            )


def _is_regular(numbers: list[int], comes_first: bool) -> bool:
    """Whether they never fall, or only count up and start again. The fewer they are, the plainer that must be."""
    if len(numbers) == 2:
        return numbers == [1, 2] or (comes_first and numbers[1] - numbers[0] == 1)
    rises = numbers == sorted(numbers) and (comes_first or len(numbers) > 3)
    return rises or any(
        all(after in (before, before + 1, run[0]) for before, after in pairwise(run))
        for run in (numbers, numbers[::-1])
        if run[0] == min(run)
    )


def _ask(title: str, cause: str) -> InputError:
    return InputError(f"{cause}. Pass `--ignore COLUMN` or `--player COLUMN` with the heading {title!r}.")
