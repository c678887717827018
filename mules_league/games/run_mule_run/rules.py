"""Run, Mule, Run: four mules that nobody owns, chains of arrows, and secret bets on the first two."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from msgspec import Struct

from mules_league.games.protocol import Colour, Draw, Event, Option, Rules, State, View, shuffled
from mules_league.games.run_mule_run.board import LEFT, MAX_ROWS, RIGHT, Board, Space, spaces_in
from mules_league.games.run_mule_run.board_files import read_board

if TYPE_CHECKING:
    from mules_league.games.story import Story

NAME = "run-mule-run"
MULES = (Colour.RED, Colour.YELLOW, Colour.BLUE, Colour.GREEN)
HAND_SIZE = {2: 4, 3: 3, 4: 3, 5: 2, 6: 2}
MUD_DRIES_AFTER = 200
_SETTINGS = {"board": Option("board of Run, Mule, Run", "meadow", read_board, lambda layout: layout["name"])}


class Card(NamedTuple):
    """A bet on the first and the second mule to finish."""

    first: Colour
    second: Colour

    def __str__(self) -> str:
        return f"{self.first}>{self.second}"

    def points(self, first: Colour, second: Colour) -> int:
        """What the card scores if the race ends like this."""
        if self == (second, first):
            return 2
        return 3 * (self.first == first) + (self.second == second)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Move(Event):
    """`mule` steps onto the space `to`."""

    mule: Colour
    to: Space


class Stop(Enum):
    """Why a chain ended."""

    OWN_COLOUR = "the arrow has the colour of the mule that just moved"
    FINISHED_COLOUR = "the arrow's mule has finished"
    BLOCKED = "the way is blocked"
    GAME_OVER = "a second mule has finished"


CARDS = tuple(Card(*pair) for pair in permutations(MULES, 2))

# Inside the engine a mule is its index in MULES, a card its index in CARDS and a space its number.
# The code of a move is 4 * space + mule.
_SPACES = {space.number: space for row in range(MAX_ROWS) for space in spaces_in(row)}
_MOVES = {
    4 * number + index: Move(4 * number + index, f"{mule} to {space}", mule, space)
    for number, space in _SPACES.items()
    for index, mule in enumerate(MULES)
}
_CARD_NUMBERS = {str(card): number for number, card in enumerate(CARDS)}
_POINTS = {(MULES.index(a), MULES.index(b)): [card.points(a, b) for card in CARDS] for a, b in CARDS}
_WHITE = -1
_FINISHED = 4 * MAX_ROWS
"""Where a mule on the podium stands: beyond every row, so never in last place."""


class Knowledge(Struct, frozen=True, array_like=True, gc=False):
    """What one seat knows, in the engine's own terms."""

    spaces: tuple[int, ...]
    podium: tuple[int, ...] = ()
    turns: int = 0
    white_side: int | None = None
    hand: tuple[int, ...] = ()


class _Public:
    """What everybody at the table sees."""

    rules: RunMuleRun
    turns: int
    """How many turns are complete."""
    _spaces: Sequence[int]
    _podium: tuple[int, ...]
    _white_side: int | None
    """Where the white arrow points, while a player chooses among the mules in last place."""

    @property
    def board(self) -> Board:
        return self.rules.board

    @property
    def positions(self) -> dict[Colour, Space]:
        """The space of every mule that is still racing."""
        return {mule: _SPACES[at] for mule, at in zip(MULES, self._spaces, strict=True) if at != _FINISHED}

    @property
    def podium(self) -> tuple[Colour, ...]:
        """The mules that have finished, in order."""
        return tuple([MULES[mule] for mule in self._podium])

    @property
    def at_white_arrow(self) -> bool:
        """Whether the move to make is the choice among mules in last place."""
        return self._white_side is not None

    def _moves(self) -> list[Move]:
        spaces = self._spaces
        if self._white_side is not None:
            return self._last_place_moves(self._white_side)
        dry = self._podium or self.turns >= MUD_DRIES_AFTER
        red, yellow, blue, green = self.rules.forward_moves if dry else self.rules.all_moves
        a, b, c, d = spaces
        return [move for to, move in red[a] + yellow[b] + blue[c] + green[d] if to not in spaces]

    def _last_place_moves(self, side: int) -> list[Move]:
        spaces, ahead = self._spaces, self.rules.ahead[side]
        row = min(spaces) >> 2
        return [
            _MOVES[4 * ahead[at] + mule] for mule, at in enumerate(spaces) if at >> 2 == row and ahead[at] not in spaces
        ]


