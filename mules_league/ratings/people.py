"""People's ratings, as they move from match to match."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import median
from typing import NamedTuple

import trueskill
from msgspec import structs

from mules_league.games.protocol import share_of
from mules_league.ratings.skill import MODEL, Belief, Skill

_GREATEST_GAP = 60.0
"""In mu, from the middle of the table. An upset across much more than twice this would underflow in the package."""
_SETTLED_IN_A_TIE = 0.01
"""Saves the package a pass in each direction. That moves mu by 0.0002 at most, and the direction by up to 0.07."""


class ClubMatch(NamedTuple):
    id: int
    game: str
    day: str
    players: Sequence[int]
    ranks: Sequence[int]
    yardsticks: Sequence[Belief | None]
    """By seat: the fixed rating of a bot, or None for a person."""


class Step(NamedTuple):
    """A person's Skill just after a match."""

    player: int
    match: ClubMatch
    skill: Skill


class Ledger:
    def __init__(self) -> None:
        self.skills: defaultdict[tuple[str, int], Skill] = defaultdict(Skill)
        """By game and player."""
        self.steps: list[Step] = []

    def add(self, match: ClubMatch) -> None:
        people = {
            seat: self.skills[match.game, player]
            for seat, player in enumerate(match.players)
            if not match.yardsticks[seat]
        }
        before = [fixed or (people[seat].mu, people[seat].sigma) for seat, fixed in enumerate(match.yardsticks)]
        after = rate(before, match.ranks)
        for seat, skill in people.items():
            skill.mu, skill.sigma = after[seat]
            skill.games += 1
            skill.points += share_of(match.ranks, seat)
            self.steps.append(Step(match.players[seat], match, structs.replace(skill)))


def rate(beliefs: Sequence[Belief], ranks: Sequence[int]) -> list[Belief]:
    """The beliefs after one game. The order in which the players are listed makes no difference.

    The package treats tied players a little differently by their place in its list. So the list is sorted, ties are
    rated in both directions, and players who are just alike share their results.
    """
    players = [(rank, mu, sigma) for rank, (mu, sigma) in zip(ranks, beliefs, strict=True)]
    line = tuple(sorted(players))
    if len(set(ranks)) == len(ranks):
        after = _update(line, trueskill.DELTA)
        return [after[line.index(player)] for player in players]
    mirrored = tuple(sorted(players, key=lambda player: (player[0], -player[1], -player[2])))
    results = defaultdict(list)
    for direction in (line, mirrored) if len(line) > 2 else (line,):
        for player, belief in zip(direction, _update(direction, _SETTLED_IN_A_TIE), strict=True):
            results[player].append(belief)
    return [_mean(results[player]) for player in players]


def _mean(beliefs: Sequence[Belief]) -> Belief:
    mus, sigmas = zip(*beliefs, strict=True)
    return sum(mus) / len(mus), sum(sigmas) / len(sigmas)


@lru_cache(maxsize=4096)  # the two directions are often the same, and so are newcomers' first games
def _update(line: tuple[tuple[int, float, float], ...], settled: float) -> tuple[Belief, ...]:
    ranks, mus, sigmas = zip(*line, strict=True)
    within_reach: Sequence[float] = mus
    if max(mus) - min(mus) > _GREATEST_GAP:
        middle = median(mus)
        within_reach = [min(max(mu, middle - _GREATEST_GAP), middle + _GREATEST_GAP) for mu in mus]
    teams = [(trueskill.Rating(*belief),) for belief in zip(within_reach, sigmas, strict=True)]
    rated = MODEL.rate(teams, ranks, min_delta=settled)
    return tuple((new.mu + (mu - used), new.sigma) for (new,), mu, used in zip(rated, mus, within_reach, strict=True))
