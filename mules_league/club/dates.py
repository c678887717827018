"""Dates, however they are spelt. One order of day and month holds for all of a file, and is never guessed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from dateutil import parser

from mules_league.errors import InputError

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})\s*([./ -])\s*(\d{1,2})\s*\2\s*(\d{4}|\d{2})(?![\d:])")
_WRITTEN = re.compile(r"\d{4}([./-])\d\d?\1\d|\d[ ./-]+[A-Za-z]{3,9}[ ,./-]+\d\d|[A-Za-z]{3} \d\d?,? \d{4}")
_CLOCK = re.compile(r"(?i)(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:\.\d+)?)?)?\s*(?:([ap])\.?m\.?|(uhr|h))?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_FILLERS = datetime(1904, 12, 31), datetime(1908, 10, 30)


def looks_like_date(text: str) -> bool:
    return bool(_NUMERIC.search(text) or _WRITTEN.search(text))


def has_time(text: str) -> bool:
    return bool(re.search(r"(?<!\d)(?!00:00)\d\d?:\d\d", text.removesuffix(":00")))


def time_of_day(text: str) -> time | None:
    """`19:30`, `19.30` or `7pm`. A bare number is none: it may be minutes played."""
    found = _CLOCK.fullmatch(text)
    if not found or not (found[2] or found[4] or found[5]):
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4] and hour <= 12:
        hour = hour % 12 + (12 if found[4].lower() == "p" else 0)
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def says_pm(text: str) -> bool:
    return bool((found := _CLOCK.fullmatch(text)) and found[4] in ("p", "P"))


def could_be_pm(text: str) -> bool:
    """`9:00`, but not `9:00am` or `21:00`."""
    return bool((found := _CLOCK.fullmatch(text)) and not found[4] and 0 < int(found[1]) < 12)


def order_of(lines: Mapping[str, int]) -> str:
    """`dmy` or `mdy`, as the dates themselves show it. `lines` says where each first stands."""
    proof: dict[str, str] = {}
    doubtful = short_year = None
    dotted = [found for found in map(_NUMERIC.search, lines) if found and found[2] == "."]
    # Dots go with the year last, unless it is the last part that changes from row to row.
    year_is_last = 0 < len({found[4] for found in dotted}) <= len({found[1] for found in dotted})
    for text, line in lines.items():
        if found := _NUMERIC.search(text):
            first, second, where = int(found[1]), int(found[3]), f"{text} (line {line})"
            if len(found[1]) == len(found[4]) == 2 and second <= 12 and 0 < int(found[4]) <= 31:
                short_year = short_year or where
            else:
                year_is_last = True
            if min(first, second) <= 12 < max(first, second):
                proof.setdefault("dmy" if first > 12 else "mdy", where)
            elif first != second and first <= 12:
                doubtful = doubtful or where
    if short_year and not year_is_last:
        raise InputError(f"In {short_year} the year could come first or last. Pass `--dates dmy`, `mdy` or `ymd`.")
    if len(proof) > 1:
        raise InputError(f"{proof['dmy']} has the day first, but {proof['mdy']} the month. Write all dates one way.")
    if doubtful and not proof:
        raise InputError(f"In {doubtful} the day cannot be told from the month. Pass `--dates dmy` or `--dates mdy`.")
    return next(iter(proof), "dmy")


def read_date(text: str, order: str) -> datetime:
    with suppress(ValueError, OverflowError):
        if 1900 < (moment := _parse(text, order)).year < 2400:
            return moment.replace(tzinfo=None)
    how = f" in the order {order}" if _NUMERIC.search(text) else ""
    raise InputError(f"{text[:40]!r} is not a whole date{how}. Write it like 2026-03-14.")


def _parse(text: str, order: str) -> datetime:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):  # a spreadsheet's own count of days
        return _SPREADSHEET_EPOCH + timedelta(float(text))
    if re.match(r"\d{4}-\d\d-\d\d($|[T ]\d\d:\d\d[\d:.+Z-]*$)", text):
        return datetime.fromisoformat(text)
    if len(text) > 60 or re.fullmatch(r"\d{6}", text):
        raise ValueError
    numeric = _NUMERIC.search(text)
    dayfirst, yearfirst = bool(numeric) and order == "dmy", order == "ymd"
    moment, again = (
        parser.parse(text, default=filler, dayfirst=dayfirst, yearfirst=yearfirst, ignoretz=True) for filler in _FILLERS
    )
    # dateutil fills in a missing part, and swaps day and month if they do not fit the order.
    if moment != again or (numeric and moment.month != int(numeric[1 if order == "mdy" else 3])):
        raise ValueError
    if (year := re.search(r"(?<![\d:+-])(19|20)\d\d\b", text)) and int(year[0]) != moment.year:  # `3-4 Sep 2026`
        raise ValueError
    return moment


def typed_day(text: str) -> str:
    """The value of `--date`, in ISO form."""
    days_ago = {"today": 0, "yesterday": 1}.get(text.lower())
    if days_ago is not None:
        return (date.today() - timedelta(days_ago)).isoformat()
    try:
        order = order_of({text: 1})
    except InputError:
        raise InputError(f"The date {text} can be read in two ways. Write it like 2026-03-14.") from None
    return read_date(text.strip(), order).date().isoformat()
