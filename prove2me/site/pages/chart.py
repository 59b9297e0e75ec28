"""A campaign's timeline as points and a line of records. The template draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from campaigns.entries import Timeline
from campaigns.models import Entry

WIDTH, HEIGHT = 720, 280
LEFT, RIGHT, TOP, BOTTOM = 20, 20, 36, 36
# Positive values that differ by more than this factor get a logarithmic scale.
WIDE_RANGE = 100
LONGEST_LABEL = 11


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    entry: Entry


@dataclass(frozen=True)
class Chart:
    points: Sequence[Point]
    records: str
    """An SVG path that steps from each best proved value to the next."""
    levels: Sequence[tuple[float, str]]
    dates: Sequence[tuple[float, datetime]]
    is_logarithmic: bool
    width, height, left, right, floor = WIDTH, HEIGHT, LEFT, WIDTH - RIGHT, HEIGHT - 8


def draw_chart(timeline: Timeline) -> Chart | None:
    entries = timeline.entries
    if not entries:
        return None
    values = [Decimal(entry.value) for entry in entries]
    is_logarithmic = min(values) > 0 and max(values) > WIDE_RANGE * min(values)
    xs = _spread([Decimal(entry.recorded_at.timestamp()) for entry in entries], LEFT + 12, WIDTH - RIGHT - 12)
    ys = _spread([value.log10() for value in values] if is_logarithmic else values, HEIGHT - BOTTOM, TOP)
    points = {entry.pk: Point(x, y, entry) for x, y, entry in zip(xs, ys, entries, strict=True)}
    steps = [points[entry.pk] for entry in timeline.records]
    line = "".join(f"H{each.x} V{each.y} " for each in steps[1:])
    extremes = (values.index(min(values)), values.index(max(values)))
    return Chart(
        list(points.values()),
        f"M{steps[0].x} {steps[0].y} {line}H{WIDTH - RIGHT}" if steps else "",
        list({ys[index]: _label(values[index]) for index in extremes}.items()),
        list({xs[index]: entries[index].recorded_at for index in (0, -1)}.items()),
        is_logarithmic,
    )


def _spread(numbers: Sequence[Decimal], start: float, end: float) -> list[float]:
    low, span = min(numbers), max(numbers) - min(numbers)
    return [round(start + (end - start) * (float((each - low) / span) if span else 0.5), 1) for each in numbers]


def _label(value: Decimal) -> str:
    return f"{value:f}" if len(f"{value:f}") <= LONGEST_LABEL else f"≈{value:.4g}"
