"""The coordinator: it hands a tournament's blocks to a pool, and stores what comes back."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from math import comb

from msgspec import msgpack

from mules_league.arena.block import Block, BlockResult, conditions_for
from mules_league.arena.plan import Slot, slots
from mules_league.arena.trial import Trial, TrialResult
from mules_league.errors import ConflictError, LeagueError, StoreError
from mules_league.games import GAMES
from mules_league.progress import Reporter
from mules_league.sandbox.source import Source
from mules_league.store import plans, players, sources, tournaments
from mules_league.store.database import Database, Session
from mules_league.store.rare_tables import EarlyBlock
from mules_league.store.tables import Kind, Player, Tournament
from mules_league.text import counted
from mules_league.tournament import bot_ratings, planning, scoring
from mules_league.tournament.stopping import RESUME, Stopped, stop_requests
from mules_league.workers.pool import InOrder, Pool, finished

STORE_EVERY = 0.5
"""Seconds. A killed run loses no more finished work than this."""
FIT_EVERY = 5.0
"""Seconds, for the readers who take the stored ratings. A large league is fitted less often."""
_SHARE_FOR_FITS = 0.02
_GAMES_A_TRANSACTION = 5000
_decode_result = msgpack.Decoder(BlockResult).decode


class _StoredSources(Mapping[str, Source]):
    """Read from the league when a worker needs one, so that the coordinator holds none."""

    def __init__(self, database: Database, bots: Mapping[str, Player]) -> None:
        self._database, self._bots = database, bots

    def __getitem__(self, key: str) -> Source:
        with self._database.read() as session:
            return sources.of(session, self._bots[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._bots)

    def __len__(self) -> int:
        return len(self._bots)


class Coordinator:
    def __init__(self, database: Database, reporter: Reporter, open_pool: Callable[[], Pool]) -> None:
        self._database, self._reporter = database, reporter
        self._open_pool, self._pool = open_pool, open_pool()

    def close(self) -> None:
        self._pool.close()

    def run(self, tournament: Tournament, sandboxed: bool) -> None:
        """Play what is left of it. Raises Stopped if a signal ends that early."""
        self._load(tournament, sandboxed)
        with stop_requests() as self._stopped:
            self._announce()
            if not tournament.checked:
                self._opening_check()
            self._tell_of_benched(self._benched)
            try:
                with self._reporter.step("Playing", tournament.games, self._games_kept) as advance:
                    while not (self._tournament.finished or self._stopped()):
                        self._play_what_is_planned(advance)
            except LeagueError as error:
                if self._tournament.voided:
                    raise
                raise type(error)(f"{error.message}\nThe games stored so far are safe. To go on: {RESUME}") from None
            finally:
                with suppress(StoreError), self._database.write() as session:  # readers can fit the ratings themselves
                    bot_ratings.refit(session)
            if not self._tournament.finished:
                raise Stopped(self._games_kept, self._tournament.games)

    def _load(self, tournament: Tournament, sandboxed: bool) -> None:
        self._tournament, self._next_fit = tournament, time.monotonic() + FIT_EVERY
        self._conditions = {game: conditions_for(game, tournament.settings, sandboxed) for game in tournament.entrants}
        with self._database.read() as session:
            everyone = players.everyone(session)
            self._plan = plans.of(session, tournament.id)
            self._benched = tournaments.benched(session, [tournament.id])
            self._early = plans.early_blocks(session, tournament.id)
        if sum(stage.games(tournament.settings.seats) for stage in self._plan) != tournament.games:
            raise StoreError(f"The plan of tournament {tournament.id} is damaged. Void it, and start another.")
        self._bots = {bot: everyone[bot] for bots in tournament.entrants.values() for bot in bots}
        self._keys = {number: sources.key_of(bot) for number, bot in self._bots.items()}
        self._sources = _StoredSources(self._database, {self._keys[bot]: self._bots[bot] for bot in self._bots})

    @property
    def _games_kept(self) -> int:
        return self._tournament.games_done + sum(self._early.values())

    def _announce(self) -> None:
        tournament, note, seats = self._tournament, self._reporter.note, self._tournament.settings.seats
        left = f", {tournament.games - self._games_kept:,} of them still to play" if self._games_kept else ""
        further = ", and then further rounds" if tournament.kind == Kind.FINAL else ""
        note(f"Tournament {tournament.id}: {counted(tournament.games, 'game')}{left}{further}.", "heading")
        for game, bots in tournament.entrants.items():
            stages = [stage for stage in self._plan if game in stage.tables]
            if not stages:
                continue
            tables, sizes = sum(len(s.tables[game]) for s in stages), {sum(s.block_deals) * seats for s in stages}
            each = f"{max(sizes):,} games each" if len(sizes) == 1 else f"{min(sizes):,} to {max(sizes):,} games each"
            field = counted(len(set(bots)), "bot")
            note(f"  {GAMES[game].title}: {field}, {counted(tables, 'table')} of {seats}, {each}")
            fixed = tournament.challenger_id is not None
            possible = comb(len(bots) - fixed, seats - fixed)
            if tables < possible and tournament.kind in (Kind.ROUND_ROBIN, Kind.CHALLENGER):
                note(f"    These are a balanced selection of the {possible:,} possible tables.")
        if tournament.settings.games % seats:
            note("  The games a table are rounded up, so that every deal is played from every seat.")

    def _tell_of_benched(self, benched: set[tuple[str, int]]) -> None:
        for game, bot in sorted(benched):
            told = f"{self._bots[bot].label} is benched in {GAMES[game].title}, and forfeits its games unplayed."
            self._reporter.note(told, "warning")

    def _opening_check(self) -> None:
        """Find the bots that always time out, so that they cost a few time limits and not one a game."""
        seated = {(game, bot) for stage in self._plan for game, tables in stage.tables.items() for bot in tables.circle}
        checks = [
            ((game, bot), Trial(self._conditions[game], [self._keys[bot]], self._seed("check"), opening_check=True))
            for game, bots in self._tournament.entrants.items()
            for bot in dict.fromkeys(bots)
            if (game, bot) not in self._benched and (self._tournament.kind != Kind.TOP_UP or (game, bot) in seated)
        ]
        results: dict[tuple[str, int], TrialResult] = {}
        try:
            with self._reporter.step("Opening check", len(checks)) as advance:
                for batch in finished(self._pool, checks, self._sources):
                    results |= {key: msgpack.decode(result, type=TrialResult) for key, result in batch}
                    advance(len(results))
                    if self._stopped():
                        return
        except LeagueError:
            with self._database.write() as session:  # a tournament that could not start leaves nothing behind
                plans.remove_tournament(session, self._tournament.id)
            raise
        with self._database.write() as session:
            self._refresh(session).checked = True
            for key, entry in tournaments.entries(session, self._tournament.id).items():
                if key in results and results[key].forfeit:
                    entry.benched, entry.output = True, results[key].usage.output
            self._benched = tournaments.benched(session, [self._tournament.id])

    def _play_what_is_planned(self, advance: Callable[..., None]) -> None:
        """Ends early on a request to stop, and when the organiser benches a bot."""
        self._to_store = self._remaining()
        self._queue: InOrder[tuple[int, bytes] | None] = InOrder(self._tournament.blocks_done)
        """The games and the result of each finished block; None for one that is put by in the league."""
        self._queue.waiting = dict.fromkeys(self._early)
        early, played, stored_at = set(self._early), self._games_kept, time.monotonic()
        blocks = ((slot, self._block(slot)) for slot in self._remaining() if slot.number not in early)
        results = finished(self._pool, blocks, self._sources)
        while not self._stopped():
            try:
                if (batch := next(results, None)) is None:
                    break
                for slot, result in batch:
                    self._queue.waiting[slot.number] = slot.games, result
                    played += slot.games
                advance(played + self._pool.games_under_way, total=self._tournament.games)
            except BaseException:
                self._store()
                raise
            if time.monotonic() - stored_at > STORE_EVERY:
                if self._store():
                    self._pool.close()  # a block with that bot in it may be what holds up the run
                    self._pool = self._open_pool()
                    return
                stored_at = time.monotonic()
        self._store()
        while self._queue.due in self._queue.waiting and not self._stopped():
            self._store()

    def _remaining(self) -> Iterator[Slot]:
        return islice(slots(self._plan), self._tournament.blocks_done, None)

    def _seed(self, purpose: object) -> str:
        return f"{self._tournament.fingerprint}/{purpose}"

    def _block(self, slot: Slot) -> Block:
        benched = [index for index, bot in enumerate(slot.bots) if (slot.game, bot) in self._benched]
        keys, seed = [self._keys[bot] for bot in slot.bots], self._seed(slot.number)
        measure_luck = self._tournament.settings.removes_luck
        return Block(self._conditions[slot.game], keys, seed, slot.deals, benched=benched, measure_luck=measure_luck)

    def _store(self) -> bool:
        """Count the blocks whose turn has come, and put the others by until it does. True if the bench has changed."""
        with self._database.write() as session:
            tournament, due, games = self._refresh(session), [], 0
            for number, arrived in self._queue.ready():
                slot = next(self._to_store)
                self._early.pop(number, None)
                result = arrived[1] if arrived else plans.take_early_block(session, tournament.id, number)
                due.append((slot, _decode_result(result)))
                if (games := games + slot.games) >= _GAMES_A_TRANSACTION:
                    break
            self._put_by(session)
            if due:
                scoring.add_blocks(session, tournament, due)
            if due and tournament.finished:  # in one transaction, so that a final never looks finished before it is
                further = planning.next_round(session, tournament, self._plan)
                plans.extend(session, tournament, further)
                self._plan = self._plan + further
            if due and time.monotonic() > self._next_fit:
                began = time.monotonic()
                bot_ratings.refit(session)
                self._next_fit = began + max(FIT_EVERY, (time.monotonic() - began) / _SHARE_FOR_FITS)
            before, self._benched = self._benched, tournaments.benched(session, [tournament.id])
        self._tell_of_benched(self._benched - before)
        return before != self._benched

    def _put_by(self, session: Session) -> None:
        for number, arrived in self._queue.waiting.items():
            if arrived:
                games, result = arrived
                block = EarlyBlock(tournament_id=self._tournament.id, number=number, games=games, result=result)
                plans.put_by(session, block)
                self._early[number], self._queue.waiting[number] = games, None

    def _refresh(self, session: Session) -> Tournament:
        self._tournament = tournaments.get(session, self._tournament.id)
        if self._tournament.voided:
            raise ConflictError(f"Tournament {self._tournament.id} was voided while it ran, so it has stopped.")
        return self._tournament
