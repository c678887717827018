"""What importing a sheet comes to, given the matches that the league has. The manual has the rule in words."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from operator import attrgetter, itemgetter

from msgspec import Struct

_ROWS_COMPARED = 50


class Summary(Struct, eq=False):
    """What a stored match and a match in a sheet are compared by."""

    number: int
    """The match's id, or its place in the sheet."""
    game: str
    day: str
    ranks: frozenset[tuple[str, int]]
    """Each player's key and rank."""
    scores: frozenset[tuple[str, int]] | None
    label: str | None = None
    sheet: int | None = None
    void: bool = False

    @classmethod
    def of(
        cls, number: int, game: str, day: str, keys: Sequence[str], ranks: Sequence[int], scores: Sequence[int] | None
    ) -> "Summary":
        points = frozenset(zip(keys, scores, strict=True)) if scores else None
        return cls(number, game, day, frozenset(zip(keys, ranks, strict=True)), points)

    @property
    def players(self) -> frozenset[str]:
        return frozenset(key for key, _ in self.ranks)


class Whereabouts(Enum):
    """Where an earlier sheet is, seen from the one being imported."""

    HERE = auto()
    ANOTHER_TAB = auto()
    ELSEWHERE = auto()
    GONE = auto()
    """Its file or its tab is no longer there, so this one may be it under a new name."""


@dataclass
class Reconciled:
    known: dict[Summary, Summary]
    """The stored match for each row that has one."""
    new: list[Summary]
    missing: list[Summary]
    """Stored matches that this sheet may have corrected or dropped. If there is one, the user has to decide."""


def reconcile(rows: Sequence[Summary], stored: Sequence[Summary], sheets: Mapping[int, Whereabouts]) -> Reconciled:
    """`stored` is in the order of play, and has no `sheet` for a match that was typed in."""
    if not stored:
        return Reconciled({}, list(rows), [])
    earlier: defaultdict[int, list[Summary]] = defaultdict(list)
    for match in stored:
        if match.sheet is not None:
            earlier[match.sheet].append(match)
    here = {sheet for sheet in earlier if sheets[sheet] is Whereabouts.HERE}
    labels = _labels(rows)
    apart = {s for s in earlier if sheets[s] is Whereabouts.ANOTHER_TAB or _differ(labels, _labels(earlier[s]))}

    # A typed match that is void was a slip at the keyboard, and says nothing of any row.
    comparable = [match for match in stored if match.sheet not in apart and (match.sheet or not match.void)]
    known = _pair(rows, [match for match in comparable if match.sheet in here])
    known |= _pair([row for row in rows if row not in known], [m for m in comparable if m.sheet not in here])
    new = [row for row in rows if row not in known]

    versions = here | {match.sheet for match in known.values() if match.sheet is not None}
    own_days = {match.day for sheet in versions for match in earlier[sheet]}
    likeness = _Likeness(new, stored)
    for sheet, matches in earlier.items():
        # Two sheets that share a day in the league already have been told apart before.
        if own_days.isdisjoint(match.day for match in matches) and (
            likeness.overlaps(matches, sheets[sheet]) or (not own_days and likeness.repeats(matches, sheets[sheet]))
        ):
            versions.add(sheet)
    answered = set(known.values())
    spare = [match for match in stored if not match.void and match not in answered]
    missing = [match for match in spare if match.sheet in versions]
    typed = [match for match in spare if match.sheet is None]
    return Reconciled(known, new, missing + _retyped(new, typed, missing))


def _labels(sheet: Iterable[Summary]) -> list[list[str]]:
    """Each different match number, time, round and table."""
    return [(label or "").split("\t") for label in {one.label for one in sheet}]


def _differ(ours: list[list[str]], theirs: list[list[str]], first: int = 0) -> bool:
    """Whether two sheets have no label in common, in the parts from `first` on that both always fill in."""
    shared = [at for at, part in enumerate(zip(*theirs, *ours, strict=False)) if at >= first and all(part)]
    return bool(shared) and set(map(itemgetter(*shared), ours)).isdisjoint(map(itemgetter(*shared), theirs))


def _match_number(one: Summary) -> int:
    found = re.match(r"[^\d\t]*(\d{1,9})(\t|$)", one.label or "")
    return int(found[1]) if found else -1


class _Likeness:
    """Tells whether the new rows could be another sheet's matches, corrected."""

    def __init__(self, new: Sequence[Summary], stored: Sequence[Summary]) -> None:
        self._new, self._labels = new, _labels(new)
        self._meetings: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for row in new:
            self._meetings[row.game, row.day] |= row.players
        self._results = Counter(map(_dated_result, new))
        next_numbers = {(match.day, _match_number(match) + 1) for match in stored if match.label}
        self._numbers_go_on = any((row.day, _match_number(row)) in next_numbers for row in new[:1])
        imported = [match for match in stored if match.sheet]
        self._day_last_imported = max(imported, key=attrgetter("number")).day if imported else ""

    def overlaps(self, matches: list[Summary], where: Whereabouts) -> bool:
        """Whether both have a game on the same day, unless these are plainly other matches."""
        met = [match for match in matches if (match.game, match.day) in self._meetings]
        if not met or where is Whereabouts.GONE:
            return bool(met)
        is_one_day = met[0].day == met[-1].day
        other_players = is_one_day and all(m.players.isdisjoint(self._meetings[m.game, m.day]) for m in met)
        goes_on = _differ(self._labels, _labels(met), first=0 if self._numbers_go_on else 1)
        repeated = Counter(map(_dated_result, met)) & self._results
        return not (other_players or goes_on) or repeated.total() > len(met) / 2

    def repeats(self, matches: list[Summary], where: Whereabouts) -> bool:
        """Whether it is that sheet under other dates or as another game, with few other changes."""
        start = self._new[: len(matches)]
        if where is Whereabouts.ANOTHER_TAB or not start:
            return False
        if len(matches) == 1 and where is Whereabouts.ELSEWHERE and matches[0].day < start[0].day:
            return False  # one like result at a later meeting is no sign of a copy
        if matches[0].day == matches[-1].day < self._day_last_imported < start[0].day:
            return False  # in a small club, some old evening is bound to have ended like this one
        same = _result if start[0].game in {match.game for match in matches} else _outcome
        old, new = list(map(same, matches)), list(map(same, start))
        return Counter(old) == Counter(new) or _begin_alike(old, new) or _are_misdated(matches, start)


