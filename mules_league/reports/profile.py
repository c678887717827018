"""All about one player: versions, rating curves, results, and the latest forfeits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from mules_league.games import GAMES
from mules_league.games.protocol import share_of
from mules_league.ratings.ledger import Skill
from mules_league.ratings.standings import Score, add_score, duel
from mules_league.store import matches, ratings
from mules_league.store.tables import Appearance, CurvePoint, Entry, Incident, Match, Player, Tournament


@dataclass
class Point:
    games: int
    match: int
    day: str
    mu: float
    sigma: float

    @property
    def rating(self) -> float:
        return Skill(self.mu, self.sigma).rating


@dataclass
class Split:
    name: str
    games: int
    share: float


@dataclass
class InGame:
    """A player's results in one game. Friendlies count everywhere but in the curve."""

    game: str
    curve: list[Point]
    opponents: list[Split]
    seats: list[Split]
    cpu_per_move: float | None

    def hardest_and_easiest(self, most: int) -> list[Split]:
        opponents = self.opponents
        return opponents if len(opponents) <= most else opponents[: most // 2] + opponents[-most // 2 :]


@dataclass
class Mishap:
    match: int
    game: str
    reason: str
    detail: str
    output: str


@dataclass
class Version:
    version: int
    added: str
    active: bool
    source_hash: str | None
    ratings: dict[str, float]
    games: int


@dataclass
class Profile:
    name: str
    version: int | None
    versions: list[Version]
    games: list[InGame]
    forfeits: list[Mishap]
    output: str
    """The start of what a bot printed in the latest tournament in which it printed anything."""


@dataclass
class _Sums:
    versus: dict[int, Score] = field(default_factory=dict)
    by_seat: dict[int, Score] = field(default_factory=dict)
    cpu: float = 0.0
    decisions: int = 0


def profile(session: Session, player: Player, everyone: Mapping[int, Player]) -> Profile:
    sums: defaultdict[str, _Sums] = defaultdict(_Sums)
    output = ""
    if player.is_bot:
        output = _add_tournaments(session, player, sums)
    else:
        _add_table_games(session, player, sums)
    games = [
        InGame(
            game,
            curve(session, player.id, game),
            sorted(
                (Split(everyone[other].label, n, points / n) for other, (n, points) in sums[game].versus.items()),
                key=lambda split: (split.share, split.name),
            ),
            [Split(str(seat), n, points / n) for seat, (n, points) in sorted(sums[game].by_seat.items())],
            sums[game].cpu / sums[game].decisions if sums[game].decisions else None,
        )
        for game in GAMES
        if sums[game].versus
    ]
    namesakes = sorted((p for p in everyone.values() if p.key == player.key and p.is_bot), key=lambda p: p.version)
    versions = [_version(session, namesake) for namesake in namesakes]
    return Profile(player.name, player.version or None, versions, games, list(_mishaps(session, player)), output)


def curve(session: Session, player: int, game: str) -> list[Point]:
    """The rating after each game that has a point, and as it is now."""
    query = select(CurvePoint).filter_by(player_id=player, game=game).order_by(col(CurvePoint.games))
    points = [Point(p.games, p.match_id, p.day, p.mu, p.sigma) for p in session.connection().execute(query)]
    now = ratings.load(session, [player]).skills[game, player]
    if points and now.games > points[-1].games:
        played = select(Match.id, Match.day).join(Appearance).where(Appearance.player_id == player)
        rated = played.where(Match.game == game, ratings.RATES_BOTS).order_by(col(Appearance.match_id).desc())
        points.append(Point(now.games, *session.exec(rated.limit(1)).one(), now.mu, now.sigma))
    return points


def _version(session: Session, bot: Player) -> Version:
    skills = ratings.load(session, [bot.id]).skills
    rated = {game: skill.rating for (game, _), skill in skills.items()}
    return Version(bot.version, bot.added, bot.active, bot.digest, rated, sum(s.games for s in skills.values()))


def _add_tournaments(session: Session, bot: Player, sums: Mapping[str, _Sums]) -> str:
    output = ""
    entered = select(Entry).join(Tournament).where(Entry.player_id == bot.id, ~col(Tournament.voided))
    for entry in session.connection().execute(entered.order_by(col(Tournament.id))):
        total = sums[entry.game]
        for scores, more in ((total.versus, entry.tally.versus), (total.by_seat, entry.tally.by_seat)):
            for key, score in more.items():
                add_score(scores, key, *score)
        total.cpu += entry.cpu
        total.decisions += entry.decisions
        output = entry.output or output
    return output


def _add_table_games(session: Session, person: Player, sums: Mapping[str, _Sums]) -> None:
    played = select(Match.game, Match.players, Match.ranks, Match.layout_id).join(Appearance)
    for game, seated, ranks, layout in session.exec(played.where(Appearance.player_id == person.id, matches.NOT_VOID)):
        seat = seated.index(person.id)
        if layout:  # a result that was typed in says nothing of who sat where
            add_score(sums[game].by_seat, seat, 1, share_of(ranks, seat))
        for other, rank in zip(seated, ranks, strict=True):
            if other != person.id:
                add_score(sums[game].versus, other, 1, duel(ranks[seat], rank))


def _mishaps(session: Session, bot: Player) -> Iterator[Mishap]:
    kept = select(Match, Incident.output).join(Incident).where(Incident.player_id == bot.id)
    for match, output in session.exec(kept.order_by(col(Match.id).desc())):
        for forfeit in match.forfeits or ():
            if match.players[forfeit.seat] == bot.id:
                yield Mishap(match.id, match.game, forfeit.reason, forfeit.detail, output)
