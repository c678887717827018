"""Luck that a seed repeats on any machine, and that cannot be told from what came before."""

import os
import struct
from hashlib import shake_128
from itertools import count

from mules_league.games.protocol import Draw

_NUMBERS = struct.Struct("<42I")  # one block of SHAKE128


def new_seed() -> str:
    return os.urandom(16).hex()


def luck(seed: str) -> Draw:
    return (
        number / 2**32
        for batch in count()
        for number in _NUMBERS.unpack(shake_128(f"{seed}#{batch}".encode()).digest(_NUMBERS.size))
    ).__next__


def bot_seed(seed: str) -> int:
    """A number to hand to a bot. It gives away nothing of `seed`."""
    return int.from_bytes(shake_128(f"{seed}#bot".encode()).digest(8))
