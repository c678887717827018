"""Pig in debt. Everybody starts some points in debt, and has one turn: throw a die for as long as you dare.

A throw adds to your score, but a 1 ends your turn and takes you back to where you began.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from mules_league.games import Event, IllegalMoveError, Option, Rules, State, View


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Face(Event):
    pips: int


# Stored matches hold these codes, so they must never change.
THROW, HOLD = Event(0, "throw"), Event(7, "hold")
FACES = [Face(pips, f"the die shows {pips}", pips) for pips in range(1, 7)]


class Position(NamedTuple):
    """Nothing is secret in this game, so this is also what each seat knows."""

    points: tuple[int, ...]
    turn: int = 0
    die_in_hand: bool = False


class PigState(State):
    game = "pig"

    def __init__(self, rules, position, codes):
        self.rules, self.seats, self.codes = rules, rules.seats, codes
        self._go_to(position)

    def _go_to(self, position):
        self._position = position
        self.is_over = position.turn == self.seats
        self.to_move = None if self.is_over or position.die_in_hand else position.turn
        self.legal_moves = () if self.to_move is None else (THROW, HOLD)

    @property
    def position(self):
        return self._position

    @property
    def scores(self):
        return list(self.position.points) if self.is_over else [0] * self.seats

    def chances(self):
        return [(face, 1 / 6) for face in FACES] if self.position.die_in_hand else ()

    def apply(self, event):
        if event not in self.legal_moves and event not in dict(self.chances()):
            raise IllegalMoveError(f"{event!r} is not possible here")
        self.codes.append(event.code)
        points, turn = list(self.position.points), self.position.turn
        if isinstance(event, Face):
            points[turn] = -self.rules.options["debt"] if event.pips == 1 else points[turn] + event.pips
        ends_turn = event in (HOLD, FACES[0])
        self._go_to(Position(tuple(points), turn + ends_turn, die_in_hand=event is THROW))

    def copy(self):
        return PigState(self.rules, self.position, self.codes.copy())


class PigView(View):
    game = "pig"

    def _look(self, known):
        self._position, self.points = known, known.points
        self.legal_moves = [THROW, HOLD]

    def sample(self):
        return PigState(self.rules, self._position, [event.code for event in self.history])


class Pig(Rules):
    name = "pig"
    title = "Pig"
    table_sizes = range(2, 5)
    possible_scores = range(-100, 1000)
    one_winner = False
    settings: ClassVar = {"debt": Option.number("debt", "points owed at the start of Pig", 10, 0, 100)}
    events: ClassVar = {event.code: event for event in (THROW, HOLD, *FACES)}
    view = PigView
    knowledge = Position

    def start(self, deal):
        return PigState(self, Position((-self.options["debt"],) * self.seats), [])

    def story(self, start, names):
        from mules_league_pig.drawing import PigStory

        return PigStory(start, names)
