"""The leaderboard: everyone's rating, game by game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from mules_league.club import rating
from mules_league.games import GAMES
from mules_league.names import label_of
from mules_league.ratings.skill import BotSkill, Skill
from mules_league.ratings.tally import places
from mules_league.store import players, ratings, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import ALL, Scope
from mules_league.store.tables import Player
from mules_league.tournament import bot_ratings


@dataclass
class LeaderboardRow:
    game: str
    rank: int
    name: str
    version: int | None
    kind: Literal["bot", "person"]
    rating: float
    mu: float
    sigma: float
    games: int
    win_share: float | None
    forfeits: int
    too_close_to_next: bool
    active: bool
    rated: bool
    """False for a bot that has yet to play. Its figures are only a newcomer's."""
    group: int | None
    """From 1. No games link rated bots of different groups, so their ratings cannot be compared."""

    @property
    def interval(self) -> tuple[float, float]:
        return Skill(self.mu, self.sigma).interval

    @property
    def label(self) -> str:
        return label_of(self.name, self.version)


class _Rated(NamedTuple):
    player: Player
    skill: Skill


def games_with_ratings(session: Session) -> list[str]:
    return GAMES.among(ratings.games_rated(session) | tournaments.games_awaiting_a_fit(session))


def leaderboard(
    session: Session,
    game: str | None,
    scope: Scope = ALL,
    *,
    people: bool = True,
    bots: bool = True,
    retired: bool = False,
) -> list[LeaderboardRow]:
    in_a_period = bool(scope.since or scope.until)  # a season's table keeps the people who have left since
    wanted = [
        player
        for player in players.everyone(session).values()
        if (bots if player.is_bot else people)
        and not player.disqualified
        and (player.active or retired or (in_a_period and not player.is_bot))
    ]
    rows: list[LeaderboardRow] = []
    for name in [game] if game else games_with_ratings(session):
        skills: dict[int, Skill] = rating.skills(session, name, scope) if people else {}
        of_bots = bot_ratings.skills(session, name, scope) if bots else {}
        # Bots that have yet to play are listed only beside some that have.
        list_all = scope == ALL and any(skill.games for skill in of_bots.values())
        waiting = {bot.id: bot for bot in wanted if list_all and bot.active and name in bot.games}
        skills |= {bot: skill for bot, skill in of_bots.items() if skill.games or bot in waiting}
        unrated = [bot for bot in waiting.values() if bot.id not in skills]
        rows += _board(name, wanted, skills, unrated)
    return rows


def _board(
    game: str, wanted: list[Player], skills: Mapping[int, Skill], unrated: list[Player]
) -> Iterator[LeaderboardRow]:
    rated = [_Rated(player, skills[player.id]) for player in wanted if player.id in skills]
    rated.sort(key=lambda row: (-round(row.skill.rating, 9), row.player.key, -row.player.version))
    groups: dict[int, int] = {}
    for rank, row, below in zip_longest(places(row.skill.rating for row in rated), rated, rated[1:]):
        group = groups.setdefault(row.skill.group, len(groups) + 1) if isinstance(row.skill, BotSkill) else None
        yield _row(game, rank, row, too_close=below is not None and not _is_clear(row, below), group=group, rated=True)
    for bot in sorted(unrated, key=lambda bot: bot.key):
        yield _row(game, len(rated) + 1, _Rated(bot, Skill()), too_close=False, group=None, rated=False)


def _is_clear(upper: _Rated, lower: _Rated) -> bool:
    if isinstance(upper.skill, BotSkill) and isinstance(lower.skill, BotSkill):
        if upper.skill.games and lower.skill.games:
            return upper.skill.is_clear_of(lower.player.id)
        if upper.skill.group != lower.skill.group:
            return False
    return upper.skill.interval[0] > lower.skill.interval[1]


def _row(game: str, rank: int, row: _Rated, *, too_close: bool, group: int | None, rated: bool) -> LeaderboardRow:
    player, skill = row
    return LeaderboardRow(
        game=game,
        rank=rank,
        name=player.name,
        version=player.version or None,
        kind="bot" if player.is_bot else "person",
        rating=skill.rating,
        mu=skill.mu,
        sigma=skill.sigma,
        games=skill.games,
        win_share=skill.points / skill.games if skill.games else None,
        forfeits=skill.forfeits,
        too_close_to_next=too_close,
        active=player.active,
        rated=rated,
        group=group,
    )


def has_groups(rows: list[LeaderboardRow]) -> bool:
    return any(row.group and row.group > 1 for row in rows)
