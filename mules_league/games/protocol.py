"""What every game offers: its `Rules`, the `State` of one game, and a seat's `View` of it."""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

from mules_league.errors import InputError

if TYPE_CHECKING:
    from mules_league.games.record import Record
    from mules_league.games.story import Story

Draw = Callable[[], float]
"""A source of luck: each call gives a number in [0, 1), like `random.random`."""

T = TypeVar("T")


class Colour(StrEnum):
    RED = "red"
    ORANGE = "orange"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"
    PURPLE = "purple"

    def __repr__(self) -> str:
        return f"Colour.{self.name}"


class IllegalMoveError(ValueError):
    """The rules do not allow this event in this position."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Event:
    """A seat's move or a throw of the dice. Each exists once, so events compare by identity."""

    code: int
    """The event's number in its game. Stored matches hold these, so they never change."""
    notation: str

    def __str__(self) -> str:
        return self.notation

    def __repr__(self) -> str:
        return f"<{self.notation}>"

    def __lt__(self, other: Event) -> bool:
        # Lets max() settle a tie between (value, move) pairs.
        return self.code < other.code

    def __hash__(self) -> int:
        # Not by address, or the order of a set of moves would differ from run to run.
        return self.code

    def __post_init__(self) -> None:
        _EVENTS[type(self), self.code, self.notation] = self

    def __reduce__(self) -> tuple[Any, ...]:
        # One that is read from a pickle is the event itself, as a copy is.
        return _event, (type(self), self.code, self.notation)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


_EVENTS: dict[tuple[type[Event], int, str], Event] = {}


def _event(kind: type[Event], code: int, notation: str) -> Event:
    return _EVENTS[kind, code, notation]


class Option(NamedTuple):
    """A setting that `league config` takes."""

    meaning: str
    default: str
    """As a user would type it."""
    parse: Callable[[str], Any]
    """From typed text to the value, as plain data. Raises InputError for a bad one."""
    show: Callable[[Any], object] = lambda value: value

    @classmethod
    def number(cls, key: str, meaning: str, default: float, least: float, most: float) -> Option:
        """It takes only whole numbers if the default is an int."""
        kind = type(default)

        def parse(text: str) -> float:
            try:
                if least <= kind(text) <= most:
                    return kind(text)
            except ValueError:
                pass
            number = "a whole number" if kind is int else "a number"
            raise InputError(f"`{key}` ({meaning}) must be {number} from {least:,} to {most:,}, not {text!r}.")

        return cls(meaning, str(default), parse)


class LuckModel(Protocol):
    """A game's own estimate of each seat's chance to win, for one `Rules`."""

    def chances_to_win(self, states: Sequence[State]) -> list[list[float]]:
        """By state and seat, if all play on well."""

    def luck(self, records: Sequence[Record]) -> list[list[float]]:
        """By game and seat: how much chance to win the dice gave, over what they give on average.

        It must sum to zero over the seats, and average zero however they play.
        """


class Rules:
    """One game at one table size, on one track or board."""

    name: ClassVar[str]
    title: ClassVar[str]
    table_sizes: ClassVar[range]
    possible_scores: ClassVar[range]
    one_winner: ClassVar[bool]
    """Whether one player always wins and all the others tie."""
    settings: ClassVar[Mapping[str, Option]] = {}
    """What shapes this game, such as its board. The values are its `options`, and part of a record's `setup`."""
    events: ClassVar[Mapping[int, Event]]
    """Every event of the game, by code."""
    view: ClassVar[type[View]]
    knowledge: ClassVar[type]
    """The type of `State.known_to`: a NamedTuple or a msgspec Struct of plain data, which travels to a bot."""

    def __init__(self, seats: int, options: Mapping[str, Any]) -> None:
        if seats not in self.table_sizes:
            raise ValueError(self.wrong_size(seats))
        self.seats = seats
        self.options = {key: options[key] for key in self.settings}

    @classmethod
    def wrong_size(cls, seats: int) -> str:
        return f"{cls.title} takes {cls.table_sizes[0]} to {cls.table_sizes[-1]} players, not {seats}"

    def deal(self, draw: Draw) -> dict[str, Any]:
        """The part of the set-up that luck decides."""
        return {}

    def start(self, deal: Mapping[str, Any]) -> State:
        raise NotImplementedError

    def story(self, start: State, names: Sequence[str]) -> Story:
        """What tells and draws a game from `start` on. Import it only here: drawing loads Rich, which bots must not."""
        from mules_league.games.story import Story

        return Story(start, names)

    def luck_model(self) -> LuckModel | None:
        """None if the game has no luck after the deal, or no model of it."""
        return None

    def __deepcopy__(self, memo: object) -> Self:
        return self


