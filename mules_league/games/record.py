"""What is kept of a game, and how a game is ranked when seats forfeit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from math import inf
from typing import Any

from msgspec import Struct, msgpack

from mules_league.games.protocol import Rules, State, ranks_of

LUCK_UNITS = 10_000
"""Luck is kept in whole parts of a win, so that its sums do not depend on their order."""
_decode_codes = msgpack.Decoder(list[int]).decode


class Reason(StrEnum):
    CRASH = "crash"
    ILLEGAL_MOVE = "illegal-move"
    TIMEOUT = "timeout"
    MEMORY = "memory"


class Forfeit(Struct, frozen=True):
    seat: int
    reason: Reason
    detail: str
    """One line that says what happened, then the bot's traceback if it has one."""
    event: int
    """How many events came before. A stand-in makes the seat's moves from here on."""


class Record(Struct, array_like=True):
    """With its `Rules`, all that it takes to replay a game."""

    deal: dict[str, Any]
    events: bytes
    """The list of event codes in MessagePack, as it travels and is stored."""
    scores: list[int]
    ranks: list[int]
    forfeits: list[Forfeit]

    @property
    def codes(self) -> list[int]:
        return _decode_codes(self.events)

    @classmethod
    def of(cls, deal: dict[str, Any], state: State, forfeits: list[Forfeit]) -> Record:
        scores = state.scores
        standing: list[float] = list(scores)
        for forfeit in forfeits:
            standing[forfeit.seat] = -inf
        return cls(deal, msgpack.encode(state.codes), scores, ranks_of(standing), forfeits)


def ends_early(seats: int, forfeits: Sequence[Forfeit]) -> bool:
    """At two seats a forfeit ends the game. At a larger table a stand-in plays on."""
    return seats == 2 and bool(forfeits)


def shown_scores(
    game: type[Rules], scores: Sequence[int] | None, forfeits: Sequence[Forfeit]
) -> list[int | None] | None:
    """The scores that say more than the ranks do. A seat that forfeited has none: a stand-in made it."""
    if not scores or game.one_winner or ends_early(len(scores), forfeits):
        return None
    gone = {forfeit.seat for forfeit in forfeits}
    return [None if seat in gone else score for seat, score in enumerate(scores)]


def finishing_order(names: Sequence[str], ranks: Sequence[int], scores: Sequence[int | None] | None) -> str:
    """Like `Ann (4) > Bob (2) = Cy (2)`."""
    words, previous = [], None
    for seat in sorted(range(len(names)), key=ranks.__getitem__):
        words += [
            "=" if ranks[seat] == previous else ">",
            names[seat] + (f" ({scores[seat]})" if scores and scores[seat] is not None else ""),
        ]
        previous = ranks[seat]
    return " ".join(words[1:])


def result_in_words(
    game: type[Rules],
    names: Sequence[str],
    ranks: Sequence[int],
    scores: Sequence[int] | None,
    forfeits: Sequence[Forfeit],
) -> str:
    """Like `Ann (4) > Bob (2) > mybot@1 (crash)`."""
    reasons = {forfeit.seat: f" ({forfeit.reason})" for forfeit in forfeits}
    marked = [name + reasons.get(seat, "") for seat, name in enumerate(names)]
    return finishing_order(marked, ranks, shown_scores(game, scores, forfeits))


def replay(rules: Rules, deal: Mapping[str, Any], codes: Sequence[int]) -> State:
    """The position after these events. Raises IllegalMoveError if the rules do not allow them."""
    state = rules.start(deal)
    events = rules.events
    for code in codes:
        state.apply(events[code])
    return state


def luck_in_wins(luck: Sequence[int] | None) -> list[float] | None:
    return [part / LUCK_UNITS for part in luck] if luck else None
