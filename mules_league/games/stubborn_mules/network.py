"""Small networks that give each seat's chance to win, and the form in which they see a position.

One pass over the position *before* a throw gives the chances after each of the 56 ways that the dice can then lie.
`scripts/train_luck.py` makes the weights.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mules_league.games.stubborn_mules.rules import (
    CHANCES,
    FACES,
    MULES_AT,
    TRACKS,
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
"""By kept dice: the probability of each way."""
for _kept in KEPT:
    for _roll, _chance in CHANCES[3 - len(FACES.get(_kept, ()))]:
        ODDS[NUMBER[_kept], NUMBER[_kept + _roll.bag]] = _chance

# A piece's place is its field, or one of these.
HOME, FIRST_HOME = TRACKS[-1] + 1, TRACKS[-1] + 2
_ARRIVALS = {home: n for n, home in enumerate(home for size in range(7) for home in permutations(range(6), size))}
_pack = struct.Struct("=12h").pack


def packed(state: StubbornMulesState, bag: int = 0) -> bytes:
    """A position for `Positions`, and the dice that are about to fall in it."""
    home = _ARRIVALS[state._home]
    return _pack(*state._fields, home, state.homeward, state.rules.track, state._roller, state._dice, bag)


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
        table = np.frombuffer(b"".join(rows), np.int16).reshape(-1, 12)
        self.seats = seats
        arrivals, self.phase, self.track, thrower, self.kept, self.thrown = table[:, 6:].T
        places = table[:, :6] + _places_at_home(seats).take(arrivals, axis=0)
        sort_keys = places + np.array([100 if piece < MULES_AT[seats] else 200 for piece in range(6)], np.int16)
        sort_keys[:, :seats] = (np.arange(seats) - thrower[:, None]) % seats
        self.pieces = sort_keys.argsort(axis=1, kind="stable")
        """By position: the piece that each new name stands for."""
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
        zeros = np.zeros(layer.shape[1], np.float32)  # twice as quick as a plain 0
        layers.append(np.maximum(layer, zeros, out=layer))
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


def weights_file(seats: int) -> Path:
    return WEIGHTS / f"{seats}-seats.npz"
