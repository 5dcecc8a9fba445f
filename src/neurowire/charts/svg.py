"""Charts as SVG, in the small part of it that both browsers and Qt draw."""

import html
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.charts import colours
from neurowire.charts.chart import Chart, Series
from neurowire.charts.date_ticks import date_ticks
from neurowire.wording import in_two_lines, number_text, shortened, shortened_in_the_middle

FONTS = "Inter, Arial, sans-serif"
LETTER = 6.1  # pixels: about the width of one, at the size of the labels
_WIDE_LETTER = 1.15 * LETTER  # in a font whose letters are wider than usual
_KEY_LINE = 14
_MOST_KEYS = 40
_STRETCH = 40  # steps of a line
_THINNEST_BAR = 11.5  # with the gap to the next, so that their names do not touch
# Classes differ in shape as well as colour: the corners of each mark, around its centre.
_MARKS = (
    [(math.cos(turn), math.sin(turn)) for turn in np.arange(8) * math.pi / 4],
    [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    [(0, -1.2), (1.1, 0.8), (-1.1, 0.8)],
    [(0, -1.25), (1.1, 0), (0, 1.25), (-1.1, 0)],
    [(0, 1.2), (1.1, -0.8), (-1.1, -0.8)],
)


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = colours.MUTED, more: str = "") -> str:
    safe = html.escape(re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", words))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}" {more}>{safe}</text>'


def document(width: float, height: float, title: str, parts: list[str]) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    label = html.escape("".join(filter(str.isprintable, title)))
    style = f'font-family="{FONTS}" font-size="11"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style} role="img" aria-label="{label}">{"".join(parts)}</svg>'
    )


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float  # in pixels
    end: float

    @classmethod
    def around(cls, values: Array, start: float, end: float, margin: float = 0.04) -> "Axis":
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
        room = (high - low) * margin if high - low > 1e-9 * max(abs(low), 1e-20) else abs(low) / 10 or 1
        return cls(low - room, high + room, start, end)

    def __call__(self, values: Array | float) -> Array:
        return np.asarray(self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start))

    def ticks(self, apart: float) -> dict[float, str]:
        rough = (self.high - self.low) / max(1.6, abs(self.end - self.start) / apart)
        power = 10 ** math.floor(math.log10(rough))
        steps = [power * factor for factor in (0.2, 0.5, 1, 2, 2.5, 5, 10) if power * factor != 2.5]  # no half years
        widest = next(step for step in steps if step >= rough * 0.99)
        # One tick alone would give no scale.
        step = max(
            step for step in steps if step <= widest and math.floor(self.high / step) > math.ceil(self.low / step)
        )
        return {
            n * step: number_text(n * step, digits=7).replace(",", "" if self.high < 1e4 else ",")  # so for years too
            for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        }


