"""Past imports: listing them, and taking one out or putting it back."""

from collections.abc import Sequence
from dataclasses import dataclass

from mules_league.club import rating
from mules_league.club.corrections import check_seats
from mules_league.errors import ConflictError
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.store import imports, matches, people
from mules_league.store.database import Session
from mules_league.store.rare_tables import Import
from mules_league.store.tables import Match


@dataclass
class ImportRow:
    number: int
    time: str | None
    """None for what was imported before imports were numbered: all the matches of one sheet."""
    file: str
    sheet: str | None
    added: int
    replaced: int
    first_day: str | None
    last_day: str | None
    void: bool


def listing(session: Session) -> list[ImportRow]:
    spans, replaced, rows = imports.spans(session), imports.replacements(session), []
    for one in imports.every(session):
        added, first, last = spans.get(one.id, (0, None, None))
        rows.append(
            ImportRow(one.id, one.time, one.file, one.tab, added, replaced.get(one.id, 0), first, last, one.void)
        )
    return rows


def void_import(session: Session, number: int, void: bool, reporter: Reporter) -> bool:
    """Undo what it added, replaced and re-sorted, or do that again. Gives False if it was so already."""
    this = imports.get(session, number)
    if this.void == void:
        return False
    out_since = this.voided_after or this.last
    this.voided_after = matches.last_id(session) if void else None
    every = {one.id: one for one in imports.every(session)}

    def is_out(match: Match) -> bool:
        added_in_vain = match.import_id is not None and every[match.import_id].void
        return added_in_vain or (match.replaced_by is not None and not every[match.replaced_by].void)

    _refuse_later_orders(this, list(every.values()))
    touched = imports.touched_by(session, number)
    # A match that was voided by its own number stays so.
    changed = [match for match in touched if match.withdrawn == match.voided != is_out(match)]
    if returning := [match for match in changed if match.voided]:
        _refuse_later_imports(this, out_since, touched, list(every.values()))
        _refuse_doubles(session, number, out_since, returning)
    people.set_each(session, [{"number": m.id, "voided": not m.voided, "withdrawn": not m.voided} for m in changed])
    people.review_returns(session)
    rating.rerate_days(session, [*changed, *_swap_orders(session, this)], reporter)
    return True


def _swap_orders(session: Session, this: Import) -> list[Match]:
    """The matches that it re-sorted change places, and all others keep theirs. Gives the matches of those days."""
    wanted = this.other_orders or {}
    days, left = people.of_days(session, wanted, list(GAMES)), {}
    for day, order in wanted.items():
        moved, turns = set(order), iter(order)
        left[day] = [match.id for match in days[day] if match.id in moved]
        people.put_in_order(session, [[next(turns) if match.id in moved else match.id for match in days[day]]])
    this.other_orders = left
    return [match for day in days.values() for match in day]


def _refuse_later_orders(this: Import, every: Sequence[Import]) -> None:
    for later in reversed(every):
        days = set(this.other_orders or ()).intersection(later.other_orders or ())
        if days and later.id > this.id and not later.void:
            raise ConflictError(
                f"Import {later.id} has since put the games of {min(days)} in yet another order. "
                f"Take it out first, with `league void --import {later.id}`."
            )


def _refuse_later_imports(this: Import, out_since: int, touched: Sequence[Match], every: Sequence[Import]) -> None:
    """Such an import has its own version of the matches that would return."""
    replacers = {match.replaced_by for match in touched}
    for later in every:
        again = not this.void and (later.file, later.tab) == (this.file, this.tab) and later.last > out_since
        if later.id > this.id and not later.void and (again or (this.void and later.id in replacers)):
            raise ConflictError(
                f"Import {later.id} has since read the same games, which must not count twice. "
                f"Take it out first, with `league void --import {later.id}`."
            )


def _refuse_doubles(session: Session, number: int, out_since: int, returning: Sequence[Match]) -> None:
    for match in returning:
        check_seats(match)
    were_there = {(match.game, match.day, frozenset(match.players)): match.id for match in returning}
    for day in people.of_days(session, {match.day for match in returning}, list(GAMES)).values():
        for later in day:
            twin = were_there.get((later.game, later.day, frozenset(later.players)))
            if twin and later.id > out_since and not later.voided and later.import_id != number:
                raise ConflictError(
                    f"Match {twin} would return, but match {later.id} was entered since, with the same day and "
                    f"players. Void that first; if both were played, `league void {later.id} --undo` afterwards."
                )
