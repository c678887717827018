"""How far the standings, `compare` and the leaderboard can be trusted, by simulation.

Usage: python scripts/simulate.py [house] [standings] [compare] [ladder]

For standings and compare, a stock of deals is played on the real engines. Simulated runs then draw their
deals from that stock, so the truth is known exactly: it is the stock's own mean. The ladder runs the real command.
"""

import json
import random
import sys
from collections import defaultdict
from itertools import combinations, pairwise
from statistics import mean

from harness import scratch_league

from mules_league.bots import HOUSE, house_greedy
from mules_league.games import GAMES
from mules_league.games.protocol import share_of
from mules_league.practice import play_game
from mules_league.ratings.ledger import Ledger, Result
from mules_league.ratings.sequential import SequentialTest, Verdict
from mules_league.ratings.standings import Outcome, Tally, add_block, places
from mules_league.tournament.schedule import Schedule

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
        stock.append([Outcome(seating, state.ranks, []) for seating, state in zip(seatings, games, strict=True)])
    return stock


def share_in(deal, bot):
    return mean(share_of(game.ranks, game.players.index(bot)) for game in deal)


def tournaments(bots, seats, draw_deal, runs):
    """Each simulated tournament's tallies and ratings, at the default 100 games a table."""
    for run in range(runs):
        tallies, ledger = defaultdict(Tally), Ledger()
        for slot in Schedule(str(run), {"game": bots}, seats, 100):
            deals = [draw_deal(tuple(sorted(slot.bots))) for _ in range(slot.deals)]
            add_block(tallies, deals)
            for game in (game for deal in deals for game in deal):
                ledger.add(Result(0, "game", "", game.players, game.ranks, None, None))
        yield tallies, ledger


def coverage(game, seats, deals, runs):
    """How often a 95% interval holds the bot's true share."""
    random.seed(1)
    skills, rng = (0, 0.25, 0.5, 0.75, 1), random.Random(1)
    bots = range(len(skills))
    stocks = {table: stock_of(game, skills, table, deals) for table in combinations(bots, seats)}
    truth = [mean(share_in(d, bot) for table, stock in stocks.items() if bot in table for d in stock) for bot in bots]
    results = tournaments(bots, seats, lambda table: rng.choice(stocks[table]), runs)
    return mean(t[bot].interval[0] <= truth[bot] <= t[bot].interval[1] for t, _ in results for bot in bots)


def false_calls(game, seats, bots, deals, runs):
    """Among equal bots: how many pairs the standings and the leaderboard call apart, and each bot's mean share."""
    random.seed(2)
    rng, stock = random.Random(2), stock_of(game, [0.5] * seats, tuple(range(seats)), deals)

    def draw_deal(table):
        who = rng.sample(table, seats)  # so that the bots are equal exactly, and not just nearly
        return [Outcome([who[bot] for bot in game.players], game.ranks, []) for game in rng.choice(stock)]

    def apart(one, other, value):
        pair = sorted((one, other), key=value, reverse=True)
        return not places([value(row) for row in pair], [row.interval for row in pair])[0][1]

    in_standings, on_leaderboard, shares = [], [], defaultdict(list)
    for tallies, ledger in tournaments(range(bots), seats, draw_deal, runs):
        for a, b in combinations(range(bots), 2):
            in_standings.append(apart(tallies[a], tallies[b], lambda tally: tally.share))
            on_leaderboard.append(apart(ledger.skills["game", a], ledger.skills["game", b], lambda s: s.rating))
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


def main(parts):
    for game in GAMES if "house" in parts else ():
        for opponent, bot in pairwise(HOUSE):
            print(f"{game}: {bot} scores {house_score(game, bot, opponent, 1000):.1%} against {opponent}")
    cases = [(game, seats) for game in GAMES for seats in (2, 4)]
    for game, seats in cases if "standings" in parts else ():
        print(f"{game}, {seats} seats: intervals cover the truth {coverage(game, seats, 1000, 1000):.1%}")
        for bots in (seats, 6):
            standings, leaderboard, shares = false_calls(game, seats, bots, 2000, 6000 // bots**2 * 2)
            print(
                f"  {bots} equal bots: pairs called apart {standings:.1%} in standings, {leaderboard:.1%} on the "
                f"leaderboard; mean share by place in the list {min(shares):.1%} to {max(shares):.1%}"
            )
    for game in (*GAMES, None) if "compare" in parts else ():
        for truth, (verdicts, games) in compare(game, 3000, 10_000).items():
            told = ", ".join(f"{verdict} {share:.1%}" for verdict, share in verdicts.items())
            print(f"{game or 'coin tosses'}, true score {truth:.0%}: {told}; {games:.0f} games on average")
    for game, seats in cases if "ladder" in parts else ():
        counts = misordered(game, seats, 20)
        print(f"{game}, {seats} seats: {mean(counts):.2f} of 28 pairs misordered, {counts}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["house", "standings", "compare", "ladder"])
