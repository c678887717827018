"""The geometry of the charts, in percent of their width and height."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor, log10

from mules_league.ratings.skill import Z95
from mules_league.reports.profile import RatingPoint

_MOST_POINTS = 120
_SETTLING = 0.05
"""The first part of a chart, whose wild swings may run off its scale."""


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
    band: str
    """The outline of the 95% interval."""


@dataclass
class Chart:
    lines: list[Line]
    scale: Scale
    start: str
    end: str


def chart_of(curves: Mapping[str, Sequence[RatingPoint]], *, by_day: bool) -> Chart | None:
    """Mu over time: by the calendar if the games are spread over days, and else by their numbers."""
    curves = {label: _thinned(curve) for label, curve in curves.items() if len(curve) > 1}
    points = [point for curve in curves.values() for point in curve]
    if not points:
        return None
    by_day = by_day and len({point.day for point in points}) > 2

    def time(point: RatingPoint) -> int:
        return date.fromisoformat(point.day).toordinal() if by_day else point.match

    first, last = min(points, key=time), max(points, key=time)

    def across(point: RatingPoint) -> float:
        return (time(point) - time(first)) / (time(last) - time(first) or 1)

    reach = Z95 if len(curves) == 1 else 0
    settled = [point for point in points if across(point) >= _SETTLING or len(points) < 40]
    scale = Scale(point.mu + side * reach * point.sigma for point in settled for side in (-1, 1))

    def path(curve: Iterable[RatingPoint], sigmas: float) -> str:
        return " ".join(f"{100 * across(p):.1f},{100 - scale.at(p.mu + sigmas * p.sigma):.1f}" for p in curve)

    lines = [
        Line(label, path(curve, 0), f"{path(curve, reach)} {path(reversed(curve), -reach)}" if reach else "")
        for label, curve in curves.items()
    ]
    start, end = (point.day if by_day else f"match {point.match:,}, {point.day}" for point in (first, last))
    return Chart(lines, scale, start, end)


def _thinned(curve: Sequence[RatingPoint]) -> list[RatingPoint]:
    return list(curve[:: -ceil(len(curve) / _MOST_POINTS)][::-1])
