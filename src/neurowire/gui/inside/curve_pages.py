"""The blocks that pass each number through a curve."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.explain.inside.curves import ActivationNumbers, BinsNumbers
from neurowire.gui import theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import FlowPage
from neurowire.gui.inside.softmax_table import draw_softmax

CURVE_SIZE = 380, 240


class ActivationPage(FlowPage):
    numbers: ActivationNumbers

    def draw(self, painter: QPainter, box: QRectF) -> None:
        self._softmax = self.numbers.softmax(self.sight.place)
        self.middle_title = "Softmax: raise, then share out" if self._softmax else "Each number goes through a curve"
        self.middle_share = 2.2 if self._softmax else 1.25
        super().draw(painter, box)

    def explain(self, painter: QPainter, box: QRectF) -> QPointF | None:
        place = self.sight.place
        channel = self.sight.channel
        if self._softmax:
            draw_softmax(self, painter, box, self._softmax, self.numbers.inputs[0])
            return None
        result = self.ledger_below(painter, box)
        xs, ys = self.numbers.curve(place, channel)
        placer = figures.axes(painter, figures.centred(box, *CURVE_SIZE), xs, ys, "comes in", "comes out")
        figures.line_through(painter, placer, xs, ys, theme.ACCENT)
        figures.point_on_a_curve(
            painter, placer, self.numbers.given(place, channel), self.numbers.result(place, channel)
        )
        return result


class BinsPage(FlowPage):
    numbers: BinsNumbers
    middle_title = "Each bin is a ramp"

    def explain(self, painter: QPainter, box: QRectF) -> QPointF:
        numbers = self.numbers
        channel = self.sight.channel
        source = numbers.patch((), channel).channel
        result = self.ledger_below(painter, box, 0.45)
        xs, curves = numbers.curves(channel)
        name = numbers.inputs[0].channel_name(source)
        placer = figures.axes(
            painter, figures.centred(box, *CURVE_SIZE), xs, np.array([*curves.values()]), name, "comes out"
        )
        for ys in curves.values():
            figures.line_through(painter, placer, xs, ys, theme.ACCENT_SOFT, 1)
        figures.line_through(painter, placer, xs, curves[channel], theme.ACCENT, 2.4)
        figures.point_on_a_curve(painter, placer, numbers.given((), source), numbers.result((), channel))
        return result