class RunMuleRunState(_Public, State):
    game = NAME
    printed = ("to_move", "turns", "positions", "podium", "at_white_arrow", "hands")
    rules: RunMuleRun
    _spaces: list[int]

    def __init__(self, rules: RunMuleRun, known: Knowledge, codes: list[int], hands: Sequence[tuple[int, ...]]) -> None:
        self.rules = rules
        self.seats = rules.seats
        self.codes = codes
        self._hands = hands
        self._spaces, self._podium = list(known.spaces), known.podium
        self.turns, self._white_side = known.turns, known.white_side
        self._chain: list[int] = []
        self.stop: Stop | None = None
        """Why the last event's chain ended. None while it waits for a choice."""
        self._offer_moves()

    @property
    def position(self) -> tuple[object, ...]:
        # A hand's order, which differs between a deal and a guess at it, is no part of the position.
        return tuple(self._spaces), self._podium, self.turns, self._white_side, *map(frozenset, self._hands)

    def known_to(self, seat: int) -> Knowledge:
        return Knowledge(tuple(self._spaces), self._podium, self.turns, self._white_side, self._hands[seat])

    def copy(self) -> Self:
        twin = type(self)(self.rules, self.known_to(0), self.codes.copy(), self._hands)
        twin._chain, twin.stop = self._chain, self.stop
        return twin

    @property
    def hands(self) -> list[tuple[Card, ...]]:
        return [tuple(CARDS[card] for card in hand) for hand in self._hands]

    @property
    def chain(self) -> list[Move]:
        """Every step of the last event, the opening one included."""
        return [_MOVES[code] for code in self._chain]

    @property
    def scores(self) -> list[int]:
        if not self.is_over:
            return [0] * self.seats
        points = _POINTS[self._podium[0], self._podium[1]].__getitem__
        return [max(map(points, hand)) for hand in self._hands]

    def apply(self, event: Event) -> None:
        if event not in self.legal_moves:
            raise self._refuse(event)
        self.codes.append(event.code)
        self._white_side = None
        self.stop = self._run_chain(event.code & 3, event.code >> 2)
        if self.stop:
            self.turns += 1
        self._offer_moves()

    def _run_chain(self, mule: int, to: int) -> Stop | None:
        spaces, rules = self._spaces, self.rules
        arrows, ahead, goal = rules.arrows, rules.ahead, rules.goal
        chain = self._chain = []
        while True:
            chain.append(4 * to + mule)
            if to < goal:
                spaces[mule] = to
            else:
                spaces[mule] = _FINISHED
                self._podium = (*self._podium, mule)
                if len(self._podium) == 2:
                    return Stop.GAME_OVER
            colour, side = arrows[to]
            if colour == _WHITE:
                moves = self._last_place_moves(side)
                if not moves:
                    return Stop.BLOCKED
                if len(moves) > 1:
                    self._white_side = side
                    return None
                to, mule = divmod(moves[0].code, 4)
            elif colour == mule:
                return Stop.OWN_COLOUR
            elif spaces[colour] == _FINISHED:
                return Stop.FINISHED_COLOUR
            else:
                mule, to = colour, ahead[side][spaces[colour]]
                if to in spaces:
                    return Stop.BLOCKED

    def _offer_moves(self) -> None:
        self.is_over = len(self._podium) == 2
        if self.is_over:
            self.to_move, self.legal_moves = None, ()
        else:
            self.to_move, self.legal_moves = self.turns % self.seats, tuple(self._moves())


