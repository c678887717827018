"""Which pages a league gets. Their number and size are bounded, however large it is."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import chain, groupby, zip_longest
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mules_league.errors import LeagueError
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.reports import standings
from mules_league.reports.leaderboard import has_groups, leaderboard
from mules_league.reports.profile import Profiles
from mules_league.reports.records import Records
from mules_league.reports.replay import Replay, replay_of
from mules_league.reports.tournaments import TournamentRow
from mules_league.site.charts import Scale, chart_of
from mules_league.site.folder import write_files
from mules_league.store import matches, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import Scope
from mules_league.store.tables import Match, Player

MAX_PLAYERS = 500
MAX_TOURNAMENTS = 50
MAX_REPLAYS = 500
REPLAY_BYTES = 15_000_000
MAX_EVENTS = 2000
"""A longer game gets no replay."""
MATCHES_LISTED = 12
GRID_BOTS = 30
OPPONENTS = 30
CHART_LINES = 6


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("mules_league.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.filters |= {"percent": "{:.1%}".format, "count": "{:,}".format, "figure": "{:z.2f}".format}
    templates.globals |= {"GAMES": GAMES, "has_groups": has_groups, "Scale": Scale}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def write_replay(replay: Replay, file: Path) -> None:
    write_files(file.parent, {file.name: _replay_page(replay, None)}, prune=False)


def build_site(session: Session, folder: Path, title: str, scope: Scope, reporter: Reporter) -> int:
    """Gives the number of pages."""
    pages = dict(_Site(session, title, scope).pages(reporter))
    write_files(folder, pages | {name: _render(name) for name in ("style.css", "replay.js")}, prune=True)
    return len(pages)


def _replay_page(replay: Replay, site: "_Site | None") -> str:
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
    return _render("replay.html", site=site, replay=replay, story=story, scene=story.scene(), frames=frames)


class _Site:
    """Files are named by number, so no player's name reaches the file system."""

    def __init__(self, session: Session, title: str, scope: Scope) -> None:
        self.title, self.built = title, date.today().isoformat()
        self._session, self._records = session, Records(session)
        self.scope, self._profiles = scope, Profiles(session, scope)
        self._by_label = {player.label: player for player in self._profiles.everyone.values()}
        rows = leaderboard(session, None, scope)
        self.boards = {game: list(board) for game, board in groupby(rows, key=lambda row: row.game)}
        shown = [t for t in tournaments.every(session) if not t.voided and scope.has_day(t.started[:10])]
        self.tournaments = [TournamentRow.of(tournament) for tournament in shown[::-1][:MAX_TOURNAMENTS]]
        ranked = [row.label for row in sorted(rows, key=lambda row: row.rank)]
        others = [row.label for row in leaderboard(session, None, scope, retired=True)]
        chosen = list(dict.fromkeys(ranked + others))[:MAX_PLAYERS]
        self.player_pages = {label: f"player-{self._by_label[label].id}.html" for label in chosen}
        self.replay_pages: dict[int, str] = {}

    def pages(self, reporter: Reporter) -> Iterator[tuple[str, str]]:
        session, featured = self._session, [self._by_label[label] for label in self.player_pages]
        by_game = {game: self._latest(game=game) for game in self.boards}
        by_tournament = {row.tournament: self._latest(tournament=row.tournament) for row in self.tournaments}
        by_player = {player.id: self._latest(players=[player]) for player in featured}
        yield from self._replays([*by_game.values(), *by_tournament.values(), *by_player.values()], reporter)
        yield "index.html", _render("index.html", site=self)
        for game, board in self.boards.items():
            charts = {kind: self._leaders_chart(game, kind) for kind in ("bot", "person")}
            yield f"{game}.html", self._page("game.html", by_game[game], game=game, board=board, charts=charts)
        for row in self.tournaments:
            found = standings.standings(session, tournaments.get(session, row.tournament))
            page = self._page("tournament.html", by_tournament[row.tournament], t=row, standings=found, most=GRID_BOTS)
            yield f"tournament-{row.tournament}.html", page
        for player in reporter.track(featured, len(featured), "Players"):
            yield self.player_pages[player.label], self._player_page(player, by_player[player.id])

    def _latest(self, **wanted: Any) -> list[Match]:
        within = matches.Filter(**wanted, void=False, since=self.scope.since, until=self.scope.until)
        return matches.latest(self._session, within, MATCHES_LISTED)

    def _page(self, template: str, listed: list[Match], **values: Any) -> str:
        return _render(template, site=self, matches=list(map(self._records.summary, listed)), **values)

    def _replays(self, lists: list[list[Match]], reporter: Reporter) -> Iterator[tuple[str, str]]:
        """The newest of every page's matches first, then the second newest, for as long as there is room."""
        played = {match.id: match for match in chain(*zip_longest(*lists)) if match and match.events}
        reader, room = matches.Reader(self._session), REPLAY_BYTES
        chosen = [number for number, match in played.items() if len(reader.record(match).codes) <= MAX_EVENTS]
        for number in reporter.track(chosen[:MAX_REPLAYS], len(chosen[:MAX_REPLAYS]), "Replays"):
            with suppress(LeagueError):  # a match that does not replay is for `verify` to report
                page = _replay_page(replay_of(self._session, number, reader), self)
                if (room := room - len(page)) < 0:
                    return
                self.replay_pages[number] = f"match-{number}.html"
                yield self.replay_pages[number], page

    def _leaders_chart(self, game: str, kind: str) -> object:
        leaders = [self._by_label[row.label] for row in self.boards[game] if row.kind == kind][:CHART_LINES]
        return chart_of({p.label: self._profiles.curve(p, game) for p in leaders}, by_day=kind == "person")

    def _player_page(self, player: Player, listed: list[Match]) -> str:
        found = self._profiles.of(player)
        charts = {part.game: chart_of({player.label: part.curve}, by_day=not player.is_bot) for part in found.games}
        shown = {"name": player.name, "label": player.label, "versions": found.versions, "games": found.games}
        shown["games_rated"] = found.games_rated
        return self._page("player.html", listed, charts=charts, most=OPPONENTS, **shown)
