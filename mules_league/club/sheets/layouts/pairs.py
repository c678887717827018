"""A row for each match, with a name and a score for each seat: `Player 1, Score 1, …`, or home and away."""

from __future__ import annotations

import re

from mules_league.club.sheets.columns import Columns, is_absent, marks_a_tie
from mules_league.club.sheets.drafts import NOT_PLAYED, Seat
from mules_league.club.sheets.headings import LOSER, Role, place_of, read_heading
from mules_league.club.sheets.layouts.sides import Side, share_out
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError
from mules_league.games.protocol import ranks_of
from mules_league.names import key_of

_UNPLACED = (place_of(LOSER) or 0) - 1
_NO_RESULT = re.compile(rf"vs?\.?|{NOT_PLAYED.pattern}")
_OUTCOMES = {"w": "W", "win": "W", "won": "W", "l": "L", "loss": "L", "lost": "L", "d": "D"}


class Pairs:
    @classmethod
    def of(cls, columns: Columns, sides: list[Side]) -> Pairs | None:
        seated = [side for side in sides if not side.place]
        if len(seated) < 2 and not any(side.several for side in seated):
            return None
        return cls(columns, seated, [side for side in sides if side.place])

    def __init__(self, columns: Columns, sides: list[Side], placed: list[Side]) -> None:
        self._sides, self._placed, self._winner = sides, placed, columns.winner()
        self._tie = columns.one(Role.TIE)
        self.used = {at for side in sides + placed for at in (side.name, side.score, side.rank)} | {self._winner}
        self._results = [at for at in columns.all(Role.RESULT) + columns.all(Role.SCORE) if at not in self.used]
        if self._winner is not None:  # a single number is then only the winning score
            self._results = [at for at in self._results if not columns.holds_numbers(at)]
        self.used.update(self._results)
        titles = ", ".join(columns.titles[side.name] for side in sides)
        self.description = f"a row for each match, with the players under {titles}"
        if self._winner is None and not self._results and all(side.score is side.rank is None for side in sides):
            raise InputError(
                f"The sheet says who played ({titles}), but not who won. Add `Winner`, or `Score 1` and `Score 2`; "
                "if the names are in finishing order, head them `1st`, `2nd` and so on."
            )

    def read(self, row: Row) -> tuple[list[Seat], str]:
        by_side = [(side.key, seat) for side in self._sides for seat in side.seats(row)]
        seats = [seat for _, seat in by_side]
        said = [row.text(self._winner)]
        said += [text for text in map(row.text, self._results) if not share_out(text, seats)]
        winners = [_by_name(text, by_side) for text in said if not is_absent(text)]
        if len(set(map(key_of, winners))) > 1:
            raise InputError(f"The winner is given as {winners[0][:40]!r}, but the result as {winners[1][:40]!r}.")
        if all(seat.score is seat.rank is None for seat in seats):
            if all(map(_NO_RESULT.fullmatch, winners)) and not marks_a_tie(row.text(self._tie)):  # only a pairing
                return [], ""
            if len(self._placed) > 1:
                self._rank_by_places(row, seats)
        return seats, winners[0] if winners else ""

    def _rank_by_places(self, row: Row, seats: list[Seat]) -> None:
        """Beside `Winner` there is a `2nd` or a `Loser`. Those who are not named tie."""
        places = {seat.name.key: side.place or 0 for side in self._placed for seat in side.seats(row)}
        if not places.keys() <= {seat.name.key for seat in seats}:
            raise InputError("It gives a place to somebody who is not among its players.")
        for seat, rank in zip(seats, ranks_of([-places.get(seat.name.key, _UNPLACED) for seat in seats]), strict=True):
            seat.rank = rank


def _by_name(winner: str, by_side: list[tuple[str | None, Seat]]) -> str:
    """The winner may be given as a side: `2`, `Player 2` or `Away`; or beside an `Opponent`, as `W` or `L`."""
    if all(seat.name.key != key_of(winner) for _, seat in by_side):
        if [key for key, _ in by_side] == ["home", "away"]:
            winner = {"H": "home", "A": "away", "D": "draw"}.get(winner, winner)
        elif [key for key, _ in by_side] == [None, "opponent"] and (outcome := _OUTCOMES.get(winner.casefold())):
            return "draw" if outcome == "D" else by_side[outcome == "L"][1].name.text
        meant = read_heading(f"player {winner}").side
        return next((seat.name.text for key, seat in by_side if key and key == meant), winner)
    return winner
