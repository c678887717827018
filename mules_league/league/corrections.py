"""Putting things right: voiding, renaming and retiring."""

from typing import NamedTuple

from mules_league.errors import UsageError
from mules_league.league.base import Base
from mules_league.store import matches, players
from mules_league.store.database import Session


class Renamed(NamedTuple):
    """The names as the league spells them."""

    old: str
    new: str


class Retired(NamedTuple):
    name: str
    """With its version, for a bot."""
    was_active: bool


class Corrections(Base):
    def void(self, match: int | None = None, *, tournament: int | None = None, undo: bool = False) -> bool:
        """Take a match or a tournament out of the ratings, or put it back. Gives False if it was so already."""
        from mules_league.club import corrections as of_people
        from mules_league.tournament import corrections as of_bots

        def change(session: Session) -> bool:
            if match is None:
                return of_bots.void_tournament(session, tournament or 0, not undo)
            found = matches.get(session, match)
            if found.voided != undo:
                return False
            if found.tournament_id is None:
                of_people.void_match(session, found, not undo, self._reporter)
            else:
                of_bots.void_match(session, found, not undo)
            return True

        if (match is None) == (tournament is None):
            raise UsageError("Name either a match or a `--tournament`.")
        return self._database.change(change)

    def rename(self, old: str, new: str, *, merge: bool = False) -> Renamed:
        """Rename a player, or with `merge` make two people one."""
        from mules_league.club.corrections import rename

        return Renamed(*self._database.change(lambda session: rename(session, old, new, merge, self._reporter)))

    def retire(self, *names: str) -> list[Retired]:
        """Take bots out of tournaments. Their games stay."""

        def retire_one(session: Session, name: str) -> Retired:
            bot = players.find_bot(session, name)
            was_active, bot.active = bot.active, False
            return Retired(bot.label, was_active)

        return self._database.change(lambda session: [retire_one(session, name) for name in names])
