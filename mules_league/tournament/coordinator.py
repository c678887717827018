"""The coordinator: it hands a tournament's blocks to a pool, and stores what comes back."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import msgpack
from sqlmodel import Session, delete, select

from mules_league.arena.block import Block, BlockResult, conditions_for
from mules_league.arena.trial import Trial, TrialResult
from mules_league.errors import LeagueError
from mules_league.store import players, tournaments
from mules_league.store.database import League
from mules_league.store.tables import EarlyBlock, Entry, Tournament
from mules_league.tournament.plan import schedule_of
from mules_league.tournament.schedule import Slot
from mules_league.workers.pool import Pool, Task, finished

STORE_EVERY = 0.5
"""Seconds. A killed run loses no more finished work than this."""
_GAMES_A_TRANSACTION = 5000
_decode_result = msgpack.Decoder(BlockResult).decode


class Coordinator:
    def __init__(self, league: League, tournament: Tournament, pool: Pool, sandboxed: bool) -> None:
        self.tournament = tournament
        self.schedule = schedule_of(tournament)
        self._league, self._pool = league, pool
        self._tables = {game: conditions_for(game, tournament.settings, sandboxed) for game in tournament.entrants}
        with league.read() as session:
            entered = tournaments.entries(session, tournament.id)
            everyone = players.everyone(session)
            self.bots = {bot: everyone[bot] for _, bot in entered}
            self.benched = {key for key, entry in entered.items() if entry.benched}
            sources = {number: players.source_of(session, bot) for number, bot in self.bots.items()}
            waiting = select(EarlyBlock.number, EarlyBlock.games).where(EarlyBlock.tournament_id == tournament.id)
            self._early = dict(session.exec(waiting).all())
        self._keys = {bot: source.key() for bot, source in sources.items()}
        self._sources = {self._keys[bot]: source for bot, source in sources.items()}
        self._arrived: dict[int, tuple[Slot, bytes]] = {}
        self._to_store = self._remaining()
        self._next = next(self._to_store, None)

    @property
    def games_kept(self) -> int:
        return self.tournament.games_done + sum(self._early.values())

    def opening_check(self, stopped: Callable[[], bool], on_progress: Callable[[int], None]) -> None:
        """Find the bots that always time out, so that they cost a few time limits and not one a game."""
        checks = [
            ((game, bot), Trial(self._tables[game], [self._keys[bot]], self._seed("check"), opening_check=True))
            for game, bots in self.tournament.entrants.items()
            for bot in bots
        ]
        results: dict[tuple[str, int], TrialResult] = {}
        try:
            for batch in finished(self._pool, checks, self._sources):
                results |= {key: msgpack.decode(result, type=TrialResult) for key, result in batch}
                on_progress(len(results))
                if stopped():
                    return
        except LeagueError:
            self._discard()
            raise
        self.benched = {key for key, result in results.items() if result.forfeit}
        with self._league.write() as session:
            self._refresh(session).checked = True
            for key, entry in tournaments.entries(session, self.tournament.id).items():
                if key in self.benched:
                    entry.benched, entry.output = True, results[key].usage.output

    def play(self, stopped: Callable[[], bool], on_progress: Callable[[int], None]) -> None:
        early = set(self._early)
        blocks = ((slot, self._block(slot)) for slot in self._remaining() if slot.number not in early)
        results, played, stored_at = (finished(self._pool, blocks, self._sources), self.games_kept, time.monotonic())
        while not stopped():
            try:
                batch = next(results, None)
            except LeagueError:
                self._store()
                raise
            if batch is None:
                break
            for slot, result in batch:
                self._arrived[slot.number] = slot, result
                played += slot.games
            on_progress(played + self._pool.games_under_way)
            if self._arrived and time.monotonic() - stored_at > STORE_EVERY:
                self._store()
                stored_at = time.monotonic()
        self._store()
        while self._next and not stopped():
            self._store()

    def _remaining(self) -> Iterator[Slot]:
        return islice(self.schedule, self.tournament.blocks_done, None)

    def _seed(self, purpose: object) -> str:
        return f"{self.tournament.fingerprint}/{purpose}"

    def _block(self, slot: Slot) -> Task:
        benched = [index for index, bot in enumerate(slot.bots) if (slot.game, bot) in self.benched]
        keys = [self._keys[bot] for bot in slot.bots]
        return Block(self._tables[slot.game], keys, self._seed(slot.number), slot.deals, benched)

    def _store(self) -> None:
        """Rate the blocks whose turn has come, and put the others by until it does."""
        arrived, self._arrived = self._arrived, {}
        with self._league.write() as session:
            tournament = self._refresh(session)
            due, games = [], 0
            while (slot := self._next) and games < _GAMES_A_TRANSACTION:
                if slot.number in arrived:
                    _, result = arrived.pop(slot.number)
                elif self._early.pop(slot.number, None):
                    early = session.get_one(EarlyBlock, (tournament.id, slot.number))
                    result = early.result
                    session.delete(early)
                else:
                    break
                due.append((slot, _decode_result(result)))
                games += slot.games
                self._next = next(self._to_store, None)
            tournaments.add_blocks(session, tournament, due)
            for slot, result in arrived.values():
                session.add(
                    EarlyBlock(tournament_id=tournament.id, number=slot.number, games=slot.games, result=result)
                )
                self._early[slot.number] = slot.games

    def _refresh(self, session: Session) -> Tournament:
        self.tournament = session.get_one(Tournament, self.tournament.id)
        if self.tournament.voided:
            raise LeagueError(f"Tournament {self.tournament.id} was voided while it ran, so it has stopped.")
        return self.tournament

    def _discard(self) -> None:
        """A tournament that could not start leaves nothing behind."""
        with self._league.write() as session:
            session.exec(delete(Entry).filter_by(tournament_id=self.tournament.id))
            session.delete(session.get_one(Tournament, self.tournament.id))
