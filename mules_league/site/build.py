"""Which pages the static site gets. Their number and size are bounded, however large the league is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from mules_league.errors import LeagueError
from mules_league.progress import Reporter
from mules_league.reports.leaderboard import leaderboard
from mules_league.reports.replay import Replay
from mules_league.site.folder import pages_in, write_files
from mules_league.site.pages import Lists, Site, player_page, replay_page_name
from mules_league.site.replays import replay_page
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
FRESH_REPLAYS = 2
"""So many of each list of matches come before the replays that the site has already."""


def write_replay(replay: Replay, file: Path) -> None:
    write_files(file.parent, {file.name: replay_page(replay, None)}, prune=False)


def build_site(session: Session, folder: Path, title: str, scope: Scope, reporter: Reporter) -> int:
    """Gives the number of pages."""
    earlier = [found for name in pages_in(folder) if (found := re.fullmatch(r"match-([0-9]{1,18})\.html", name))]
    pages = dict(_pages(Site(session, title, scope), [int(found[1]) for found in earlier], reporter))
    write_files(folder, pages | {name: render(name) for name in ASSETS}, prune=True)
    return len(pages)


def _pages(site: Site, earlier: list[int], reporter: Reporter) -> Iterator[tuple[str, str]]:
    featured = _featured(site)
    site.featured = {player.id for player in featured}
    lists = [site.lists_of_game(game) for game in site.games]
    lists += [own for player in featured for own in site.lists_of_player(player).values()]
    lists += [site.lists_of_tournament(row.tournament) for row in site.tournaments]
    kept = matches.latest(site.session, replace(site.counting, numbers=earlier), MAX_REPLAYS)
    yield from _replays(site, _by_priority(lists, kept), reporter)
    yield "index.html", site.index()
    for game in site.games:
        yield f"{game}.html", site.game(game)
    for row in site.tournaments:
        yield f"tournament-{row.tournament}.html", site.tournament(row.tournament)
    for player in reporter.track(featured, len(featured), "Players"):
        yield player_page(player), site.player(player)


def _featured(site: Site) -> list[Player]:
    ranked = [row.label for row in sorted(chain(*site.profiles.boards.values()), key=lambda row: row.rank)]
    others = [row.label for row in leaderboard(site.session, None, site.scope, retired=True)]
    return [site.by_label[label] for label in dict.fromkeys(ranked + others)][:MAX_PLAYERS]


def _by_priority(pages: list[Lists], kept: list[Match]) -> list[Match]:
    """The first of every list, then the second, and so on. People may have linked to those that are `kept`."""
    lists = [(heading, selection.matches) for page in pages for heading, selection in page.items()]
    lists.sort(key=lambda headed: headed[0] not in ("Losses", "Forfeits"))
    rounds = list(zip_longest(*[listed for _, listed in lists]))
    in_order = chain(*rounds[:FRESH_REPLAYS], kept, *rounds[FRESH_REPLAYS:])
    return list({match.id: match for match in in_order if match and match.events}.values())


def _replays(site: Site, wanted: list[Match], reporter: Reporter) -> Iterator[tuple[str, str]]:
    """For as long as there is room."""
    reader, room = matches.Reader(site.session), REPLAY_BYTES
    chosen = list(islice((match.id for match in wanted if len(reader.record(match).codes) <= MAX_EVENTS), MAX_REPLAYS))
    for number in reporter.track(chosen, len(chosen), "Replays"):
        with suppress(LeagueError):  # a match that does not replay is for `verify` to report
            page = site.replay(number, reader)
            if (room := room - len(page)) < 0:
                return
            site.replays.add(number)
            yield replay_page_name(number), page
