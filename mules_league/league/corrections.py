"""Putting things right: voiding, renaming and retiring."""

from collections.abc import Sequence
from typing import NamedTuple

from mules_league.errors import UsageError
from mules_league.league.base import Base
from mules_league.store import matches as stored_matches
from mules_league.store import people, players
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
    def void(
        self,
        *matches: int,
        tournament: int | None = None,
        import_: int | None = None,
        bot: str | None = None,
        undo: bool = False,
    ) -> list[int | str]:
        """Take matches, a tournament, an import or a bot's games out of the ratings, or put them back.

        Gives the numbers, or the bot's name, unless they were so already.
        """
        from mules_league.club.imports import void_import
        from mules_league.tournament.corrections import void_bot, void_tournament

        def change(session: Session) -> list[int | str]:
            if bot is not None:
                return [bot] if void_bot(session, bot, not undo) else []
            if tournament is not None:
                return [tournament] if void_tournament(session, tournament, not undo) else []
            if import_ is not None:
                return [import_] if void_import(session, import_, not undo, self._reporter) else []
            return [*self._void_matches(session, matches, not undo)]

        if sum(which is not None for which in (matches or None, tournament, import_, bot)) != 1:
            raise UsageError("Name either matches, a `--tournament N`, an `--import N` or a `--bot NAME`.")
        return self._database.change(change)

    def _void_matches(self, session: Session, numbers: Sequence[int], void: bool) -> list[int]:
        from mules_league.club import corrections as of_people
        from mules_league.tournament import corrections as of_bots

        found = [stored_matches.get(session, number) for number in dict.fromkeys(numbers)]
        changing = [match for match in found if match.voided != void]
        of_people.void_matches(session, [m for m in changing if m.tournament_id is None], void, self._reporter)
        people.review_returns(session)
        of_bots.void_matches(session, [m for m in changing if m.tournament_id is not None], void)
        return [match.id for match in changing]

    def rename(self, old: str, new: str, *, merge: bool = False, undo: bool = False) -> Renamed:
        """Rename a player, or with `merge` make two people one. `undo` parts the two again."""
        from mules_league.club.corrections import rename, unmerge

        if undo:
            return Renamed(*self._database.change(lambda session: unmerge(session, old, new, self._reporter)))
        return Renamed(*self._database.change(lambda session: rename(session, old, new, merge, self._reporter)))

    def retire(self, *names: str, undo: bool = False) -> list[Retired]:
        """Take bots out of tournaments, and people off the leaderboard until they next play. Their games stay."""

        def retire_one(session: Session, name: str) -> Retired:
            player = players.find(session, name)
            if player.is_bot:
                player = players.find_bot(session, name)
                if undo:
                    raise UsageError(f"{player.name} is a bot. `league submit {player.label}` brings it back.")
            was_active, player.active, player.back_after = player.active, undo, None
            return Retired(player.label, was_active)

        return self._database.change(lambda session: [retire_one(session, name) for name in names])
