"""A match as its cells give it, and the step from there to a checked result."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from mules_league.club.result import Entered, Name, checked, is_ordinal, read_name, whole_number
from mules_league.club.sheets.columns import TIE
from mules_league.club.sheets.occasions import Occasion
from mules_league.errors import InputError
from mules_league.games.protocol import ranks_of
from mules_league.games.record import finishing_order
from mules_league.names import key_of
from mules_league.ratings.skill import Belief
from mules_league.text import from_cell

BETWEEN_NAMES = re.compile(r"\s*(?:[,;/&+=]|\band\b)\s*")
NOT_PLAYED = re.compile(r"(?i:void(ed)?|cancell?ed|postponed|abandoned|not played)")
_NO_NAME = re.compile(
    rf"(?i:{'|'.join(sorted(TIE))}|bye|tb[acd]|ditto|same|as above|unknown|nobody|no.?one|no.?show|absent|dn[fsp]"
    rf"|forfeit|walkover|w/o|{NOT_PLAYED.pattern}|yes|no|totals?|wins|all|(the )?(rest|others)|every(one|body)( else)?)"
    r"\.?|nan?|[-?!.*_\"'“”″〃^]+"
)
_WITH_A_SCORE = re.compile(r".+(\(\d+\)|\[\d+]|: ?\d+|\d ?[-–] ?\d+\)?| [x×]\d+|[*?])")


class Seat(Struct):
    name: Name
    rank: int | None = None
    score: int | None = None
    number: int | None = None
    """A rank or a score: no heading says which."""
    ordinal: bool = False
    """Whether that number is written like `2nd`."""
    won: bool = False
    """Whether the sheet names this player as a winner."""
    yardstick: Belief | None = None


class Draft(Struct):
    line: int
    occasion: Occasion
    seats: list[Seat]
    winner: str = ""
    """The cell under `Winner`."""
    more_lines: list[int] = []
    """Where each player has a row."""


def name_in(text: str) -> Name:
    return read_name(from_cell(text))


def names_in(text: str) -> list[Name]:
    return [name_in(part) for part in BETWEEN_NAMES.split(text) if part]


def number_in(text: str, what: str) -> int:
    number = whole_number(text)
    if number is None:
        raise InputError(f"The {what} is {text[:40]!r}, but must be a whole number.")
    return number


def score_in(text: str, what: str) -> int:
    if is_ordinal(text):
        raise InputError(f"The {what} is {text!r}, which is a place. Head that column `Place`, or give the score.")
    return number_in(text, what)


def check_names(seats: Sequence[Seat], known: Collection[str]) -> None:
    """Refuse what only stands where a name would, unless the league has a player who is called so."""
    for name in (seat.name for seat in seats if seat.name.key not in known):
        if _NO_NAME.fullmatch(name.text):
            raise InputError(
                f"{name.text!r} does not look like a name. Write the player's full name, or delete the row if no game "
                "was played. For a tie, put both names in the first one's cell, like `Ann & Bob`."
            )
        if _WITH_A_SCORE.fullmatch(name.text):
            raise InputError(f"{name.text!r} looks like a name and a score or a mark. Put that in another column.")


def is_listed_from_both_sides(drafts: Sequence[Draft]) -> bool:
    """Whether each row has another of its day with the players and their scores the other way round."""
    rows = Counter(
        (draft.occasion.moment.date(), tuple((seat.name.key, seat.score, seat.won) for seat in draft.seats))
        for draft in drafts
    )
    return bool(rows) and all(rows[day, seats[::-1]] for day, seats in rows)


def mark_winners(draft: Draft) -> None:
    seats = {seat.name.key: seat for seat in draft.seats}
    if key_of(from_cell(draft.winner)) in seats:
        seats[key_of(from_cell(draft.winner))].won = True
    elif draft.winner.casefold() not in TIE:
        for name in names_in(draft.winner):
            if name.key not in seats:
                raise InputError(f"The winner is given as {name.text}, who has no part in this match.")
            seats[name.key].won = True


def meaning_of_numbers(drafts: Sequence[Draft], said: str | None) -> str:
    """`scores` or `ranks`. A few slips among places must not turn them all into scores."""
    if line := next((draft.line for draft in drafts for seat in draft.seats if seat.ordinal), None):
        if said == "scores":
            raise InputError(f"Line {line} has a place like `2nd`, which is no score. Leave out `--cells scores`.")
        return "ranks"
    if said:
        return said
    rows = [[seat.number for seat in draft.seats if seat.number is not None] for draft in drafts]
    rows = [numbers for numbers in rows if len(numbers) > 1]
    like_ranks = sum(map(could_be_ranks, rows))
    needed = 0.75 if any(0 in numbers for numbers in rows) else 0.5
    if not like_ranks or like_ranks < needed * len(rows):
        return "scores"
    votes = Counter(map(_shown_by_winner, drafts))
    if votes["ranks"] == votes["scores"]:
        raise InputError("The cells could be places or scores. Pass `--cells ranks` or `--cells scores`.")
    return "ranks" if votes["ranks"] > votes["scores"] else "scores"


def could_be_ranks(numbers: Sequence[int | None]) -> bool:
    """With ties as 1, 1, 3 or as 1, 1, 2, and perhaps with 0 for those who did not play."""
    places = [number for number in numbers if number]
    without_gaps = set(places) == set(range(1, len(set(places)) + 1))
    return len(places) > 1 and (without_gaps or places == ranks_of([-place for place in places]))


def _shown_by_winner(draft: Draft) -> str | None:
    numbers = [seat.number for seat in draft.seats if seat.number is not None]
    winning = {seat.number for seat in draft.seats if seat.won}
    if len(set(numbers)) < 2:
        return None
    return "ranks" if winning == {min(numbers)} else "scores" if winning == {max(numbers)} else None


def result_of(draft: Draft, numbers_are: str) -> Entered:
    seats, occasion = draft.seats, draft.occasion
    ranks, scores = _of_all([seat.rank for seat in seats]), _of_all([seat.score for seat in seats])
    if numbers := _of_all([seat.number for seat in seats]):
        ranks, scores = (numbers, scores) if numbers_are == "ranks" else (ranks, numbers)
    if ranks and 0 in ranks:
        raise InputError(f"{seats[ranks.index(0)].name.text} has the place 0. Empty the cell if they did not play.")
    winners, tie = [seat.won for seat in seats], draft.winner.casefold() in TIE
    if not ranks and not scores:
        if not any(winners) and not (tie and len(seats) == 2):
            raise InputError("It does not say who won.")
        ranks = ranks_of(winners)
    elif ranks and min(ranks) == 1 and any(seat.won or seat.ordinal for seat in seats):
        # These are surely places, so a gap in them is one that a guest left.
        ranks = ranks_of([-rank for rank in ranks])
    names, yardsticks = [seat.name for seat in seats], [seat.yardstick for seat in seats]
    result = checked(occasion.game, occasion.moment.date().isoformat(), names, ranks, scores, refereed=any(yardsticks))
    first = [rank == 1 for rank in result.ranks]
    if (any(winners) and winners != first) or (tie and not any(winners) and sum(first) < 2):
        said = " and ".join(seat.name.text for seat in seats if seat.won) or "a tie"
        order = finishing_order([name.text for name in names], result.ranks, scores)
        raise InputError(f"The winner is given as {said}, but the {'scores' if scores else 'places'} say {order}.")
    result.yardsticks, result.label, result.line = yardsticks, occasion.label, draft.line
    return result


def _of_all(values: list[int | None]) -> list[int] | None:
    given = [value for value in values if value is not None]
    if 0 < len(given) < len(values):
        raise InputError("Some players of this match have a rank or a score, and some have none.")
    return given or None