class Drawing:
    def __init__(self, chart: Chart, width: float, height: float) -> None:
        self.chart = chart
        self._width = max(width, 120)
        self._height = max(height, 80)
        drawn = [edge for one in chart.series for edge in one.edges]
        xs, ys = (np.concatenate([[], *(getattr(one, side) for one in drawn)]) for side in "xy")
        is_long = _WIDE_LETTER * len(chart.up) > self._height
        self._up_lines = in_two_lines(chart.up) if is_long else [chart.up] if chart.up else []
        self._keys = _keys(
            chart, 4 + 14 * len(self._up_lines), self._width, max(2, int(self._height * 0.3 / _KEY_LINE))
        )
        top = 7 + max((key.y + 7 for key in self._keys), default=0)
        bottom = self._height - 34
        self._bars = min(len(chart.names), max(1, int((bottom - top) / _THINNEST_BAR)))  # that there is room for
        if chart.names:
            names = chart.names[: self._bars]
            most = int(self._width * 0.6 / _WIDE_LETTER)
            self._up_ticks = {float(place): _shortened_name(name, most) for place, name in enumerate(names)}
            self.up = Axis(-0.5, max(self._bars, (bottom - top) / 34) - 0.5, top, bottom)
        else:
            self.up = Axis.around(ys, bottom, top)
            self._up_ticks = self.up.ticks(30)
        left = 8 + 14 * len(self._up_lines) + _WIDE_LETTER * max(map(len, self._up_ticks.values()), default=0)
        self.across = Axis.around(np.append(xs, ([0] if chart.names else [])), left, self._width - 12)

    def svg(self) -> str:
        marks = (
            part for one in sorted(self.chart.series, key=lambda one: one.kind == "guide") for part in self._marks(one)
        )
        return document(self._width, self._height, self.chart.title, [*self._axes(), *marks, *self._legend()])

    def titled_svg(self) -> str:
        """With its title inside, where no page break can come between them."""
        title = shortened(self.chart.title, 30)
        head = [
            text(0, 22, title, "start", colours.INK, 'font-weight="600" font-size="12"'),
            text(self._width - 12, 22, shortened(self.chart.caption, 48 - len(title)), "end"),
        ]
        body = self.svg().partition(">")[2].removesuffix("</svg>")
        return document(self._width, self._height + 30, title, [*head, f'<g transform="translate(0 30)">{body}</g>'])

    def _axes(self) -> Iterator[str]:
        across = self.across
        up = self.up
        chart = self.chart
        top, bottom = sorted((up.start, up.end))
        for value, words in self._up_ticks.items():
            if not chart.names:
                yield f'<path d="M{across.start:.1f} {up(value):.1f}H{across.end:.1f}" stroke="{colours.IDLE}"/>'
            yield text(
                across.start - 5, float(up(value)) + 4, words, "end", colours.INK if chart.names else colours.MUTED
            )
        longest = max(map(len, across.ticks(50).values()), default=0)
        if chart.is_dated:
            ticks = date_ticks(across.low, across.high, (across.end - across.start) / 80, chart.months_apart)
        else:
            ticks = across.ticks(22 + LETTER * longest)
        for value, words in ticks.items():
            yield (
                f'<path d="M{across(value):.1f} {top}V{bottom}" '
                f'stroke="{colours.IDLE if value or not chart.names else colours.WIRE}"/>'
            )
            yield text(min(float(across(value)), self._width - LETTER * len(words) / 2), bottom + 14, words)
        name = shortened_in_the_middle(chart.across, int(self._width / _WIDE_LETTER))
        yield text(
            min((across.start + across.end) / 2, self._width - _WIDE_LETTER * len(name) / 2), self._height - 4, name
        )
        for line, words in enumerate(self._up_lines):
            name = shortened_in_the_middle(words, int(self._height / _WIDE_LETTER))
            middle = max((top + bottom) / 2, _WIDE_LETTER * len(name) / 2)
            yield text(-middle, 11 + 13 * line, name, more='transform="rotate(-90)"')
        if self._bars < len(chart.names):
            yield text(0, bottom + 14, f"+{len(chart.names) - self._bars} more", "start")

    def _marks(self, one: Series) -> Iterator[str]:
        if one.tops is not None:  # along the bottom, and back along the top
            one = replace(one, x=np.append(one.x, one.x[::-1]), y=np.append(one.y, one.tops[::-1]))
        good = np.isfinite(one.x) & np.isfinite(one.y)
        colour = _colour(one)
        xs = self.across(one.x[good]).tolist()
        ys = self.up(one.y[good]).tolist()
        if one.kind == "bars":
            zero = float(self.across(0))
            thick = 0.62 * float(self.up(1) - self.up(0))
            for x, y in zip(xs[: self._bars], ys, strict=False):
                fill = colour if one.colour is not None else colours.FOR if x > zero else colours.AGAINST
                yield (
                    f'<rect x="{min(x, zero):.1f}" y="{y - thick / 2:.1f}" width="{max(0.6, abs(x - zero)):.1f}" '
                    f'height="{thick:.1f}" rx="2" fill="{fill}"/>'
                )
        elif one.kind == "dots":
            many = sum(len(other.x) for other in self.chart.series if other.kind == "dots") > 150
            sizes = (
                np.full(len(xs), 2.4 if many else 3.8)
                if one.counts is None
                else 1.6 + 4.6 * np.sqrt(one.counts[good] / one.counts.max())
            )
            if shapes := "".join(map(_mark, xs, ys, sizes.tolist(), [one.colour or 0] * len(xs))):
                yield f'<path d="{shapes}" fill="{colour}" fill-opacity="{0.6 if many else 0.85}"/>'
        elif one.kind == "band":
            yield f'<polygon points="{_points(xs, ys)}" {_shading(one)}/>'
        else:
            yield from _line(one, xs, ys)

    def _legend(self) -> Iterator[str]:
        for key in self._keys:
            one = key.series
            if one and one.kind == "dots":
                yield f'<path d="{_mark(key.x + 6, key.y, 3.6, one.colour or 0)}" fill="{_colour(one)}"/>'
            elif one and one.kind == "bars":
                yield f'<rect x="{key.x + 2}" y="{key.y - 4}" width="9" height="8" fill="{_colour(one)}"/>'
            elif one and one.kind == "band":
                yield f'<rect x="{key.x - 1}" y="{key.y - 4}" width="12" height="8" {_shading(one)}/>'
            elif one:
                yield f'<path d="M{key.x - 2} {key.y}h13" {_stroke(one)}/>'
            yield text(key.x + 14, key.y + 4, key.name, "start")

    def places_at(self, x: float, y: float) -> Array:
        """Of the bar that is there, or of the dots that are near, the nearest first."""
        series = [one for one in self.chart.series if one.places is not None]
        distances = [np.hypot((self.across(one.x) - x) * (one.kind != "bars"), self.up(one.y) - y) for one in series]
        places = np.concatenate([[], *(one.places for one in series if one.places is not None)])
        apart = np.concatenate([[], *distances])
        order = np.argsort(apart)
        return np.asarray(places[order[apart[order] <= max(8, min(apart.min(initial=0), 16))]], int)


