"""People's ratings, as they move from match to match."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

import trueskill
from msgspec import structs

from mules_league.games.protocol import share_of
from mules_league.ratings.skill import MODEL, Belief, Skill

_GREATEST_GAP = 60.0
"""In mu, from the middle of the table. An upset across much more than twice this would underflow in the package."""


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
    lines = {tuple(sorted(players)), tuple(sorted(players, key=lambda player: (player[0], -player[1], -player[2])))}
    results = defaultdict(list)
    for line in sorted(lines):
        for player, belief in zip(line, _update(line), strict=True):
            results[player].append(belief)
    return [(fmean(mu for mu, _ in results[key]), fmean(sigma for _, sigma in results[key])) for key in players]


def _update(line: Sequence[tuple[int, float, float]]) -> list[Belief]:
    ranks, mus, sigmas = zip(*line, strict=True)
    middle = median(mus)
    within_reach = [min(max(mu, middle - _GREATEST_GAP), middle + _GREATEST_GAP) for mu in mus]
    rated = MODEL.rate([(trueskill.Rating(*belief),) for belief in zip(within_reach, sigmas, strict=True)], ranks)
    return [(new.mu + (mu - used), new.sigma) for (new,), mu, used in zip(rated, mus, within_reach, strict=True)]
