"""Playing a game in the terminal, and watching one again."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from textwrap import fill

from rich.columns import Columns
from rich.console import Console
from rich.text import Text

from mules_league.cli import output
from mules_league.club.sitting import GameUnderWay
from mules_league.games import Event, View
from mules_league.games.record import Record
from mules_league.games.story import Frame, Story
from mules_league.reports.replay import Replay
from mules_league.text import printable

WIDTH = 80


class Quit(Exception):
    pass


class _Screen:
    def __init__(self, story: Story) -> None:
        self.story = story
        self.console: Console = output.console()
        self.console.width = min(self.console.width, WIDTH)

    def introduce(self, heading: str, *, secrets: bool) -> None:
        self.console.print(Text(heading, "bold"))
        self.seats(holdings=secrets or not self.story.secret)
        self.console.print(Text(self.story.legend, "dim"))

    def seats(self, *, holdings: bool) -> None:
        for seat, name in enumerate(self.story.names):
            held = Text(": ") + self.story.holdings_text(seat) if holdings and self.story.holdings(seat) else ""
            self.console.print(Text.assemble(f"Seat {seat}, {name}", held))

    def tell(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            first = "" if frame.opens_turn else "  "
            self.console.print(fill(frame.caption, self.console.width, initial_indent=first, subsequent_indent="  "))

    def draw(self, frame: Frame) -> None:
        self.console.print(Text.assemble("\n", self.story.text(frame), "\n"))

    def paragraph(self, text: str) -> None:
        if text:
            self.console.print(fill(text, self.console.width))

    def explain(self, record: Record) -> None:
        self.paragraph(self.story.why(record))
        for forfeit in record.forfeits:
            self.console.print(Text(f"Why {self.story.names[forfeit.seat]} forfeited: {printable(forfeit.detail)}"))

    def ask(self, prompt: str) -> str:
        try:
            answer = self.console.input(Text(prompt, "bold")).strip().lower()
        except EOFError:
            answer = "q"
        except UnicodeDecodeError:
            answer = ""
        if answer in ("q", "quit"):
            self.console.print()
            raise Quit
        return answer


def show_replay(replay: Replay, step: bool) -> None:
    screen = _Screen(replay.story)
    screen.introduce(replay.heading, secrets=True)
    *frames, ending = replay.frames
    with suppress(Quit):
        for frame, event, following in zip(frames, replay.events, replay.frames[1:], strict=False):
            screen.tell([frame if event is None else replace(frame, caption=f"[{event}] {frame.caption}")])
            if following.opens_turn:
                screen.draw(frame)
                if step:
                    screen.ask("Enter for the next turn, q to stop: ")
        screen.console.print(Text(ending.caption, "bold"))
        screen.explain(replay.record)


class Keyboard:
    """All the people at the table share it."""

    def watch(self, game: GameUnderWay) -> None:
        if game.record is None:
            self._game, self._screen = game, _Screen(game.state.rules.story(game.state, game.labels))
            self._hide = game.people > 1 and self._screen.story.secret
            self._screen.introduce(game.state.rules.title, secrets=False)
            self._screen.paragraph(self._screen.story.goal)
            return
        screen = self._screen
        screen.tell(screen.story.catch_up(game.record.codes, game.forfeits))
        ending = screen.story.ending(game.record)
        screen.draw(ending)
        screen.seats(holdings=True)
        screen.console.print(Text(ending.caption, "bold"))
        screen.explain(game.record)

    def choose(self, view: View) -> Event:
        screen, story, seat, state = self._screen, self._screen.story, view.seat, self._game.state
        screen.tell(story.catch_up(state.codes, self._game.forfeits))
        if self._hide:
            screen.ask(f"{story.names[seat]}, press Enter when only you can see the screen: ")
        screen.draw(story.frame)
        held = Text(f", {story.holdings_are}: ") + story.holdings_text(seat) if story.holdings(seat) else ""
        screen.console.print(Text.assemble(story.names[seat], held))
        moves = {str(number): move for number, move in enumerate(state.legal_moves, 1)}
        screen.console.print(Columns([Text(f"{number:>2}) {move}") for number, move in moves.items()], padding=(0, 2)))
        moves |= {str(move): move for move in state.legal_moves}
        while (answer := screen.ask(f"Your move (1-{len(state.legal_moves)}, ? for help, q to leave): ")) not in moves:
            if answer in ("?", "h", "help", "rules") and story.goal:
                screen.paragraph(story.goal)
                screen.console.print(Text(story.legend, "dim"))
            else:
                screen.console.print(f"Type a number from 1 to {len(state.legal_moves)}.")
        if self._hide and screen.console.is_terminal:
            screen.console.file.write("\x1b[H\x1b[2J\x1b[3J")  # the scrollback holds the cards too
        screen.console.print()
        return moves[answer]
