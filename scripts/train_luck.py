"""Train the Stubborn Mules luck model for one table size, by letting it play against itself.

Usage: OPENBLAS_NUM_THREADS=1 python scripts/train_luck.py SEATS [--rounds N] [--seed N] [--out FILE]

Each round moves some games on by a throw and picks positions from them. The engine makes all 56 throws in each, and
the network learns to foresee what it would itself say one throw later, after the best move.
"""

import argparse
import random
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from mules_league.games import Roll, StubbornMules, StubbornMulesState
from mules_league.games.stubborn_mules import network
from mules_league.games.stubborn_mules.network import KEPT, NUMBER, ODDS, WAYS, Positions, packed
from mules_league.games.stubborn_mules.rules import REROLLS, TRACKS

ROUNDS = {2: 6000, 3: 4000, 4: 4000, 5: 4000}
HIDDEN = {2: ((48, 32), (96, 64, 64))} | dict.fromkeys((3, 4, 5), ((32, 24), (80, 48, 48)))
"""By seats and phase. The way out decides little, so it gets a small network."""
GAMES = 768
PICKED = (32, 128)
"""Positions a round, by phase."""
STEPS = (2, 8)
BATCH = 512
RATE = 0.003
RANDOM_MOVES = (0.03, 0.03, 0.15, 0.6)
"""Each game takes one of these, so that the positions of poor players are learned too."""
TRAINED_TRACKS = [*TRACKS, *[10] * 8]

ROLLS = {event.bag: event for event in StubbornMules.events.values() if type(event) is Roll}
WAY_WEIGHTS = np.sqrt(ODDS[0] / ODDS[0].mean())
"""Dice that are kept make the rare ways commoner than a throw of all three does."""
BARRED = np.full((len(WAYS), 64, len(KEPT)), 9, np.float32)
"""By way, pieces at home and kept dice: 0 if the rules let a player keep these, else enough to rule them out."""
for way, bag in enumerate(WAYS):
    for home, moves in enumerate(REROLLS[bag]):
        BARRED[way, home, [NUMBER[bag - move.bag] for move in moves]] = 0


def best_moves(networks, seats, rows):
    """For positions with a player to pick up dice: the chances by seat after the best move, and which dice it keeps."""
    positions = Positions(seats, rows)
    by_kept = np.empty((len(rows), seats - 1, len(KEPT)), np.float32)
    for batch, by_way in network.chances_by_way(networks, positions):
        by_kept[batch] = (by_way.reshape(-1, len(WAYS)) @ ODDS.T).reshape(len(batch), seats - 1, len(KEPT))
    home = (positions.places >= network.HOME) @ (1 << np.arange(6))
    best = (by_kept.sum(axis=1) + BARRED[positions.number(positions.kept), home]).argmin(axis=1)
    others = by_kept[np.arange(len(rows)), :, best]
    counts = np.array(KEPT)[best, None] >> 2 * np.arange(6) & 3
    kept = (counts << 2 * positions.pieces).sum(axis=1)
    return positions.by_seat(others, total=1), kept


def called_home(state):
    """Where each order of calling the due pieces home leads."""
    for move in state.legal_moves:
        after = state.after(move)
        yield from called_home(after) if after._due else [after]


def targets(networks, seats, states):
    """The positions, and what the network should say of them: the chances after each way, if all play on well."""
    positions = Positions(seats, [packed(state) for state in states])
    rows, going_on, winners, ended = [], [], [], []
    for number, state in enumerate(states):
        rules, before = state.rules, replace(state.position, dice=0, in_hand=3, to_move=None)
        for cell, bag in enumerate(WAYS, number * len(WAYS)):
            thrown = StubbornMulesState(rules, before, [])
            thrown.apply(ROLLS[bag])
            for after in called_home(thrown) if thrown._due else (thrown,):
                if after.is_over:
                    winners.append(after.winner)
                    ended.append(cell)
                else:
                    rows.append(packed(after))
                    going_on.append(cell)
    chances = np.concatenate([best_moves(networks, seats, rows)[0], np.eye(seats, dtype=np.float32)[winners]])
    number, way = np.divmod(going_on + ended, len(WAYS))
    chances = np.take_along_axis(chances, positions.pieces[number, :seats], axis=1)
    renamed = np.stack([positions.number(np.full(len(states), bag)) for bag in WAYS], axis=1)
    cells = number * len(WAYS) + renamed[number, way]
    best_first = np.argsort(-chances[:, 0], kind="stable")  # the thrower chooses the order of arrival
    _, firsts = np.unique(cells[best_first], return_index=True)
    return positions, chances[best_first[firsts], 1:].reshape(len(states), len(WAYS), seats - 1).transpose(0, 2, 1)


