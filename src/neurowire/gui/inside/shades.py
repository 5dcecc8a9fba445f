"""The colours of numbers, and the key that says what they mean."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from neurowire.arrays import Array
from neurowire.explain.inside.probe import COLOURS, Carried
from neurowire.gui import drawing, theme
from neurowire.wording import number_text

_LIGHTS = "#ff3b30", "#22c55e", "#3b82f6"  # of a colour picture's channels
_BLACK = "#000000"
_WHITE = "#ffffff"
_KEY_WIDTH = 64


@dataclass(frozen=True)
class Shades:
    low: float
    high: float
    colours: tuple[str, ...]
    high_word: str = "high values"
    low_word: str = "low values"

    @staticmethod
    def of_values(values: Array) -> "Shades":
        """As on the canvas: violet above 0, and teal below."""
        limit = largest(values)
        blank = theme.WEIGHT_SCALE[1]
        if (values < 0).any():
            return Shades(-limit, limit, (theme.INPUT, blank, theme.ACCENT))
        return Shades(0, limit, (blank, theme.ACCENT))

    @staticmethod
    def of_the_bulk(values: Array) -> "Shades":
        """A language model has a few huge channels, beside which all the others would look blank."""
        some = np.abs(np.nan_to_num(values[:: max(1, len(values) // 32)]))
        limit = float(np.quantile(some, 0.99, method="higher")) or largest(values)
        return Shades.of_values(np.array([limit, -limit if (values < 0).any() else 0]))

    @staticmethod
    def of_weights(weights: Array) -> "Shades":
        limit = largest(weights)
        return Shades(-limit, limit, theme.WEIGHT_SCALE)

    @staticmethod
    def of(carried: Carried, channel: int) -> "Shades":
        """An example's own pixels look as they do elsewhere in the window."""
        values = carried.values[..., channel] if carried.places else carried.values
        if not carried.is_data or len(carried.places) != 2:
            return Shades.of_values(values)
        low = min(0, float(values.min()))
        high = max(1, float(values.max()))
        if carried.channel_names == COLOURS:
            return Shades(low, high, (_BLACK, _LIGHTS[channel]), COLOURS[channel], "dark")
        if (values < 2 / 255).mean() >= 0.5:
            return Shades(low, high, (theme.PAPER, theme.INK), "ink", "paper")
        return Shades(low, high, (_BLACK, _WHITE), "light", "dark")

    def pixels(self, values: Array) -> Array:
        half = (self.high - self.low) / 2
        return theme.coloured(np.atleast_2d(values) - (self.low + half), half, *self.colours)

    def image(self, values: Array) -> QImage:
        return drawing.image(self.pixels(values))

    def draw_key(self, painter: QPainter, box: QRectF) -> None:
        """In the middle of a line."""
        bar = QRectF(box.center().x() - _KEY_WIDTH / 2, box.center().y() - 4, _KEY_WIDTH, 8)
        painter.drawImage(bar, self.image(np.linspace(self.low, self.high, 64)))
        drawing.rounded(painter, bar, 0, None, theme.LINE)
        before = QRectF(bar.left() - 65, box.top(), 60, box.height())
        drawing.text(painter, before, number_text(self.low, digits=2), theme.MUTED, 11, align=drawing.RIGHT)
        drawing.text(painter, before.translated(_KEY_WIDTH + 70, 0), number_text(self.high, digits=2), theme.MUTED, 11)


def largest(values: Array) -> float:
    """The largest size among the finite ones, or 1 if that is 0."""
    return float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1


def picture_of(carried: Carried, channel: int | None) -> QImage:
    """One channel or, with None, a colour picture in all three."""
    if channel is None and carried.channel_names == COLOURS:
        values = carried.values
        is_bytes = values.min() >= 0 and values.max() <= 1
        return drawing.image(drawing.as_rgba(((values * 255).astype(np.uint8) if is_bytes else values)[None])[0])
    return Shades.of(carried, channel or 0).image(carried.values[..., channel or 0])
