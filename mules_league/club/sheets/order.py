"""The order in which a sheet's matches were played."""

from itertools import groupby, pairwise

from mules_league.club.result import whole_number
from mules_league.club.sheets.drafts import Draft

_DAWN = 6


def in_order_of_play(drafts: list[Draft]) -> list[Draft]:
    """By date and time, then round, then match number, and else as listed: from the bottom if the newest is first."""
    moments = [draft.occasion.moment for draft in drafts]
    backwards = [later < earlier for earlier, later in pairwise(moments) if later != earlier]
    if sum(backwards) > len(backwards) / 2:
        drafts = drafts[::-1]
    for part in ("match", "round"):
        numbers = {draft.line: _number(getattr(draft.occasion, part)) for draft in drafts}
        if None not in numbers.values():
            drafts = sorted(drafts, key=lambda draft: numbers[draft.line] or 0)
    return sorted(drafts, key=lambda draft: draft.occasion.moment)


def in_the_small_hours(ordered: list[Draft]) -> list[Draft]:
    """Matches that come first only by a time like 0:30. That may be after midnight, or how long they took."""
    days = [list(day) for _, day in groupby(ordered, key=lambda draft: draft.occasion.moment.date())]
    steps = [(a, b) for day in days for a, b in pairwise(day) if a.occasion.moment != b.occasion.moment]
    newest_first = all(a.line > b.line for a, b in pairwise(ordered)) and len(days) > 1
    early = [a for a, b in steps if a.occasion.moment.hour < _DAWN and a.line > b.line]
    return [] if newest_first else early


def _number(label: str) -> int | None:
    """Also that of `Game 2`."""
    return whole_number(label.rpartition(" ")[2])
