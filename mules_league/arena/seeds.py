"""Luck that a seed repeats on any machine, and that cannot be told from what came before."""

import os
import struct
from hashlib import shake_128
from itertools import count

from mules_league.games.protocol import Draw

_NUMBERS = struct.Struct("<84I")  # enough for most games


def new_seed() -> str:
    return os.urandom(16).hex()


def draws(seed: str) -> Draw:
    return (
        number * 2.0**-32
        for batch in count()
        for number in _NUMBERS.unpack(shake_128(f"{seed}#{batch}".encode()).digest(_NUMBERS.size))
    ).__next__


def bot_seeds(seed: str, count: int) -> tuple[int, ...]:
    """Numbers to hand to bots. None gives away anything of `seed`, or of the others."""
    return struct.unpack(f"<{count}Q", shake_128(f"{seed}#bots".encode()).digest(8 * count))