def _begin_alike(old: list[Hashable], new: list[Hashable]) -> bool:
    """Four results in five, in the same order."""
    old, new = old[:_ROWS_COMPARED], new[:_ROWS_COMPARED]
    return sum(run.size for run in SequenceMatcher(None, old, new).get_matching_blocks()) >= 0.8 * len(old)


def _are_misdated(old: Sequence[Summary], new: Sequence[Summary]) -> bool:
    """Whether their days differ, but only in the year or in the order of day and month."""
    old_days, new_days = {match.day for match in old}, {row.day for row in new}
    old_numbers, new_numbers = ({frozenset(day.split("-")[1:]) for day in days} for days in (old_days, new_days))
    return old_days != new_days and old_numbers == new_numbers


def _retyped(new: Sequence[Summary], typed: Sequence[Summary], missing: Sequence[Summary]) -> list[Summary]:
    """Typed matches that a new row may be another account of: with its players, or else with these but for one.

    A row is an account of one match, and sooner of one that is `missing` from its own sheet.
    """
    days = {match.day for match in typed}
    matches = [*(match for match in missing if match.day in days), *typed]
    pairs = _pair_by(lambda one: (one.game, one.day, one.players), new, matches)
    found = set(pairs.values())
    by_day: defaultdict[tuple[str, str], list[Summary]] = defaultdict(list)
    for match in matches:
        by_day[match.game, match.day].append(match)
    for row in new:
        for match in () if row in pairs else by_day[row.game, row.day]:
            if match not in found and _differ_by_a_name(row, match):
                found.add(match)
                break
    return [match for match in typed if match in found]


def _differ_by_a_name(one: Summary, other: Summary) -> bool:
    """In a game of two that leaves just one player in common, who must then have done the same in both."""
    common = len(one.players & other.players)
    alike = one.ranks & other.ranks and (not one.scores or not other.scores or one.scores & other.scores)
    return common >= max(len(one.ranks), len(other.ranks)) - 1 and (common > 1 or bool(alike))


def _outcome(one: Summary) -> Hashable:
    """What stays the same when a row is read as another game."""
    return one.day, one.players, frozenset(key for key, rank in one.ranks if rank == 1)


def _result(one: Summary) -> Hashable:
    return one.game, one.ranks, one.scores


def _dated_result(one: Summary) -> Hashable:
    return one.day, _result(one)


def _pair(rows: Sequence[Summary], matches: Sequence[Summary]) -> dict[Summary, Summary]:
    """Each match answers for one row, so two like games on one day both count. Scores count where both have them."""
    pairs: dict[Summary, Summary] = {}

    def pair_rest(key: Callable[[Summary], Hashable], left: Iterable[Summary], right: Iterable[Summary]) -> None:
        taken = set(pairs.values())
        free = sorted((match for match in right if match not in taken), key=lambda match: match.void)
        pairs.update(_pair_by(key, [row for row in left if row not in pairs], free))

    pair_rest(lambda one: (one.label, _dated_result(one)), [row for row in rows if row.label], matches)
    pair_rest(_dated_result, rows, matches)
    pair_rest(_dated_ranks, rows, [match for match in matches if not match.scores])
    pair_rest(_dated_ranks, [row for row in rows if not row.scores], matches)
    return pairs


def _dated_ranks(one: Summary) -> Hashable:
    return one.game, one.day, one.ranks


def _pair_by(
    key: Callable[[Summary], Hashable], rows: Sequence[Summary], matches: Sequence[Summary]
) -> dict[Summary, Summary]:
    waiting: defaultdict[Hashable, deque[Summary]] = defaultdict(deque)
    for match in matches if rows else ():
        waiting[key(match)].append(match)
    return {row: queue.popleft() for row in rows if (queue := waiting.get(key(row)))}


def order_of_day(present: Sequence[int], listed: Sequence[int], replaced: Collection[int]) -> list[int]:
    """A day's matches after an import. Those `listed` by the sheet take its order, and the others stay where they are.

    A new match goes where a `replaced` one was, or else beside its neighbours in the sheet.
    """
    stored, waiting = set(present), deque(listed)
    slots = stored.intersection([*listed, *replaced])
    order = []
    for match in present:
        if match not in slots:
            order.append(match)
            continue
        slots.remove(match)
        if match in replaced:
            order += [match, waiting.popleft()] if waiting and waiting[0] not in stored else [match]
        else:
            while waiting[0] not in stored:
                order.append(waiting.popleft())
            order.append(waiting.popleft())
        if not slots:
            order += waiting
            waiting.clear()
    return order + list(waiting)
