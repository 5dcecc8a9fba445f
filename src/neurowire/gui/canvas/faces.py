"""What a node shows of the current example: the picture, the firing neurons, the feature maps or the answer."""

import functools
import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Classes, Target
from neurowire.explain.mosaics import Mosaic
from neurowire.gui import drawing, theme
from neurowire.gui.canvas import lettering
from neurowire.wording import number_text

Face = Callable[[QPainter, QRectF], None]
MOST_DOTS = 180
MOST_MAPS = 36
MOST_NUMBERS = 4
_MOST_LINES = 6
_MOST_POINTS = 256  # on a line
_SHADES = 8
_LARGEST_CAPTION = 15  # size of font


def example_face(example: Array) -> Face:
    """An example that is a picture."""
    shown = drawing.image(drawing.as_rgba(example[None])[0])

    def draw(painter: QPainter, box: QRectF) -> None:
        drawing.rounded(painter, drawing.picture(painter, box, shown), 0, None, theme.LINE)

    return draw


def examples_face(examples: Array) -> Face:
    """Pictures in a row."""
    each = [example_face(example) for example in examples]

    def draw(painter: QPainter, box: QRectF) -> None:
        width = box.width() / len(each)
        for place, face in enumerate(each):
            face(painter, QRectF(box.left() + place * width, box.top(), width - 2, box.height()))

    return draw


def sequence_face(steps: Array) -> Face:
    """An example in time, (steps, channels): a line for each channel, one above another, if they are few."""
    if steps.ndim != 2 or len(steps) < 2 or steps.shape[1] > _MOST_LINES:
        return values_face(steps)
    shown = np.nan_to_num(steps[:: math.ceil(len(steps) / _MOST_POINTS)].T.astype(float))
    spans = np.ptp(shown, axis=1, keepdims=True)
    middles = shown.min(axis=1, keepdims=True) + spans / 2
    rises = (shown - middles) / np.where(spans > 0, spans, 1)  # from -0.5 to 0.5

    def draw(painter: QPainter, box: QRectF) -> None:
        box = _above(painter, box, "steps →", drawing.RIGHT)
        lane = box.height() / len(rises)
        xs = np.linspace(box.left(), box.right(), rises.shape[1]).tolist()
        painter.setPen(QPen(QColor(theme.INPUT), 0))
        for place, rise in enumerate(rises):
            ys = box.top() + lane * (place + 0.5 - 0.85 * rise)
            painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in zip(xs, ys.tolist(), strict=True)]))

    return draw


def chances_face(target: Classes, answer: Array, preparation: Preparation) -> Face:
    def draw(painter: QPainter, box: QRectF) -> None:
        size = max(11, lettering.smallest_for(painter))
        drawing.probability_bars(painter, box, target.class_names, answer, size)

    return draw


def large_chances_face(target: Classes, answer: Array, preparation: Preparation) -> Face:
    return lambda painter, box: drawing.probability_bars(painter, box, target.class_names, answer, 13)


def numbers_face(target: Target, answer: Array, preparation: Preparation) -> Face:
    lines = [number_text(number, target.unit) for number in answer[:MOST_NUMBERS]]
    if len(answer) > MOST_NUMBERS:
        lines.append("…")
    return _lines_face(lines)


def risk_face(target: Target, answer: Array, preparation: Preparation) -> Face:
    return _lines_face([target.value_words(answer[0])])


