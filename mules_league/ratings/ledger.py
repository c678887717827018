"""Ratings as they move from match to match."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from mules_league.games.protocol import share_of
from mules_league.games.record import Forfeit
from mules_league.ratings.skill import NEWCOMER, Belief, rate

Z95 = 1.96


class Skill(Struct):
    """One player's record in one game."""

    mu: float = NEWCOMER[0]
    sigma: float = NEWCOMER[1]
    games: int = 0
    points: float = 0.0
    """The sum of their shares."""
    forfeits: int = 0

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma

    @property
    def interval(self) -> tuple[float, float]:
        return self.mu - Z95 * self.sigma, self.mu + Z95 * self.sigma


class Result(NamedTuple):
    id: int
    game: str
    day: str
    players: Sequence[int]
    ranks: Sequence[int]
    forfeits: Sequence[Forfeit] | None
    yardsticks: Sequence[Belief | None] | None
    """None for a tournament's game. In people's games: by seat, the fixed rating of a bot, or None."""


class Point(NamedTuple):
    """A point of a rating curve: a player's Skill just after a match."""

    player: int
    result: Result
    skill: Skill


class Ledger:
    def __init__(self) -> None:
        self.skills: defaultdict[tuple[str, int], Skill] = defaultdict(Skill)
        """By game and player."""
        self.curve: list[Point] = []

    def add(self, result: Result) -> None:
        game, ranks, yardsticks = result.game, result.ranks, result.yardsticks
        moving = {
            seat: self.skills[game, player]
            for seat, player in enumerate(result.players)
            if not (yardsticks and yardsticks[seat])
        }
        before = [(skill.mu, skill.sigma) for skill in moving.values()]
        for seat, yardstick in enumerate(yardsticks or ()):
            if yardstick:
                before.insert(seat, yardstick)
        after = rate(before, ranks, people=bool(yardsticks))
        for forfeit in result.forfeits or ():
            if forfeit.seat in moving:
                moving[forfeit.seat].forfeits += 1
        for seat, skill in moving.items():
            skill.mu, skill.sigma = after[seat]
            skill.games = games = skill.games + 1
            skill.points += share_of(ranks, seat)
            # A person's curve has every game. A bot's has eight points for each doubling of its games.
            if yardsticks or games & -games > games >> 4:
                self.curve.append(Point(result.players[seat], result, structs.replace(skill)))
