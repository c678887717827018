"""Putting mistakes right: voiding, renaming and merging. Ratings end as if there had been no mistake."""

from collections.abc import Sequence

from mules_league.bots import HOUSE
from mules_league.club import rating
from mules_league.errors import ConflictError, NotFoundError
from mules_league.names import key_of, tidy
from mules_league.progress import Reporter
from mules_league.store import matches, merges, people, players, students
from mules_league.store.database import Session
from mules_league.store.tables import Match, Player


def void_matches(session: Session, chosen: Sequence[Match], void: bool, reporter: Reporter) -> None:
    """Take people's matches out, or put them back."""
    for match in chosen:
        if not void:
            check_seats(match)
            if match.corrected_by and not matches.get(session, match.corrected_by).voided:
                reporter.note(f"Match {match.corrected_by}, which corrected match {match.id}, counts too.", "warning")
        matches.change(session, match, {"voided": void, "withdrawn": False, "replaced_by": None, "corrected_by": None})
    rating.rerate_days(session, chosen, reporter)


def check_seats(match: Match) -> None:
    if len(set(match.players)) < len(match.players):
        raise ConflictError(f"Two players of match {match.id} have since been merged into one. Undo the merge first.")


def rename(session: Session, old: str, new: str, merge: bool, reporter: Reporter) -> tuple[str, str]:
    """Gives the old name and the new one, as the league spells them."""
    new = tidy(new)
    versions = players.versions_of(session, players.find(session, old).name)
    old, old_key, new_key = versions[-1].name, versions[-1].key, key_of(new)
    if old_key in HOUSE or new_key in HOUSE:
        raise ConflictError("The house bots keep their names. Retire one if you do not want it.")
    holders = players.versions_of(session, new) if new_key != old_key else []
    if not holders:
        if merge:
            raise ConflictError(f"There is no other player called {new} to merge with. Leave out `--merge` to rename.")
        for version in versions:
            version.name, version.key = new, new_key
        if versions[-1].digest:
            _move_ownership(session, old_key, new)
    elif holders[-1].is_bot or versions[-1].is_bot:
        raise ConflictError(f"The name {holders[-1].name} is taken, and only people can be merged. Choose another.")
    elif not merge:
        raise ConflictError(f"{holders[-1].name} is a player already. If {old} is the same person, add `--merge`.")
    else:
        new = holders[-1].name
        _merge(session, versions[-1], holders[-1], reporter)
    if new_key != old_key:
        people.note_new_name(session, old_key, new_key)
    return old, new


def _merge(session: Session, gone: Player, kept: Player, reporter: Reporter) -> None:
    seats = []
    for match in matches.stream(session, matches.Filter([gone])):
        if kept.id in match.players and not match.voided:
            raise ConflictError(
                f"{gone.name} and {kept.name} both played in match {match.id}, so they are not one person. "
                "If that match is wrong, void it first."
            )
        seats += [(match.id, seat) for seat, player in enumerate(match.players) if player == gone.id]
    _reseat(session, seats, kept, reporter)
    kept.active = kept.active or gone.active
    merges.merge_away(session, gone, seats)


def _move_ownership(session: Session, old_key: str, new: str) -> None:
    owner, other = students.owner_of(session, old_key), students.owner_of(session, key_of(new))
    if owner and other and other is not owner:
        raise ConflictError(f"The name {new} is kept for the bot of {other.label}. Choose another.")
    if owner:
        owner.bot_name, owner.bot_key = new, key_of(new)


def unmerge(session: Session, old: str, new: str, reporter: Reporter) -> tuple[str, str]:
    """Give `old` back the matches that went to `new`. Gives both names, as the league spells them."""
    merge, holder = merges.latest(session, key_of(old)), players.find(session, new)
    if merge is None:
        raise NotFoundError(f"No merge of {old!r} is on record. To take back a plain rename, rename the player again.")
    if players.versions_of(session, old):
        raise ConflictError(f"Another player is called {merge.name} by now. Rename that one first.")
    seats = [(match, seat) for match, seat in merge.seats if matches.get(session, match).players[seat] == holder.id]
    if merge.seats and not seats:
        raise ConflictError(f"{merge.name} was not merged into {holder.name}. Name the player who has their matches.")
    _reseat(session, seats, merges.undo(session, merge), reporter)
    return merge.name, holder.name


def _reseat(session: Session, seats: Sequence[tuple[int, int]], person: Player, reporter: Reporter) -> None:
    for number, seat in seats:
        match = matches.get(session, number)
        matches.change(session, match, {"players": [*match.players[:seat], person.id, *match.players[seat + 1 :]]})
    rating.rebuild(session, reporter)
