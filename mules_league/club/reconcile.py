"""What importing a sheet comes to, given the matches that the league has. The manual has the rule in words."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from operator import attrgetter, itemgetter

from msgspec import Struct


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
    """Its file is no longer there, so this one may be it under a new name."""


@dataclass
class Reconciled:
    known: dict[Summary, Summary]
    """The stored match for each row that has one."""
    new: list[Summary]
    missing: list[Summary]
    """Stored matches that this sheet may have corrected or dropped. If there is one, the user has to decide."""


def reconcile(rows: Sequence[Summary], stored: Sequence[Summary], sheets: Mapping[int, Whereabouts]) -> Reconciled:
    """`stored` has no `sheet` for a match that was typed in."""
    if not stored:
        return Reconciled({}, list(rows), [])
    by_sheet: defaultdict[int | None, list[Summary]] = defaultdict(list)
    for match in stored:
        by_sheet[match.sheet].append(match)
    typed = by_sheet.pop(None, [])
    where = {sheet: sheets[sheet] for sheet in by_sheet if sheet is not None}
    here = {sheet for sheet in where if where[sheet] is Whereabouts.HERE}
    labels = {row.label for row in rows}
    apart = {sheet for sheet in where.keys() - here if _is_apart(by_sheet[sheet], where[sheet], labels)}

    known = _pair(rows, [match for match in stored if match.sheet in here])
    others = [match for match in stored if match.sheet not in here and match.sheet not in apart]
    known |= _pair([row for row in rows if row not in known], others)
    new = [row for row in rows if row not in known]

    earlier = here | {match.sheet for match in known.values() if match.sheet is not None}
    likeness = _Likeness(new)
    earlier |= {sheet for sheet in where if likeness.is_a_copy_of(by_sheet[sheet], where[sheet], sheet in apart)}
    spare = {match for match in stored if not match.void} - set(known.values())
    missing = [match for match in stored if match in spare and match.sheet in earlier]
    return Reconciled(known, new, missing + _retyped(new, [match for match in typed if match in spare]))


def _is_apart(matches: list[Summary], where: Whereabouts, labels: set[str | None]) -> bool:
    """Whether a like result in that sheet is another game: it is on another tab, or has other numbers or times.

    Only what both sheets have counts, so a column that one of them lacks makes no difference.
    """
    if where is Whereabouts.ANOTHER_TAB:
        return True
    ours, theirs = ([(label or "").split("\t") for label in one] for one in (labels, {m.label for m in matches}))
    shared = [at for at, column in enumerate(zip(*theirs, *ours, strict=False)) if all(column)]
    if not shared:
        return False
    parts = itemgetter(*shared)
    return set(map(parts, ours)).isdisjoint(map(parts, theirs))


def _retyped(new: Sequence[Summary], typed: Sequence[Summary]) -> list[Summary]:
    """Typed matches that a new row may be another account of: with its players, or else with these but for one."""
    pairs = _pair_by(lambda one: (one.game, one.day, one.players), new, typed)
    found = list(pairs.values())
    left: defaultdict[tuple[str, str], list[Summary]] = defaultdict(list)
    for match in sorted(set(typed) - set(found), key=attrgetter("number")):
        left[match.game, match.day].append(match)
    for row in new:
        for match in () if row in pairs else left[row.game, row.day]:
            ours, theirs = row.players, match.players
            if len(ours & theirs) >= max(2, len(ours) - 1, len(theirs) - 1):
                found.append(match)
                left[row.game, row.day].remove(match)
                break
    return found


class _Likeness:
    """Tells whether the new rows could be another sheet's matches, corrected."""

    def __init__(self, new: Sequence[Summary]) -> None:
        self._new = new
        self._games = {row.game for row in new}
        self._players = {player for row in new for player in row.players}
        self._evenings = {(row.game, row.day, player) for row in new for player in row.players}
        self._outcomes = Counter(map(_outcome, new))
        self._results = Counter(map(_result, new))
        self._misdated_results = Counter(map(_misdated_result, new))

    def is_a_copy_of(self, matches: list[Summary], where: Whereabouts, apart: bool) -> bool:
        meets = any((m.game, m.day, player) in self._evenings for m in matches for player in m.players)
        if meets and (not apart or self._repeats(matches, where)):
            return True
        if where is Whereabouts.ANOTHER_TAB:
            return False
        if self._games.isdisjoint(match.game for match in matches):
            return Counter(map(_outcome, matches)) <= self._outcomes
        if where is Whereabouts.GONE:
            return Counter(map(_result, matches)) <= self._results
        return Counter(map(_misdated_result, matches)) <= self._misdated_results

    def _repeats(self, matches: list[Summary], where: Whereabouts) -> bool:
        """Whether it has that sheet's results again. A name that only one of the two has may have been mended."""
        in_both = self._players & {player for match in matches for player in match.players}

        def results(sheet: Sequence[Summary]) -> Counter[Hashable]:
            return Counter(
                (one.game, one.day, frozenset((key in in_both and key, n) for key, n in one.scores or one.ranks))
                for one in sheet
                if one.players & in_both
            )

        repeated = (results(matches) & results(self._new)).total()
        is_shorter_sequel = where is Whereabouts.ELSEWHERE and len(self._new) < len(matches)
        return repeated > (len(matches) / 2 if is_shorter_sequel else 0)


def _outcome(one: Summary) -> Hashable:
    """What stays the same when a row is read as another game."""
    return one.day, one.players, frozenset(key for key, rank in one.ranks if rank == 1)


def _result(one: Summary) -> Hashable:
    return one.game, one.ranks, one.scores


def _dated_result(one: Summary) -> Hashable:
    return one.day, _result(one)


def _misdated_result(one: Summary) -> Hashable:
    """The same with the wrong year, or with day and month exchanged."""
    return frozenset(one.day.split("-")[1:]), _result(one)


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
