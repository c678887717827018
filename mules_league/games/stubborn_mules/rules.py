"""Stubborn Mules: six pieces race out and back, driven by three dice that pass round the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, product
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct

from mules_league.games.protocol import Colour, Draw, Event, LuckModel, Option, Rules, State, View

if TYPE_CHECKING:
    from mules_league.games.story import Story

NAME = "stubborn-mules"
TRACKS = range(4, 21)
_SETTINGS = {"track": Option.number("track", "length of the Stubborn Mules track", 10, TRACKS[0], TRACKS[-1])}
COLOURS = tuple(Colour)
MULES_AT = {2: 4, 3: 3, 4: 4, 5: 5}
STEPS_FOR = {1: 1, 2: -1, 3: 3}
"""How far a piece goes, by the number of dice that show its colour."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _DiceEvent(Event):
    dice: tuple[Colour, ...]
    bag: int


class Reroll(_DiceEvent):
    """A seat picks up `dice`."""

    __slots__ = ()


class Roll(_DiceEvent):
    """The dice that were picked up now show `dice`."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Home(Event):
    """Of several pieces that are due, `piece` arrives next."""

    piece: Colour


# Inside the engine a piece is its index in COLOURS, and some dice are a "bag": a number with one
# base-4 digit for each colour, so that picking dice up is a subtraction and throwing them an addition.
def _bag(pieces: Iterable[int]) -> int:
    return sum(1 << 2 * piece for piece in pieces)


def _named(pieces: Iterable[int]) -> tuple[Colour, ...]:
    return tuple([COLOURS[piece] for piece in pieces])


FACES = {_bag(faces): faces for size in (1, 2, 3) for faces in combinations_with_replacement(range(6), size)}


def _dice_events(kind: type[_DiceEvent], first_code: int) -> dict[int, _DiceEvent]:
    return {
        bag: kind(code, " ".join([kind.__name__.lower(), *_named(faces)]), _named(faces), bag)
        for code, (bag, faces) in enumerate(FACES.items(), first_code)
    }


_ROLL = _dice_events(Roll, 0)
_REROLL = _dice_events(Reroll, len(FACES))
_HOME = [Home(2 * len(FACES) + piece, f"home {colour}", colour) for piece, colour in enumerate(COLOURS)]
_EVENTS = {event.code: event for event in (*_ROLL.values(), *_REROLL.values(), *_HOME)}

# Any throw reads one number as three dice and uses as many as it needs. Games that share a deal
# then meet the same luck turn by turn, whatever the players pick up.
_THROWS = {size: [_ROLL[_bag(faces[:size])] for faces in product(range(6), repeat=3)] for size in (1, 2, 3)}
CHANCES = {
    size: tuple((roll, ways / len(throws)) for roll, ways in Counter(throws).items())
    for size, throws in _THROWS.items()
}


@cache
def _rerolls_with(faces: tuple[int, ...], forced: int) -> tuple[Event, ...]:
    """A die that shows one of the `forced` pieces must be picked up, and any other may be."""
    picks = [(1 << 2 * piece,) if forced >> piece & 1 else (0, 1 << 2 * piece) for piece in faces]
    return tuple(sorted(_REROLL[bag] for bag in set(map(sum, product(*picks))) if bag))


_STEPS: dict[int, list[tuple[int, int]]] = {}
REROLLS: dict[int, list[tuple[Event, ...]]] = {}
"""By the dice, then by the pieces that are home, one bit each."""
for _faces in combinations_with_replacement(range(6), 3):
    _shown = sum({1 << piece for piece in _faces})
    _STEPS[_bag(_faces)] = [(piece, STEPS_FOR[count]) for piece, count in Counter(_faces).items()]
    REROLLS[_bag(_faces)] = [_rerolls_with(_faces, home & _shown) for home in range(64)]


class Position(Struct, frozen=True, array_like=True, gc=False):
    """In the engine's own terms: a piece is its index in COLOURS, and the dice are a bag."""

    fields: tuple[int, ...] = (0,) * len(COLOURS)
    dice: int = 0
    home: tuple[int, ...] = ()
    home_bits: int = 0
    due: tuple[int, ...] = ()
    homeward: bool = False
    to_move: int | None = None
    roller: int = 0
    in_hand: int = 3
    winner: int | None = None


