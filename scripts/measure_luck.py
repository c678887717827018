"""What taking the luck out of Stubborn Mules saves, and whether the results can still be trusted.

Usage: OPENBLAS_NUM_THREADS=1 python scripts/measure_luck.py [variance] [bias] [compare] [cost] [verdict]

The model was trained on its own games alone, so it has seen none of these.
"""

import json
import random
import sys
import time
from functools import cache
from statistics import mean, median, stdev, variance
from types import SimpleNamespace
from typing import NamedTuple

from benchmark import round_trip
from harness import scratch_league

from mules_league.arena.referee import StandIn, referee
from mules_league.arena.seeds import draws
from mules_league.bots import HOUSE, house_greedy, house_search
from mules_league.games import Reroll, StubbornMules
from mules_league.games.protocol import share_of
from mules_league.games.record import Reason, Record
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.sandbox.wire import Fault

SEARCH = HOUSE["house-search"].read_text()
NEAR_COPY = SEARCH.replace("way**2", "way**3")
CARELESS = f"""{SEARCH}
from mules_league.bots import house_greedy

def choose(view, with_care=choose):
    return house_greedy.choose(view) if random.random() < 0.3 else with_care(view)
"""


class Bot(NamedTuple):
    """Takes a seat at the referee's table, with a function of the state."""

    choose: object

    def begin(self, seat, seed):
        return self.choose


def on_view(choose):
    return Bot(lambda state: choose(state.view(state.to_move)))


def from_source(source):
    names = {}
    exec(source, names)
    return on_view(names["choose"])


def stall(state):
    """Pick up one die, and best one that leaves a pair, which sends its piece back."""
    moves = [move for move in state.legal_moves if isinstance(move, Reroll)] or state.legal_moves
    return min(moves, key=lambda move: len(set(state.after(move).dice)) + 2 * len(getattr(move, "dice", ())))


def give_up_when_behind(state):
    """A forfeit that depends on the dice so far, which is the kind that could bring a bias."""
    if state.homeward and state.positions[state.mules[state.to_move]] == 1:
        raise Fault(Reason.CRASH, "gave up")
    return random.choice(state.legal_moves)


def follow_the_model(state):
    chances = state.rules.luck_model().chances_to_win([state.after(move) for move in state.legal_moves])
    return max(zip([by_seat[state.to_move] for by_seat in chances], state.legal_moves, strict=True))[1]


BOTS = {
    "random": StandIn(),
    "greedy": on_view(house_greedy.choose),
    "search": on_view(house_search.choose),
    "near copy": from_source(NEAR_COPY),
    "careless": from_source(CARELESS),
    "staller": Bot(stall),
    "forfeiter": Bot(give_up_when_behind),
    "model": Bot(follow_the_model),
}


class Deal(NamedTuple):
    """The first bot's mean share over the mirrored games."""

    plain: float
    adjusted: float


def mirrored_games(rules, table, seed):
    """The first bot's seat and the record, for each rotation."""
    order = random.sample(range(rules.seats), rules.seats)
    for turn in range(rules.seats):
        seating, state = order[turn:] + order[:turn], rules.start({})
        forfeits = referee(state, [BOTS[table[bot]] for bot in seating], draws(seed), f"{seed}/{turn}")
        yield seating.index(0), Record.of({}, state, forfeits)


@cache
def stock(table, deals, track=10):
    random.seed(f"{table}/{track}")
    rules, played = StubbornMules(len(table), {"track": track}), []
    for deal in range(deals):
        seats, records = zip(*mirrored_games(rules, table, f"{table}/{track}/{deal}"), strict=True)
        plain = sum(share_of(record.ranks, seat) for seat, record in zip(seats, records, strict=True)) / rules.seats
        own_luck = sum(luck[seat] for seat, luck in zip(seats, rules.luck_model().luck(records), strict=True))
        # Half the lead in luck over the mean opponent, since the others' luck adds up to the opposite of one's own.
        played.append(Deal(plain, plain - own_luck / (rules.seats - 1) / 2))
    return played


def saving(deals):
    return variance(deal.plain for deal in deals) / variance(deal.adjusted for deal in deals)


def describe(table, deals, track):
    return f"{', '.join(table)}; track {track}; {len(deals) * len(table):,} games"


def variances():
    close = ("search", "near copy") * 3
    cases = [(close[:2], 600, 10), (("search", "careless"), 600, 10), (("model", "search"), 300, 10)]
    cases += [(("search", "greedy"), 300, 10), (("greedy", "random"), 3000, 10)]
    cases += [(close[:seats], 150, 10) for seats in (3, 4, 5)]
    cases += [(close[:2], 200, track) for track in (4, 6, 20)]
    cases += [(("random",) * seats, 500, track) for seats in (2, 3, 4, 5) for track in (4, 10, 20)]
    for table, count, track in cases:
        deals = stock(table, count, track)
        rng = random.Random(1)
        resampled = sorted(saving(rng.choices(deals, k=count)) for _ in range(200))
        print(
            f"{describe(table, deals, track)}: share {mean(deal.adjusted for deal in deals):.1%}, variance "
            f"{saving(deals):.1f} times less (95%: {resampled[5]:.1f} to {resampled[-6]:.1f})"
        )


