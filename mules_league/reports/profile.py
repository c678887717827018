"""All about one player: versions, rating curves, results, and the latest forfeits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import groupby

from mules_league.club import rating
from mules_league.games import GAMES
from mules_league.ratings.counting import Result, tallies_of
from mules_league.ratings.skill import Skill
from mules_league.ratings.tally import Score, Tally
from mules_league.reports.leaderboard import LeaderboardRow, leaderboard
from mules_league.store import matches, players, ratings, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import ALL, Scope
from mules_league.store.tables import Player
from mules_league.tournament import bot_ratings


@dataclass
class RatingPoint:
    """A person's rating after a match, or a bot's after a tournament, with the last match of that."""

    games: int
    match: int
    day: str
    mu: float
    sigma: float
    tournament: int | None = None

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
    curve: list[RatingPoint]
    opponents: list[Split]
    seats: list[Split]
    cpu_per_move: float | None
    rank: int | None
    """On the leaderboard. None for a player who is not on it."""
    ranked: int
    """How many are."""
    benched: bool
    """In its latest tournament of this game, not counting one that has yet to reach it."""

    def hardest_and_easiest(self, most: int) -> list[Split]:
        opponents = self.opponents
        return opponents if len(opponents) <= most else opponents[: most // 2] + opponents[-most // 2 :]


@dataclass
class ForfeitReport:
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
    forfeits: list[ForfeitReport]
    output: str
    """The start of what a bot printed in the latest tournament in which it printed anything."""
    status: str
    """`active`, `retired`, `disqualified`, or `replaced` by another version."""

    @property
    def games_rated(self) -> list[str]:
        """Those in which any of its versions has a rating."""
        return GAMES.among({game for version in self.versions for game in version.ratings})


@dataclass
class _Sums:
    tally: Tally = field(default_factory=Tally)
    cpu: float = 0.0
    decisions: int = 0
    benched: bool = False


class Profiles:
    """Keeps what the profiles of many players share."""

    def __init__(self, session: Session, scope: Scope = ALL) -> None:
        self._session, self._scope = session, scope
        self.everyone = players.everyone(session)
        self._bot_skills = cache(partial(bot_ratings.skills, session, scope=scope))
        self._last_match = cache(partial(tournaments.last_match, session))
        self._steps = cache(partial(rating.steps_within, session, scope=scope))
        self.versions_of = cache(self._versions_of)

    @cached_property
    def boards(self) -> dict[str, list[LeaderboardRow]]:
        rows = leaderboard(self._session, None, self._scope)
        return {game: list(board) for game, board in groupby(rows, key=lambda row: row.game)}

    @cached_property
    def _ranks(self) -> dict[str, dict[str, int]]:
        return {game: {row.label: row.rank for row in board if row.rated} for game, board in self.boards.items()}

    def of(self, player: Player) -> Profile:
        sums: defaultdict[str, _Sums] = defaultdict(_Sums)
        output = ""
        if player.is_bot:
            output = self._add_tournaments(player, sums)
        else:
            self._add_table_games(player, sums)
        games = [self._in_game(player, game, sums[game]) for game in GAMES.among(sums) if sums[game].tally.versus]
        versions = self.versions_of(player.name) if player.is_bot else []
        forfeits, status = list(self._forfeits(player)), _status(player, versions)
        return Profile(player.name, player.version or None, versions, games, forfeits, output, status)

    def mistakes(self, bot: Player) -> tuple[list[ForfeitReport], str]:
        """Its latest forfeits, and the start of its output."""
        return list(self._forfeits(bot)), self._add_tournaments(bot, defaultdict(_Sums))

    def curve(self, player: Player, game: str) -> list[RatingPoint]:
        if player.is_bot:
            skills = defaultdict[int, Skill](Skill, self._bot_skills(game))  # ratings that lag can lack a new opponent
            curve = bot_ratings.curve(self._session, game, player.id, skills, self._scope)
            return [
                RatingPoint(s.games, *self._last_match(number), s.mu, s.sigma, number) for number, s in curve.items()
            ]
        if self._scope == ALL:
            points = ratings.curve(self._session, player.id, game)
            return [RatingPoint(p.games, p.match_id, p.day, p.mu, p.sigma) for p in points]
        steps = self._steps(game).get(player.id, [])
        return [RatingPoint(skill.games, match.id, match.day, skill.mu, skill.sigma) for _, match, skill in steps]

    def _in_game(self, player: Player, game: str, sums: _Sums) -> InGame:
        def split(name: str, score: Score) -> Split:
            return Split(name, score[0], score[1] / score[0])

        opponents = [split(self.everyone[other].label, score) for other, score in sums.tally.versus.items()]
        ranks = self._ranks.get(game, {})
        return InGame(
            game,
            self.curve(player, game),
            sorted(opponents, key=lambda opponent: (opponent.share, opponent.name)),
            [split(str(seat), score) for seat, score in sorted(sums.tally.by_seat.items())],
            sums.cpu / sums.decisions if sums.decisions else None,
            ranks.get(player.label),
            len(ranks),
            sums.benched,
        )

    def _versions_of(self, name: str) -> list[Version]:
        versions = []
        for bot in players.versions_of(self._session, name):
            skills = {game: skill for game in bot.games if (skill := self._bot_skills(game).get(bot.id))}
            rated, games = {game: skill.rating for game, skill in skills.items()}, sum(s.games for s in skills.values())
            versions.append(Version(bot.version, bot.added, bot.active, bot.digest, rated, games))
        return versions

    def _add_tournaments(self, bot: Player, sums: defaultdict[str, _Sums]) -> str:
        output = ""
        for entry in tournaments.entries_of(self._session, bot.id, self._scope.since, self._scope.until):
            total = sums[entry.game]
            total.tally.add(entry.tally)
            total.cpu += entry.cpu
            total.decisions += entry.decisions
            total.benched = entry.benched or (total.benched and not entry.tally.games)
            output = entry.output or output
        return output

    def _add_table_games(self, person: Player, sums: defaultdict[str, _Sums]) -> None:
        results = defaultdict(list)
        wanted = matches.Filter([person], void=False, since=self._scope.since, until=self._scope.until)
        for match in matches.stream(self._session, wanted):
            results[match.game, match.layout_id is not None].append(Result(match.players, match.ranks))
        for (game, refereed), played in results.items():
            tally = tallies_of(played)[person.id]
            if not refereed:  # a result that was typed in says nothing of who sat where
                tally.by_seat.clear()
            sums[game].tally.add(tally)

    def _forfeits(self, bot: Player) -> Iterator[ForfeitReport]:
        for match, output in tournaments.incidents_of(self._session, bot.id):
            for forfeit in match.forfeits or ():
                if match.players[forfeit.seat] == bot.id:
                    yield ForfeitReport(match.id, match.game, forfeit.reason, forfeit.detail, output)


def _status(player: Player, versions: list[Version]) -> str:
    if player.disqualified:
        return "disqualified"
    if player.active:
        return "active"
    return "replaced" if any(version.active for version in versions) else "retired"
