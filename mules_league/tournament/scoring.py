"""From a tournament's blocks to its matches, and from those to its tallies and pairings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from operator import attrgetter
from statistics import mode

from mules_league.arena.block import BlockResult
from mules_league.arena.plan import Slot
from mules_league.games.record import Forfeit, luck_in_wins
from mules_league.progress import Reporter
from mules_league.ratings.counting import PairSums, Result, count_block
from mules_league.ratings.tally import Tally
from mules_league.store import matches, pairings, players, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import Place
from mules_league.store.tables import Incident, Match, Tournament


@dataclass
class Sums:
    """What some blocks add to a tournament."""

    disqualified: set[int]
    """A table with any of these bots adds nothing."""
    by_block: defaultdict[tuple[str, int], list[Tally]] = field(default_factory=lambda: defaultdict(list))
    """By game and bot. Added one at a time, they round alike however many blocks are stored at once."""
    pairs: list[tuple[Place, PairSums]] = field(default_factory=list)

    def count(self, place: Place, games: Sequence[Result | None]) -> None:
        """One block, deal by deal. A void game is None."""
        if self.disqualified.intersection(place.table):
            return
        seats = len(place.table)
        deals = (list(filter(None, games[at : at + seats])) for at in range(0, len(games), seats))
        tallies, pairs = count_block([deal for deal in deals if deal])
        for bot, tally in tallies.items():
            self.by_block[place.game, bot].append(tally)
        self.pairs += [(place, pair) for pair in pairs]

    def tallies(self) -> defaultdict[tuple[str, int], Tally]:
        totals: defaultdict[tuple[str, int], Tally] = defaultdict(Tally)
        for key, blocks in self.by_block.items():
            for tally in blocks:
                totals[key].add(tally)
        return totals

    def store(self, session: Session, tournament: Tournament, times: int = 1) -> None:
        """With `times` -1, take them out again."""
        entered = tournaments.entries(session, tournament.id, {bot for _, bot in self.by_block})
        for key in self.by_block.keys() & entered.keys():
            for tally in self.by_block[key]:
                tournaments.add_to_tally(entered[key], tally, times)
        if tournament.rated:
            pairings.add(session, self.pairs, times)


def add_blocks(session: Session, tournament: Tournament, blocks: Sequence[tuple[Slot, BlockResult]]) -> None:
    """The next blocks of the plan, with all that follows from them but the ratings."""
    entered = tournaments.entries(session, tournament.id, {bot for slot, _ in blocks for bot in slot.bots})
    layouts = {game: matches.layout_id(session, tournament.settings.options(game)) for game in tournament.entrants}
    today, sums, incidents = date.today().isoformat(), Sums(players.disqualified(session)), []
    rows: list[matches.Columns] = []
    for slot, block in blocks:
        shared = {"game": slot.game, "day": today, "tournament_id": tournament.id, "block": slot.number}
        shared["layout_id"] = layouts[slot.game]
        results, last_forfeit = [], {}
        for played in block.games:
            seated, record = [slot.bots[index] for index in played.seating], played.record
            rows.append({**shared, **matches.columns_of(record), "players": seated, "luck": played.luck})
            results.append(result_of(seated, record.ranks, record.forfeits, played.luck))
            for forfeit in record.forfeits:
                last_forfeit[seated[forfeit.seat]] = rows[-1]
        sums.count(Place(tournament.id, slot.game, today, slot.bots), results)
        for bot, usage in zip(slot.bots, block.usage, strict=True):
            entry = entered[slot.game, bot]
            entry.cpu += usage.cpu
            entry.decisions += usage.decisions
            entry.output = entry.output or usage.output
            if bot in last_forfeit:
                incidents.append((bot, last_forfeit.pop(bot), usage.last_words))
    matches.add(session, rows)
    sums.store(session, tournament)
    tournaments.keep_incidents(
        session, [Incident(player_id=bot, match_id=row["id"], output=said) for bot, row, said in incidents]
    )
    tournament.blocks_done += len(blocks)
    tournament.games_done += len(rows)


def result_of(
    seated: Sequence[int], ranks: Sequence[int], forfeits: Sequence[Forfeit] | None, luck: Sequence[int] | None
) -> Result:
    forfeited = [forfeit.seat for forfeit in forfeits] if forfeits else ()
    return Result(seated, ranks, forfeited, luck_in_wins(luck))


def recount(games: Iterable[Match], disqualified: set[int]) -> Sums:
    """From whole blocks of one tournament, in order."""
    sums = Sums(disqualified)
    for _, group in groupby(games, key=attrgetter("block")):
        block = list(group)
        tables = [tuple(sorted(match.players)) for match in block]
        first, table = block[0], mode(tables)
        # A match that has been damaged counts as void, so that the league still opens and `verify` can name it.
        results = [
            result_of(match.players, match.ranks, match.forfeits, match.luck)
            if own == table and not match.voided and is_well_formed(match)
            else None
            for match, own in zip(block, tables, strict=True)
        ]
        sums.count(Place(first.tournament_id or 0, first.game, first.day, table), results)
    return sums


def is_well_formed(match: Match) -> bool:
    seats = len(match.players)
    return seats >= 2 and len(match.ranks) == len(match.luck or match.ranks) == seats


def sums_of(session: Session, tournament: Tournament, reporter: Reporter) -> Sums:
    games = matches.stream(session, matches.Filter(tournament=tournament.id))
    tracked = reporter.track(games, tournament.games_done, f"Counting tournament {tournament.id}")
    return recount(tracked, players.disqualified(session))


def rebuild(session: Session, tournament: Tournament, reporter: Reporter, *, tallies: bool) -> None:
    """Its pairings, and its `tallies` if asked."""
    sums = sums_of(session, tournament, reporter)
    pairings.forget(session, tournament.id)
    if tournament.rated:
        pairings.add(session, sums.pairs)
    if tallies:
        tournaments.replace_tallies(session, tournament, sums.tallies())


@contextmanager
def recounting(session: Session, affected: matches.Filter) -> Iterator[None]:
    """Around a change to what counts of some whole blocks: take them out of the sums, and then put them in again."""

    def count(times: int) -> None:
        disqualified = players.disqualified(session)
        in_tournaments = (match for match in matches.stream(session, affected) if match.tournament_id)
        parts = [
            (number, recount(games, disqualified))
            for number, games in groupby(in_tournaments, attrgetter("tournament_id"))
        ]
        for number, sums in parts:
            sums.store(session, tournaments.get(session, number), times)

    count(-1)
    yield
    count(1)