@dataclass(frozen=True)
class _PlacedKey:
    series: Series | None  # whose mark stands before the name
    name: str
    x: float
    y: float


def _keys(chart: Chart, left: float, width: float, most_lines: int) -> list[_PlacedKey]:
    """The legend. If it needs more lines than it may have, it ends by saying how many names are left."""
    named = [one for one in chart.series if one.name]
    for one in chart.series:
        if one.kind == "bars" and one.colour is None:
            named += [replace(one, name="raises it", colour=1), replace(one, name="lowers it", colour=0)]
    for count in range(min(len(named), _MOST_KEYS), 0, -1):
        entries: list[tuple[Series | None, str]] = [(one, shortened(one.name, 24)) for one in named[:count]]
        if count < len(named):
            entries.append((None, f"and {len(named) - count:,} more"))
        keys = list(_in_lines(entries, left, width))
        if keys[-1].y < most_lines * _KEY_LINE or count <= 3:
            return keys
    return []


def _in_lines(entries: list[tuple[Series | None, str]], left: float, width: float) -> Iterator[_PlacedKey]:
    x = left
    y = _KEY_LINE / 2
    for one, name in entries:
        needed = 14 + _WIDE_LETTER * len(name)
        if x > left and x + needed > width:
            x = left
            y += _KEY_LINE
        yield _PlacedKey(one, name, x, y)
        x += needed + 8


def _points(xs: list[float], ys: list[float]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))


def _line(one: Series, xs: list[float], ys: list[float]) -> Iterator[str]:
    """In stretches, since Qt takes five times as long over one long zigzag.

    Each overlaps the next by a step, which keeps the corner between them, and takes up the dashes where they left off.
    """
    steps = np.hypot(np.diff(np.round(xs, 1)), np.diff(np.round(ys, 1)))
    for start in range(0, len(steps), _STRETCH):
        part = slice(start, start + _STRETCH + 2)
        yield (
            f'<polyline points="{_points(xs[part], ys[part])}" fill="none" {_stroke(one)} '
            f'stroke-dashoffset="{steps[:start].sum():.1f}" stroke-linejoin="round"/>'
        )


def _stroke(one: Series) -> str:
    dashes = {"line": "none", "dashed": "5,3", "guide": "3,3"}[one.kind]
    return f'stroke="{_colour(one)}" stroke-width="{1 if one.kind == "guide" else 2}" stroke-dasharray="{dashes}"'


def _shading(one: Series) -> str:
    """Its outline keeps a band of one step from vanishing."""
    return f'fill="{_colour(one)}" fill-opacity="0.2" stroke="{_colour(one)}" stroke-opacity="0.35"'


def _shortened_name(name: str, most: int) -> str:
    """Of "column = value", the column gives way first."""
    column, equals, value = name.rpartition(" = ")
    if not equals:
        return shortened_in_the_middle(name, most)
    value = shortened(value, max(4, most - 3 - min(len(column), 9)))
    return shortened_in_the_middle(column, max(2, most - 3 - len(value))) + equals + value


def _colour(one: Series) -> str:
    return (
        colours.WIRE
        if one.kind == "guide"
        else colours.ACCENT
        if one.colour is None
        else colours.SERIES[one.colour % len(colours.SERIES)]
    )


def _mark(x: float, y: float, size: float, shape: int) -> str:
    return "M" + "L".join(f"{x + size * dx:.1f} {y + size * dy:.1f}" for dx, dy in _MARKS[shape % len(_MARKS)]) + "Z"
