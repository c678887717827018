from __future__ import annotations

import copy
import dataclasses
import logging
import statistics
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclasses.dataclass
class Bot:
    moves: int = 0

    def choose(self, view):
        import decimal

        self.moves += 1
        assert self.moves <= len(view.history) + 1, "an instance lasted beyond its game"
        logging.warning("%s %s", statistics.mean([1, 2]), decimal.Decimal(1))
        return max((0, move) for move in copy.deepcopy(view).legal_moves)[1]
