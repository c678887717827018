"""From a tournament's blocks to its matches, and from those to its tallies and pairings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

from mules_league.arena.block import LUCK_UNITS, BlockResult
from mules_league.arena.plan import Slot
from mules_league.games.record import Forfeit
from mules_league.progress import Reporter
from mules_league.ratings.counting import PairSums, Result, count_block
from mules_league.ratings.tally import Tally
from mules_league.store import matches, pairings, tournaments
from mules_league.store.database import Session
from mules_league.store.pairings import Place
from mules_league.store.tables import Incident, Match, Tournament


@dataclass
class Sums:
    """What some blocks add to a tournament."""

    tallies: defaultdict[tuple[str, int], Tally] = field(default_factory=lambda: defaultdict(Tally))
    """By game and bot."""
    pairs: list[tuple[Place, PairSums]] = field(default_factory=list)

    def count(self, place: Place, games: Sequence[Result | None]) -> None:
        """One block, deal by deal. A void game is None."""
        seats = len(place.table)
        deals = (list(filter(None, games[at : at + seats])) for at in range(0, len(games), seats))
        tallies, pairs = count_block([deal for deal in deals if deal])
        for bot, tally in tallies.items():
            self.tallies[place.game, bot].add(tally)
        self.pairs += [(place, pair) for pair in pairs]

    def store(self, session: Session, tournament: Tournament, times: int = 1) -> None:
        """With `times` -1, take them out again."""
        entered = tournaments.entries(session, tournament.id, {bot for _, bot in self.tallies})
        for key, tally in self.tallies.items():
            tournaments.add_to_tally(entered[key], tally, times)
        if tournament.rated:
            pairings.add(session, self.pairs, times)


def add_blocks(session: Session, tournament: Tournament, blocks: Sequence[tuple[Slot, BlockResult]]) -> None:
    """The next blocks of the plan, with all that follows from them but the ratings."""
    entered = tournaments.entries(session, tournament.id, {bot for slot, _ in blocks for bot in slot.bots})
    layouts = {game: matches.layout_id(session, tournament.settings.options(game)) for game in tournament.entrants}
    today, sums, incidents = date.today().isoformat(), Sums(), []
    rows: list[matches.Columns] = []
    for slot, block in blocks:
        shared = {"game": slot.game, "day": today, "tournament_id": tournament.id, "block": slot.number}
        shared["layout_id"] = layouts[slot.game]
        results, last_forfeit = [], {}
        for played in block.games:
            players, record = [slot.bots[index] for index in played.seating], played.record
            rows.append({**shared, **matches.columns_of(record), "players": players, "luck": played.luck})
            results.append(result_of(players, record.ranks, record.forfeits, played.luck))
            for forfeit in record.forfeits:
                last_forfeit[players[forfeit.seat]] = rows[-1]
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
    players: Sequence[int], ranks: Sequence[int], forfeits: Sequence[Forfeit] | None, luck: Sequence[int] | None
) -> Result:
    forfeited = [forfeit.seat for forfeit in forfeits] if forfeits else ()
    return Result(players, ranks, forfeited, luck and [part / LUCK_UNITS for part in luck])


def recount(games: Iterable[Match]) -> Sums:
    """From whole blocks of one tournament, in order."""
    sums = Sums()
    for first, results in _blocks(games):
        sums.count(Place(first.tournament_id or 0, first.game, first.day, tuple(first.players)), results)
    return sums


def _blocks(games: Iterable[Match]) -> Iterator[tuple[Match, list[Result | None]]]:
    for _, group in groupby(games, key=lambda match: match.block):
        block = list(group)
        yield block[0], [None if m.voided else result_of(m.players, m.ranks, m.forfeits, m.luck) for m in block]


def sums_of(session: Session, tournament: Tournament, reporter: Reporter) -> Sums:
    games = matches.stream(session, matches.Filter(tournament=tournament.id))
    return recount(reporter.track(games, tournament.games_done, f"Counting tournament {tournament.id}"))


def rebuild(session: Session, tournament: Tournament, reporter: Reporter, *, tallies: bool) -> None:
    """Its pairings, and its `tallies` if asked."""
    sums = sums_of(session, tournament, reporter)
    pairings.forget(session, tournament.id)
    if tournament.rated:
        pairings.add(session, sums.pairs)
    if tallies:
        tournaments.replace_tallies(session, tournament, sums.tallies)


def set_void(session: Session, tournament: Tournament, match: Match, void: bool) -> None:
    """Only the match's own block is counted again."""
    block = matches.Filter(tournament=tournament.id, block=match.block)
    recount(matches.stream(session, block)).store(session, tournament, -1)
    matches.change(session, match, {"voided": void})
    recount(matches.stream(session, block)).store(session, tournament)
