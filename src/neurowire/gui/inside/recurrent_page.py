"""A recurrent layer unrolled: a copy of it for each step, with its gates, its state and the blame coming back."""

import functools

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.arrays import Array
from neurowire.explain.inside.block import Position
from neurowire.explain.inside.recurrent import RecurrentNumbers, Unrolled
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import ROOMY
from neurowire.gui.inside.page import BlockPage, Hotspot
from neurowire.gui.inside.shades import Shades
from neurowire.gui.inside.value_plots import KEY, draw_curve, draw_steps_axis
from neurowire.wording import number_text

LABELS = 132  # the width of the rows' names and scales
LINK = 104  # the width of one step in the chain, with its arrows
NARROWEST_LINK = 58


class RecurrentPage(BlockPage):
    numbers: RecurrentNumbers
    noun = "neuron"
    hint = "Point at any step, or use the arrow keys. A gate is shut at 0, and open at 1."
    slide_words = "Play the steps"
    tile_shape = 1.7

    def draw(self, painter: QPainter, box: QRectF) -> None:
        is_roomy = box.height() >= ROOMY
        reading, neuron = self.numbers.reading_of(self.sight.channel)
        (step,) = self.sight.place
        left, right = figures.columns(box, 2.3, 1)
        figures.heading(painter, left, "Unrolled through time" + (", read backwards" if reading.is_backwards else ""))
        self._draw_chain(painter, figures.take_top(left, 66 if is_roomy else 46), reading, neuron)
        self._draw_rows(painter, left, reading, neuron)

        figures.heading(painter, right, "One step of one neuron")
        figures.note(painter, right, f"Neuron {self.sight.channel + 1}, at {self.numbers.maps.place_words((step,))}")
        figures.remark(painter, right, self._blame_words(reading), 13 if is_roomy else 11)
        figures.ledger(painter, right, self.numbers.working(self.sight.place, self.sight.channel))

    def _blame_words(self, reading: Unrolled) -> str:
        if reading.blame is None:
            return "Once it leads to an Output, the blame for the answer is shown too."
        if not reading.blame.any():
            return "No blame for this answer reaches this layer, so it learns nothing from this example."
        blame = reading.in_time(reading.blame)
        share = f"{blame[self.sight.place]:.1%}" if blame[self.sight.place] >= 0.001 else "less than 0.1%"
        strongest = f"step {blame.argmax() + 1:,}"
        if blame[self.sight.place] == 1:
            return "The blame for the answer is strongest at this step. Point at the others to see how it fades."
        return f"The blame here is {share} of that at {strongest}. Where it has faded, the layer learns little."

    def _draw_chain(self, painter: QPainter, box: QRectF, reading: Unrolled, neuron: int) -> None:
        """The steps round the chosen one. The state goes along the top, and the blame comes back below."""
        states = reading.in_time(reading.states)[:, neuron]
        blame = None if reading.blame is None else reading.in_time(reading.blame)
        box.setBottom(box.bottom() - 8)
        names = figures.take_left(box, LABELS)
        onward, back = ("←", "→") if reading.is_backwards else ("→", "←")
        drawing.text(painter, figures.take_top(names, names.height() / 2), f"state {onward}", theme.ACCENT, 12)
        drawing.text(painter, names, "" if blame is None else f"blame {back}", theme.OUTPUT, 12)
        all_fit = box.width() / len(states) >= NARROWEST_LINK  # and then each is above its own place in time
        count = len(states) if all_fit else max(1, int(box.width() // LINK))
        first = int(np.clip(self.sight.place[0] - count // 2, 0, len(states) - count))
        pitch = box.width() / count
        width = min(LINK, 0.72 * pitch)
        box.setLeft(box.left() + (pitch - width) / 2)
        for step in range(first, first + count):
            cell = QRectF(box.left() + (step - first) * pitch, box.top() + 1, width, box.height() - 1)
            is_chosen = step == self.sight.place[0]
            token = "".join(self.numbers.maps.tokens[step : step + 1])
            _draw_link(painter, cell, step, token, float(states[step]), is_chosen)
            self._let_click(cell, step)
            if is_chosen and not all_fit:
                in_time = box.right() - (1 - (step + 0.5) / len(states)) * pitch * count
                figures.leader(painter, QPointF(cell.center().x(), cell.bottom()), QPointF(in_time, cell.bottom() + 9))
            if step == first:
                continue
            ends = cell.left() - (pitch - width) + 2, cell.left() - 2
            start, end = ends[::-1] if reading.is_backwards else ends
            _arrow(painter, start, end, cell.top() + cell.height() * 0.3, QColor(theme.ACCENT), 1.6)
            if blame is not None:
                strength = float(np.nan_to_num(blame[step if reading.is_backwards else step - 1]))
                colour = QColor(theme.OUTPUT)
                colour.setAlphaF(0.15 + 0.85 * strength**0.5)
                _arrow(painter, end, start, cell.top() + cell.height() * 0.72, colour, 0.6 + 3.4 * strength)

    def _let_click(self, box: QRectF, step: int) -> None:
        """The chain moves to keep the chosen step in its middle, so merely pointing would make it run away."""
        self.hotspots.append(Hotspot(box, click=lambda at: self.look_at((step,), self.sight.channel)))

    def _draw_rows(self, painter: QPainter, box: QRectF, reading: Unrolled, neuron: int) -> None:
        """Each shares the one axis of time."""
        incoming = self.numbers.inputs[0]
        steps = len(incoming.values)
        rows: list[tuple[str, Array, str, tuple[float, float]]] = [
            ("comes in", incoming.values, theme.INK, figures.range_of(incoming.values))
        ]
        for name, values in reading.gates.items():
            is_a_gate = name != "candidate"
            rows.append(
                (
                    name,
                    reading.in_time(values)[:, neuron],
                    theme.INPUT if is_a_gate else theme.MUTED,
                    (0 if is_a_gate else -1, 1),
                )
            )
        if reading.memory is not None:
            memory = reading.in_time(reading.memory)[:, neuron]
            rows.append(("memory", memory, theme.FOR, figures.range_of(memory)))
        rows.append(("state", reading.in_time(reading.states)[:, neuron], theme.ACCENT, (-1, 1)))
        if reading.blame is not None:
            rows.append(("blame", reading.in_time(reading.blame), theme.OUTPUT, (0, 1)))

        box.setBottom(box.bottom() - KEY)
        area = box.adjusted(LABELS, 0, 0, 0)
        height = box.height() / len(rows)
        for name, values, colour, (low, high) in rows:
            band = figures.take_top(box, height).adjusted(0, 1.5, 0, -1.5)
            label = figures.take_left(band, LABELS).adjusted(0, 0, -5, 0)
            drawing.text(painter, label, name, colour, 12)
            drawing.rounded(painter, band, 0, theme.WEIGHT_SCALE[1])
            if name == "blame":
                _draw_bars(painter, band, values)
            elif values.size == steps:
                draw_curve(painter, band.adjusted(0, 2, 0, -2), values.ravel(), colour, low, high)
            else:  # a line of colours for each channel, with their key beside it
                shades = Shades.of_values(values)
                low = shades.low
                high = shades.high
                painter.drawImage(band, shades.image(values.T))
                label.setRight(label.right() - 8)
                key = QRectF(label.right() + 3, band.top(), 6, band.height())
                painter.drawImage(key, shades.image(np.linspace(high, low, 32)[:, None]))
            _draw_scale(painter, label, low, high)
        draw_steps_axis(painter, area, steps)
        self.mark(painter, figures.cell_of(area, (1, steps), 0, self.sight.place[0]))
        self.let_point(area, functools.partial(self._step_at, area, steps))

    def _step_at(self, area: QRectF, steps: int, at: QPointF) -> tuple[Position, int]:
        return (min(steps - 1, int((at.x() - area.left()) / area.width() * steps)),), self.sight.channel


def _draw_link(painter: QPainter, box: QRectF, step: int, token: str, state: float, is_chosen: bool) -> None:
    edge = theme.OUTPUT if is_chosen else theme.ACCENT_SOFT
    drawing.rounded(painter, box, 7, theme.ACCENT_PALE, edge, 2 if is_chosen else 1)
    is_wide = box.width() > 48
    words = box.adjusted(0, 1, 0, -3)
    name = token or (f"step {step + 1:,}" if is_wide else str(step + 1))
    value = f"{state:.2f}".replace("-", "−")
    upper = figures.take_top(words, words.height() * 0.55)  # in line with the arrows that carry the state
    drawing.text(painter, upper, value, theme.ACCENT, 14 if is_wide else 11, True, drawing.CENTRE)
    drawing.text(painter, words, name, theme.MUTED, 11, align=drawing.CENTRE)


def _draw_scale(painter: QPainter, box: QRectF, low: float, high: float) -> None:
    ends = number_text(low, digits=2), number_text(high, digits=2)
    if box.height() < 24:
        drawing.text(painter, box, "…".join(ends), theme.MUTED, 9, align=drawing.RIGHT)
        return
    drawing.text(painter, figures.take_top(box, 12), ends[1], theme.MUTED, 10, align=drawing.RIGHT)
    drawing.text(painter, figures.take_bottom(box, 12), ends[0], theme.MUTED, 10, align=drawing.RIGHT)


def _draw_bars(painter: QPainter, box: QRectF, shares: Array) -> None:
    starts = np.unique(np.linspace(0, len(shares), max(1, int(box.width() / 2)), endpoint=False).astype(int))
    width = box.width() / len(starts)
    for number, share in enumerate(np.maximum.reduceat(np.nan_to_num(shares), starts).tolist()):
        height = share * box.height()
        bar = QRectF(box.left() + (number + 0.1) * width, box.bottom() - height, 0.8 * width, height)
        painter.fillRect(bar, QColor(theme.OUTPUT))


def _arrow(painter: QPainter, start: float, end: float, height: float, colour: QColor, width: float) -> None:
    head = float(np.copysign(5 + width, end - start))
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    painter.drawLine(QPointF(start, height), QPointF(end - head, height))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(
        [QPointF(end, height), QPointF(end - head, height - head / 2), QPointF(end - head, height + head / 2)]
    )
