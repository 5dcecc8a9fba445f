"""One head of an Attention block: where one step looks, where they all do, and the answer that comes of it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from neurowire.explain.inside.block import BlockNumbers
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.language.answer_panel import AnswerPanel
from neurowire.gui.inside.language.looks import LookingPage
from neurowire.gui.inside.page import Hotspot
from neurowire.gui.inside.shades import Shades, largest
from neurowire.gui.inside.value_plots import KEY, LOWEST_TOKEN_ROW, cell_at
from neurowire.wording import chance_text

LARGEST_CELL = 44
WIDEST_NAME = 70
SLANT = 45  # degrees, of the names below the table
WARMING = {"+": 0.1, "=": 0.1, "-": -0.1}


class AttentionPage(LookingPage):
    hint = "Point at anything. Click a pair to see its arithmetic."
    parts = "Where it looks", "All at once", "Answer"

    def set_up(self) -> None:
        self.panel = AnswerPanel(self)
        super().set_up()
        self.table = QRectF()
        if self.numbers.answer:
            self.strip_hint = "Silence one, and see the answer change."

    def show_numbers(self, numbers: BlockNumbers) -> None:
        super().show_numbers(numbers)
        self.panel.go_on()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in WARMING:
            self.panel.warm_by(WARMING[event.text()])
        else:
            super().keyPressEvent(event)

    def draw(self, painter: QPainter, box: QRectF) -> None:
        shares = [1, 1.05, 0.9] if self.numbers.answer else [1, 1]
        artists = dict(zip(self.parts, (self.draw_looks, self._draw_table, self.panel.draw), strict=True))
        for part, room in self.lay_out(box, dict(zip(self.parts, shares, strict=False)), gap=0.035).items():
            artists[part](painter, room)

    def draw_tile(self, painter: QPainter, box: QRectF, channel: int) -> None:
        numbers = self.numbers
        values = numbers.thumbnails[channel]
        shades = _shades()
        if numbers.grid:
            values = np.sqrt(numbers.grid.laid_out(numbers.shares[channel, self.query]))
            shades = _shades(largest(values))
        painter.setOpacity(0.3 if self.is_silenced(channel) else 1)
        area = drawing.picture(painter, box, shades.image(values))
        painter.setOpacity(1)
        if self.is_silenced(channel):
            painter.setPen(QPen(QColor(theme.BAD), 1.6))
            painter.drawLine(area.topLeft(), area.bottomRight())
            painter.drawLine(area.topRight(), area.bottomLeft())

    def _draw_table(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        steps = numbers.steps
        figures.heading(painter, box, f"Every {numbers.noun} at once")
        if self.is_silenced(self.head):
            words = "This head is silenced, so none of this is used."
            drawing.text(painter, figures.take_top(box, figures.NOTE), words, theme.BAD)
        else:
            scale = "" if numbers.is_short else " Its largest is in full colour."
            figures.note(painter, box, f"Each row adds up to 100%.{scale}")
        figures.take_top(box, 4)
        widest = min(WIDEST_NAME, figures.width_of(max(numbers.names, key=len), 12, True) + 2)
        foot = KEY if widest < 20 else widest * 0.72 + 14
        side = min(box.width() - widest - 8 - widest / 2, box.height() - foot, LARGEST_CELL * steps)
        names_all = side >= LOWEST_TOKEN_ROW * steps
        if not names_all:
            side = min(box.width() - 2 * KEY, box.height() - KEY)
        margin = widest + 8 if names_all else KEY
        table = self.table = QRectF(box.left() + margin, box.top(), max(1, side), max(1, side))
        drawing.rounded(painter, table, 0, theme.WEIGHT_SCALE[1])
        painter.drawImage(table, _shades().image(numbers.overviews[self.head]))
        if names_all:
            self._draw_names(painter, widest)
        else:
            drawing.upright(painter, QRectF(box.left(), table.top(), KEY - 4, side), f"the {numbers.noun} that looks")
            below = QRectF(table.left(), table.bottom() + 2, side, KEY - 2)
            words = f"the {numbers.noun} that it looks at, 1 to {steps:,}"
            drawing.text(painter, below, words, theme.MUTED, 11, align=drawing.CENTRE)
        self.mark(painter, figures.cell_of(table, (steps, 1), self.query, 0))
        pair = figures.cell_of(table, (steps, steps), self.query, self.key)
        drawing.rounded(painter, pair.adjusted(-1, -1, 1, 1), 1, None, theme.INK, 1.4)
        self.hotspots.append(Hotspot(table, self._point_in_the_table, self._click_in_the_table))

    def _draw_names(self, painter: QPainter, widest: float) -> None:
        numbers = self.numbers
        table = self.table
        cell = table.width() / numbers.steps
        size = int(np.clip(cell - 1, 9, 12))
        for step, name in enumerate(numbers.names):
            edge = step * cell
            painter.setPen(QPen(QColor(theme.PAPER), 1))
            painter.drawLine(table.topLeft() + QPointF(edge, 0), table.bottomLeft() + QPointF(edge, 0))
            painter.drawLine(table.topLeft() + QPointF(0, edge), table.topRight() + QPointF(0, edge))
            beside = QRectF(table.left() - widest - 6, table.top() + edge + cell / 2 - 8, widest, 16)
            is_query = step == self.query
            drawing.text(painter, beside, name, theme.INK if is_query else theme.MUTED, size, is_query, drawing.RIGHT)
            is_key = step == self.key
            colour = theme.INK if is_key else theme.MUTED
            painter.save()
            painter.translate(table.left() + edge + cell / 2, table.bottom() + 2)
            if widest < 20:
                drawing.text(painter, QRectF(-12, 0, 24, 16), name, colour, size, is_key, drawing.CENTRE)
            else:
                painter.rotate(SLANT)
                drawing.text(painter, QRectF(3, -4, widest, 16), name, colour, size, is_key)
            painter.restore()
        if cell >= 34:
            self._write_the_shares(painter)

    def _write_the_shares(self, painter: QPainter) -> None:
        """Those of the chosen row."""
        steps = self.numbers.steps
        for step in range(self.numbers.seen_by(self.query)):
            share = float(self.shares[step])
            cell = figures.cell_of(self.table, (steps, steps), self.query, step)
            colour = theme.PAPER if share > 0.55 else theme.INK
            drawing.text(painter, cell, chance_text(share), colour, 10, align=drawing.CENTRE)

    def _pair_at(self, at: QPointF) -> tuple[int, int]:
        return cell_at(at, self.table, (self.numbers.steps,) * 2)

    def _point_in_the_table(self, at: QPointF) -> None:
        query, key = self._pair_at(at)
        if not self.sight.is_held:
            self.choose_step(query)
        self.choose_key(key)

    def _click_in_the_table(self, at: QPointF) -> None:
        query, key = self._pair_at(at)
        self.choose_step(query)
        self.choose_key(key)
        self.map_clicked.emit()


def _shades(highest: float = 1) -> Shades:
    return Shades(0, highest, (theme.ACCENT_PALE, theme.ACCENT))