class _Public:
    """What everybody at the table sees, which in this game is everything."""

    rules: StubbornMules
    homeward: bool
    """Whether the pieces have turned."""
    _fields: Sequence[int]
    _dice: int
    _home: tuple[int, ...]
    _home_bits: int
    _due: tuple[int, ...]

    @property
    def track(self) -> int:
        """The number of the far end."""
        return self.rules.track

    @property
    def mules(self) -> tuple[Colour, ...]:
        """Seat i owns `mules[i]`. Any beyond the last seat are neutral."""
        return COLOURS[: self.rules.mules]

    @property
    def shepherds(self) -> tuple[Colour, ...]:
        return COLOURS[self.rules.mules :]

    @property
    def positions(self) -> dict[Colour, int]:
        """The field of every piece; 0 for one that is home."""
        return dict(zip(COLOURS, self._fields, strict=True))

    @property
    def dice(self) -> tuple[Colour, ...]:
        """What the dice on the table show."""
        return _named(FACES.get(self._dice, ()))

    @property
    def home(self) -> tuple[Colour, ...]:
        """The pieces that are home, in order of arrival."""
        return _named(self._home)

    @property
    def due(self) -> tuple[Colour, ...]:
        """The pieces that wait to be called home in this turn."""
        return _named(self._due)

    def _moves(self) -> tuple[Any, ...]:
        if self._due:
            return tuple([_HOME[piece] for piece in self._due])
        return REROLLS[self._dice][self._home_bits]


class StubbornMulesState(_Public, State):
    game = NAME
    printed = ("to_move", "positions", "homeward", "dice", "home", "due", "winner")
    rules: StubbornMules
    _fields: list[int]

    def __init__(self, rules: StubbornMules, position: Position, codes: list[int]) -> None:
        self.rules = rules
        self.seats = rules.seats
        self.codes = codes
        self._fields = list(position.fields)
        self._dice, self._in_hand = position.dice, position.in_hand
        self._home, self._home_bits, self._due = position.home, position.home_bits, position.due
        self.homeward = position.homeward
        self.to_move, self._roller = position.to_move, position.roller
        self.winner = position.winner
        self.is_over = self.winner is not None
        self.legal_moves = () if self.to_move is None else self._moves()

    @property
    def position(self) -> Position:
        return self.known_to(0)

    def known_to(self, seat: int) -> Position:
        return Position(
            tuple(self._fields),
            self._dice,
            self._home,
            self._home_bits,
            self._due,
            self.homeward,
            self.to_move,
            self._roller,
            self._in_hand,
            self.winner,
        )

    def copy(self) -> Self:
        return type(self)(self.rules, self.known_to(0), self.codes.copy())

    @property
    def scores(self) -> list[int]:
        return [int(seat == self.winner) for seat in range(self.seats)]

    def chances(self) -> Sequence[tuple[Event, float]]:
        return CHANCES.get(self._in_hand, ())

    def throw(self, draw: Draw) -> Event:
        return _THROWS[self._in_hand][int(draw() * 216)]

    def apply(self, event: Event) -> None:
        if type(event) is Roll and len(event.dice) == self._in_hand:
            self._in_hand = 0
            self._dice += event.bag
            self._move_pieces()
        elif event not in self.legal_moves:
            raise self._refuse(event)
        elif type(event) is Reroll:
            self._in_hand = len(event.dice)
            self._dice -= event.bag
        else:
            self._arrive(self._due[self.legal_moves.index(event)])
        self.codes.append(event.code)
        if self._due and len(self._due) == 1:
            self._arrive(self._due[0])
        if self._in_hand or self.is_over:
            self.to_move = None
            self.legal_moves = ()
            return
        if not self._due:
            self._pass_dice()
        self.to_move = self._roller
        self.legal_moves = self._moves()

    def _skim(self, codes: Iterable[int]) -> Iterator[int]:
        """Go through a refereed game, and give each throw's bag just before it falls.

        This takes half the time of `apply`, because it checks nothing and keeps up only the pieces and the dice.
        """
        for event in map(_EVENTS.__getitem__, codes):
            if type(event) is Reroll:
                self._dice -= event.bag
                continue
            if type(event) is Roll:
                yield event.bag
                self._dice += event.bag
                self._move_pieces()
            else:
                self._arrive(self._due[self._moves().index(event)])
            if len(self._due) == 1:
                self._arrive(self._due[0])
            if not (self._due or self.is_over):
                self._pass_dice()

    def _pass_dice(self) -> None:
        seat = (self._roller + 1) % self.seats
        while self.seats > 2 and self._home_bits >> seat & 1 and not self._rolls_from_home(seat):
            seat = (seat + 1) % self.seats
        self._roller = seat

    def _move_pieces(self) -> None:
        fields, track = self._fields, self.rules.track
        if self.homeward:
            for piece, steps in _STEPS[self._dice]:
                if self._home_bits >> piece & 1:
                    continue
                field = fields[piece] - steps
                if field <= 0:
                    fields[piece] = 0
                    self._due = (*self._due, piece)
                elif field <= track:
                    fields[piece] = field
        else:
            for piece, steps in _STEPS[self._dice]:
                field = fields[piece] + steps
                if field >= track:
                    fields[piece] = track
                    self.homeward = True
                elif field > 0:
                    fields[piece] = field

    def _rolls_from_home(self, seat: int) -> bool:
        return self._shepherd_is_out() and seat == self._owners_home()[0]

    def _shepherd_is_out(self) -> bool:
        return bool((0b111111 ^ self._home_bits) >> self.rules.mules)

    def _owners_home(self) -> list[int]:
        return [piece for piece in self._home if piece < self.seats]

    def _arrive(self, piece: int) -> None:
        self._due = tuple([other for other in self._due if other != piece])
        self._home = (*self._home, piece)
        self._home_bits |= 1 << piece
        mules_out = ~self._home_bits & (1 << self.rules.mules) - 1
        if not mules_out:
            self.winner = self._owners_home()[0]
        elif mules_out.bit_count() == 1 and not self._shepherd_is_out():
            last = mules_out.bit_length() - 1
            self.winner = last if last < self.seats else self._owners_home()[-1]
        else:
            return
        self.is_over = True
        self._due = ()


