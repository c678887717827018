"""Telling and drawing Run, Mule, Run. The race runs from left to right, with lane a at the top."""

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from mules_league.games.protocol import Colour, Event
from mules_league.games.run_mule_run.board import LANES, LEFT, Space, spaces_in
from mules_league.games.run_mule_run.rules import MUD_DRIES_AFTER, MULES, Card, RunMuleRunState, Stop
from mules_league.games.story import ORDINALS, STYLES, Frame, Mark, Scene, Story, coloured, token
from mules_league.text import counted

_RIGHT = ("nothing right", "the second right", "the two swapped", "the first right", "both places right")
_ROWS_A_LINE = 25
_ROW, _LANE, _MARGIN = 30, 44, 58


class RunMuleRunStory(Story):
    goal = (
        "How to win: steer the race so that it ends as one of your secret cards says. The mules belong to nobody, "
        "and the second to reach the goal ends the game. Your best card counts: 4 points for both places right, 3 "
        "for only the first, 2 for the right two mules swapped, and 1 for only the second. The most points win. On "
        "your turn, step any mule forward; one in the mud may step back instead, until a mule has finished."
    )
    legend = (
        "[R] is the red mule. Landing on r↑ or r↓ moves red on, up or down the screen;\n"
        "w moves the last mule. The card red>blue bets on red first and blue second."
    )
    guide = (
        "An arrow moves the mule of its letter, and W moves the last; a ring marks the arrow that acts. Brown is mud. "
        "Cards bet on first and second, and at the end a frame marks the one that scores."
    )
    holdings_are = "your cards"
    arrivals = "Podium"
    secret = True
    state: RunMuleRunState

    def holdings(self, seat: int) -> Sequence[Sequence[Colour]]:
        return self.state.hands[seat]

    def scoring_holding(self, seat: int) -> int | None:
        if not self.state.is_over or seat in self._gone:
            return None
        points, card = self._best_card(seat)
        return self.state.hands[seat].index(card) if points else None

    def _best_card(self, seat: int) -> tuple[int, Card]:
        return max((card.points(*self.state.podium[:2]), card) for card in self.state.hands[seat])

    def _now(self, caption: str) -> Frame:
        status = f"Turn {self.state.turns + 1}"
        if self.state.turns >= MUD_DRIES_AFTER:
            status += ", and the mud has dried"
        return Frame(caption, self.state.positions, self.state.podium, status=status)

    def _tell(self, event: Event) -> list[Frame]:
        state, frames = self.state, []
        frame = replace(self._now(""), seat=state.to_move, opens_turn=not state.at_white_arrow)
        if state.at_white_arrow:
            frame = replace(frame, cause=state.chain[-1].to)
        cause = f"{self._mover(state.to_move or 0)} {'chooses to move' if state.at_white_arrow else 'moves'}"
        state.apply(event)
        for step in state.chain:
            pieces, arrived = {**frame.pieces, step.mule: step.to}, frame.arrived
            caption = f"{cause} {step.mule}{' back' * (step.to.row < frame.pieces[step.mule].row)} to {step.to}."
            if step.to.row == state.board.goal_row:
                caption += f" {step.mule.title()} finishes {ORDINALS[len(arrived)]}!"
                del pieces[step.mule]
                arrived += (step.mule,)
            frames.append(replace(frame, caption=caption, pieces=pieces, arrived=arrived, moved=(step.mule,)))
            frame = replace(frames[-1], opens_turn=False, cause=step.to)
            cause = f"The {state.board.arrows[step.to].colour or 'white'} arrow on {step.to} moves"
        if state.stop is not Stop.GAME_OVER:
            end = f"The chain stops: {state.stop.value}." if state.stop else "A white arrow, and mules tie for last."
            frames[-1] = replace(frames[-1], caption=f"{frames[-1].caption} {end}")
        return frames

    def _why(self, winners: Sequence[int]) -> str:
        first, second = self.state.podium[:2]
        sentences = [f"{first.title()} came first and {second} second."]
        for seat in winners:
            points, card = self._best_card(seat)
            best = f"{self.names[seat]}'s best card, {card}, has {_RIGHT[points]}: {counted(points, 'point')}."
            sentences.append(best)
        return " ".join(sentences)

    def text(self, frame: Frame) -> Text:
        board, lines = self.state.board, []
        standing = {space: mule for mule, space in frame.pieces.items()}
        for first in range(0, board.goal_row + 1, _ROWS_A_LINE):
            rows = range(first, min(first + _ROWS_A_LINE, board.goal_row + 1))
            lines.append(Text("  " + "".join(f"{row:^3}" for row in rows), "dim"))
            for lane, letter in enumerate(LANES):
                cells = [self._cell(Space(row, lane), standing) for row in rows]
                lines.append(Text.assemble((f"{letter} ", "dim"), *cells))
            ground = [
                "goal" if row == board.goal_row else "~~~" if row >= board.mud_from_row else "   " for row in rows
            ]
            lines.append(Text("  " + "".join(ground).replace("~~~~~~", "~mud~~", 1), "dim"))
        if frame.arrived:
            lines.append(Text("Podium: ") + Text(", ").join(map(coloured, frame.arrived)))
        return Text("\n").join(lines)

    def _cell(self, space: Space, standing: dict[Space, Colour]) -> Text:
        if space in standing:
            return token(standing[space])
        arrow = self.state.board.arrows.get(space)
        if arrow is None:
            return Text(" · " if space in spaces_in(0) else "   ", "dim")
        style = STYLES[arrow.colour] if arrow.colour else ""
        return Text(f" {(arrow.colour or 'white')[0]}{'↑' if arrow.side == LEFT else '↓'}", style)

    def scene(self) -> Scene:
        board = self.state.board
        goal_x, _ = _point(Space(board.goal_row, 0))
        scene = Scene(goal_x + 108, _point(Space(0, 6))[1] + 30, pieces=dict.fromkeys(MULES, "mule"))
        mud_x = _point(Space(min(board.mud_from_row, board.goal_row), 0))[0] - _ROW // 2
        scene.bands = [(mud_x, goal_x - _ROW // 2 - mud_x, "mud"), (goal_x - _ROW // 2, _ROW + 8, "goal")]
        scene.marks += [Mark(14, _point(Space(0, lane))[1], "label", letter) for lane, letter in enumerate(LANES)]
        for row in range(board.goal_row + 1):
            scene.marks.append(Mark(_point(Space(row, 0))[0], 14, "label", str(row)))
            for space in spaces_in(row):
                if arrow := board.arrows.get(space):
                    colour, angle = arrow.colour or "white", -56 if arrow.side == LEFT else 56
                    scene.marks.append(Mark(*_point(space), f"space {colour}", colour[0].upper(), angle))
                else:
                    scene.marks.append(Mark(*_point(space), "space white"))
        for place, label in enumerate(("1st", "2nd")):
            x, y = self._podium(place)
            scene.marks += [Mark(x, y, "space white"), Mark(x, y - 44, "label", label)]
        return scene

    def points(self, frame: Frame) -> dict[Colour, tuple[int, int]]:
        racing = {mule: _point(space) for mule, space in frame.pieces.items()}
        return racing | {mule: self._podium(place) for place, mule in enumerate(frame.arrived)}

    def cause_at(self, frame: Frame) -> tuple[int, int] | None:
        return _point(frame.cause) if frame.cause else None

    def _podium(self, place: int) -> tuple[int, int]:
        x, y = _point(Space(self.state.board.goal_row, 2 + 3 * place))
        return x + 68, y


def _point(space: Space) -> tuple[int, int]:
    return _MARGIN + space.row * _ROW, _MARGIN + space.lane * _LANE
