"""Each seat's chance to win at Stubborn Mules, by small networks, and from that the luck of the dice.

One pass over the position *before* a throw gives the chances after each of the 56 ways that the dice can then lie.
Whatever the network says, the actual way less the mean over all ways is zero on average.
`scripts/train_luck.py` makes the weights.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, islice, pairwise, permutations
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mules_league.games.protocol import State
from mules_league.games.record import Record
from mules_league.games.stubborn_mules.rules import (
    CHANCES,
    FACES,
    MULES_AT,
    TRACKS,
    Roll,
    StubbornMules,
    StubbornMulesState,
)

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]
Network = list[Floats]
"""The weights of each layer."""

WEIGHTS = Path(__file__).with_name("weights")
PHASES = ("outward", "homeward")
_BATCH = 256
"""Positions in one pass: few enough that the layers stay in the processor's cache."""

WAYS = [bag for bag, faces in FACES.items() if len(faces) == 3]
"""How three dice can lie."""
KEPT = [0, *(bag for bag, faces in FACES.items() if len(faces) < 3)]
"""What can lie on the table while the other dice are thrown."""
NUMBER = np.zeros(4**6, np.intp)
"""By bag: its place in WAYS or KEPT."""
NUMBER[WAYS], NUMBER[KEPT] = range(len(WAYS)), range(len(KEPT))
ODDS = np.zeros((len(KEPT), len(WAYS)), np.float32)
for _kept in KEPT:
    for _roll, _chance in CHANCES[3 - len(FACES.get(_kept, ()))]:
        ODDS[NUMBER[_kept], NUMBER[_kept + _roll.bag]] = _chance

# A piece's place is its field, or one of these.
HOME, FIRST_HOME = TRACKS[-1] + 1, TRACKS[-1] + 2
_ARRIVALS = {home: n for n, home in enumerate(home for size in range(7) for home in permutations(range(6), size))}
_pack = struct.Struct("=11h").pack


def packed(state: StubbornMulesState, bag: int = 0) -> bytes:
    """A position for `Positions`, and the dice that are about to fall in it."""
    home = _ARRIVALS[state._home]
    return _pack(*state._fields, home, state.homeward, state.rules.track, state._roller * 4096 + state._dice, bag)


@cache
def _places_at_home(seats: int) -> Ints:
    """By order of arrival and piece. Of that order, the rules ask only which seat's mule came first."""
    places = np.zeros((len(_ARRIVALS), 6), np.int16)
    for home, number in _ARRIVALS.items():
        first = next((piece for piece in home if piece < seats), None)
        for piece in home:
            places[number, piece] = FIRST_HOME if piece == first else HOME
    return places


def _feature_table(from_home: Sequence[int], from_far_end: Sequence[int]) -> Floats:
    """By track and place: ramps that rise between neighbouring distances, so that one network serves every track."""
    track, place = np.indices((TRACKS[-1] + 1, FIRST_HOME + 1))
    columns = [np.ones_like(place), place >= HOME, place == FIRST_HOME]
    for distance, knots in ((place, from_home), (track - place, from_far_end)):
        for low, high in pairwise(knots):
            columns.append(np.clip((distance - low) / (high - low), 0, 1) * (place < HOME))
    return np.stack(columns, axis=-1).astype(np.float32)


FEATURES = (
    _feature_table((0, 1, 2, 4, 7, 12, 20), (1, 2, 3, 4, 6, 9, 13, 20)),
    _feature_table((0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20), (0, 1, 3)),
)
"""For each of PHASES."""


class Positions:
    """Many positions at one table size, with the pieces renamed so that positions which play alike look alike.

    The seats' mules come first, from the thrower's on. Then come the ownerless mules and the shepherds, each by place.
    """

    def __init__(self, seats: int, rows: Iterable[bytes]) -> None:
        table = np.frombuffer(b"".join(rows), np.int16).reshape(-1, 11)
        self.seats = seats
        arrivals, self.phase, self.track, turn, self.thrown = table[:, 6:].T
        self.thrower, self.kept = np.divmod(turn, 4096)
        places = table[:, :6] + _places_at_home(seats).take(arrivals, axis=0)
        keys = places + np.array([100 * (1 + (piece >= MULES_AT[seats])) for piece in range(6)], np.int16)
        keys[:, :seats] = (np.arange(seats) - self.thrower[:, None]) % seats
        self.pieces = keys.argsort(axis=1, kind="stable")
        self.places = np.take_along_axis(places, self.pieces, axis=1)

    def number(self, bags: Ints) -> Ints:
        """Where each position's bag, renamed likewise, stands in WAYS or KEPT."""
        counts = bags[:, None] >> 2 * self.pieces & 3
        renamed: Ints = counts @ 4 ** np.arange(6)
        return NUMBER.take(renamed)

    def features(self, phase: int, chosen: Ints) -> Floats:
        table = FEATURES[phase]
        cells = self.track[chosen, None] * table.shape[1] + self.places[chosen]
        by_piece: Floats = table.reshape(-1, table.shape[2]).take(cells, axis=0)
        return by_piece.reshape(len(chosen), -1)

    def by_seat(self, others: Floats, total: int) -> Floats:
        """From a value for each seat after the thrower, who has the rest of the total."""
        from_thrower = np.column_stack([total - others.sum(axis=1), others])
        values = np.empty_like(from_thrower)
        np.put_along_axis(values, self.pieces[:, : self.seats], from_thrower, axis=1)
        return values


