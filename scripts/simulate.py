"""How far the standings, `compare` and the leaderboard can be trusted, by simulation.

Usage: python scripts/simulate.py [house] [intervals] [compare] [ladder] [seasons] [final]

For `intervals` and `compare`, a stock of deals is played on the real engines. Simulated runs then draw their deals
from that stock, so the truth is known exactly: it is what the whole stock gives. The ladder runs the real command.
`seasons` and `final` run a real league on simulated games: see simulated.py.
"""

import json
import random
import sys
from collections import defaultdict
from itertools import combinations
from statistics import mean

import numpy as np
from harness import scratch_league
from simulated import CRASHES, simulated_league

from mules_league.arena.plan import slots
from mules_league.arena.seeds import draws
from mules_league.bots import HOUSE, house_greedy
from mules_league.games.protocol import share_of
from mules_league.games.registry import BUILT_IN
from mules_league.practice import play_game
from mules_league.ratings.counting import Result, count_block
from mules_league.ratings.fit import Evidence, fit
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.ratings.skill import Z95
from mules_league.ratings.tally import Tally
from mules_league.tournament.schedule import stage_of, tables_of

LADDER = (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 1)
RUNG = """import random
from mules_league.bots import house_greedy

def choose(view):
    return house_greedy.choose(view) if random.random() < {} else random.choice(view.legal_moves)
"""


def rung(skill):
    def choose(view):
        # The game's seed makes the dice and the cards alike in mirrored games. It must not do so for the bots.
        return house_greedy.choose(view) if rng.random() < skill else rng.choice(view.legal_moves)

    rng = random.Random(random.random())
    return choose


def stock_of(game, skills, table, deals):
    """Deals for one table, each played from every rotation of the seats."""
    stock, bots, rng = [], {bot: rung(skills[bot]) for bot in table}, random.Random(str(table))
    for deal in range(deals):
        order = rng.sample(table, len(table))
        seatings = [order[turn:] + order[:turn] for turn in range(len(table))]
        games = [play_game([bots[bot] for bot in seating], game, seed=f"{table}/{deal}") for seating in seatings]
        stock.append([Result(seating, state.ranks) for seating, state in zip(seatings, games, strict=True)])
    return stock


def share_in(deal, bot):
    return mean(share_of(game.ranks, game.players.index(bot)) for game in deal)


def fitted(pairs, bots):
    return fit(Evidence(pairs, remove_luck=True), {}, lambda _: bots)


