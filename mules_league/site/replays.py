"""A replay's page: its frames as data for the script, and the chance to win along them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from mules_league.games.analysis import ByModel, decisions_of, states_of, win_of
from mules_league.games.record import shown_scores
from mules_league.games.story import Frame, Story
from mules_league.reports.analysis import LEAST_LOSS, WORST_MOVES
from mules_league.reports.replay import Replay
from mules_league.site.templating import isolated, render

if TYPE_CHECKING:
    from mules_league.site.pages import Site

_MARK_WIDTH, _MARK_HEIGHT = 8, 18
"""In percent of the graph, on a phone."""


class CostlyMove(NamedTuple):
    step: int
    event: int
    seat: int
    move: str
    better: str
    loss: float


class Graph(NamedTuple):
    chances: list[list[int]]
    """By step and seat, in percent."""
    costly: list[CostlyMove]
    """The worst first."""

    def marks(self) -> list[tuple[float, int]]:
        """Where each costly move is marked, in percent: on the mover's line, or as near as it hides no other."""
        marks: list[tuple[float, int]] = []
        for move in self.costly:
            across, on_line = round(100 * move.step / (len(self.chances) - 1), 1), self.chances[move.step][move.seat]
            taken = [up for other, up in marks if abs(other - across) < _MARK_WIDTH]
            free = [up for up in range(101) if all(abs(up - other) >= _MARK_HEIGHT for other in taken)]
            marks.append((across, min(free, key=lambda up: abs(up - on_line), default=on_line)))
        return marks

    def line(self, seat: int) -> str:
        return " ".join(f"{step},{100 - by_seat[seat]}" for step, by_seat in enumerate(self.chances))


def replay_page(replay: Replay, site: Site | None) -> str:
    """Without a site, it stands alone."""
    story, graph = replay.story, _graph(replay)
    frames = [_frame(story, frame) for frame in replay.frames]
    if graph:
        frames = [frame | {"chances": chances} for frame, chances in zip(frames, graph.chances, strict=True)]
    changes = [
        {key: value for key, value in frame.items() if key not in before or value != before[key]}
        for before, frame in pairwise([{}, *frames])
    ]
    why = _in_reading_order(story.why(replay.record), story.names)
    pages = site.pages_of(replay.players) if site else {}
    shown = {"story": story, "scene": story.scene(), "graph": graph, "results": _results(replay)}
    return render("replay.html", site=site, replay=replay, changes=changes, why=why, pages=pages, **shown)


def _frame(story: Story, frame: Frame) -> dict[str, Any]:
    kept = list(frame.dice)
    for die in frame.thrown:
        kept.remove(die)
    return {
        "caption": _in_reading_order(frame.caption, story.names),
        "status": frame.status,
        "seat": frame.seat,
        "picture": frame.picture,
        "moved": frame.moved,
        "arrived": frame.arrived,
        "dice": [*kept, *frame.thrown, *[None] * frame.in_hand],
        "kept": len(kept),
        "cause": story.cause_at(frame),
        "gone": frame.gone,
    } | {str(piece): point for piece, point in story.points(frame).items()}


def _in_reading_order(text: str, names: Sequence[str]) -> str:
    if text.isascii():
        return text
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(any_name, lambda name: isolated(name[0]), text)


def _results(replay: Replay) -> list[str]:
    """By seat."""
    record = replay.record
    scores = shown_scores(type(replay.story.state.rules), record.scores, record.forfeits)
    first = "Won" if record.ranks.count(1) == 1 else "Tied for first"
    results = [first if rank == 1 else "Lost" for rank in record.ranks]
    for seat, score in enumerate(scores or ()):
        if score is not None:
            results[seat] += f": rank {record.ranks[seat]}, score {score}"
    for forfeit in record.forfeits:
        results[forfeit.seat] = f"Forfeited ({forfeit.reason})"
    return results


def _graph(replay: Replay) -> Graph | None:
    """Only by a game's own model: playouts would take seconds for each page."""
    rules, record = replay.story.state.rules, replay.record
    model = rules.luck_model()
    if model is None:
        return None
    judge, states = ByModel(model), states_of(rules, record)
    by_event = judge.chances(states)
    step_of = {event: step for step, event in enumerate(replay.events) if event is not None}

    chances, done = [], min(step_of, default=len(record.codes))
    for frame, event in zip(replay.frames[:-1], replay.events, strict=False):
        done = done if event is None else event + 1
        chances.append(_without(frame.gone, by_event[done]))
    chances.append([win_of(record.ranks, seat) for seat in range(rules.seats)])

    # Judging takes a call of the model, so only the largest drops are judged.
    told = [decision for decision in decisions_of(states, record) if decision.event in step_of]
    told.sort(key=lambda made: by_event[made.event + 1][made.seat] - by_event[made.event][made.seat])
    costly = [
        CostlyMove(step_of[made.event], made.event, made.seat, str(made.move), str(best), loss)
        for made in told[:WORST_MOVES]
        for best, loss in [judge.judge(made)]
        if loss >= LEAST_LOSS
    ]
    return Graph([[round(100 * chance) for chance in by_seat] for by_seat in chances], costly)


def _without(gone: Sequence[int], chances: list[float]) -> list[float]:
    """Whoever has forfeited is last, and the others share any win of the stand-in."""
    spare = sum(chances[seat] for seat in gone) / max(1, len(chances) - len(gone))
    return [0.0 if seat in gone else chance + spare for seat, chance in enumerate(chances)]
