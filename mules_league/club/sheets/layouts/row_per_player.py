"""A row for each player of a match: `match, date, player, score`."""

from __future__ import annotations

from mules_league.club import dates
from mules_league.club.result import is_ordinal
from mules_league.club.sheets.columns import NO, YES, Columns, is_absent
from mules_league.club.sheets.drafts import Seat, name_in, number_in, score_in
from mules_league.club.sheets.headings import Role
from mules_league.club.sheets.rows import Row
from mules_league.errors import InputError
from mules_league.ratings.skill import Belief
from mules_league.text import from_cell

_YES = {*YES, "w", "win", "won", "winner"}
_NO = {*NO, "l", "loss", "lose", "lost", "loser"}
_RANK_OF_WORD = {"w": 1, "win": 1, "won": 1, "d": 1, "draw": 1, "tie": 1, "l": 2, "loss": 2, "lose": 2, "lost": 2}


class RowPerPlayer:
    description = "a row for each player"

    @classmethod
    def of(cls, columns: Columns) -> RowPerPlayer | None:
        has_result = any(map(columns.all, (Role.RANK, Role.SCORE, Role.RESULT))) or columns.winner() is not None
        return cls(columns) if columns.all(Role.PLAYER) and has_result else None

    @staticmethod
    def is_plain(columns: Columns) -> bool:
        """With one number to a row, a further name such as `Opponent` or `Team` is only a remark."""
        named = {at: heading for at, heading in columns.headings.items() if heading.role in (Role.RANK, Role.SCORE)}
        results = [heading for at, heading in named.items() if columns.holds_numbers(at)]
        one_each = len(set(results)) == len(results) > 0 and not any(heading.side for heading in results)
        return one_each and bool(columns.all(Role.MATCH) and columns.all(Role.PLAYER))

    def __init__(self, columns: Columns) -> None:
        self._player, self._rank, self._score = map(columns.one, (Role.PLAYER, Role.RANK, Role.SCORE))
        self._mu, self._sigma = columns.one(Role.BOT_MU), columns.one(Role.BOT_SIGMA)
        self._result, self._winner = columns.one(Role.RESULT), columns.winner()
        self.used = {self._player, self._rank, self._score, self._result, self._winner}
        if not _tells_matches_apart(columns):
            raise InputError("With a `player` column, the sheet also needs `match`, `table` or `time`.")

    def read(self, row: Row) -> tuple[list[Seat], str]:
        if not (player := row.text(self._player)):
            raise InputError("It names no player.")
        seat = Seat(name_in(player))
        if rank := row.text(self._rank):
            seat.rank = number_in(rank, "rank")
        if score := row.text(self._score):
            seat.score = score_in(score, "score")
        if mu := row.text(self._mu):
            seat.yardstick = _belief(mu, row.text(self._sigma))
        result, winner = row.text(self._result), row.text(self._winner)
        if rank or score:
            seat.won = _RANK_OF_WORD.get(result.casefold()) == 1
        elif result.casefold() in _RANK_OF_WORD:
            seat.rank = _RANK_OF_WORD[result.casefold()]
        elif result:
            seat.number, seat.ordinal = number_in(result, "result"), is_ordinal(result)
        elif self._winner is None:
            raise InputError(f"{player} has no {'score' if self._rank is None else 'rank'}.")
        if winner.casefold() in _YES | _NO or is_absent(winner):  # a mark in the winner's own row, and no name
            seat.won, winner = seat.won or winner.casefold() in _YES, ""
        return [seat], winner


def _tells_matches_apart(columns: Columns) -> bool:
    if any(map(columns.all, (Role.MATCH, Role.TABLE, Role.TIME, Role.TIMESTAMP))):
        return True
    return any(dates.has_time(text) for at in columns.all(Role.DATE) for text in columns.filled(at))


def _belief(mu: str, sigma: str) -> Belief:
    try:
        belief = float(from_cell(mu).replace(",", ".")), float(sigma.replace(",", "."))
        if abs(belief[0]) < 1000 and 1e-6 < belief[1] < 1000:
            return belief
    except ValueError:
        pass
    raise InputError(f"A bot's rating cannot be {mu[:20]!r} with a sigma of {sigma[:20]!r}.")
