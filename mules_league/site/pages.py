"""The public pages, for the static site and the server alike. None has source, output, a seed or a path."""

from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Any

from mules_league.reports.leaderboard import LeaderboardRow, games_with_ratings, leaderboard
from mules_league.reports.profile import Profiles
from mules_league.reports.records import Records
from mules_league.reports.replay import Replay, replay_of
from mules_league.reports.standings import standings
from mules_league.reports.tournaments import TournamentRow
from mules_league.site.charts import chart_of
from mules_league.site.templating import render
from mules_league.store import matches, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import ALL, Scope
from mules_league.store.tables import Match, Player

MAX_TOURNAMENTS = 50
MATCHES_LISTED = 12
GRID_BOTS = 30
OPPONENTS = 30
CHART_LINES = 6


class Site:
    """Pages are named by number, so no player's name reaches a file system or an address."""

    def __init__(self, session: Session, title: str, scope: Scope = ALL, *, served: bool = False) -> None:
        """A site that is `served` has a page for every player and a replay for every game. Any other is told which."""
        self.title, self.built, self.scope, self.served = title, date.today().isoformat(), scope, served
        self.session, self._records, self.profiles = session, Records(session), Profiles(session, scope)
        self.by_label = {player.label: player for player in self.profiles.everyone.values()}
        self.player_pages = {label: player_page(player) for label, player in self.by_label.items() if served}
        self.replay_pages: dict[int, str] = {}

    @cached_property
    def boards(self) -> dict[str, list[LeaderboardRow]]:
        rows = leaderboard(self.session, None, self.scope)
        return {game: list(board) for game, board in groupby(rows, key=lambda row: row.game)}

    @cached_property
    def games(self) -> list[str]:
        """Those that have a page."""
        return games_with_ratings(self.session) if self.served else list(self.boards)

    @cached_property
    def tournaments(self) -> list[TournamentRow]:
        latest = tournaments.latest(self.session, MAX_TOURNAMENTS, self.scope.since, self.scope.until)
        return list(map(TournamentRow.of, latest))

    def index(self) -> str:
        return render("index.html", site=self)

    def game(self, game: str) -> str:
        board = self.boards.get(game, [])
        charts = {kind: self._leaders_chart(board, game, kind) for kind in ("bot", "person")}
        return self._page("game.html", self.latest(game=game), game=game, board=board, charts=charts)

    def tournament(self, number: int) -> str:
        found = standings(self.session, tournaments.get(self.session, number))
        listed = self.latest(tournament=number)
        return self._page("tournament.html", listed, t=found.tournament, standings=found, most=GRID_BOTS)

    def player(self, player: Player) -> str:
        found = self.profiles.of(player)
        charts = {part.game: chart_of({player.label: part.curve}, by_day=not player.is_bot) for part in found.games}
        shown = {"name": player.name, "label": player.label, "versions": found.versions, "games": found.games}
        listed = self.latest(players=[player])
        return self._page("player.html", listed, charts=charts, most=OPPONENTS, games_rated=found.games_rated, **shown)

    def replay(self, number: int, reader: matches.Reader | None = None) -> str:
        return replay_page(replay_of(self.session, number, reader), self)

    def latest(self, **wanted: Any) -> list[Match]:
        within = matches.Filter(**wanted, void=False, since=self.scope.since, until=self.scope.until)
        return matches.latest(self.session, within, MATCHES_LISTED)

    def _page(self, template: str, listed: list[Match], **values: Any) -> str:
        if self.served:
            self.replay_pages = {match.id: replay_page_name(match.id) for match in listed if match.events}
        return render(template, site=self, matches=list(map(self._records.summary, listed)), **values)

    def _leaders_chart(self, board: list[LeaderboardRow], game: str, kind: str) -> object:
        leaders = [self.by_label[row.label] for row in board if row.kind == kind][:CHART_LINES]
        return chart_of({p.label: self.profiles.curve(p, game) for p in leaders}, by_day=kind == "person")


def player_page(player: Player) -> str:
    return f"player-{player.id}.html"


def replay_page_name(match: int) -> str:
    return f"match-{match}.html"


def replay_page(replay: Replay, site: Site | None) -> str:
    """Without a site, it stands alone."""
    story = replay.story
    frames = [
        {
            "caption": frame.caption,
            "status": frame.status,
            "seat": frame.seat,
            "picture": frame.picture,
            "at": story.points(frame),
            "moved": frame.moved,
            "arrived": frame.arrived,
            "dice": [*frame.dice, *[None] * frame.in_hand],
        }
        for frame in replay.frames
    ]
    return render("replay.html", site=site, replay=replay, story=story, scene=story.scene(), frames=frames)
