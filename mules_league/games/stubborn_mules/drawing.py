"""Telling and drawing Stubborn Mules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from mules_league.games.protocol import Colour, Event
from mules_league.games.story import ORDINALS, STYLES, Frame, Mark, Scene, Story, coloured, token
from mules_league.games.stubborn_mules.rules import Home, Reroll, StubbornMulesState

_STEP, _MARGIN = 40, 34
_Y = {piece: 66 + 50 * lane for lane, piece in enumerate(Colour)}


class StubbornMulesStory(Story):
    goal = (
        "How to win: get your mule home last. All six pieces go out until one reaches the far end, and then all turn "
        "for home. If one mule is left out alone, with every shepherd home, its owner wins; if nobody owns it, "
        "whoever's mule came home later wins. But if all the mules get home while a shepherd is out, whoever's "
        "came home first wins. On your turn, throw at least one of the dice again; then all three count."
    )
    legend = "A colour on one die goes 1 forward, on two 1 back, and on three 3 forward."
    guide = f"{legend} Mules have ears, and shepherds are square. The dice that were just thrown have a frame."
    holdings_are = "your mule"
    arrivals = "Home"
    state: StubbornMulesState
    _roller = 0

    def holdings(self, seat: int) -> Sequence[Sequence[Colour]]:
        return [[self.state.mules[seat]]]

    def colour_of(self, seat: int) -> Colour:
        return self.state.mules[seat]

    def _now(self, caption: str) -> Frame:
        state = self.state
        out = {piece: field for piece, field in state.positions.items() if piece not in state.home}
        status = "Heading home" if state.homeward else "Heading out"
        return Frame(caption, out, state.home, dice=state.dice, in_hand=3 - len(state.dice), status=status)

    def _tell(self, event: Event) -> list[Frame]:
        state, before = self.state, self.state.copy()
        state.apply(event)
        if before.to_move is not None:
            self._roller = before.to_move
        name = self._mover(self._roller)
        if isinstance(event, Reroll):
            return [replace(self._now(f"{name} picks up {', '.join(event.dice)}."), seat=self._roller)]
        if isinstance(event, Home):
            sentences = [f"{name} calls {event.piece} home."]
        else:
            sentences = [f"The dice show {', '.join(state.dice)}."]
            sentences += [self._step(piece, before) for piece in dict.fromkeys(state.dice) if piece not in before.home]
        arrivals = state.home[len(before.home) :]
        sentences += [f"{piece.title()} is home {ORDINALS[state.home.index(piece)]}." for piece in arrivals]
        if state.homeward and not before.homeward:
            sentences.append("Everyone turns for home.")
        moved = (*arrivals, *[piece for piece, at in state.positions.items() if at != before.positions[piece]])
        frame = self._now(" ".join(filter(None, sentences)))
        thrown = tuple((Counter(state.dice) - Counter(before.dice)).elements())
        return [replace(frame, moved=moved, thrown=thrown, seat=self._roller, opens_turn=not before.codes)]

    def _why(self, winners: Sequence[int]) -> str:
        state = self.state
        own, out = state.mules[winners[0]], [mule for mule in state.mules if mule not in state.home]
        who = f"{self._mover(winners[0])}, with {own}"
        if not out:
            return f"All the mules got home before the last shepherd, so the first player home wins: {who}."
        if out == [own]:
            return f"The last piece still out is a mule, so its owner wins: {who}."
        return f"The last piece out, {out[0]}, is nobody's mule, so the player whose mule came home later wins: {who}."

    def _step(self, piece: Colour, before: StubbornMulesState) -> str:
        was, now = before.positions[piece], self.state.positions[piece]
        if piece in self.state.home:
            return ""
        if piece in self.state.due:
            return f"{piece.title()} is due home."
        if was == now:
            return f"{piece.title()} stays on {now}."
        return f"{piece.title()} goes {'on' if (now < was) == before.homeward else 'back'} to {now}."

    def text(self, frame: Frame) -> Text:
        fields = range(self.state.track + 1)
        lines = [Text(frame.status.ljust(16) + "".join(f"{field:^3}" for field in fields), "dim")]
        for piece in Colour:
            kind = "mule" if piece in self.state.mules else "shepherd"
            line = Text(f"{piece} {kind}".ljust(16), STYLES[piece])
            if piece in frame.arrived:
                line.append(f"home {ORDINALS[frame.arrived.index(piece)]}")
            else:
                marker = token(piece, "[]" if kind == "mule" else "()")
                line += Text().join(marker if field == frame.pieces[piece] else Text(" · ", "dim") for field in fields)
            lines.append(line)
        dice = [*map(coloured, frame.dice), *[Text("?")] * frame.in_hand]
        return Text("\n").join([*lines, Text("Dice: ") + Text(", ").join(dice)])

    def scene(self) -> Scene:
        track = self.state.track
        scene = Scene(_x(track) + _MARGIN, _Y[Colour.PURPLE] + _MARGIN)
        scene.bands = [(_x(at) - _STEP // 2, _STEP, kind) for at, kind in ((-1, "goal"), (track, "turn"))]
        scene.marks.append(Mark(_x(-1), 20, "label small", "home"))
        for field in range(track + 1):
            scene.marks.append(Mark(_x(field), 20, "label", str(field)))
            scene.marks += [Mark(_x(field), _Y[piece], f"space {piece}") for piece in Colour]
        scene.pieces = {piece: "mule" if piece in self.state.mules else "shepherd" for piece in Colour}
        return scene

    def points(self, frame: Frame) -> dict[Colour, tuple[int, int]]:
        return {piece: (_x(frame.pieces.get(piece, -1)), _Y[piece]) for piece in Colour}


def _x(field: int) -> int:
    return _MARGIN + (field + 1) * _STEP
