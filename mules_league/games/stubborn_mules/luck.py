"""The luck of the dice: the chance to win after a throw, less its mean over all the ways that they could have fallen.

That averages zero whatever the networks say, so a poor estimate brings no bias.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, islice, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from mules_league.games.protocol import State
from mules_league.games.record import Record
from mules_league.games.stubborn_mules.network import (
    ODDS,
    Floats,
    Ints,
    Network,
    Positions,
    chances_by_way,
    load,
    packed,
    weights_file,
)
from mules_league.games.stubborn_mules.rules import (
    Roll,
    StubbornMules,
)


@cache
def _networks(seats: int) -> list[Network]:
    return load(weights_file(seats))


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