def _lines_face(lines: list[str]) -> Face:
    def draw(painter: QPainter, box: QRectF) -> None:
        size = max(20, lettering.smallest_for(painter))
        most = max(1, int(box.height() // lettering.leading(size)))
        shown = lines if len(lines) <= most else [*lines[: most - 1], "…"]
        drawing.paragraph(painter, box, "\n".join(shown), theme.OUTPUT, size)

    return draw


def raw_output_face(target: Target, answer: Array, preparation: Preparation) -> Face:
    return values_face(answer) if len(answer) > MOST_NUMBERS else numbers_face(target, answer, preparation)


def rebuilt_example(answer: Array, preparation: Preparation) -> Array:
    return preparation.as_given(answer.reshape(preparation.shape))


def values_face(values: Array) -> Face:
    """Stronger is darker. Below zero is a ring, or teal in a map."""
    values = np.nan_to_num(values)
    limit = float(np.abs(values).max()) or 1
    if values.ndim == 1:
        return functools.partial(_dots, values[:MOST_DOTS] / limit, len(values))
    if values.ndim == 2:  # a row for each channel, and time across
        if values.size > 1_000:  # a large model has a few huge values, beside which the rest would be blank
            limit = float(np.quantile(np.abs(values.T[:128]), 0.98)) or limit
        strip = drawing.image(theme.coloured(values.T[:128], limit, theme.INPUT, theme.IDLE, theme.ACCENT))

        def draw_steps(painter: QPainter, box: QRectF) -> None:
            painter.drawImage(_above(painter, box, "steps →", drawing.RIGHT), strip)

        return draw_steps
    maps = np.moveaxis(values, 2, 0)
    pixels = theme.coloured(Mosaic.fitted(maps[:MOST_MAPS], 1.15).image(), limit, theme.INPUT, theme.IDLE, theme.ACCENT)
    shown = drawing.image(pixels)

    def draw(painter: QPainter, box: QRectF) -> None:
        drawing.picture(painter, _captioned(painter, box, MOST_MAPS, len(maps)), shown)

    return draw


def map_at(values: Array, box: QRectF, point: QPointF) -> int:
    """Which feature map `values_face` draws at a point, or else 0."""
    if values.ndim < 3 or box.isEmpty():
        return 0
    mosaic = Mosaic.fitted(np.moveaxis(values, 2, 0)[:MOST_MAPS], 1.15)
    height, width = mosaic.image().shape
    room = box.adjusted(0, 0, 0, -13) if values.shape[2] > MOST_MAPS else box
    at = (point - room.center()) / min(room.width() / width, room.height() / height)
    found = mosaic.locate(math.floor(at.y() + height / 2), math.floor(at.x() + width / 2))
    return found[0] if found else 0


def map_image(values: Array) -> QImage:
    """What a neuron gives across the decision map, from its lowest to its highest."""
    return drawing.image(_map_pixels(values[None])[0])


def round_map_image(values: Array) -> QImage:
    """Its corners are clear, since a saved SVG has no clipping."""
    pixels = _map_pixels(values[None])[0]
    down, across = (np.linspace(-1, 1, 2 * count + 1)[1::2] for count in values.shape)  # of the pixels' centres
    pixels[np.hypot(down[:, None], across) > 1 + 1 / max(values.shape)] = 0
    return drawing.image(pixels)


def _map_pixels(maps: Array) -> Array:
    lowest = maps.min(axis=(1, 2), keepdims=True)
    spread = np.ptp(maps, axis=(1, 2), keepdims=True)
    return theme.coloured(
        2 * (maps[:, ::-1] - lowest) / np.maximum(spread, 1e-6) - 1, 1, theme.PAPER, theme.ACCENT_SOFT
    )


def maps_face(maps: Array, values: Array) -> Face:
    """A small decision map for each neuron, with a dot that shows how strongly it fires now."""
    images = [drawing.image(pixels) for pixels in _map_pixels(maps)]
    strengths = values / (np.abs(values).max() or 1)

    def draw(painter: QPainter, box: QRectF) -> None:
        xs, ys, pitch = _spots(len(images), box, 60)
        for x, y, shown, strength in zip(xs, ys, images, strengths.tolist(), strict=True):
            cell = QRectF(x - 0.45 * pitch, y - 0.45 * pitch, 0.9 * pitch, 0.9 * pitch)
            painter.drawImage(cell, shown)
            drawing.rounded(painter, cell, 0, None, theme.LINE)
            if (size := 0.3 * pitch * abs(strength)) > 1:
                dot = QRectF(x - size / 2, y - size / 2, size, size)
                drawing.rounded(painter, dot, size / 2, theme.ACCENT_DARK if strength > 0 else None, theme.ACCENT_DARK)

    return draw


def _spots(count: int, box: QRectF, largest: float) -> tuple[Array, Array, float]:
    """The centres of a grid that fills the box, and its pitch."""
    pitch, columns = max(
        (min(box.width() / n, box.height() / math.ceil(count / n), largest), -n) for n in range(1, count + 1)
    )
    down, across = np.divmod(np.arange(count), -columns)
    return (
        box.center().x() + (across + (columns + 1) / 2) * pitch,
        box.center().y() + (down - down[-1] / 2) * pitch,
        pitch,
    )


def _captioned(painter: QPainter, box: QRectF, shown: int, count: int) -> QRectF:
    return box if count <= shown else _above(painter, box, f"first {shown} of {count:,}", drawing.CENTRE)


def _above(painter: QPainter, box: QRectF, caption: str, align: drawing.Align) -> QRectF:
    """Writes a caption at the foot of a box, if there is room to read it. Gives what is left of the box."""
    size = lettering.smallest_for(painter)
    if size > _LARGEST_CAPTION or 4 * size > box.height():
        return box
    drawing.text(
        painter,
        QRectF(box.left(), box.bottom() - size - 2, box.width(), size + 4),
        caption,
        theme.MUTED,
        size,
        align=align,
    )
    return box.adjusted(0, 0, 0, -size - 3)


def _dots(strengths: Array, count: int, painter: QPainter, box: QRectF) -> None:
    xs, ys, pitch = _spots(len(strengths), _captioned(painter, box, MOST_DOTS, count), 30)
    shades = np.ceil(np.abs(strengths) * _SHADES).astype(int)
    table = theme.ramp(theme.IDLE, theme.ACCENT)

    def draw(which: Array, colour: QColor, size: float) -> None:
        painter.setPen(QPen(colour, size * pitch, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(
            QPolygonF([QPointF(x, y) for x, y in zip(xs[which].tolist(), ys[which].tolist(), strict=True)])
        )

    for shade in np.unique(shades):
        draw(shades == shade, QColor(*table[min(254, shade * 254 // _SHADES)].tolist()), 0.76)
    draw(strengths < 0, QColor(theme.PAPER), 0.42)
