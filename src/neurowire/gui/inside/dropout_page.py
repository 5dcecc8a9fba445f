"""An example in one training step, with what was dropped crossed out, and the same example when predicting."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from neurowire.explain.inside.dropout import DropoutNumbers
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import FlowPage
from neurowire.gui.inside.value_plots import plot_of


class DropoutPage(FlowPage):
    numbers: DropoutNumbers
    middle_title = "In one training step"
    middle_share = 1
    out_title = "When predicting: unchanged"
    hint = "Each step drops others, at random. The rest are made larger, so that the total stays about the same."

    def set_up(self) -> None:
        self.add_button("Another step", self._draw_again)

    def _draw_again(self) -> None:
        if peek := self.document.focus.peek:
            self.document.look(peek=replace(peek, draw=peek.draw + 1))

    def where(self) -> str:
        dropped = self.numbers.dropped
        return f"{dropped.sum():,} of {dropped.size:,} are dropped (red). Each had a {self.numbers.rate:.0%} chance."

    def foot(self) -> float:
        return 84 if self.is_roomy else 56

    def explain(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        lines = numbers.working(self.sight.place, self.sight.channel)
        figures.ledger(painter, figures.take_bottom(box, self.foot()), lines)
        plot = plot_of(box, numbers.in_training, self.sight.channel)
        plot.draw(painter)
        plot.strike(painter, numbers.dropped)
        self.let_point(plot.area, plot.at)
        self.mark(painter, plot.spot(self.sight.place, self.sight.channel))
