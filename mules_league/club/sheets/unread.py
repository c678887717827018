"""The columns that a layout passes over. None of them may bear on a result."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from mules_league.club.sheets.columns import TIE, YES, Columns, is_absent
from mules_league.club.sheets.drafts import BETWEEN_NAMES, NOT_PLAYED, Draft
from mules_league.club.sheets.headings import Role, words_of
from mules_league.club.sheets.rows import Row, column_name
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.names import key_of

_MAY_BE_UNREAD = (Role.UNKNOWN, Role.OTHER, Role.PLAYER, Role.RESULT, Role.SCORE, Role.RANK)


def unread_columns(columns: Columns, used: Collection[int | None]) -> list[int]:
    return [
        at
        for at, (role, side) in columns.headings.items()
        if (side or role in _MAY_BE_UNREAD) and at not in used and columns.filled(at)
    ]


def check_unread(
    columns: Columns, unread: Sequence[int], rows: Sequence[Row], matches: Sequence[Draft], known: Collection[str]
) -> None:
    """Raises InputError for the first column that seems to matter. `known` are the keys of the league's players."""
    by_line = {row.line: row for row in rows}
    players = {seat.name.key for match in matches for seat in match.seats}.union(known) if unread else set()
    for at in unread:
        cells = [(match, [by_line[line].cells[at] for line in (match.line, *match.more_lines)]) for match in matches]
        role, side = columns.headings[at]
        doubt = _contradiction(columns.titles[at], cells) or _division(cells)
        if not doubt and (side or role is Role.UNKNOWN):
            doubt = _missing_player(cells, players)
        if doubt:
            raise _ask(columns.titles[at], at, doubt)


_Cells = Sequence[tuple[Draft, list[str]]]
"""One column's cells in the rows of each match."""


def _contradiction(title: str, cells: _Cells) -> str | None:
    marks_unplayed = NOT_PLAYED.fullmatch(" ".join(words_of(title)))
    for match, texts in cells:
        for text in filter(None, texts):
            plain = "-".join(re.findall(r"\w+", text.casefold()))
            if plain in GAMES and plain != match.occasion.game:
                return f"it names another game in line {match.line}"
            if NOT_PLAYED.fullmatch(text) or (marks_unplayed and text.casefold() in YES):
                return f"it says that the game in line {match.line} does not count"
            if plain in TIE and _has_no_tie(match):
                return f"it speaks of a tie in line {match.line}"
    return None


def _has_no_tie(match: Draft) -> bool:
    standings = [(seat.rank, seat.score, seat.number, seat.won) for seat in match.seats]
    return len(set(standings)) == len(standings)


def _division(cells: _Cells) -> str | None:
    """As `Group` or `Heat` would, where each player has a row."""
    large = [(match, Counter(texts)) for match, texts in cells if len(texts) > 3]
    if large and all(len(groups) > 1 and min(groups.values()) > 1 and all(groups) for _, groups in large):
        return f"it divides the players of a match into groups, as in line {large[0][0].line}"
    return None


def _missing_player(cells: _Cells, players: Collection[str]) -> str | None:
    for match, texts in cells:
        for name in (name for text in texts if not is_absent(text) for name in BETWEEN_NAMES.split(text)):
            if (key := key_of(name)) in players and all(seat.name.key != key for seat in match.seats):
                return f"it names {name} in line {match.line}, who would have no part in that match"
    return None


def _ask(title: str, at: int, doubt: str) -> InputError:
    if not title:
        return InputError(f"Column {column_name(at)} has no heading, but {doubt}. Give it one, or delete it.")
    return InputError(
        f"The column {title!r} would not be read, but {doubt}. Mend that row or the heading, "
        "or pass `--ignore COLUMN` if it has no bearing on the results."
    )
