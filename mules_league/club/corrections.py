"""Putting mistakes right: voiding, renaming and merging. Ratings end as if there had been no mistake."""

from mules_league.bots import HOUSE
from mules_league.club import rating
from mules_league.errors import ConflictError
from mules_league.names import key_of, tidy
from mules_league.progress import Reporter
from mules_league.store import matches, people, players
from mules_league.store.database import Session
from mules_league.store.tables import Match, Player


def void_match(session: Session, match: Match, void: bool, reporter: Reporter) -> None:
    """Take people's match out, or put it back."""
    if len(set(match.players)) < len(match.players):
        raise ConflictError(f"Two players of match {match.id} have since been merged into one. Record it afresh.")
    matches.change(session, match, {"voided": void})
    rating.rerate(session, match.game, (match.day, match.id), reporter)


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
    for match in list(matches.stream(session, matches.Filter([gone]))):
        if kept.id in match.players and not match.voided:
            raise ConflictError(
                f"{gone.name} and {kept.name} both played in match {match.id}, so they are not one person. "
                "If that match is wrong, void it first."
            )
        seats = [kept.id if player == gone.id else player for player in match.players]
        matches.change(session, matches.get(session, match.id), {"players": seats})
    rating.rebuild(session, reporter)
    people.remove(session, gone)