def activations(network: Network, features: Floats) -> list[Floats]:
    """The input of each layer, and last the chances: by position, by seat after the thrower, and by way."""
    layers = [features]
    for weights in network[:-1]:
        layer = layers[-1] @ weights
        layers.append(np.maximum(layer, np.zeros(layer.shape[1], np.float32), out=layer))
    odds = layers[-1] @ network[-1]  # against the thrower, as logarithms
    odds = np.exp(odds.clip(-30, 30, out=odds), out=odds).reshape(len(odds), -1, len(WAYS))
    odds /= 1 + odds.sum(axis=1, keepdims=True)
    return [*layers, odds]


def chances_by_way(networks: Sequence[Network], positions: Positions) -> Iterator[tuple[Ints, Floats]]:
    """Batch by batch: which positions, and their chances by seat after the thrower and by way."""
    for phase, network in enumerate(networks):
        in_phase = np.flatnonzero(positions.phase == phase)
        for first in range(0, len(in_phase), _BATCH):
            batch = in_phase[first : first + _BATCH]
            yield batch, activations(network, positions.features(phase, batch))[-1]


def save(networks: Sequence[Network], path: Path) -> None:
    layers: dict[str, Any] = {
        f"{phase}{depth}": weights.astype(np.float16)
        for phase, network in zip(PHASES, networks, strict=True)
        for depth, weights in enumerate(network)
    }
    np.savez_compressed(path, **layers)


def load(path: Path) -> list[Network]:
    with np.load(path) as layers:
        return [[layers[name].astype(np.float32) for name in layers if name.startswith(phase)] for phase in PHASES]


@cache
def _networks(seats: int) -> list[Network]:
    return load(WEIGHTS / f"{seats}-seats.npz")


class StubbornMulesLuck:
    def __init__(self, rules: StubbornMules) -> None:
        self._rules = rules
        self._networks = _networks(rules.seats)

    def chances_to_win(self, states: Sequence[State]) -> list[list[float]]:
        choices = [state.after(move) for state in states for move in state.legal_moves]
        after_moves = iter(self.chances_to_win(choices) if choices else ())
        before_throws = iter(self._before_throws([state for state in states if state.chances()]))
        chances = []
        for state in states:
            if state.is_over:
                chances.append([float(score) for score in state.scores])
            elif state.to_move is None:
                chances.append(next(before_throws))
            else:
                chances.append(max(islice(after_moves, len(state.legal_moves)), key=itemgetter(state.to_move)))
        return chances

    def _before_throws(self, states: Sequence[Any]) -> list[list[float]]:
        positions = Positions(self._rules.seats, map(packed, states))
        others = np.empty((len(states), positions.seats - 1), np.float32)
        kept = positions.number(positions.kept)
        for batch, chances in chances_by_way(self._networks, positions):
            others[batch] = _mean(chances, kept[batch])
        by_state: list[list[float]] = positions.by_seat(others, total=1).tolist()
        return by_state

    def luck(self, records: Sequence[Record]) -> list[list[float]]:
        games = [self._throws(record) for record in records]
        positions = Positions(self._rules.seats, map(b"".join, games))
        others = np.empty((len(positions.kept), positions.seats - 1), np.float32)
        kept, way = positions.number(positions.kept), positions.number(positions.kept + positions.thrown)
        for batch, chances in chances_by_way(self._networks, positions):
            others[batch] = chances[np.arange(len(batch)), :, way[batch]] - _mean(chances, kept[batch])
        by_throw = positions.by_seat(others, total=0)
        spans = pairwise(accumulate(map(len, games), initial=0))
        return [self._total(record, by_throw[first:end]) for record, (first, end) in zip(records, spans, strict=True)]

    def _throws(self, record: Record) -> list[bytes]:
        state = self._rules.start(record.deal)
        return [packed(state, bag) for bag in state._skim(record.codes)]

    def _total(self, record: Record, by_throw: Floats) -> list[float]:
        """A seat that has forfeited is last whatever the dice do, so the others share its luck from there on."""
        playing = list(range(self._rules.seats))
        for forfeit in record.forfeits:
            earlier = sum(type(self._rules.events[code]) is Roll for code in record.codes[: forfeit.event])
            playing.remove(forfeit.seat)
            by_throw[earlier:, playing] += by_throw[earlier:, [forfeit.seat]] / max(1, len(playing))
            by_throw[earlier:, forfeit.seat] = 0
        by_seat: list[float] = by_throw.sum(axis=0).tolist()
        return by_seat


def _mean(chances: Floats, kept: Ints) -> Floats:
    """Over the ways that can follow from the kept dice."""
    mean: Floats = np.einsum("psw,pw->ps", chances, ODDS.take(kept, axis=0))
    return mean
