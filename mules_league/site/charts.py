"""The geometry of the charts, in percent of their width and height."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from math import ceil, floor, log10

from mules_league.reports.profile import RatingPoint

_MOST_POINTS = 120
_Moment = tuple[float, RatingPoint]


class Scale:
    """Round numbers that span some values."""

    def __init__(self, values: Iterable[float], steps: int = 5) -> None:
        spread = sorted(values)
        rough = max(spread[-1] - spread[0], 1) / steps
        step = min(s for s in (10 ** floor(log10(rough)) * m for m in (1, 2, 5, 10)) if s >= rough)
        first = floor(spread[0] / step)
        self.ticks: list[float] = [
            round(n * step, 6) for n in range(first, max(first + 1, ceil(spread[-1] / step)) + 1)
        ]

    def at(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


@dataclass
class Line:
    label: str
    points: str


@dataclass
class Chart:
    lines: list[Line]
    scale: Scale
    start: list[str]
    end: list[str]
    """Their labels, in parts between which a line may break."""


def chart_of(curves: Mapping[str, Sequence[RatingPoint]]) -> Chart | None:
    """Ratings over time: people's by the calendar, or bots' by tournament."""
    timed = {label: _thinned(list(_timed(curve))) for label, curve in curves.items() if len(curve) > 1}
    moments = sorted((moment for curve in timed.values() for moment in curve), key=lambda moment: moment[0])
    if not moments:
        return None
    (start, first), (end, last) = moments[0], moments[-1]
    scale = Scale(point.rating for _, point in moments)

    def place(time: float, point: RatingPoint) -> str:
        return f"{100 * (time - start) / (end - start):.1f},{100 - scale.at(point.rating):.1f}"

    lines = [Line(label, " ".join(place(*moment) for moment in curve)) for label, curve in timed.items()]
    return Chart(lines, scale, _when(first), _when(last))


def _timed(curve: Sequence[RatingPoint]) -> Iterator[_Moment]:
    """A person's games of one day are spread over it."""
    for day, points in groupby(curve, key=lambda point: point.day):
        of_the_day = list(points)
        for number, point in enumerate(of_the_day, 1):
            yield point.tournament or date.fromisoformat(day).toordinal() + number / len(of_the_day), point


def _when(point: RatingPoint) -> list[str]:
    return [f"tournament {point.tournament},", point.day] if point.tournament else [point.day]


def _thinned(curve: list[_Moment]) -> list[_Moment]:
    return curve[:: -ceil(len(curve) / _MOST_POINTS)][::-1]
