"""Telling a sheet's new rows from those that the league has already, and from those edited since."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from msgspec import Struct


class Facts(Struct, eq=False):
    """What a stored match and a match in a sheet can be compared by."""

    number: int
    """The match's id, or its place in the sheet."""
    label: str | None
    game: str
    day: str
    players: tuple[str, ...]
    """Their keys, sorted; `ranks` and `scores` follow this order."""
    ranks: tuple[int, ...]
    scores: tuple[int, ...] | None
    sheet: int | None = None
    void: bool = False


@dataclass
class Reconciled:
    new: list[Facts]
    known: list[tuple[Facts, Facts]]
    """Each row with its stored match, as in `edited`."""
    edited: list[tuple[Facts, Facts]]
    dropped: list[Facts]
    """Stored matches that this sheet once had."""
    sheet: int | None
    """The earlier sheet that this one continues."""


_SAME = ("game", "day", "players", "ranks")
# A row is an edit of a match if they agree in one of these ways. The surer it is that the match came from
# this very sheet, the less they need to share.
_EDIT_OF_ANY_SHEET = [("label", "day", "game", "players")]
_EDIT_OF_SAME_PATH = [("label", "day"), ("day", "players"), ("players", "ranks", "scores"), ("day",)]
_EDIT_OF_SAME_SHEET = [("label", "day"), ("label", "players"), ("day", "players"), ("label",)]


def _any(_: Facts) -> bool:
    return True


def reconcile(rows: list[Facts], stored: list[Facts], sheets_at_path: set[int]) -> Reconciled:
    """Each row is paired with one stored match at most, so two like games on one day both count."""
    unpaired, spare = dict.fromkeys(rows), dict.fromkeys(sorted(stored, key=attrgetter("void")))

    def pair(
        fields: Iterable[str], match_if: Callable[[Facts], bool] = _any, row_if: Callable[[Facts], bool] = _any
    ) -> list[tuple[Facts, Facts]]:
        key, labelled = attrgetter(*fields), "label" in fields
        waiting: defaultdict[Hashable, deque[Facts]] = defaultdict(deque)
        for match in filter(match_if, spare if unpaired else ()):
            if match.label or not labelled:
                waiting[key(match)].append(match)
        candidates = filter(row_if, unpaired if waiting else ())
        pairs = [(row, waiting[key(row)].popleft()) for row in candidates if waiting.get(key(row))]
        for row, match in pairs:
            del unpaired[row], spare[match]
        return pairs

    known = pair(("label", *_SAME, "scores")) + pair((*_SAME, "scores"))
    known += pair(_SAME, lambda match: not match.scores) + pair(_SAME, row_if=lambda row: not row.scores)
    shared = Counter(match.sheet for _, match in known if match.sheet)
    related, edited = sheets_at_path | shared.keys(), []
    for sheets, ways in (
        ({match.sheet for match in spare if match.sheet}, _EDIT_OF_ANY_SHEET),
        (shared.keys(), _EDIT_OF_SAME_SHEET),
        (related, _EDIT_OF_SAME_PATH),
    ):
        missing = {match for match in spare if match.sheet in sheets and not match.void}
        for fields in ways:
            edited += pair(fields, missing.__contains__)
    # Where neither has a match number, nothing else tells a corrected copy from a second sheet of that evening.
    edited += pair(
        ("day", "game", "players"), lambda m: bool(m.sheet) and not (m.label or m.void), lambda r: not r.label
    )
    dropped = [match for match in spare if match.sheet in related and not match.void]
    return Reconciled(list(unpaired), known, edited, dropped, shared.most_common(1)[0][0] if shared else None)
