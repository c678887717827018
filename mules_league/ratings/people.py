"""People's ratings, as they move from match to match."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from mules_league.games.protocol import share_of
from mules_league.ratings.skill import Belief, Skill
from mules_league.ratings.update import update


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

    The update treats tied players a little differently by their place in its list. So the list is sorted, ties are
    rated in both directions, and players who are just alike share their results.
    """
    players = [(rank, mu, sigma) for rank, (mu, sigma) in zip(ranks, beliefs, strict=True)]
    # Rounded, so that a slip in the last digits does not decide between equal mus.
    line = sorted(players, key=lambda player: (player[0], round(player[1], 6), player[2]))
    if len(set(ranks)) == len(ranks):
        after = update(line)
        return [after[line.index(player)] for player in players]
    mirrored = sorted(line, key=lambda player: -player[0])[::-1]
    results = defaultdict(list)
    for direction in (line, mirrored):
        for player, belief in zip(direction, update(direction), strict=True):
            results[player].append(belief)
    return [_mean(results[player]) for player in players]


def _mean(beliefs: Sequence[Belief]) -> Belief:
    mus, sigmas = zip(*beliefs, strict=True)
    return sum(mus) / len(mus), sum(sigmas) / len(sigmas)
