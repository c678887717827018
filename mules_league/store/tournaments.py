"""Storing a tournament's blocks, whole and in schedule order, with all that follows from them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

from sqlalchemy import delete
from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col, select

from mules_league.errors import LeagueError
from mules_league.ratings.ledger import Result
from mules_league.ratings.standings import Outcome, Tally, add_block
from mules_league.store import matches, ratings
from mules_league.store.tables import Entry, Incident, Match, Tournament

if TYPE_CHECKING:
    from mules_league.arena.block import BlockResult
    from mules_league.tournament.schedule import Slot

INCIDENTS_KEPT = 5


def get(session: Session, number: int | None = None) -> Tournament:
    """The tournament with this number, or else the latest that is not void."""
    if number is None:
        found = session.exec(select(Tournament).order_by(col(Tournament.voided), col(Tournament.id).desc())).first()
        if found is None:
            raise LeagueError("This league has had no tournament yet. Start one with `league run-tournament`.")
        return found
    found = session.get(Tournament, number) if 0 < number <= matches.LARGEST_ID else None
    if found is None:
        raise LeagueError(f"There is no tournament {number}. `league tournaments` lists them.")
    return found


def entries(session: Session, tournament: int, players: Iterable[int] | None = None) -> dict[tuple[str, int], Entry]:
    query = select(Entry).where(Entry.tournament_id == tournament)
    if players is not None:
        query = query.where(col(Entry.player_id).in_(players))
    return {(entry.game, entry.player_id): entry for entry in session.exec(query)}


def twin_of(session: Session, fingerprint: str) -> Tournament | None:
    """The rated tournament that has these very games, if there is one."""
    same = select(Tournament).where(Tournament.fingerprint == fingerprint, Tournament.rated, ~col(Tournament.voided))
    return session.exec(same).first()


def add_blocks(session: Session, tournament: Tournament, blocks: Sequence[tuple[Slot, BlockResult]]) -> None:
    """The next blocks of the schedule: their matches, tallies and ratings."""
    seated = {bot for slot, _ in blocks for bot in slot.bots}
    entered = entries(session, tournament.id, seated)
    layouts = {game: matches.layout_id(session, tournament.settings.options(game)) for game in tournament.entrants}
    today = date.today().isoformat()
    rows: list[matches.Row] = []
    incidents = []
    for slot, result in blocks:
        shared = {"game": slot.game, "day": today, "tournament_id": tournament.id, "block": slot.number}
        outcomes, last_forfeit = [], {}
        for played in result.games:
            players = [slot.bots[index] for index in played.seating]
            row = {**shared, **matches.row_of(played.record), "layout_id": layouts[slot.game], "players": players}
            rows.append(row)
            outcomes.append(Outcome(players, played.record.ranks, [f.seat for f in played.record.forfeits]))
            for forfeit in played.record.forfeits:
                last_forfeit[players[forfeit.seat]] = row
        add_block({bot: entered[slot.game, bot].tally for bot in slot.bots}, _deals(outcomes, len(slot.bots)))
        for bot, usage in zip(slot.bots, result.usage, strict=True):
            entry = entered[slot.game, bot]
            flag_modified(entry, "tally")
            entry.cpu += usage.cpu
            entry.decisions += usage.decisions
            entry.output = entry.output or usage.output
            if bot in last_forfeit:
                incidents.append((bot, last_forfeit[bot], usage.last_words))
    matches.add(session, rows)
    _keep_incidents(session, [Incident(player_id=bot, match_id=row["id"], output=said) for bot, row, said in incidents])
    if tournament.rated:
        ledger = ratings.load(session, seated)
        for row in rows:
            ledger.add(Result(row["id"], row["game"], today, row["players"], row["ranks"], row["forfeits"], None))
        ratings.save(session, ledger)
    tournament.blocks_done += len(blocks)
    tournament.games_done += len(rows)


def _deals(games: Sequence[Outcome | None], seats: int) -> Iterator[list[Outcome]]:
    return (list(filter(None, games[at : at + seats])) for at in range(0, len(games), seats))


def _keep_incidents(session: Session, incidents: Sequence[Incident]) -> None:
    session.add_all(incidents)
    for bot in {incident.player_id for incident in incidents}:
        own = col(Incident.player_id) == bot
        newest = select(Incident.match_id).where(own).order_by(col(Incident.match_id).desc()).limit(INCIDENTS_KEPT)
        session.exec(delete(Incident).where(own, col(Incident.match_id).not_in(newest)))


def recount(games: Iterable[Match]) -> defaultdict[tuple[str, int], Tally]:
    """The tallies of a tournament, by game and bot, from all its matches in order."""
    tallies: defaultdict[tuple[str, int], Tally] = defaultdict(Tally)
    for _, group in groupby(games, key=lambda match: match.block):
        block = list(group)
        outcomes = [
            None if match.voided else Outcome(match.players, match.ranks, [f.seat for f in match.forfeits or ()])
            for match in block
        ]
        table = {bot: tallies[match.game, bot] for match in block for bot in match.players}
        add_block(table, _deals(outcomes, len(block[0].players)))
    return tallies


def rebuild_tallies(session: Session, tournament: Tournament, track: ratings.Track) -> None:
    games = matches.stream(session, col(Match.tournament_id) == tournament.id)
    tallies = recount(track(games, tournament.games_done, "Counting"))
    for key, entry in entries(session, tournament.id).items():
        entry.tally = tallies[key]
