"""Looks ahead: over every throw of the dice in Stubborn Mules, and by random playouts in Run, Mule, Run.

It does a fixed amount of work and never reads the clock, so a seeded run repeats.
"""

import random

from mules_league.games import Colour, Event, RunMuleRunView, StubbornMulesState, StubbornMulesView

PLAYOUTS = 20
STEPS = {1: 1, 2: -1, 3: 3}  # by the number of dice that show a colour


def choose(view: StubbornMulesView | RunMuleRunView) -> Event:
    if isinstance(view, StubbornMulesView):
        return best_by_expectation(view)
    return best_by_playouts(view)


def best_by_playouts(view: RunMuleRunView) -> Event:
    totals = dict.fromkeys(view.legal_moves, 0.0)
    for _ in range(PLAYOUTS):
        guess = view.sample()  # one guess at the other hands, tried with every move
        for move in totals:
            state = guess.copy()
            state.play(move)
            while not state.is_over:
                state.play(random.choice(state.legal_moves))
            totals[move] += state.share(view.seat)
    return max(totals, key=totals.__getitem__)


def best_by_expectation(view: StubbornMulesView) -> Event:
    seen: dict[tuple[Colour, ...], float] = {}  # different picks can end in the same dice

    def expected(move: Event) -> float:
        state = view.sample()
        state.apply(move)
        if not state.chances():  # a piece was called home, and no dice are thrown
            return chance_to_win(state, view.seat)
        total = 0.0
        for throw, chance in state.chances():
            after = state.copy()
            after.apply(throw)
            if after.dice not in seen:
                seen[after.dice] = chance_to_win(after, view.seat)
            total += chance * seen[after.dice]
        return total

    return max(view.legal_moves, key=expected)


def chance_to_win(state: StubbornMulesState, seat: int) -> float:
    """A rough guess. If a shepherd stays out longest the first mule home wins, and otherwise the last."""
    if state.is_over:
        return state.scores[seat]
    home, dice = state.home, state.dice
    lag = {}  # how likely each piece that is still out is to come home late
    for piece, field in state.positions.items():
        if piece not in home:
            next_step = STEPS.get(dice.count(piece), 0)  # the dice on the table may well be kept
            way = max(field + 1 - next_step, 0.3) if state.homeward else field + 4 + next_step
            lag[piece] = way**2
    owned = state.mules[: state.seats]
    mine = owned[seat]
    first_home = next((piece for piece in home if piece in owned), None)
    first = mine == first_home if first_home else 1 / lag[mine] / sum(1 / lag[mule] for mule in owned)
    owned_lag = sum(lag.get(mule, 0) for mule in owned)
    last = lag.get(mine, 0) / owned_lag if owned_lag else not first
    shepherd_last = sum(lag.get(piece, 0) for piece in state.shepherds) / sum(lag.values())
    return shepherd_last * first + (1 - shepherd_last) * last
