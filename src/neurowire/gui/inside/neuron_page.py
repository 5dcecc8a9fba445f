"""One neuron's sum, product by product, and what its activation makes of that."""

import functools
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.explain.inside.block import HandWeight, SumLine
from neurowire.explain.inside.curves import activation_points, gives
from neurowire.explain.inside.neurons import MOST_TERMS, NeuronNumbers
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.figures import figure, signed
from neurowire.gui.inside.page import BlockPage, Hotspot
from neurowire.gui.inside.softmax_table import draw_softmax
from neurowire.gui.inside.value_plots import plot_of
from neurowire.wording import counted

LOWEST_ROW = 19
TALLEST_ROW = 52


class NeuronPage(BlockPage):
    numbers: NeuronNumbers
    noun = "neuron"
    hint = "Drag a weight up or down to change it. Blue counts for, and orange against."
    needs_its_channel = True

    def set_up(self) -> None:
        self.weight_boxes: list[tuple[HandWeight, QRectF]] = []
        if not self.numbers.bias:
            self.hint = "Point at any of its numbers, or use the arrow keys."

    @property
    def chosen_step(self) -> int | None:
        return self.numbers.step if self.numbers.output.tokens else None

    def choose_step(self, step: int) -> None:
        if peek := self.document.focus.peek:
            self.document.look(peek=replace(peek, at=step))

    def draw(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        if softmax := numbers.softmax:
            left, right = figures.columns(box, 1, 1.25)
            figures.heading(painter, right, "Softmax: raise, then share out")
            figures.note(painter, right, self._meaning() or "The shares are all positive, and add up to 100%.")
            draw_softmax(self, painter, right, softmax, numbers.maps)
        elif numbers.maps.channels > 1:
            left, middle, right = figures.columns(box, 1.5, 1, 1)
            self._draw_activation(painter, middle)
            figures.heading(painter, right, "What comes out")
            figures.note(painter, right, counted(numbers.maps.channels, "neuron"))
            self.show_result(painter, plot_of(right, numbers.maps, self.sight.channel))
        else:
            left, right = figures.columns(box, 1.2, 1, gap=0.05)
            self._draw_activation(painter, right)
        if numbers.bias:
            self._draw_terms(painter, left, numbers.bias)
        else:
            figures.heading(painter, left, "What comes in")
            figures.note(painter, left, "It has no weights of its own.")
            plot_of(left, numbers.inputs[0], 0).draw(painter)

    def _meaning(self) -> str:
        return f"Its answer: {self.numbers.meaning}" if self.numbers.meaning else ""

    def _draw_activation(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        total = float(numbers.sums[numbers.neuron])
        value = float(numbers.maps.values[numbers.neuron])
        figures.heading(painter, box, "Then activate")
        figures.note(painter, box, self._meaning())
        lines = [SumLine("", "the sum", total), SumLine("", gives(numbers.activation), value)]
        box = figures.centred(box, box.width(), 340)
        figures.ledger(painter, figures.take_bottom(box, figures.ledger_height(lines, box.height() / 4) + 6), lines)
        xs, ys = activation_points(numbers.activation, total)
        place = figures.axes(painter, figures.centred(box, 420, 280), xs, ys, "the sum", "comes out")
        figures.line_through(painter, place, xs, ys, theme.ACCENT)
        figures.point_on_a_curve(painter, place, total, value)

    def _draw_terms(self, painter: QPainter, box: QRectF, bias: HandWeight) -> None:
        numbers = self.numbers
        figures.heading(painter, box, "One neuron: multiply and add up")
        name = numbers.maps.channel_name(numbers.neuron)
        who = f"The neuron for {name}" if numbers.maps.channel_names else name
        when = f", at {numbers.when}" if numbers.when else ""
        figures.note(painter, box, f"{who}{when}  ·  {counted(numbers.input_count, 'input')}")
        room = box.height() - figures.NOTE - 2
        terms, others = numbers.terms(int(np.clip(room / LOWEST_ROW - 2, 2, MOST_TERMS)))
        rows = len(terms) + 2 if others is None else len(terms) + 3
        height = min(TALLEST_ROW, room / rows)
        figures.take_top(box, (room - rows * height) / 2)
        size = int(np.clip(height / 2, 12, 16))
        total = float(numbers.sums[numbers.neuron])
        low, high = figures.range_of(np.array([*(term.product for term in terms), others or 0, bias.value, total]))
        self.weight_boxes = []

        def cells(band: QRectF) -> list[QRectF]:
            return figures.columns(band, 3.3, 1.3, 1.9, 1.5, 1.7, gap=0.012)

        def draw_row(
            words: str, value: float | None, weight: HandWeight | None, adds: float, is_sum: bool = False
        ) -> None:
            band = figures.take_top(box, height)
            if is_sum:
                painter.setPen(QPen(QColor(theme.WIRE), 0.8))
                painter.drawLine(band.topLeft(), band.topRight())
            name, given, weighed, product, bar = cells(band)
            colour = theme.ACCENT if is_sum else theme.INK
            drawing.text(painter, name, words, colour, drawing.fitting_size(words, name.width(), size, 10), is_sum)
            if value is not None:
                drawing.text(painter, given, figure(value), colour, size, align=drawing.RIGHT)
            if weight:
                self._draw_weight(painter, weighed, weight, size - 1)
            drawing.text(painter, product, signed(adds), colour, size, is_sum, drawing.RIGHT)
            figures.signed_bar(
                painter, bar.adjusted(6, 0, 0, 0), adds, low, high, theme.FOR if adds > 0 else theme.AGAINST
            )

        titles = "", "input", "× weight", "adds", ""
        for cell, title in zip(cells(figures.take_top(box, figures.NOTE + 2)), titles, strict=True):
            figures.note(painter, cell, title, drawing.CENTRE if title == "× weight" else drawing.RIGHT)
        for term in terms:
            draw_row(term.name, term.value, term.weight, term.product)
        if others is not None:
            draw_row(f"the other {numbers.input_count - len(terms):,}", None, None, others)
        draw_row("bias", None, bias, bias.value)
        draw_row("the sum", None, None, total, is_sum=True)

    def _draw_weight(self, painter: QPainter, box: QRectF, weight: HandWeight, size: int) -> None:
        value = self.shown_weight(weight)
        words = signed(value)
        pill = drawing.pill_box(words, box.center(), size=size)
        drawing.pill(painter, pill, words, drawing.sign_colour(value), theme.LINE, size=size)
        self.weight_boxes.append((weight, pill))
        self.hotspots.append(Hotspot(box, weight=functools.partial(_always, weight)))


def _always(weight: HandWeight, at: QPointF) -> HandWeight:
    return weight
