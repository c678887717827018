"""A game as a series of frames. The terminal and the site show the same ones, and know no rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rich.text import Text

from mules_league.games.protocol import Colour, Event, State
from mules_league.games.record import Forfeit, Record, ends_early, result_in_words
from mules_league.text import printable

STYLES = {
    Colour.RED: "red",
    Colour.ORANGE: "dark_orange",
    Colour.YELLOW: "yellow",
    Colour.GREEN: "green",
    Colour.BLUE: "dodger_blue2",
    Colour.PURPLE: "medium_orchid",
}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


@dataclass(frozen=True)
class Frame:
    caption: str
    pieces: Mapping[Colour, Any] = field(default_factory=dict)
    """Where each piece that is still out stands, in the game's own terms."""
    arrived: tuple[Colour, ...] = ()
    """The podium, or the pieces that are home."""
    moved: tuple[Colour, ...] = ()
    dice: tuple[Colour, ...] = ()
    in_hand: int = 0
    status: str = ""
    seat: int | None = None
    """Whose turn this is part of."""
    opens_turn: bool = True
    picture: str = ""
    """The board as plain text, for a game that has no scene."""
    thrown: tuple[Colour, ...] = ()
    """Those of the dice that have just been thrown."""
    cause: Any = None
    """The place on the board that made a piece move, in the game's own terms."""
    gone: tuple[int, ...] = ()
    """The seats that have forfeited."""


class Mark(NamedTuple):
    """One thing on a drawn board. The course runs along x."""

    x: int
    y: int
    kind: str
    """`space`, `label`, or one of these with further CSS classes."""
    text: str = ""
    angle: int | None = None
    """Where a space's arrow points, in degrees."""


@dataclass
class Scene:
    width: int
    height: int
    marks: list[Mark] = field(default_factory=list)
    bands: list[tuple[int, int, str]] = field(default_factory=list)
    """Stretches of the course: from which x, how long, and of what kind."""
    pieces: dict[Colour, str] = field(default_factory=dict)
    """Each piece's kind: `mule` or `shepherd`."""


class Story:
    """Follows one game on a state of its own.

    As it is, it names each event and prints the state, secrets and all. A game's subclass can tell and draw more.
    """

    goal = ""
    """How to win, and what a turn is, for somebody who has never played."""
    legend = ""
    """What explains the board in a terminal; `guide` does so for the scene."""
    guide = ""
    arrivals = ""
    """What the game calls the pieces that have arrived."""
    holdings_are = ""
    secret = False
    """Whether a seat's holdings are hidden from the others."""
    state: State

    def __init__(self, state: State, names: Sequence[str]) -> None:
        self.state = state.copy()
        self.names = names
        self.frame = self._now("The game begins.")
        """The latest."""
        self._gone: tuple[int, ...] = ()

    def catch_up(self, codes: Sequence[int], forfeits: Sequence[Forfeit]) -> Iterator[Frame]:
        """The frames for the events and forfeits that have not been told yet."""
        while True:
            done = len(self.state.codes)
            for forfeit in forfeits[len(self._gone) :]:
                if forfeit.event == done:
                    self._gone += (forfeit.seat,)
                    then = "" if ends_early(self.state.seats, forfeits) else " A stand-in plays on at random."
                    told = self._now(f"{self.names[forfeit.seat]} forfeits ({forfeit.reason}).{then}")
                    yield replace(told, gone=self._gone)
            if done == len(codes):
                return
            for frame in self._tell(self.state.rules.events[codes[done]]):
                self.frame = replace(frame, gone=self._gone) if self._gone else frame
                yield self.frame

    def ending(self, record: Record) -> Frame:
        winners = [name for name, rank in zip(self.names, record.ranks, strict=True) if rank == 1]
        verdict = f"{winners[0]} wins." if len(winners) == 1 else f"{_listed(winners)} share first place."
        result = result_in_words(type(self.state.rules), self.names, record.ranks, record.scores, record.forfeits)
        caption = f"{verdict} Result: {result}"
        return replace(self._now(caption), status="Game over", gone=self._gone)

    def why(self, record: Record) -> str:
        """Why the winner won, once all of the game has been told."""
        gone = [self.names[forfeit.seat] for forfeit in record.forfeits]
        if len(gone) == self.state.seats:
            return "Everybody forfeited, so nobody is ahead."
        forfeited = f"{_listed(gone)} forfeited, and whoever forfeits comes last." if gone else ""
        winners = [seat for seat, rank in enumerate(record.ranks) if rank == 1]
        if not self.state.is_over:
            return forfeited
        if self.state.rules.one_winner and record.scores[winners[0]] < max(record.scores):
            stand_in = record.scores.index(max(record.scores))
            sentences = [self._why([stand_in]), f"But {forfeited}", "So the win goes to all who did not."]
        else:
            sentences = [self._why(winners), forfeited]
        return " ".join(filter(None, sentences))

    def frames(self, record: Record) -> list[Frame]:
        return [self.frame, *self.catch_up(record.codes, record.forfeits), self.ending(record)]

    def holdings(self, seat: int) -> Sequence[Sequence[Colour]]:
        """What the seat plays for: its mule, or its cards."""
        return ()

    def colour_of(self, seat: int) -> Colour | None:
        """That of the seat's own piece, if it has one."""
        return None

    def scoring_holding(self, seat: int) -> int | None:
        """Which of them gave the seat its score, once the game is over."""
        return None

    def holdings_text(self, seat: int) -> Text:
        return Text("  ").join(Text(">").join(map(coloured, holding)) for holding in self.holdings(seat))

    def text(self, frame: Frame) -> Text:
        """The board for a terminal, at most 80 columns wide."""
        return Text(frame.picture)

    def scene(self) -> Scene | None:
        """The board for a web page, which without one shows each frame's `picture`."""
        return None

    def points(self, frame: Frame) -> dict[Colour, tuple[int, int]]:
        """Where in the scene each piece stands."""
        return {}

    def cause_at(self, frame: Frame) -> tuple[int, int] | None:
        """Where in the scene the frame's `cause` is."""
        return None

    def _mover(self, seat: int) -> str:
        return f"{self.names[seat]}'s stand-in" if seat in self._gone else self.names[seat]

    def _why(self, winners: Sequence[int]) -> str:
        """What in the final position gave these seats the best score of those still playing."""
        if self.state.rules.one_winner:
            return ""
        return f"The highest score wins: {self.state.scores[winners[0]]}, by {_listed(map(self._mover, winners))}."

    def _now(self, caption: str) -> Frame:
        return Frame(caption, picture=printable(str(self.state)))

    def _tell(self, event: Event) -> list[Frame]:
        """Apply the event, and describe it."""
        seat = self.state.to_move
        self.state.apply(event)
        caption = f"{event}." if seat is None else f"{self._mover(seat)}: {event}."
        return [replace(self._now(caption), seat=seat)]


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def coloured(colour: Colour) -> Text:
    return Text(colour, STYLES[colour])


def token(colour: Colour, brackets: str = "[]") -> Text:
    return Text(f"{brackets[0]}{colour[0].upper()}{brackets[1]}", f"bold reverse {STYLES[colour]}")
