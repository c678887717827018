"""A real league whose games are simulated, so that each bot's true strength is known and a season takes seconds."""

import random
import tempfile
from concurrent.futures import Future
from contextlib import contextmanager
from unittest.mock import patch

from msgspec import msgpack

from mules_league import League
from mules_league.arena.block import Block, BlockResult, Played
from mules_league.arena.sandboxed_bot import Usage
from mules_league.arena.trial import TrialResult
from mules_league.bots import HOUSE, house_strengths
from mules_league.games.protocol import ranks_of
from mules_league.games.record import Record
from mules_league.ratings.skill import MODEL
from mules_league.sandbox.source import Source
from mules_league.store import players, sources

GAME = "run-mule-run"
CRASHES = -1000
"""The strength of a bot that loses every game."""


def simulated_deal(strengths, rng):
    """Mirrored games as (seating, ranks). Half of the luck belongs to the seat, so mirroring cancels it."""
    seats, spread = len(strengths), MODEL.beta * 0.5**0.5
    cards, order = [rng.gauss(0, spread) for _ in strengths], rng.sample(range(seats), seats)
    for turn in range(seats):
        seating = order[turn:] + order[:turn]
        form = [strengths[bot] + card + rng.gauss(0, spread) for bot, card in zip(seating, cards, strict=True)]
        yield seating, ranks_of(form)


class SimulatedPool:
    slots, games_under_way = 64, 0

    def __init__(self, strengths):
        self._strengths = strengths

    def submit(self, task, _):
        future = Future()
        future.set_result(
            msgpack.encode(self._play(task) if isinstance(task, Block) else TrialResult([], None, Usage()))
        )
        return future

    def _play(self, block):
        rng, strengths = random.Random(block.seed), [self._strengths[key] for key in block.bots]
        games = [game for _ in range(block.deals) for game in simulated_deal(strengths, rng)]
        played = [
            Played(seating, Record({}, b"\x90", [-rank for rank in ranks], ranks, [])) for seating, ranks in games
        ]
        return BlockResult(played, [Usage() for _ in strengths])

    def close(self):
        pass


class SimulatedLeague(League):
    def __init__(self, home, house):
        super().__init__(home)
        self._strengths = {}
        self.config("game", GAME)
        with self._database.read() as session:
            for name, strength in house_strengths(GAME).items():
                self._strengths[sources.key_of(players.find(session, name))] = strength
        if not house:
            self.retire(*HOUSE)

    def enter(self, strengths):
        """Bots of these true strengths, by name."""
        with self._database.write() as session:
            for name, strength in strengths.items():
                source = Source({"bot.py": f"# {name} {strength}".encode()})
                self._strengths[sources.key_of(players.add_version(session, name, source, [GAME], ""))] = strength

    def run_tournament(self, **options):
        with patch("mules_league.workers.choice.open_pool", lambda *_: SimulatedPool(self._strengths)):
            return super().run_tournament(**options)

    def board(self, **options):
        return {row.name: row for row in self.leaderboard(game=GAME, **options)}


@contextmanager
def simulated_league(strengths, house=False):
    with tempfile.TemporaryDirectory() as home:
        league = SimulatedLeague(home, house)
        league.enter(strengths)
        yield league
