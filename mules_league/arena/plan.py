"""A tournament's plan, as plain data: which tables play, in which order, and how many deals each block has."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple, Self

from msgspec import Struct


class Tables(Struct):
    """The tables of one game. The bots stand on a circle, and each pattern of places on it is turned some way round."""

    circle: list[int]
    turns: list[tuple[list[int], int]]
    """Each pattern, and how many tables it makes."""
    always: list[int] = []
    """Who sits at every table besides."""

    @classmethod
    def listed(cls, tables: list[tuple[int, ...]]) -> Self:
        places = {bot: place for place, bot in enumerate(sorted({bot for table in tables for bot in table}))}
        return cls(list(places), [([places[bot] for bot in table], 1) for table in tables])

    def __len__(self) -> int:
        return sum(turns for _, turns in self.turns)

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        circle = self.circle
        for pattern, turns in self.turns:
            for turn in range(turns):
                yield (*self.always, *[circle[(place + turn) % len(circle)] for place in pattern])


class Stage(Struct):
    """Tables that all play as many deals. Every one gets a block before any gets a second."""

    tables: dict[str, Tables]
    """By game."""
    block_deals: list[int]
    round: int = 0
    """Only a final has rounds after its opening one."""

    def games(self, seats: int, game: str | None = None) -> int:
        tables = sum(len(tables) for name, tables in self.tables.items() if game in (None, name))
        return tables * sum(self.block_deals) * seats


class Slot(NamedTuple):
    """A block's place in the plan."""

    number: int
    game: str
    bots: tuple[int, ...]
    deals: int

    @property
    def games(self) -> int:
        return self.deals * len(self.bots)


def slots(plan: Iterable[Stage]) -> Iterator[Slot]:
    """Made only as they are needed."""
    numbers = count()
    for stage in plan:
        for deals in stage.block_deals:
            for game, tables in stage.tables.items():
                for bots in tables:
                    yield Slot(next(numbers), game, bots, deals)
