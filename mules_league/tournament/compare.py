"""A friendly between two bots that stops as soon as the sequential test has an answer. Nothing is stored."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec import msgpack

from mules_league.arena.block import Block, BlockResult
from mules_league.bots import HOUSE
from mules_league.entry.files import read_source
from mules_league.entry.trial import try_out
from mules_league.errors import InputError
from mules_league.games import GAMES
from mules_league.names import split_version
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

FILLER = "house-greedy"
"""Takes the other seats at a table of more than two."""
_MAX_BLOCK_DEALS = 16


@dataclass
class Contender:
    label: str
    source: Source
    games: list[str] | None
    """None for a path, until it has played its trial."""


@dataclass
class Comparison:
    game: str
    a: str
    b: str
    margin: float
    seed: str
    verdict: Verdict = Verdict.UNDECIDED
    score: float = 0.5
    """The fraction of games in which A outranked B, a tie counting half."""
    games: int = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    a_forfeits: int = 0
    b_forfeits: int = 0
    first_forfeit: str | None = None


def contender(session: Session, text: str) -> Contender:
    """A name in the league goes before a folder of that name, which `./name` reaches."""
    path = Path(text)
    is_path = "/" in text or path.suffix == ".py" or path.exists()
    if is_path and not players.versions_of(session, split_version(text)[0]):
        return Contender(printable(text), read_source(path), None)
    bot = players.find_bot(session, text)
    return Contender(bot.label, sources.of(session, bot), bot.games)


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
        games = [game for game in games if game in entered]
    if not games:
        raise InputError(f"{a.label} and {b.label} share no game here. Check their GAMES, and `--game`.")
    return games


def compare(
    a: Contender, b: Contender, conditions: Conditions, *, seed: str, margin: float, max_games: int, jobs: int | None
) -> Iterator[Comparison]:
    """The running score; the last one is final."""
    seated = [a.source, b.source, *[read_source(HOUSE[FILLER])] * (conditions.seats - 2)]
    keys = [source.key() for source in seated]
    blocks = (
        (number, Block(conditions, keys, f"{seed!a}/{conditions.game}/{number}", deals))
        for number, deals in enumerate(_block_sizes(max(1, max_games // conditions.seats)))
    )
    tally, test = Comparison(conditions.game, a.label, b.label, margin, seed), SequentialTest(margin)
    queue: InOrder[bytes] = InOrder()
    with closing(LocalPool(jobs)) as pool:
        for batch in finished(pool, blocks, dict(zip(keys, seated, strict=True))):
            queue.waiting.update(batch)
            for _, result in queue.ready():
                _count(tally, test, msgpack.decode(result, type=BlockResult), conditions.seats)
                if tally.verdict is not Verdict.UNDECIDED:
                    yield tally
                    return
            yield tally


def _block_sizes(deals: int) -> Iterator[int]:
    """Small at first, so that slow bots show a score soon."""
    size = 0
    while deals:
        size = min(size + 1, _MAX_BLOCK_DEALS, deals)
        deals -= size
        yield size


def _count(tally: Comparison, test: SequentialTest, result: BlockResult, seats: int) -> None:
    for first in range(0, len(result.games), seats):
        points = []
        for played in result.games[first : first + seats]:
            ranks, a, b = played.record.ranks, played.seating.index(0), played.seating.index(1)
            points.append(duel(ranks[a], ranks[b]))
            for forfeit in played.record.forfeits:
                tally.a_forfeits += forfeit.seat == a
                tally.b_forfeits += forfeit.seat == b
                who = {a: tally.a, b: tally.b}.get(forfeit.seat, FILLER)
                tally.first_forfeit = tally.first_forfeit or f"{who}, {forfeit.reason}: {forfeit.detail}"
        tally.games += seats
        tally.wins += points.count(1)
        tally.draws += points.count(0.5)
        tally.losses += points.count(0)
        tally.score = (tally.wins + tally.draws / 2) / tally.games
        test.add(sum(points) / seats)
        tally.verdict = test.verdict
        if tally.verdict is not Verdict.UNDECIDED:
            return
