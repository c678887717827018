"""What taking the luck out of Stubborn Mules saves, and whether the results can still be trusted.

Usage: OPENBLAS_NUM_THREADS=1 python scripts/measure_luck.py [variance] [bias] [compare] [cost] [verdict]

The model was trained on its own games alone, so it has seen none of these.
"""

import json
import random
import sys
import time
from functools import cache
from itertools import product
from statistics import mean, median, stdev
from typing import NamedTuple

import numpy as np
from benchmark import round_trip
from harness import scratch_league
from simulate import fitted, summed, tournaments

from mules_league.arena.referee import StandIn, referee
from mules_league.arena.seeds import draws
from mules_league.bots import HOUSE, house_greedy, house_search
from mules_league.games import StubbornMules
from mules_league.games.analysis import decisions_of, states_of
from mules_league.games.record import Reason, Record
from mules_league.practice import play_game
from mules_league.ratings.counting import Result, count_block
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.ratings.skill import Z95
from mules_league.sandbox.wire import Fault

SEARCH = HOUSE["house-search"].read_text()
NEAR_COPY = SEARCH.replace("way**2", "way**3")


def careless(how_often):
    """house-search, making house-greedy's move this often. Each 4% of that costs it about a point."""
    return f"""{SEARCH}
from mules_league.bots import house_greedy

def choose(view, with_care=choose):
    return house_greedy.choose(view) if random.random() < {how_often} else with_care(view)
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
    """Leave a pair on the table, which sends its piece back. If there is none, throw as many dice as can be."""
    if state.due:
        return state.legal_moves[0]
    return max(state.legal_moves, key=lambda move: (leaves_a_pair(state.dice, move.dice), len(move.dice)))


def leaves_a_pair(dice, picked):
    return len(set(dice)) == 2 and len(picked) == 1 and dice.count(picked[0]) == 1


def mostly_stall(state):
    return stall(state) if random.random() < 0.8 else random.choice(state.legal_moves)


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
    "careless": from_source(careless(0.3)),
    "staller": Bot(stall),
    "lax staller": Bot(mostly_stall),
    "forfeiter": Bot(give_up_when_behind),
    "model": Bot(follow_the_model),
}


def play_deal(rules, table, seed):
    """Once for each rotation of the seats. A player is its place in `table`."""
    order = random.sample(range(rules.seats), rules.seats)
    seatings, records = [order[turn:] + order[:turn] for turn in range(rules.seats)], []
    for turn, seating in enumerate(seatings):
        state = rules.start({})
        forfeits = referee(state, [BOTS[table[bot]] for bot in seating], draws(seed), f"{seed}/{turn}")
        records.append(Record.of({}, state, forfeits))
    games = zip(seatings, records, rules.luck_model().luck(records), strict=True)
    return [Result(seating, record.ranks, luck=luck) for seating, record, luck in games]


@cache
def stock(table, deals, track=10):
    random.seed(f"{table}/{track}")
    rules = StubbornMules(len(table), {"track": track})
    return [play_deal(rules, table, f"{table}/{track}/{deal}") for deal in range(deals)]


class Share(NamedTuple):
    plain: float
    adjusted: float


def shares_in(deals):
    """The first bot's in each deal, as the standings count them."""
    tallies = [count_block([deal])[0][0] for deal in deals]
    return [Share(tally.plain_share, (tally.points - tally.luck) / tally.games) for tally in tallies]


def saving(shares):
    plain, adjusted = np.var(shares, axis=0)
    return plain / adjusted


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
        deals, rng = stock(table, count, track), random.Random(1)
        shares = shares_in(deals)
        resampled = sorted(saving(rng.choices(shares, k=count)) for _ in range(200))
        print(
            f"{describe(table, deals, track)}: share {mean(share.adjusted for share in shares):.1%}, variance "
            f"{saving(shares):.1f} times less (95%: {resampled[5]:.1f} to {resampled[-6]:.1f}); {coverage(deals)}"
        )


