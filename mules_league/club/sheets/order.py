"""The order in which a sheet's matches were played."""

from collections.abc import Collection
from datetime import datetime, time
from itertools import groupby, pairwise
from operator import attrgetter

from mules_league.club.dates import says_pm
from mules_league.club.result import whole_number
from mules_league.club.sheets.drafts import Draft
from mules_league.errors import InputError

_DAWN, _NOON = time(6), time(12)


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


def suspiciously_early(ordered: list[Draft], times: Collection[str], newest: str | None) -> list[Draft]:
    """Matches whose time moves them ahead of one listed earlier: 0:30 may be after midnight, and 9:00 in the evening.

    `times` are the cells as they were written.
    """
    days = [list(day) for _, day in groupby(ordered, key=lambda draft: draft.occasion.moment.date())]
    upwards = newest == "first" or (len(days) > 1 and all(a.line > b.line for a, b in pairwise(ordered)))
    mornings_are_marked, early = any(map(says_pm, times)), []
    for day in days:
        latest = time()
        for draft in sorted(day, key=attrgetter("line"), reverse=upwards):
            own = draft.occasion.moment.time()
            if own < min(latest, _DAWN) or (own < _NOON <= latest and not mornings_are_marked):
                early.append(draft)
            latest = max(latest, own)
    return early


def _numbers(labels: list[str]) -> dict[str, int]:
    """Those of `1` and `2`, or of `Game 1` and `Game 2`. Empty unless all the labels are of one such kind."""
    parts = {label: label.casefold().rpartition(" ") for label in set(labels)}
    numbers = {label: number for label, part in parts.items() if (number := whole_number(part[2])) is not None}
    return numbers if len(numbers) == len(parts) and len({part[0] for part in parts.values()} - {""}) < 2 else {}