class Soap:
    """Adam along the gradient's principal axes (Vyas et al., 2024), which needs far fewer steps than Adam here."""

    def __init__(self, weights):
        self.weights, self.steps = weights, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)
        self.spreads = [np.zeros((size, size), np.float32) for size in weights.shape]
        self.axes = [np.eye(size, dtype=np.float32) for size in weights.shape]

    def step(self, gradient, rate):
        self.steps += 1
        for spread, side in zip(self.spreads, (gradient, gradient.T), strict=True):
            spread += 0.01 * (side @ side.T - spread)
        if self.steps % 40 == 1:
            self.axes = [np.linalg.eigh(spread)[1] for spread in self.spreads]
        left, right = self.axes
        self.mean += 0.05 * (gradient - self.mean)
        self.square += 0.01 * ((left.T @ gradient @ right) ** 2 + 1e-20 - self.square)
        scale = np.sqrt(self.square / (1 - 0.99**self.steps)) + 1e-7
        self.weights *= 1 - 0.01 * rate
        self.weights -= rate * (left @ (left.T @ self.mean @ right / scale).clip(-1, 1) @ right.T)


class Learner:
    """One phase's network, and the latest positions with their targets."""

    def __init__(self, sizes, rng):
        self.layers = [rng.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in pairwise(sizes)]
        self.layers[-1] *= 0.1
        self.optimisers = [Soap(weights) for weights in self.layers]
        self.rng, self.seen, self.error = rng, 0, 0.0
        self.features = np.zeros((50_000, sizes[0]), np.float32)
        self.targets = np.zeros((50_000, sizes[-1] // len(WAYS), len(WAYS)), np.float32)

    def add(self, features, wanted):
        rows = np.arange(self.seen, self.seen + len(features)) % len(self.features)
        self.features[rows], self.targets[rows] = features, wanted
        self.seen += len(features)
        misses = network.activations(self.layers, features)[-1] - wanted
        self.error += 0.01 * ((misses**2 @ ODDS[0]).mean() - self.error)

    def step(self, rate):
        # Early targets go stale quickly, as what is known of the end of the game spreads towards its start.
        recent = min(self.seen, BATCH + self.seen // 25, len(self.features))
        rows = (self.seen - 1 - self.rng.integers(recent, size=BATCH)) % len(self.features)
        *inputs, chances = network.activations(self.layers, self.features[rows])
        slope = ((chances - self.targets[rows]) * WAY_WEIGHTS).reshape(BATCH, -1) / BATCH  # of the cross-entropy
        for depth in reversed(range(len(inputs))):
            gradient = inputs[depth].T @ slope
            if depth:
                slope = slope @ self.layers[depth].T * (inputs[depth] > 0)
            self.optimisers[depth].step(gradient, rate)


class SelfPlay:
    def __init__(self, seats):
        self.seats = seats
        self.rules = [StubbornMules(seats, {"track": track}) for track in TRAINED_TRACKS]
        self.states = [self.new_game() for _ in range(GAMES)]

    def new_game(self):
        state = random.choice(self.rules).start({})
        state.apply(state.throw(random.random))
        return state

    def advance(self, networks):
        _, best = best_moves(networks, self.seats, [packed(state) for state in self.states])
        for number, (state, kept) in enumerate(zip(self.states, best.tolist(), strict=True)):
            if random.random() < RANDOM_MOVES[number % len(RANDOM_MOVES)]:
                state.play(random.choice(state.legal_moves))
            else:
                state.play(next(move for move in state.legal_moves if state._dice - move.bag == kept))
            while state._due:
                state.play(random.choice(state.legal_moves))
            if state.is_over:
                self.states[number] = self.new_game()

    def pick(self, phase):
        states = [state for state in self.states if state.homeward == phase]
        return random.sample(states, min(len(states), PICKED[phase]))


def train(seats, rounds, seed):
    random.seed(seed)
    rng, games = np.random.default_rng(seed), SelfPlay(seats)
    learners = [
        Learner([6 * features.shape[2], *hidden, (seats - 1) * len(WAYS)], rng)
        for features, hidden in zip(network.FEATURES, HIDDEN[seats], strict=True)
    ]
    networks = [learner.layers for learner in learners]
    for done in range(rounds):
        games.advance(networks)
        rate = RATE * min(1, (done + 1) / 30, 1.25 * (1 - done / rounds))
        for phase, learner in enumerate(learners):
            if states := games.pick(phase):
                positions, wanted = targets(networks, seats, states)
                learner.add(positions.features(phase, np.arange(len(states))), wanted)
                for _ in range(STEPS[phase]):
                    learner.step(rate)
        if (done + 1) % max(1, rounds // 10) == 0:
            errors = ", ".join(
                f"{name} {each.error**0.5:.4f}" for name, each in zip(network.PHASES, learners, strict=True)
            )
            print(f"round {done + 1}, {time.process_time():.0f} s of CPU; error: {errors}", flush=True)
    return networks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("seats", type=int, choices=ROUNDS)
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    trained = train(given.seats, given.rounds or ROUNDS[given.seats], given.seed)
    network.save(trained, given.out or network.weights_file(given.seats))
