"""The leaderboard: everyone's rating, game by game."""

from dataclasses import dataclass

from sqlmodel import Session

from mules_league.games import GAMES
from mules_league.names import label_of
from mules_league.ratings.ledger import Skill
from mules_league.ratings.standings import places
from mules_league.store import players, ratings


@dataclass
class Row:
    game: str
    rank: int
    name: str
    version: int | None
    kind: str
    rating: float
    mu: float
    sigma: float
    games: int
    win_share: float | None
    forfeits: int
    too_close_to_next: bool
    active: bool

    @property
    def interval(self) -> tuple[float, float]:
        return Skill(self.mu, self.sigma).interval

    @property
    def label(self) -> str:
        return label_of(self.name, self.version)


def leaderboard(
    session: Session, game: str | None = None, *, people: bool = True, bots: bool = True, retired: bool = False
) -> list[Row]:
    skills = ratings.load(session).skills
    wanted = [p for p in players.everyone(session).values() if (bots if p.is_bot else people) and (p.active or retired)]
    rows = []
    for name in [game] if game else GAMES:
        listed = [player for player in wanted if (name, player.id) in skills]
        if any(player.is_bot for player in listed):  # then bots that have yet to play belong here too
            listed += [p for p in wanted if p.active and name in p.games and (name, p.id) not in skills]
        table = [(player, skills[name, player.id]) for player in listed]
        table.sort(key=lambda row: (-round(row[1].rating, 9), row[0].key, -row[0].version))
        order = places([skill.rating for _, skill in table], [skill.interval for _, skill in table])
        rows += [
            Row(
                game=name,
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
            )
            for (player, skill), (rank, too_close) in zip(table, order, strict=True)
        ]
    return rows