def bias():
    cases = [(("random", "random"), 10), (("greedy", "random"), 10), (("staller", "lax staller"), 6)]
    cases += [(("forfeiter", "random"), 10), (("forfeiter", *["random"] * 3), 6), (("model", "random"), 4)]
    for table, track in cases:
        deals = stock(table, 100_000 // len(table), track)
        shares = shares_in(deals)
        shifts = [share.adjusted - share.plain for share in shares]
        print(
            f"{describe(table, deals, track)}: plain share {mean(share.plain for share in shares):.2%}, moved by "
            f"{mean(shifts):+.2%} ± {Z95 * stdev(shifts) / len(shifts) ** 0.5:.2%}; variance {saving(shares):.1f} "
            f"times less; {coverage(deals, runs=2000)}"
        )


def coverage(deals, runs=500):
    """How often the first bot's 95% intervals hold the truth, in tournaments of 100 games drawn from these deals."""
    rng, bots = random.Random(1), range(len(deals[0]))
    tallies, pairs = count_block(deals)
    share, mu = tallies[0].share, fitted(summed([(len(bots), 0, *pair) for pair in pairs], 1e6), bots).mu
    in_standings = on_leaderboard = 0
    for tallies, found in tournaments(bots, [len(bots)], lambda _: rng.choice(deals), runs):
        errors, (low, high) = found.mu - mu, tallies[0].interval
        in_standings += low <= share <= high
        on_leaderboard += abs(errors[0] - errors.mean()) <= Z95 * found.covariance[0, 0] ** 0.5
    return f"intervals cover {in_standings / runs:.1%} in standings, {on_leaderboard / runs:.1%} on the leaderboard"


def verdicts(draw_score, margin, runs, luck_removed=True):
    """How often the sequential test gives each verdict, and its mean number of games."""
    tests = [SequentialTest(margin, luck_removed=luck_removed) for _ in range(runs)]
    for test in tests:
        while test.verdict is Verdict.UNDECIDED:
            test.add(draw_score())
    told = [test.verdict for test in tests]
    return {verdict: told.count(verdict) / runs for verdict in Verdict}, mean(2 * test.samples for test in tests)


def blend(higher, lower, truth, rng):
    """Draws from two lists of scores, in the proportion that makes the true score exactly this."""
    part = (truth - mean(lower)) / (mean(higher) - mean(lower))
    assert -1e-9 <= part <= 1
    return lambda: rng.choice(higher if rng.random() < part else lower)


def compare():
    """B is careless in some of the deals. In the others either nobody is, or A is."""
    rng = random.Random(1)
    for kind, runs in (("adjusted", 5000), ("plain", 500)):
        better, close = (
            [getattr(share, kind) for share in shares_in(stock(("search", other), 600, 10))]
            for other in ("careless", "near copy")
        )
        others = {"A careful": close + [1 - score for score in close], "both careless": [1 - score for score in better]}
        for (name, lower), margin, is_better in product(others.items(), (0.05, 0.02), (False, True)):
            truth = 0.5 + margin * is_better
            told, games = verdicts(blend(better, lower, truth, rng), margin, runs, kind == "adjusted")
            each = ", ".join(f"{verdict} {share:.1%}" for verdict, share in told.items() if share)
            print(f"{kind}, {name}, margin {margin}, true score {truth:.0%}: {each}; {games:.0f} games on average")


def cost():
    random.seed(1)
    for seats in StubbornMules.table_sizes:
        rules = StubbornMules(seats, {"track": 10})
        records = [
            Record.of({}, play_game(["house-random"] * seats, rules.name, seed=seed), []) for seed in range(1200)
        ]
        decisions = sum(len(decisions_of(states_of(rules, record), record)) for record in records)
        for block in (20, 400):
            trips = median(seconds_for_luck(rules, records, block) / decisions / round_trip() for _ in range(3))
            print(f"{seats} seats, blocks of {block} games: {trips:.2f} round trips a decision")


def seconds_for_luck(rules, records, block):
    began = time.process_time()
    for first in range(0, len(records), block):
        rules.luck_model().luck(records[first : first + block])
    return time.process_time() - began


def verdict(cases=((0.3, 0.05), (0.08, 0.02)), runs=10):
    """The real command, start to exit, on a bot that thinks and a careless copy of it."""
    for how_often, margin in cases:
        print(f"Careless in {how_often:.0%} of its moves, at --margin {margin}:")
        with scratch_league({"careful": SEARCH, "careless": careless(how_often)}) as league:
            removed, kept = (cpu_to_verdict(league, luck, margin, runs) for luck in ("removed", "kept"))
        print(f"  With the luck removed, a correct verdict takes {kept / removed:.1f} times less CPU")


def cpu_to_verdict(league, luck, margin, runs):
    words = ["compare", "careful", "careless", "--game", StubbornMules.name, "--luck", luck, "--margin", margin]
    ran = [league(*words, "--max-games", 10**6, "--format", "json", "--seed", seed) for seed in range(runs)]
    results = [json.loads(run.out)[0] for run in ran]
    correct = sum(result["verdict"] == Verdict.BETTER for result in results)
    games, cpu = [result["games"] for result in results], sum(run.cpu for run in ran) / correct
    score = sum(result["score"] * result["games"] for result in results) / sum(games)
    print(
        f"  luck {luck}: {correct} of {runs} verdicts correct, after {mean(games):.0f} games on average "
        f"({min(games)} to {max(games)}), with a score of {score:.1%}; {cpu:.1f} s of CPU for each correct one"
    )
    return cpu


PARTS = {"variance": variances, "bias": bias, "compare": compare, "cost": cost, "verdict": verdict}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
