"""Games between two bots, until the sequential test has an answer."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from msgspec import msgpack

from mules_league.arena.block import Block, BlockResult, Played
from mules_league.bots import HOUSE, house_strengths
from mules_league.entry.files import default_name, read_source
from mules_league.entry.trial import try_out
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.games.record import LUCK_UNITS
from mules_league.names import split_version
from mules_league.progress import Reporter
from mules_league.ratings.counting import duel
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.sandbox.source import Source
from mules_league.sandbox.wire import Conditions
from mules_league.settings import Settings
from mules_league.store import players, sources
from mules_league.store.database import Session
from mules_league.text import printable
from mules_league.workers.local import LocalPool
from mules_league.workers.pool import InOrder, finished

_MAX_BLOCK_DEALS = 16


@dataclass
class Contender:
    label: str
    source: Source
    games: list[str] | None
    """None for a path, until it has played its trial."""
    name: str
    player: int | None = None
    """None for a path."""


@dataclass
class Comparison:
    game: str
    a: str
    b: str
    margin: float
    seed: str
    verdict: Verdict = Verdict.UNDECIDED
    score: float = 0.5
    """The fraction of games in which A outranked B, a tie counting half; less A's luck, if that is removed."""
    games: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    a_forfeits: int = 0
    b_forfeits: int = 0
    first_forfeit: str | None = None
    plain_score: float = 0.5
    luck_removed: bool = False
    tournament: int | None = None
    """The friendly that holds the games, if they were kept."""


def contender(session: Session, given: str | PathLike[str], reporter: Reporter) -> Contender:
    """A name in the league goes before a folder of that name, which `./name` or a Path reaches."""
    text, path = fspath(given), Path(given)
    may_be_path = "/" in text or path.suffix == ".py" or path.exists()
    if not isinstance(given, str) or (may_be_path and not players.versions_of(session, split_version(text)[0])):
        return Contender(printable(text), read_source(path), None, default_name(path))
    bot = players.find_bot(session, text)
    if path.exists():
        reporter.note(f"{printable(text)} is {bot.label}, as submitted. For the folder as it is now, write ./{text}.")
    return Contender(bot.label, sources.of(session, bot), bot.games, bot.name, bot.id)


def table_of(a: Contender, b: Contender, settings: Settings) -> list[Contender]:
    """A house bot takes any further seats."""
    can_play = all("house-greedy" in house_strengths(game) for game in settings.game_names)
    filler = "house-greedy" if can_play else "house-random"
    return [a, b, *[Contender(filler, read_source(HOUSE[filler]), None, filler)] * (settings.seats - 2)]


def common_games(a: Contender, b: Contender, settings: Settings, sandboxed: bool) -> list[str]:
    """The games that both can play. A bot that has not been submitted must first pass the trial."""
    untried = {bot.source.key(): bot.source for bot in (a, b) if bot.games is None}
    trials = try_out(untried, settings, sandboxed, lambda _: None)
    games = [game for game in settings.game_names if settings.seats in GAMES[game].table_sizes]
    if not games:
        raise InputError(f"{GAMES[settings.game].wrong_size(settings.seats)}. Choose another `--seats`.")
    for bot in (a, b):
        entered = bot.games or trials[bot.source.key()]
        if isinstance(entered, str):
            raise InputError(f"{bot.label} is broken: {entered}")
        bot.games, games = entered, [game for game in games if game in entered]
    if not games:
        raise InputError(f"{a.label} and {b.label} share no game here. Check their GAMES, and `--game`.")
    return games


class Comparer:
    """One comparison in one game. A and B are the first two at the table."""

    def __init__(self, table: Sequence[Contender], conditions: Conditions, *, seed: str, margin: float) -> None:
        self.table, self.conditions = table, conditions
        self.result = Comparison(conditions.game, table[0].label, table[1].label, margin, seed)
        self.fingerprint = f"{seed!a}/{conditions.game}"
        """What the seeds of its blocks begin with, as in a tournament."""
        self.blocks: list[BlockResult] = []
        """The games that counted, if they are kept."""
        self._test: SequentialTest | None = None
        self._luck = 0.0

    def run(self, max_games: int, jobs: int | None, *, remove_luck: bool, keep: bool) -> Iterator[Comparison]:
        """The running score; the last one is final."""
        keys = [bot.source.key() for bot in self.table]
        blocks = (
            (number, Block(self.conditions, keys, f"{self.fingerprint}/{number}", deals, measure_luck=remove_luck))
            for number, deals in enumerate(_block_sizes(max(1, max_games // len(keys))))
        )
        queue: InOrder[bytes] = InOrder()
        with closing(LocalPool(jobs)) as pool:
            for batch in finished(pool, blocks, {key: bot.source for key, bot in zip(keys, self.table, strict=True)}):
                queue.waiting.update(batch)
                for _, encoded in queue.ready():
                    counted = self._count_block(msgpack.decode(encoded, type=BlockResult))
                    if keep:
                        self.blocks.append(counted)
                    if self.result.verdict is not Verdict.UNDECIDED:
                        yield self.result
                        return
                yield self.result

    def _count_block(self, block: BlockResult) -> BlockResult:
        """Gives the block without any deals that came after the verdict."""
        seats = len(self.table)
        if self._test is None:  # only the workers load a model, so the first block tells whether there is one
            self.result.luck_removed = block.games[0].luck is not None
            self._test = SequentialTest(self.result.margin, luck_removed=self.result.luck_removed)
        for end in range(seats, len(block.games) + 1, seats):
            self._test.add(sum(map(self._count_game, block.games[end - seats : end])) / seats)
            self.result.verdict = self._test.verdict
            if self.result.verdict is not Verdict.UNDECIDED:
                return BlockResult(block.games[:end], block.usage)
        return block

    def _count_game(self, played: Played) -> float:
        """Gives A's score against B, less its luck."""
        result, ranks = self.result, played.record.ranks
        a, b = played.seating.index(0), played.seating.index(1)
        for forfeit in played.record.forfeits:
            result.a_forfeits += forfeit.seat == a
            result.b_forfeits += forfeit.seat == b
            who = self.table[played.seating[forfeit.seat]].label
            result.first_forfeit = result.first_forfeit or f"{who}, {forfeit.reason}: {forfeit.detail}"
        points = duel(ranks[a], ranks[b])
        # A win is half a point more than the tie that two losers get.
        luck = (played.luck[a] - played.luck[b]) / LUCK_UNITS / 2 if played.luck else 0.0
        self._luck += luck
        result.games += 1
        result.wins += points == 1
        result.draws += points == 0.5
        result.losses += points == 0
        result.plain_score = (result.wins + result.draws / 2) / result.games
        result.score = min(1.0, max(0.0, result.plain_score - self._luck / result.games))
        return points - luck


def _block_sizes(deals: int) -> Iterator[int]:
    """Small at first, so that slow bots show a score soon."""
    size = 0
    while deals:
        size = min(size + 1, _MAX_BLOCK_DEALS, deals)
        deals -= size
        yield size
