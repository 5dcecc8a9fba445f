"""Plots of what a wire carries: a map for a picture, a curve for a sequence, and bars or cells for a row of numbers."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.arrays import Array
from neurowire.explain.inside.block import Patch, Position
from neurowire.explain.inside.probe import Carried
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.shades import Shades, picture_of
from neurowire.wording import number_text, shortened_in_the_middle

KEY = 18  # the height of a colour key or an axis
WRITTEN_CELL = 40  # the width from which a cell has its number written in it
SMALLEST_BAR = 14
TALLEST_CURVE = 260
LOWEST_TOKEN_ROW = 9.5  # that can be named
TALLEST_TOKEN_ROW = 30


class ValuePlot:
    """It is laid out when it is made, so that it can say where things are before it is drawn."""

    area: QRectF
    in_colour = False  # whether a colour picture is shown whole, and not as one channel

    def __init__(self, box: QRectF, carried: Carried, channel: int, margins: Position = ()) -> None:
        """`margins` is the padding along each axis, on both sides together."""
        self.box = box
        self.carried = carried
        self.channel = channel
        self.margins = margins or (0,) * len(carried.places)
        self.lay_out()

    def lay_out(self) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def box_of(self, patch: Patch) -> QRectF:
        raise NotImplementedError

    def at(self, point: QPointF) -> tuple[Position, int]:
        """The nearest place and channel."""
        raise NotImplementedError

    def strike(self, painter: QPainter, struck: Array) -> None:
        """Crosses out the numbers where this mask, of the same shape as the values, is true."""
        raise NotImplementedError

    def point_out(self, painter: QPainter, place: Position) -> None:
        """Names the place that is being looked at, if there was no room to name them all."""

    def spot(self, place: Position, channel: int) -> QRectF:
        return self.box_of(Patch.single(place, channel))


def plot_of(box: QRectF, carried: Carried, channel: int, margins: Position = ()) -> ValuePlot:
    kind: type[ValuePlot] = ChannelMapPlot
    if carried.tokens and not any(margins):
        kind = TokenRowsPlot
    elif len(carried.places) == 1:
        kind = CurvePlot
    elif not carried.places:
        kind = BarsPlot if carried.channels * SMALLEST_BAR <= box.height() and carried.channels <= 24 else CellsPlot
    return kind(box, carried, min(channel, carried.channels - 1), margins)


def veil(painter: QPainter, box: QRectF, mask: Array, colour: str, opacity: int) -> None:
    """Tints the cells of a grid where the mask is true."""
    pixels = np.zeros((*mask.shape, 4), np.uint8)
    pixels[mask] = QColor(colour).red(), QColor(colour).green(), QColor(colour).blue(), opacity
    painter.drawImage(box, drawing.image(pixels))


def _index(at: float, start: float, length: float, count: int) -> int:
    return int(np.clip((at - start) / length * count, 0, count - 1))


def cell_at(point: QPointF, grid: QRectF, shape: tuple[int, ...]) -> tuple[int, int]:
    """The row and the column of the nearest."""
    row = _index(point.y(), grid.top(), grid.height(), shape[0])
    return row, _index(point.x(), grid.left(), grid.width(), shape[1])


def _cross_out(painter: QPainter, grid: QRectF, struck: Array) -> None:
    cell = figures.cell_of(grid, struck.shape, 0, 0)
    veil(painter, grid, struck, theme.BAD_SOFT, 110 if cell.width() >= 9 else 200)
    if cell.width() >= 9:
        painter.setPen(QPen(QColor(theme.BAD), 1))
        for row, column in np.argwhere(struck).tolist():
            inner = figures.centred(
                figures.cell_of(grid, struck.shape, row, column), cell.width() / 2, cell.height() / 2
            )
            painter.drawLine(inner.topLeft(), inner.bottomRight())
            painter.drawLine(inner.topRight(), inner.bottomLeft())


class ChannelMapPlot(ValuePlot):
    def lay_out(self) -> None:
        height, width = self.carried.places
        room = self.box.adjusted(0, 0, 0, -KEY)
        padded = height + self.margins[0], width + self.margins[1]
        side = max(1e-3, min(room.height() / padded[0], room.width() / padded[1]))
        self._padded = figures.centred(room, side * padded[1], side * padded[0])
        corner = self._padded.topLeft() + QPointF(self.margins[1] // 2, self.margins[0] // 2) * side
        self.area = QRectF(corner.x(), corner.y(), side * width, side * height)

    def draw(self, painter: QPainter) -> None:
        if any(self.margins):
            _draw_padding(painter, self._padded)
        shades = Shades.of(self.carried, self.channel)
        if self.in_colour:
            painter.drawImage(self.area, picture_of(self.carried, None))
            return
        _draw_cells(painter, self.area, self.carried.values[..., self.channel], shades)
        shades.draw_key(painter, QRectF(self.box.left(), self._padded.bottom() + 2, self.box.width(), KEY))

    def box_of(self, patch: Patch) -> QRectF:
        first = figures.cell_of(self.area, self.carried.places, *patch.start)
        return QRectF(first.left(), first.top(), first.width() * patch.extent[1], first.height() * patch.extent[0])

    def at(self, point: QPointF) -> tuple[Position, int]:
        return cell_at(point, self.area, self.carried.places), self.channel

    def strike(self, painter: QPainter, struck: Array) -> None:
        _cross_out(painter, self.area, struck[..., self.channel])


def _draw_cells(painter: QPainter, box: QRectF, values: Array, shades: Shades) -> None:
    if box.width() / values.shape[1] >= WRITTEN_CELL:
        figures.number_grid(painter, box, values, shades)
    else:
        painter.drawImage(box, shades.image(values))
        drawing.rounded(painter, box, 0, None, theme.LINE)


def _draw_padding(painter: QPainter, box: QRectF) -> None:
    painter.setPen(QPen(QColor(theme.WIRE), 0.8, Qt.PenStyle.DotLine))
    painter.setBrush(QColor(theme.CANVAS))
    painter.drawRect(box)


def draw_curve(painter: QPainter, box: QRectF, values: Array, colour: str, low: float, high: float) -> None:
    """Each step is in the middle of its share of the width. A long one keeps its peaks, with fewer points."""
    xs = (np.arange(len(values)) + 0.5) / len(values)
    pixels = max(1, int(box.width()))
    if len(values) > 2 * pixels:
        starts = np.linspace(0, len(values), pixels, endpoint=False).astype(int)
        values = np.column_stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)]).ravel()
        xs = xs[starts].repeat(2)
    heights = np.clip((np.nan_to_num(values) - low) / (high - low or 1), 0, 1)
    across = (box.left() + xs * box.width()).tolist()
    points = [QPointF(x, y) for x, y in zip(across, (box.bottom() - heights * box.height()).tolist(), strict=True)]
    is_dense = len(points) > box.width() / 2
    painter.setPen(QPen(QColor(colour), 0 if is_dense else 1.6))  # a hairline is drawn many times faster
    painter.drawPolyline(points)
    if len(points) < box.width() / 9:
        painter.setPen(QPen(QColor(colour), min(5, box.height() / 9), c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)


def draw_steps_axis(painter: QPainter, area: QRectF, steps: int, noun: str = "step") -> None:
    foot = QRectF(area.left(), area.bottom() + 2, area.width(), KEY - 2)
    for words, align in (("1", drawing.LEFT), (noun, drawing.CENTRE), (f"{steps:,}", drawing.RIGHT)):
        drawing.text(painter, foot, words, theme.MUTED, 11, align=align)


class CurvePlot(ValuePlot):
    def lay_out(self) -> None:
        (steps,) = self.carried.places
        room = figures.centred(self.box, self.box.width(), TALLEST_CURVE)
        self._padded = room.adjusted(44, 4, 0, -KEY)
        step = self._padded.width() / (steps + self.margins[0])
        self.area = QRectF(self._padded)
        self.area.setLeft(self.area.left() + self.margins[0] // 2 * step)
        self.area.setWidth(steps * step)
        self._inner = self.area.adjusted(0, 6, 0, -6)
        self._values = self.carried.values[:, self.channel]
        self._low, self._high = figures.range_of(self._values)

    def height_of(self, value: float) -> float:
        share = np.nan_to_num((value - self._low) / (self._high - self._low or 1)).clip(0, 1)
        return float(self._inner.bottom() - share * self._inner.height())

    def draw(self, painter: QPainter) -> None:
        if any(self.margins):
            _draw_padding(painter, self._padded)
        drawing.rounded(painter, self.area, 0, theme.WEIGHT_SCALE[1], theme.LINE)
        zero = self.height_of(0)
        painter.drawLine(QPointF(self.area.left(), zero), QPointF(self.area.right(), zero))
        colour = theme.INK if self.carried.is_data else theme.ACCENT
        draw_curve(painter, self._inner, self._values, colour, self._low, self._high)
        for value in {self._low, self._high}:
            beside = QRectF(self.box.left() - 14, self.height_of(value) - 7, 54, 14)
            drawing.text(painter, beside, figures.figure(value), theme.MUTED, 11, align=drawing.RIGHT)
        draw_steps_axis(painter, self.area, len(self._values))

    def box_of(self, patch: Patch) -> QRectF:
        first = figures.cell_of(self.area, (1, len(self._values)), 0, patch.start[0])
        first.setWidth(first.width() * patch.extent[0])
        return first

    def at(self, point: QPointF) -> tuple[Position, int]:
        return (_index(point.x(), self.area.left(), self.area.width(), len(self._values)),), self.channel

    def strike(self, painter: QPainter, struck: Array) -> None:
        veil(painter, self.area, struck[None, :, self.channel], theme.BAD_SOFT, 110)


class TokenRowsPlot(ValuePlot):
    """A row for each token, with a cell for each of its channels."""

    def lay_out(self) -> None:
        tokens = self.carried.tokens
        room = self.box.adjusted(0, 4, 0, -2 * KEY)
        self.area = figures.centred(room, room.width(), TALLEST_TOKEN_ROW * len(tokens))
        widest = figures.width_of(max(tokens, key=len), 12, True)
        self._margin = figures.take_left(self.area, min(widest + 12, room.width() / 3))
        self._names_all = self.area.height() >= LOWEST_TOKEN_ROW * len(tokens)

    def draw(self, painter: QPainter) -> None:
        carried = self.carried
        if carried.channels == 1:  # such as ids, whose size means nothing
            drawing.rounded(painter, self.area, 0, theme.WEIGHT_SCALE[1], theme.LINE)
        else:
            shades = Shades.of_the_bulk(carried.values)
            _draw_cells(painter, self.area, carried.values, shades)
            draw_steps_axis(painter, self.area, carried.channels, "channel")
            shades.draw_key(painter, QRectF(self.area.left(), self.area.bottom() + KEY, self.area.width(), KEY))
        if self._names_all:
            for step in range(len(carried.tokens)):
                self._name(painter, step, theme.INK)

    def point_out(self, painter: QPainter, place: Position) -> None:
        if not self._names_all and 0 <= place[0] < len(self.carried.tokens):
            self._name(painter, place[0], theme.OUTPUT)

    def _name(self, painter: QPainter, step: int, colour: str) -> None:
        row = self.spot((step,), 0)
        size = 10 if self._names_all and row.height() < 15 else 12
        beside = QRectF(self._margin.left(), row.center().y() - 8, self._margin.width() - 6, 16)
        drawing.text(painter, beside, self.carried.tokens[step], colour, size, align=drawing.RIGHT)
        if self.carried.channels == 1:
            value = number_text(float(self.carried.values[step, 0]), digits=7)
            within = QRectF(row.left(), beside.top(), row.width(), beside.height())
            drawing.text(painter, within, value, colour, size, align=drawing.CENTRE)

    def box_of(self, patch: Patch) -> QRectF:
        first = figures.cell_of(self.area, self.carried.values.shape, patch.start[0], patch.channel)
        first.setHeight(first.height() * patch.extent[0])
        return first

    def at(self, point: QPointF) -> tuple[Position, int]:
        step, channel = cell_at(point, self.area, self.carried.values.shape)
        return (step,), channel

    def strike(self, painter: QPainter, struck: Array) -> None:
        _cross_out(painter, self.area, struck)


class BarsPlot(ValuePlot):
    def lay_out(self) -> None:
        self.area = figures.centred(self.box, self.box.width(), 30 * self.carried.channels)

    def draw(self, painter: QPainter) -> None:
        carried = self.carried
        names = [shortened_in_the_middle(name, 24) for name in carried.channel_names]
        names = names or [str(number + 1) for number in range(carried.channels)]
        size = 12 if self.spot((), 0).height() >= 17 else 11
        name_width = min(self.area.width() * 0.45, max(figures.width_of(name, size) for name in names) + 10)
        low, high = figures.range_of(carried.values)
        for channel, value in enumerate(carried.values.tolist()):
            band = self.spot((), channel).adjusted(5, 0, -5, 0)
            drawing.text(painter, figures.take_left(band, name_width), names[channel], theme.MUTED, size)
            drawing.text(painter, band, figures.figure(value), theme.INK, size, align=drawing.RIGHT)
            colour = theme.INPUT if value < 0 else theme.ACCENT
            figures.signed_bar(painter, band.adjusted(0, 0, -56, 0), value, low, high, colour)

    def box_of(self, patch: Patch) -> QRectF:
        return figures.cell_of(self.area, (self.carried.channels, 1), patch.channel, 0)

    def at(self, point: QPointF) -> tuple[Position, int]:
        return (), _index(point.y(), self.area.top(), self.area.height(), self.carried.channels)

    def strike(self, painter: QPainter, struck: Array) -> None:
        veil(painter, self.area, struck[:, None], theme.BAD_SOFT, 90)


class CellsPlot(ValuePlot):
    """A long row, wrapped as the lines of a page are."""

    def lay_out(self) -> None:
        count = self.carried.channels
        room = self.box.adjusted(0, 0, 0, -KEY)
        across = math.ceil(math.sqrt(count))
        self._shape = math.ceil(count / across), across
        side = max(1e-3, min(56, room.width() / across, room.height() / self._shape[0]))
        self.area = figures.centred(room, side * across, side * self._shape[0])

    def _wrapped(self, row: Array, filler: float) -> Array:
        return np.pad(row, (0, math.prod(self._shape) - len(row)), constant_values=filler).reshape(self._shape)

    def draw(self, painter: QPainter) -> None:
        shades = Shades.of_values(self.carried.values)
        _draw_cells(painter, self.area, self._wrapped(self.carried.values, np.nan), shades)
        shades.draw_key(painter, QRectF(self.box.left(), self.area.bottom() + 2, self.box.width(), KEY))

    def box_of(self, patch: Patch) -> QRectF:
        return figures.cell_of(self.area, self._shape, *divmod(patch.channel, self._shape[1]))

    def at(self, point: QPointF) -> tuple[Position, int]:
        row, column = cell_at(point, self.area, self._shape)
        return (), min(self.carried.channels - 1, row * self._shape[1] + column)

    def strike(self, painter: QPainter, struck: Array) -> None:
        _cross_out(painter, self.area, self._wrapped(struck, False))