class RunMuleRunView(_Public, View):
    game = NAME
    rules: RunMuleRun
    legal_moves: list[Move]

    @property
    def hand(self) -> tuple[Card, ...]:
        """This seat's own cards."""
        return tuple([CARDS[card] for card in self._hand])

    def sample(self) -> RunMuleRunState:
        unseen = [card for card in range(len(CARDS)) if card not in self._hand]
        hands = self.rules.share_out(shuffled(unseen, random.random), self.seats - 1)
        hands.insert(self.seat, self._hand)
        return RunMuleRunState(self.rules, self._known, self._codes[: self._seen], hands)

    def _look(self, known: Knowledge) -> None:
        self._spaces, self._podium, self._hand = known.spaces, known.podium, known.hand
        self.turns, self._white_side = known.turns, known.white_side
        my_turn = self.turns % self.seats == self.seat and len(self._podium) < 2
        self.legal_moves = self._moves() if my_turn else []


class RunMuleRun(Rules):
    name = NAME
    title = "Run, Mule, Run"
    table_sizes = range(2, 7)
    possible_scores = range(5)
    one_winner = False
    settings = _SETTINGS
    events = _MOVES
    view = RunMuleRunView
    knowledge = Knowledge

    def __init__(self, seats: int, options: Mapping[str, Any]) -> None:
        super().__init__(seats, options)
        board = self.board = Board(options["board"])
        # The board again, as tables by space number.
        self.goal = 4 * board.goal_row
        self.arrows = {
            space.number: (_WHITE if colour is None else MULES.index(colour), side)
            for space, (colour, side) in board.arrows.items()
        }
        course = [space for row in range(board.goal_row) for space in spaces_in(row)]
        self.ahead = [{space.number: space.step(side).number for space in course} for side in (LEFT, RIGHT)]
        forward = {at: [left, self.ahead[RIGHT][at]] for at, left in self.ahead[LEFT].items()}
        in_mud = {
            space.number: [*forward[space.number], space.step(LEFT, -1).number, space.step(RIGHT, -1).number]
            for space in course
            if board.is_mud(space)
        }
        self.forward_moves = _move_tables(forward)
        self.all_moves = _move_tables(forward | in_mud)

    def deal(self, draw: Draw) -> dict[str, Any]:
        return {
            "start": [mule.value for mule in shuffled(MULES, draw)],
            "hands": [list(hand) for hand in self.share_out(shuffled(_CARD_NUMBERS, draw), self.seats)],
        }

    def share_out(self, cards: Sequence[Any], players: int) -> list[tuple[Any, ...]]:
        size = HAND_SIZE[self.seats]
        return [tuple(sorted(cards[at : at + size])) for at in range(0, players * size, size)]

    def start(self, deal: Mapping[str, Any]) -> RunMuleRunState:
        spaces = tuple([deal["start"].index(mule) for mule in MULES])
        hands = [tuple([_CARD_NUMBERS[card] for card in hand]) for hand in deal["hands"]]
        return RunMuleRunState(self, Knowledge(spaces), [], hands)

    def story(self, start: State, names: Sequence[str]) -> Story:
        from mules_league.games.run_mule_run.drawing import RunMuleRunStory

        return RunMuleRunStory(start, names)


def _move_tables(targets: Mapping[int, Sequence[int]]) -> list[dict[int, list[tuple[int, Move]]]]:
    """For each mule and space: where the mule can step if the way is free, and by which move."""
    return [
        {_FINISHED: []} | {at: [(to, _MOVES[4 * to + mule]) for to in tos] for at, tos in targets.items()}
        for mule in range(len(MULES))
    ]
