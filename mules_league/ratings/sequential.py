"""Is A better than B? Wald's sequential test, in the generalised form that chess engine testing uses.

Two tests run side by side (Sobel and Wald's three-way decision): an even score against 50% plus the
margin, and against 50% minus it. A sample is A's score over the mirrored games of one deal.
"""

from enum import StrEnum
from math import log

MARGIN = 0.05
FALSE_WINNER = 0.02
"""The chance, on each side, that one of two equal bots is called the winner."""
MISSED_WINNER = 0.07
"""The chance of missing a bot that is better by exactly the margin."""
_ACCEPT = log((1 - MISSED_WINNER) / FALSE_WINNER)
_REJECT = log(MISSED_WINNER / (1 - FALSE_WINNER))
_PRIOR = 0.5
"""Added to the sum of squares, so that a few equal results at the start do not pass for certainty."""
_PRIOR_WITHOUT_LUCK = 0.2
"""The least that still keeps FALSE_WINNER for a bot with a steady lead and a rare lost game, such as a crash."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    UNDECIDED = "undecided"


class SequentialTest:
    def __init__(self, margin: float = MARGIN, *, luck_removed: bool = False) -> None:
        self._prior = _PRIOR_WITHOUT_LUCK if luck_removed else _PRIOR
        self.verdict = Verdict.UNDECIDED
        self.samples = 0
        self._sum = self._squares = 0.0
        self._open = {Verdict.BETTER: 0.5 + margin, Verdict.WORSE: 0.5 - margin}

    def add(self, score: float) -> None:
        self.samples += 1
        self._sum += score
        self._squares += score * score
        for verdict, mean in list(self._open.items()):
            evidence = self.samples / 2 * log(self._squares_about(0.5) / self._squares_about(mean))
            if evidence >= _ACCEPT:
                self.verdict = verdict
            elif evidence <= _REJECT:
                del self._open[verdict]
        if not self._open:
            self.verdict = Verdict.SAME

    def _squares_about(self, mean: float) -> float:
        return self._prior + self._squares - 2 * mean * self._sum + self.samples * mean * mean
