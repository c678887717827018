"""Which pages the static site gets. Their number and size are bounded, however large the league is."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path

from mules_league.errors import LeagueError
from mules_league.progress import Reporter
from mules_league.reports.leaderboard import leaderboard
from mules_league.reports.replay import Replay
from mules_league.site.folder import write_files
from mules_league.site.pages import Site, player_page, replay_page, replay_page_name
from mules_league.site.templating import ASSETS, render
from mules_league.store import matches
from mules_league.store.database import Session
from mules_league.store.pairings import Scope
from mules_league.store.tables import Match, Player

MAX_PLAYERS = 500
MAX_REPLAYS = 500
REPLAY_BYTES = 15_000_000
MAX_EVENTS = 2000
"""A longer game gets no replay."""


def write_replay(replay: Replay, file: Path) -> None:
    write_files(file.parent, {file.name: replay_page(replay, None)}, prune=False)


def build_site(session: Session, folder: Path, title: str, scope: Scope, reporter: Reporter) -> int:
    """Gives the number of pages."""
    pages = dict(_pages(Site(session, title, scope), reporter))
    write_files(folder, pages | {name: render(name) for name in ASSETS}, prune=True)
    return len(pages)


def _pages(site: Site, reporter: Reporter) -> Iterator[tuple[str, str]]:
    featured = _featured(site)
    site.player_pages = {player.label: player_page(player) for player in featured}
    lists = [site.latest(game=game) for game in site.games]
    lists += [site.latest(tournament=row.tournament) for row in site.tournaments]
    lists += [site.latest(players=[player]) for player in featured]
    yield from _replays(site, lists, reporter)
    yield "index.html", site.index()
    for game in site.games:
        yield f"{game}.html", site.game(game)
    for row in site.tournaments:
        yield f"tournament-{row.tournament}.html", site.tournament(row.tournament)
    for player in reporter.track(featured, len(featured), "Players"):
        yield player_page(player), site.player(player)


def _featured(site: Site) -> list[Player]:
    ranked = [row.label for row in sorted(chain(*site.boards.values()), key=lambda row: row.rank)]
    others = [row.label for row in leaderboard(site.session, None, site.scope, retired=True)]
    return [site.by_label[label] for label in dict.fromkeys(ranked + others)][:MAX_PLAYERS]


def _replays(site: Site, lists: list[list[Match]], reporter: Reporter) -> Iterator[tuple[str, str]]:
    """The newest of every page's matches first, then the second newest, for as long as there is room."""
    played = {match.id: match for match in chain(*zip_longest(*lists)) if match and match.events}
    reader, room = matches.Reader(site.session), REPLAY_BYTES
    chosen = [number for number, match in played.items() if len(reader.record(match).codes) <= MAX_EVENTS]
    for number in reporter.track(chosen[:MAX_REPLAYS], len(chosen[:MAX_REPLAYS]), "Replays"):
        with suppress(LeagueError):  # a match that does not replay is for `verify` to report
            page = site.replay(number, reader)
            if (room := room - len(page)) < 0:
                return
            site.replay_pages[number] = replay_page_name(number)
            yield replay_page_name(number), page