def bias():
    cases = [(("random", "random"), 10), (("greedy", "random"), 10), (("staller", "random"), 6)]
    cases += [(("forfeiter", "random"), 10), (("forfeiter", "random", "random", "random"), 6), (("model", "random"), 4)]
    for table, track in cases:
        deals = stock(table, 100_000 // len(table), track)
        shifts = [deal.adjusted - deal.plain for deal in deals]
        print(
            f"{describe(table, deals, track)}: plain share {mean(deal.plain for deal in deals):.2%}, moved by "
            f"{mean(shifts):+.2%} ± {1.96 * stdev(shifts) / len(shifts) ** 0.5:.2%}; variance {saving(deals):.1f} "
            f"times less; intervals from 100 games cover {coverage(deals, 100 // len(table)):.1%}"
        )


def coverage(deals, size):
    """Of runs of `size` deals, in how many the mean ± 2 standard errors holds the mean of all."""
    scores = [deal.adjusted for deal in deals]
    truth, runs = mean(scores), [scores[first : first + size] for first in range(0, len(scores), size)]
    return mean(abs(mean(run) - truth) <= 2 * stdev(run) / size**0.5 for run in runs)


def verdicts(draw_score, margin, runs):
    """How often the sequential test gives each verdict, and its mean number of games."""
    tests = [SequentialTest(margin) for _ in range(runs)]
    for test in tests:
        while test.verdict is Verdict.UNDECIDED:
            test.add(draw_score())
    told = [test.verdict for test in tests]
    return {verdict: told.count(verdict) / runs for verdict in Verdict}, mean(2 * test.samples for test in tests)


def blend(scores, truth, rng):
    """Draws from a better bot's deals, and turns some round, so that the true score is exactly this."""
    turned = (mean(scores) - truth) / (2 * mean(scores) - 1)
    assert 0 <= turned <= 1
    return lambda: 1 - rng.choice(scores) if rng.random() < turned else rng.choice(scores)


def compare():
    deals, rng = stock(("search", "careless"), 600, 10), random.Random(1)
    for margin in (0.05, 0.02):
        for truth in (0.5, 0.5 + margin):
            for kind, runs in (("adjusted", 10_000), ("plain", 1000)):
                told, games = verdicts(blend([getattr(deal, kind) for deal in deals], truth, rng), margin, runs)
                shares = ", ".join(f"{verdict} {share:.1%}" for verdict, share in told.items() if share)
                print(f"margin {margin}, true score {truth:.0%}, {kind}: {shares}; {games:.0f} games on average")


def cost():
    random.seed(1)
    for seats in StubbornMules.table_sizes:
        rules, asked = StubbornMules(seats, {"track": 10}), SimpleNamespace(times=0)

        def counted(state, asked=asked):
            asked.times += 1
            return random.choice(state.legal_moves)

        states = [rules.start({}) for _ in range(2000)]
        records = [Record.of({}, s, referee(s, [Bot(counted)] * seats, random.random, "")) for s in states]
        trips = {}
        for block in (20, 400):
            ratios = []
            for _ in range(3):
                began = time.process_time()
                for first in range(0, len(records), block):
                    rules.luck_model().luck(records[first : first + block])
                ratios.append((time.process_time() - began) / asked.times / round_trip())
            trips[block] = median(ratios)
        print(
            f"{seats} seats: round trips a decision",
            *(f"{trips[n]:.2f} in blocks of {n} games" for n in trips),
            sep="; ",
        )


def verdict(runs=10):
    """The real command, start to exit, on a bot that thinks and a copy that is about five points worse."""
    with scratch_league({"careful": SEARCH, "careless": CARELESS}) as league:
        cpu = {}
        for luck in ("removed", "kept"):
            words = ["compare", "careful", "careless", "--game", StubbornMules.name, "--luck", luck, "--format", "json"]
            ran = [league(*words, "--seed", seed) for seed in range(runs)]
            results = [json.loads(run.out)[0] for run in ran]
            correct = sum(result["verdict"] == Verdict.BETTER for result in results)
            cpu[luck] = sum(run.cpu for run in ran) / correct
            print(
                f"luck {luck}: {correct} of {runs} verdicts correct, after {mean(r['games'] for r in results):.0f} "
                f"games on average; {cpu[luck]:.1f} s of CPU for each correct one"
            )
    print(f"With the luck removed, a correct verdict takes {cpu['kept'] / cpu['removed']:.1f} times less CPU")


PARTS = {"variance": variances, "bias": bias, "compare": compare, "cost": cost, "verdict": verdict}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