class StubbornMulesView(_Public, View):
    game = NAME
    rules: StubbornMules
    legal_moves: list[Reroll | Home]

    @property
    def mule(self) -> Colour:
        """This seat's own mule."""
        return COLOURS[self.seat]

    def sample(self) -> StubbornMulesState:
        return StubbornMulesState(self.rules, self._known, self._codes[: self._seen])

    def _look(self, known: Position) -> None:
        self._fields, self._dice, self.homeward = known.fields, known.dice, known.homeward
        self._home, self._home_bits, self._due = known.home, known.home_bits, known.due
        self.legal_moves = [*self._moves()] if known.to_move == self.seat else []


class StubbornMules(Rules):
    name = NAME
    title = "Stubborn Mules"
    table_sizes = range(2, 6)
    possible_scores = range(2)
    one_winner = True
    settings = _SETTINGS
    events = _EVENTS
    view = StubbornMulesView
    knowledge = Position

    def __init__(self, seats: int, options: Mapping[str, Any]) -> None:
        super().__init__(seats, options)
        self.track: int = options["track"]
        self.mules = MULES_AT[seats]
        if self.track not in TRACKS:
            raise ValueError(f"the track must be {TRACKS[0]} to {TRACKS[-1]} fields long, not {self.track}")

    def start(self, deal: Mapping[str, Any]) -> StubbornMulesState:
        return StubbornMulesState(self, Position(), [])

    def story(self, start: State, names: Sequence[str]) -> Story:
        from mules_league.games.stubborn_mules.drawing import StubbornMulesStory

        return StubbornMulesStory(start, names)

    def luck_model(self) -> LuckModel:
        from mules_league.games.stubborn_mules.luck import StubbornMulesLuck

        return StubbornMulesLuck(self)
