"""Putting mistakes right: voiding, renaming and merging. Ratings end as if there had been no mistake."""

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from mules_league.bots import HOUSE
from mules_league.errors import LeagueError
from mules_league.names import key_of, tidy
from mules_league.store import matches, players, ratings, tournaments
from mules_league.store.ratings import Track
from mules_league.store.tables import Alias, Appearance, Match, Player


def void_match(session: Session, number: int, void: bool, track: Track) -> bool:
    """Take a match out, or put it back. Gives False if it was so already."""
    match = matches.get(session, number)
    if match.voided == void:
        return False
    if len(set(match.players)) < len(match.players):
        raise LeagueError(f"Two players of match {number} have since been merged into one. Record it afresh.")
    match.voided = void
    session.flush()
    if match.tournament_id is None:
        ratings.rerate_people(session, match.game, match.day, match.id, track)
    else:
        tournament = tournaments.get(session, match.tournament_id)
        tournaments.rebuild_tallies(session, tournament, track)
        if tournament.rated:
            ratings.rebuild_bots(session, track)
    return True


def void_tournament(session: Session, number: int, void: bool, track: Track) -> bool:
    tournament = tournaments.get(session, number)
    if tournament.voided == void:
        return False
    if not void and tournament.rated and (twin := tournaments.twin_of(session, tournament.fingerprint)):
        raise LeagueError(
            f"Tournament {twin.id} has since played the same games, which must not count twice. Void it first."
        )
    tournament.voided = void
    session.flush()
    if tournament.rated:
        ratings.rebuild_bots(session, track)
    return True


def rename(session: Session, old: str, new: str, merge: bool, track: Track) -> tuple[str, str]:
    """Gives the old name and the new one, as the league spells them."""
    new = tidy(new)
    versions = players.versions_of(session, players.find(session, old).name)
    old, old_key, new_key = versions[-1].name, versions[-1].key, key_of(new)
    if old_key in HOUSE or new_key in HOUSE:
        raise LeagueError("The house bots keep their names. Retire one if you do not want it.")
    holders = players.versions_of(session, new) if new_key != old_key else []
    if not holders:
        if merge:
            raise LeagueError(f"There is no other player called {new} to merge with. Leave out --merge to rename.")
        for version in versions:
            version.name, version.key = new, new_key
    elif holders[-1].is_bot or versions[-1].is_bot:
        raise LeagueError(f"The name {holders[-1].name} is taken, and only people can be merged. Choose another.")
    elif not merge:
        raise LeagueError(f"{holders[-1].name} is a player already. If {old} is the same person, add --merge.")
    else:
        new = holders[-1].name
        _merge(session, versions[-1], holders[-1], track)
    if new_key != old_key:
        session.exec(delete(Alias).where(col(Alias.key) == new_key))
        session.exec(update(Alias).where(col(Alias.current_key) == old_key).values(current_key=new_key))
        session.merge(Alias(key=old_key, current_key=new_key))
    return old, new


def _merge(session: Session, gone: Player, kept: Player, track: Track) -> None:
    for match in session.exec(select(Match).join(Appearance).where(Appearance.player_id == gone.id)).all():
        if kept.id in match.players and not match.voided:
            raise LeagueError(
                f"{gone.name} and {kept.name} both played in match {match.id}, so they are not one person. "
                "If that match is wrong, void it first."
            )
        seats = [kept.id if player == gone.id else player for player in match.players]
        matches.change(session, match, {"players": seats})
    ratings.rebuild_people(session, track)  # while `gone` is still a player, so that its ratings are cleared too
    session.delete(gone)
