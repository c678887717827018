"""The order in which a sheet's matches were played."""

from datetime import datetime
from itertools import groupby, pairwise

from mules_league.club.result import whole_number
from mules_league.club.sheets.drafts import Draft
from mules_league.errors import InputError

_DAWN = 6


def in_order_of_play(drafts: list[Draft], newest: str | None) -> list[Draft]:
    """By date and time, then round, then match number, and else as listed: from the bottom if the newest is `first`."""
    if newest:
        return _ordered(drafts[::-1] if newest == "first" else drafts)
    moments = [draft.occasion.moment for draft in drafts]
    backwards = [later < earlier for earlier, later in pairwise(moments) if later != earlier]
    if sum(backwards) <= len(backwards) / 2:
        return _ordered(drafts)
    upwards = _ordered(drafts[::-1])
    few_are_older = sum(moment < moments[0] for moment in moments) <= len(moments) / 2
    if few_are_older and upwards != _ordered(drafts):
        raise InputError(
            "The sheet could have its newest games first, or forgotten ones at the end. "
            "Pass `--newest first` if a day's games run from the bottom up, or else `--newest last`."
        )
    return upwards


def _ordered(drafts: list[Draft]) -> list[Draft]:
    occasions = [draft.occasion for draft in drafts]
    matches, rounds = _numbers([o.match for o in occasions]), _numbers([o.round for o in occasions])
    numbers_start_anew = len({(o.moment, o.match) for o in occasions}) < len(occasions)
    first_seen: dict[tuple[datetime, str], int] = {}
    for at, occasion in enumerate(occasions):
        first_seen.setdefault((occasion.moment, occasion.round), at)

    def turn(draft: Draft) -> tuple[datetime, int, int]:
        """Rounds like `Semi` and `Final` come as listed, unless the match numbers run through them."""
        occasion = draft.occasion
        listed = first_seen[occasion.moment, occasion.round] if matches and numbers_start_anew else 0
        return occasion.moment, rounds.get(occasion.round, listed), matches.get(occasion.match, 0)

    return sorted(drafts, key=turn)


def in_the_small_hours(ordered: list[Draft]) -> list[Draft]:
    """Matches that come first only by a time like 0:30. That may be after midnight, or how long they took."""
    days = [list(day) for _, day in groupby(ordered, key=lambda draft: draft.occasion.moment.date())]
    steps = [(a, b) for day in days for a, b in pairwise(day) if a.occasion.moment != b.occasion.moment]
    newest_first = all(a.line > b.line for a, b in pairwise(ordered)) and len(days) > 1
    early = [a for a, b in steps if a.occasion.moment.hour < _DAWN and a.line > b.line]
    return [] if newest_first else early


def _numbers(labels: list[str]) -> dict[str, int]:
    """Those of `1` and `2`, or of `Game 1` and `Game 2`. Empty unless all the labels are of one such kind."""
    parts = {label: label.casefold().rpartition(" ") for label in set(labels)}
    numbers = {label: number for label, part in parts.items() if (number := whole_number(part[2])) is not None}
    return numbers if len(numbers) == len(parts) and len({part[0] for part in parts.values()} - {""}) < 2 else {}
