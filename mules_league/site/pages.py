"""The public pages, for the static site and the server alike. None has source, output, a seed or a path."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cache, cached_property, partial
from typing import Any

from mules_league.reports.leaderboard import LeaderboardRow, games_with_ratings
from mules_league.reports.profile import Profile, Profiles
from mules_league.reports.records import Records
from mules_league.reports.replay import replay_of
from mules_league.reports.standings import standings
from mules_league.reports.tournaments import TournamentRow
from mules_league.site.charts import Chart, chart_of
from mules_league.site.replays import replay_page
from mules_league.site.templating import render
from mules_league.store import matches, tournaments
from mules_league.store.database import Session
from mules_league.store.matches import Filter, Selection
from mules_league.store.pairings import ALL, Scope
from mules_league.store.tables import Match, Player

MAX_TOURNAMENTS = 50
MATCHES_LISTED = 12
OWN_MATCHES_LISTED = 6
GRID_BOTS = 30
OPPONENTS = 30
VERSIONS_LISTED = 10
CHART_LINES = 6

Lists = dict[str, Selection]
"""By their headings."""


class Site:
    """Pages are named by number, so no player's name reaches a file system or an address."""

    def __init__(self, session: Session, title: str, scope: Scope = ALL, *, served: bool = False) -> None:
        """A site that is `served` has a page for every player and a replay for every game. Any other is told which."""
        self.title, self.built, self.scope, self.served = title, date.today().isoformat(), scope, served
        self.session = session
        self.featured: set[int] = set()
        self.replays: set[int] = set()
        self.counting = Filter(void=False, since=scope.since, until=scope.until)
        # A static site asks for a page's matches to choose its replays, and again to write it.
        self._profile, self._select = cache(self._profile_of), cache(self._selection)

    @cached_property
    def profiles(self) -> Profiles:
        """It reads every player, which in a large league would be most of a replay's time."""
        return Profiles(self.session, self.scope)

    @cached_property
    def by_label(self) -> dict[str, Player]:
        return {player.label: player for player in self.profiles.everyone.values()}

    @cached_property
    def player_pages(self) -> dict[str, str]:
        return self.pages_of(self.profiles.everyone.values())

    @cached_property
    def records(self) -> Records:
        return Records(self.session)

    @cached_property
    def games(self) -> list[str]:
        """Those that have a page."""
        return games_with_ratings(self.session) if self.served else list(self.profiles.boards)

    @cached_property
    def tournaments(self) -> list[TournamentRow]:
        latest = tournaments.latest(self.session, MAX_TOURNAMENTS, self.scope.since, self.scope.until)
        return list(map(TournamentRow.of, latest))

    def pages_of(self, players: Iterable[Player]) -> dict[str, str]:
        """By label, for those who have one."""
        return {player.label: player_page(player) for player in players if self.served or player.id in self.featured}

    def replay_link(self, match: Match) -> str | None:
        has_one = match.events is not None if self.served else match.id in self.replays
        return replay_page_name(match.id) if has_one else None

    def index(self) -> str:
        return render("index.html", site=self)

    def game(self, game: str) -> str:
        board = self.profiles.boards.get(game, [])
        charts = {kind: self._leaders_chart(board, game, kind) for kind in ("bot", "person")}
        return render("game.html", site=self, game=game, board=board, charts=charts, lists=self.lists_of_game(game))

    def tournament(self, number: int) -> str:
        found = standings(self.session, tournaments.get(self.session, number))
        lists = self.lists_of_tournament(number)
        return render("tournament.html", site=self, t=found.tournament, standings=found, most=GRID_BOTS, lists=lists)

    def player(self, player: Player) -> str:
        profile = self._profile(player.id)
        first = max(0, min(player.version + VERSIONS_LISTED // 2, len(profile.versions)) - VERSIONS_LISTED)
        return render(
            "player.html",
            site=self,
            label=player.label,
            profile=profile,
            versions=profile.versions[first : first + VERSIONS_LISTED],
            results={part.game: part for part in profile.games},
            charts={part.game: chart_of({player.label: part.curve}) for part in profile.games},
            lists=self.lists_of_player(player),
            most=OPPONENTS,
        )

    def replay(self, number: int, reader: matches.Reader | None = None) -> str:
        return replay_page(replay_of(self.session, number, reader), self)

    def lists_of_game(self, game: str) -> Lists:
        return {
            "People's games": self._select(game=game, people=True),
            "Tournament games": self._select(game=game, tournaments=True),
        }

    def lists_of_tournament(self, number: int) -> Lists:
        return {"Matches": self._select(tournament=number)}

    def lists_of_player(self, player: Player) -> dict[str, Lists]:
        """By game. Losses and forfeits are listed apart where that shows more, and no list is shown twice."""
        by_game = {}
        for game in [part.game for part in self._profile(player.id).games] or self.games:
            select = partial(self._select, player.id, game=game, people=not player.is_bot)
            every = select()
            if every.total != len(every.matches):
                losses, forfeits = select(lost=True), select(forfeited=True)
                wider = {"Matches": every} if every != losses else {}
                wider |= {"Losses": losses} if losses != forfeits else {}
                by_game[game] = wider | {"Forfeits": forfeits}
            elif every.matches:
                by_game[game] = {"Matches": every}
        return by_game

    def _profile_of(self, player: int) -> Profile:
        return self.profiles.of(self.profiles.everyone[player])

    def _selection(self, player: int | None = None, **conditions: Any) -> Selection:
        seated = [self.profiles.everyone[player]] if player else []
        wanted = replace(self.counting, players=seated, **conditions)
        choose = matches.last_played if wanted.people else matches.varied
        return choose(self.session, wanted, OWN_MATCHES_LISTED if player else MATCHES_LISTED)

    def _leaders_chart(self, board: list[LeaderboardRow], game: str, kind: str) -> Chart | None:
        leaders = [self.by_label[row.label] for row in board if row.kind == kind][:CHART_LINES]
        return chart_of({player.label: self.profiles.curve(player, game) for player in leaders})


def player_page(player: Player) -> str:
    return f"player-{player.id}.html"


def replay_page_name(match: int) -> str:
    return f"match-{match}.html"