class State:
    """A game in progress, secrets included. States compare, hash and print by position, whatever led to it."""

    game: ClassVar[str]
    printed: ClassVar[Sequence[str]] = ("position",)
    """The attributes that `print` shows."""
    rules: Rules
    seats: int
    to_move: int | None
    """The seat that moves next. None when the dice are due, and when the game is over."""
    legal_moves: Sequence[Event]
    is_over: bool
    codes: list[int]
    """The history, as event codes."""

    @property
    def history(self) -> list[Event]:
        events = self.rules.events
        return [events[code] for code in self.codes]

    @property
    def position(self) -> Hashable:
        """All that the rest of the game depends on, as a value that never changes."""
        raise NotImplementedError

    @property
    def scores(self) -> list[int]:
        """Points by seat: all 0 until the game is over."""
        raise NotImplementedError

    @property
    def ranks(self) -> list[int]:
        return ranks_of(self.scores)

    def share(self, seat: int) -> float:
        """The fraction of its opponents that `seat` outscored, a tie counting half."""
        return share_of(self.ranks, seat)

    def apply(self, event: Event) -> None:
        """Make one move or one throw, and no more."""
        raise NotImplementedError

    def after(self, event: Event) -> Self:
        """A copy in which this one event has happened."""
        state = self.copy()
        state.apply(event)
        return state

    def play(self, move: Event) -> None:
        """Make a move and throw any dice that it calls for."""
        self.apply(move)
        while self.to_move is None and not self.is_over:
            self.apply(self.throw(random.random))

    def chances(self) -> Sequence[tuple[Event, float]]:
        """Each throw that can come next, with its probability. Empty unless the dice are due."""
        return ()

    def throw(self, draw: Draw) -> Event:
        """Pick one of `chances()`."""
        left = draw()
        *others, (last, _) = self.chances()
        for event, chance in others:
            if (left := left - chance) < 0:
                return event
        return last

    def copy(self) -> Self:
        raise NotImplementedError

    def __copy__(self) -> Self:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or type(other) is not type(self):
            return NotImplemented
        return (self.position, self.seats, self.rules.options) == (other.position, other.seats, other.rules.options)

    def __hash__(self) -> int:
        return hash(self.position)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self.printed)})"

    def known_to(self, seat: int) -> Any:
        """All that this seat may know of the position, as its `Rules.knowledge`."""
        return self.position

    def view(self, seat: int, time_left: float = float("inf")) -> View:
        return self.rules.view(self.rules, seat, self.known_to(seat), self.codes.copy(), time_left)

    def _refuse(self, event: object) -> IllegalMoveError:
        if self.to_move is None:
            return IllegalMoveError(f"{event!r} came when {'the game was over' if self.is_over else 'dice were due'}")
        return IllegalMoveError(f"{event!r} is not one of the legal moves {list(self.legal_moves)}")


class View:
    """What one seat knows. It is the bot's own: changing it changes nothing in the game."""

    game: ClassVar[str]
    legal_moves: list[Any]

    def __init__(self, rules: Rules, seat: int, known: Any, codes: list[int], time_left: float) -> None:
        self.rules = rules
        self.seat = seat
        self.seats = rules.seats
        self.time_left = time_left
        self._known = known
        # A bot's process goes on appending to `codes`, which saves a copy for every decision.
        self._codes = codes
        self._seen = len(codes)
        self._look(known)

    @property
    def history(self) -> list[Event]:
        events = self.rules.events
        return [events[code] for code in self._codes[: self._seen]]

    def sample(self) -> State:
        """A full state that agrees with all this seat knows, with the secrets drawn at random."""
        raise NotImplementedError

    def _look(self, known: Any) -> None:
        """Set `legal_moves`, and whatever else the game shows, from what `State.known_to` gave."""
        raise NotImplementedError


def ranks_of(scores: Sequence[float]) -> list[int]:
    """A rank is 1 plus the number of players who did better."""
    best_first = sorted(scores, reverse=True)
    return [best_first.index(score) + 1 for score in scores]


def share_of(ranks: Sequence[int], seat: int) -> float:
    """The fraction of its opponents that `seat` outranked, a tie counting half."""
    rank = ranks[seat]
    return 1 - (rank - 1 + (ranks.count(rank) - 1) / 2) / (len(ranks) - 1)


def shuffled(items: Iterable[T], draw: Draw) -> list[T]:
    return sorted(items, key=lambda _: draw())
