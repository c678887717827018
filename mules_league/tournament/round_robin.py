"""A round robin that spans tournaments: the rated games that some bots have played under the same conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from msgspec import structs

from mules_league.games.registry import BUILT_IN
from mules_league.ratings.counting import PairSums
from mules_league.settings import Settings
from mules_league.store import pairings, tournaments
from mules_league.store.database import Session


@dataclass
class RoundRobin:
    bots: list[int]
    seats: int
    pairs: list[tuple[tuple[int, ...], PairSums]]
    """Each pair at each table. A table is its bots, in order."""
    tournaments: list[int]

    @classmethod
    def played(cls, session: Session, settings: Settings, game: str, bots: list[int], until: int | None = None) -> Self:
        """`until` is the last tournament that counts."""
        wanted = what_matters(settings, game)
        alike = [
            tournament.id
            for tournament in tournaments.counting(session, also=until)
            if game in tournament.entrants
            and tournament.id <= (until or tournament.id)
            and what_matters(tournament.settings, game) == wanted
        ]
        return cls(bots, settings.seats, list(pairings.by_table(session, game, alike, bots)), alike)

    @property
    def games_by_table(self) -> dict[tuple[int, ...], int]:
        return {table: pair.games for table, pair in self.pairs}


def what_matters(settings: Settings, game: str) -> Settings:
    """A tournament's settings, without those that make no difference to a game of this kind."""
    of_others = {key for name, rules in BUILT_IN.items() if name != game for key in rules.settings}
    options = {key: value for key, value in settings.of_games.items() if key not in of_others}
    return structs.replace(settings, game=game, games=0, luck="", deadline="", of_games=options)


def unmet_pairs(opponents: Mapping[int, Iterable[int]]) -> int:
    """From the opponents that each bot has had."""
    return sum(len(opponents.keys() - {bot, *met}) for bot, met in opponents.items()) // 2