def tournaments(bots, sizes, draw_deal, runs):
    """Each simulated league's tallies and fit, after a round robin of 100 games a table at each of the table sizes."""
    for run in range(runs):
        tallies, pairs = defaultdict(Tally), []
        for seats in sizes:
            stage = stage_of({"game": tables_of(bots, seats, None, draws(str(run)))}, seats, 100 // seats)
            for slot in slots([stage]):
                of_block, sums = count_block([draw_deal(tuple(sorted(slot.bots))) for _ in range(slot.deals)])
                for bot, tally in of_block.items():
                    tallies[bot].add(tally)
                pairs += [(seats, 0, *pair) for pair in sums]
        yield tallies, fitted(summed(pairs), bots)


def summed(pairs, times=1):
    """By table size and pair, as the store hands them to the fit."""
    totals = defaultdict(float)
    for row in pairs:
        totals[row[:4]] += times * np.array(row[4:])
    return [(*key, *sums) for key, sums in totals.items()]


def coverage(game, sizes, deals, runs):
    """How often a 95% interval holds the truth: in the standings, and on the leaderboard."""
    random.seed(1)
    skills, rng = (0, 0.25, 0.5, 0.75, 1), random.Random(1)
    bots = range(len(skills))
    stocks = {table: stock_of(game, skills, table, deals) for seats in sizes for table in combinations(bots, seats)}
    shares = [mean(share_in(d, bot) for table, stock in stocks.items() if bot in table for d in stock) for bot in bots]
    # The true mu is the fit to an endless run, in which every table still has as many games as any other.
    whole = [
        summed([(len(t), 0, *pair) for pair in count_block(stock)[1]], 1e6 / len(t)) for t, stock in stocks.items()
    ]
    mu = fitted([row for rows in whole for row in rows], bots).mu
    in_standings, on_leaderboard = [], []
    for tallies, found in tournaments(bots, sizes, lambda table: rng.choice(stocks[table]), runs):
        in_standings += [tallies[bot].interval[0] <= shares[bot] <= tallies[bot].interval[1] for bot in bots]
        errors = found.mu - mu  # against the field, so not counting where the whole scale lies
        on_leaderboard += (abs(errors - errors.mean()) <= Z95 * np.sqrt(np.diag(found.covariance))).tolist()
    return mean(in_standings), mean(on_leaderboard)


def false_calls(game, sizes, bots, deals, runs):
    """Among equal bots: how many pairs the standings and the leaderboard call apart, and each bot's mean share."""
    random.seed(2)
    rng, stocks = (
        random.Random(2),
        {seats: stock_of(game, [0.5] * seats, tuple(range(seats)), deals) for seats in sizes},
    )

    def draw_deal(table):
        who = rng.sample(table, len(table))  # so that the bots are equal exactly, and not just nearly
        return [Result([who[bot] for bot in game.players], game.ranks) for game in rng.choice(stocks[len(table)])]

    in_standings, on_leaderboard, shares = [], [], defaultdict(list)
    for tallies, found in tournaments(range(bots), sizes, draw_deal, runs):
        leads = found.leads()
        for a, b in combinations(range(bots), 2):
            lower, upper = sorted((tallies[a].interval, tallies[b].interval))
            in_standings.append(upper[0] > lower[1])
            on_leaderboard.append(bool(abs(leads[a, b]) > Z95))
        for bot, tally in tallies.items():
            shares[bot].append(tally.share)
    return mean(in_standings), mean(on_leaderboard), [mean(shares[bot]) for bot in range(bots)]


def compare(game, deals, runs):
    """For a true score of 50% and of 55%: each verdict's frequency, and the mean number of games.

    With game None, the two games of a deal are independent coin tosses: mirroring does not help at all.
    """
    random.seed(3)
    rng, results = random.Random(3), {}
    if game:
        even = [share_in(deal, 0) for deal in stock_of(game, (0.5, 0.5), (0, 1), deals)]
        even += [1 - score for score in even]
        better = [share_in(deal, 0) for deal in stock_of(game, (0.9, 0.3), (0, 1), deals)]
    for truth in (0.5, 0.55):
        verdicts, games = [], []
        blend = (truth - 0.5) / (mean(better) - 0.5) if game else 0
        assert 0 <= blend <= 1
        for _ in range(runs):
            test = SequentialTest()
            while test.verdict is Verdict.UNDECIDED and test.samples < 2500:
                if game:
                    test.add(rng.choice(better if rng.random() < blend else even))
                else:
                    test.add(((rng.random() < truth) + (rng.random() < truth)) / 2)
            verdicts.append(test.verdict)
            games.append(2 * test.samples)
        results[truth] = {verdict: verdicts.count(verdict) / runs for verdict in Verdict}, mean(games)
    return results


def misordered(game, seats, runs):
    """Of the ladder's 28 pairs, how many the leaderboard has the wrong way round after 5,600 games."""
    with scratch_league({f"rung{number}": RUNG.format(skill) for number, skill in enumerate(LADDER)}) as league:
        counts, tables = [], len(list(combinations(LADDER, seats)))
        for run in range(1, runs + 1):
            league("run-tournament", "--game", game, "--seats", seats, "--games", 5600 // tables, "--seed", run)
            best_first = [row["name"] for row in json.loads(league("leaderboard", "--format", "json").out)]
            counts.append(sum(a < b for a, b in combinations(best_first, 2)))
            league("void", "--tournament", run)
        return counts


def house_score(game, bot, opponent, games):
    return mean(play_game([bot, opponent][:: -1 if n % 2 else 1], game, seed=n // 2).share(n % 2) for n in range(games))


def house_strengths(game, games):
    """Each pair's score, and the mu that these give with house-greedy at 25."""
    names, pairs, scores = list(HOUSE), [], {}
    for a, b in combinations(range(len(names)), 2):
        scores[names[b], names[a]] = score = house_score(game, names[b], names[a], games)
        pairs.append((2, 0, a, b, games, games * (1 - score), 0, games, 1, games / 4, games / 4, 0, 0))
    mu = fitted(pairs, range(len(names))).mu
    return scores, dict(zip(names, (mu - mu[names.index("house-greedy")] + 25).round(1).tolist(), strict=True))


def wrong_pairs(order, strengths):
    return sum(strengths[upper] < strengths[lower] for upper, lower in combinations(order, 2))


def cohorts(run):
    """Six bots play and retire, a stronger six play, and the first return. Gives the misordered pairs, of 66."""
    weak, strong = (
        {f"{name}{n}": least + 0.8 * n for n in range(6)} for name, least in (("weak", 20), ("strong", 24.8))
    )
    with simulated_league(weak) as league:
        league.run_tournament(seed=run), league.retire(*weak)
        league.enter(strong), league.run_tournament(seed=run)
        league.submit(*[f"{name}@1" for name in weak]), league.run_tournament(seed=run)
        return wrong_pairs(league.board(), weak | strong)


def veteran(run):
    """A bot beats weak ones, they retire, and ten copies of it join. Gives its rank, and how many it is clear of."""
    weak = {f"weak{n}": 20 for n in range(5)}
    with simulated_league({"veteran": 25} | weak) as league:
        league.run_tournament(seed=run), league.retire(*weak)
        league.enter({f"copy{n}": 25 for n in range(10)}), league.run_tournament(seed=run)
        board = league.board()
        own = board.pop("veteran")
        return own.rank, sum(own.mu - row.mu > Z95 * np.hypot(own.sigma, row.sigma) for row in board.values())


def crowd(run, house, games=10):
    """100 weak or crashing bots join and leave. Gives how far each other bot's mu moved, in its 95% intervals."""
    rng, own = random.Random(run), {f"bot{n}": 19 + 2 * n for n in range(6)}
    newcomers = {f"new{n}": rng.choice((CRASHES, rng.uniform(10, 20))) for n in range(100)}
    with simulated_league(own, house) as league:
        league.run_tournament(seed=run)
        before = league.board()
        league.enter(newcomers), league.run_tournament(seed=run, games=games), league.retire(*newcomers)
        return [abs(row.mu - before[name].mu) / (Z95 * before[name].sigma) for name, row in league.board().items()]


def first_three(run, bots=30, **options):
    """How many of the first three places are right, the games played, and whether a final was settled."""
    rng = random.Random(run)
    strengths = {f"bot{n}": rng.gauss(25, 2) for n in range(bots)}
    with simulated_league(strengths) as league:
        standings = league.run_tournament(seed=run, **options)
        truth = sorted(strengths, key=strengths.get, reverse=True)[:3]
        right = sum(row.name == name for row, name in zip(standings, truth, strict=False))
        return right, standings.tournament.games, bool(standings[0].settled)


def equal_finalists(run, equal, others):
    """How many neighbours among the equal leaders a final calls apart, and how many its leaderboard does."""
    strengths = {f"top{n}": 28 for n in range(equal)} | {f"bot{n}": 20 + 5 * n / others for n in range(others)}
    with simulated_league(strengths) as league:
        standings = league.run_tournament(seed=run, settle=equal)
        return [
            mean(not row.too_close_to_next for row in rows[: equal - 1]) for rows in (standings, league.leaderboard())
        ]


def house():
    for game, games in zip(BUILT_IN, (2000, 500), strict=True):
        scores, strengths = house_strengths(game, games)
        print(f"{game}: {', '.join(f'{a} scores {score:.1%} against {b}' for (a, b), score in scores.items())}")
        print(f"  mu: {strengths}")


def intervals():
    for game, sizes in [(game, sizes) for game in BUILT_IN for sizes in ((2,), (4,), (2, 4))]:
        standings, leaderboard = coverage(game, sizes, 500, 500)
        in_standings = f"{standings:.1%} in standings, " if len(sizes) == 1 else ""
        print(f"{game}, seats {sizes}: intervals cover the truth {in_standings}{leaderboard:.1%} on the leaderboard")
        for bots in (max(sizes), 6):
            standings, leaderboard, shares = false_calls(game, sizes, bots, 1000, 4000 // bots**2 * 2)
            print(
                f"  {bots} equal bots: pairs called apart {standings:.1%} in standings, {leaderboard:.1%} on the "
                f"leaderboard; mean share by place in the list {min(shares):.1%} to {max(shares):.1%}"
            )


def comparisons():
    for game in (*BUILT_IN, None):
        for truth, (verdicts, games) in compare(game, 3000, 10_000).items():
            told = ", ".join(f"{verdict} {share:.1%}" for verdict, share in verdicts.items())
            print(f"{game or 'coin tosses'}, true score {truth:.0%}: {told}; {games:.0f} games on average")


def ladder():
    for game, seats in [(game, seats) for game in BUILT_IN for seats in (2, 4)]:
        counts = misordered(game, seats, 10)
        print(f"{game}, {seats} seats: {mean(counts):.2f} of 28 pairs misordered, {counts}")


def seasons():
    print(f"Two cohorts: {mean(map(cohorts, range(40))):.2f} of 66 pairs misordered")
    ranks, clear_of = zip(*map(veteran, range(60)), strict=True)
    print(f"A veteran among ten copies: mean rank {mean(ranks):.1f} of 11, clear of {mean(clear_of) / 10:.1%} of them")
    for with_house in (True, False):
        moves = [move for run in range(12) for move in crowd(run, with_house)]
        within = mean(move <= 1 for move in moves)
        print(f"100 weak bots, house bots {with_house}: {within:.1%} stay in their intervals; at most {max(moves):.2f}")


def final():
    for label, options in (("A round robin", {}), ("--settle 3", {"settle": 3})):
        right, games, settled = map(mean, zip(*[first_three(run, **options) for run in range(60)], strict=True))
        print(
            f"{label}, 30 bots: {right:.2f} of the first three places right, {games:,.0f} games, {settled:.0%} settled"
        )
    for equal, others in ((2, 1), (3, 9)):
        in_final, on_leaderboard = map(
            mean, zip(*[equal_finalists(run, equal, others) for run in range(150)], strict=True)
        )
        print(
            f"{equal} equal leaders: called apart {in_final:.1%} by the final, {on_leaderboard:.1%} by the leaderboard"
        )


PARTS = {
    "house": house,
    "intervals": intervals,
    "compare": comparisons,
    "ladder": ladder,
    "seasons": seasons,
    "final": final,
}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
