"""The chances to win along a finished game, and what each move cost."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

from mules_league.games.protocol import Event, LuckModel, Rules, State
from mules_league.games.record import Record

_PLAYOUTS_TO_CHOOSE, _PLAYOUTS_TO_MEASURE, _PLAYOUTS_FOR_ONE_POSITION = 50, 250, 1000


class Decision(NamedTuple):
    """A position in which a player had a choice, and the move that they made."""

    event: int
    seat: int
    state: State
    move: Event


class Judgement(NamedTuple):
    best: Event
    loss: float
    """In chance to win. By playouts it can be negative, since `best` is only a guess."""

    @classmethod
    def of(cls, chances: Mapping[Event, float], made: Event) -> Judgement:
        best = max(chances, key=chances.__getitem__)
        return cls(best, chances[best] - chances[made])


def states_of(rules: Rules, record: Record) -> list[State]:
    """The position before each event, and the last one."""
    states = [rules.start(record.deal)]
    for code in record.codes:
        states.append(states[-1].after(rules.events[code]))
    return states


def decisions_of(states: Sequence[State], record: Record) -> list[Decision]:
    """Without a stand-in's moves, and those that were the only legal one."""
    left_at = {forfeit.seat: forfeit.event for forfeit in record.forfeits}
    return [
        Decision(event, seat, state, move)
        for event, (state, move) in enumerate(zip(states, states[-1].history, strict=False))
        if (seat := state.to_move) is not None and len(state.legal_moves) > 1 and event < left_at.get(seat, event + 1)
    ]


def win_of(ranks: Sequence[int], seat: int) -> float:
    """Those who tie for first place share the win."""
    return 1 / ranks.count(1) if ranks[seat] == 1 else 0.0


def judge_for(rules: Rules) -> ByModel | ByPlayouts:
    model = rules.luck_model()
    return ByModel(model) if model else ByPlayouts()


class ByModel:
    is_rough = False

    def __init__(self, model: LuckModel) -> None:
        self.chances = model.chances_to_win

    def moves(self, state: State, seat: int) -> dict[Event, float]:
        """The mover's chance to win after each legal move."""
        chances = self.chances([state.after(move) for move in state.legal_moves])
        return {move: by_seat[seat] for move, by_seat in zip(state.legal_moves, chances, strict=True)}

    def judge(self, decision: Decision) -> Judgement:
        return Judgement.of(self.moves(decision.state, decision.seat), decision.move)


class ByPlayouts:
    """Finishes the game at random, many times. A position always gets the same playouts."""

    is_rough = True

    def chances(self, states: Sequence[State]) -> list[list[float]]:
        """As an onlooker who sees all the secrets would put them."""
        chances = []
        for state in states:
            with _seeded(state):
                results = [_finish(state.copy()) for _ in range(_PLAYOUTS_TO_MEASURE)]
            chances.append([fmean(win_of(ranks, seat) for ranks in results) for seat in range(state.seats)])
        return chances

    def moves(self, state: State, seat: int) -> dict[Event, float]:
        with _seeded(state):
            return _try_moves(state, seat, state.legal_moves, _PLAYOUTS_FOR_ONE_POSITION)

    def judge(self, decision: Decision) -> Judgement:
        _, seat, state, made = decision
        with _seeded(state):
            chances = _try_moves(state, seat, state.legal_moves, _PLAYOUTS_TO_CHOOSE)
            best = max(chances, key=chances.__getitem__)
            if best is not made:  # by new playouts, since the best of several was also the luckiest
                chances = _try_moves(state, seat, (best, made), _PLAYOUTS_TO_MEASURE)
        return Judgement(best, chances[best] - chances[made])


def _try_moves(state: State, seat: int, moves: Sequence[Event], playouts: int) -> dict[Event, float]:
    """From what the seat could see: each guess at the secrets is tried with every move."""
    view = state.view(seat)
    guesses = [view.sample() for _ in range(playouts)]
    return {move: fmean(win_of(_finish(guess.after(move)), seat) for guess in guesses) for move in moves}


def _finish(state: State) -> list[int]:
    while not state.is_over:
        state.apply(state.throw(random.random) if state.to_move is None else random.choice(state.legal_moves))
    return state.ranks


@contextmanager
def _seeded(state: State) -> Iterator[None]:
    """`View.sample` draws from the shared generator, which the caller gets back as it was."""
    before = random.getstate()
    random.seed(str(state.codes))
    try:
        yield
    finally:
        random.setstate(before)
