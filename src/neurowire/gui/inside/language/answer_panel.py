"""The answer beside an Attention block's heads and, where that is the next token, writing with it."""

import functools

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.explain.inside.answers import ComparedAnswer
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.language.pair_page import PairPage
from neurowire.gui.inside.page import Hotspot
from neurowire.wording import chance_text

MOST_LISTED = 6
LOWEST_ROW = 20
TALLEST_ROW = 40
COLDEST = 0.1
HOTTEST = 2
MOST_WRITTEN = 200  # tokens, for one press of the button


class AnswerPanel:
    def __init__(self, page: PairPage) -> None:
        self._page = page
        self.rows: dict[int, QRectF] = {}  # for each class that is listed
        self.slider = QRectF()
        self._random = np.random.default_rng()
        self._left_to_write = 0
        self._awaited: list[int] = []  # the text that was last sent
        answer = page.numbers.answer
        spelling = page.numbers.probe.spelling
        if answer and answer.tokens and spelling:
            page.add_button(f"Add one {spelling.noun}", self._add_one)
            self.keep_writing = page.add_button("Keep writing", self._write_or_stop)

    @property
    def answer(self) -> ComparedAnswer:
        answer = self._page.numbers.answer
        assert answer
        return answer.tempered(self._page.sight.temperature) if answer.tokens else answer

    # Writing

    def _add(self, token: int, at: QPointF | None = None) -> None:
        page = self._page
        spelling = page.numbers.probe.spelling
        assert spelling
        example = spelling.example_of([*page.numbers.ids, token]).example
        self._awaited = example[np.isfinite(example)].astype(int).tolist()
        page.sight.let_go()
        page.document.look(case=example)

    def _add_one(self) -> None:
        answer = self._page.numbers.answer
        token = answer.drawn_token(self._page.sight.temperature, self._random) if answer else None
        if token is None:
            self._set_left_to_write(0)
        else:
            self._add(token)

    def _write_or_stop(self) -> None:
        self._set_left_to_write(0 if self._left_to_write else MOST_WRITTEN)
        if self._left_to_write:
            self._add_one()

    def _set_left_to_write(self, count: int) -> None:
        self._left_to_write = count
        self.keep_writing.setText("■  Stop" if count else "Keep writing")

    def go_on(self) -> None:
        """When there are new numbers. It stops if the user has gone to another example or page."""
        page = self._page
        if not self._left_to_write:
            return
        case = page.document.focus.case
        if case is None or case[np.isfinite(case)].tolist() != self._awaited or not page.isVisible():
            self._set_left_to_write(0)
        elif page.numbers.ids == self._awaited:
            self._set_left_to_write(self._left_to_write - 1)
            if self._left_to_write:
                self._add_one()

    def warm_by(self, change: float) -> None:
        sight = self._page.sight
        sight.temperature = round(float(np.clip(sight.temperature + change, COLDEST, HOTTEST)), 1)
        self._page.update()

    def _slide_to(self, at: QPointF) -> None:
        share = (at.x() - self.slider.left()) / self.slider.width()
        self.warm_by(COLDEST + share * (HOTTEST - COLDEST) - self._page.sight.temperature)

    # Drawing

    def draw(self, painter: QPainter, box: QRectF) -> None:
        answer = self.answer
        figures.heading(painter, box, "What comes next?" if answer.tokens else "The network’s answer")
        if answer.unsilenced is not None:
            figures.note(painter, box, "In brackets: with no head silenced")
        elif answer.tokens:
            figures.note(painter, box, "Click one to add it.")
        if answer.tokens and not self._page.kept_parts:  # a lesson that keeps only some parts is not about this
            self._draw_slider(painter, figures.take_bottom(box, 40))
        listed = answer.listed(int(np.clip(box.height() // LOWEST_ROW - 1, 1, MOST_LISTED)))
        height = min(TALLEST_ROW, box.height() / (len(listed) + 1))
        self.rows = {place: figures.take_top(box, height) for place in listed}
        if answer.is_chances:
            self._draw_chances(painter, answer, figures.take_top(box, height))
        else:
            self._draw_numbers(painter, answer)

    def _draw_numbers(self, painter: QPainter, answer: ComparedAnswer) -> None:
        for place, band in self.rows.items():
            words = figures.figure(float(answer.said[place]))
            if answer.unsilenced is not None:
                words += f"  ({figures.figure(float(answer.unsilenced[place]))})"
            drawing.text(painter, band, words, theme.OUTPUT, 15, True, drawing.RIGHT)
            name = band.adjusted(0, 0, -figures.width_of(words, 15, True) - 8, 0)
            drawing.text(painter, name, answer.names[place], theme.INK, 14)

    def _draw_chances(self, painter: QPainter, answer: ComparedAnswer, last: QRectF) -> None:
        listed = list(self.rows)
        names = [answer.names[place] for place in listed]
        bands = list(self.rows.values())
        both = np.nan_to_num([answer.said, answer.said if answer.unsilenced is None else answer.unsilenced])
        chances = both[:, listed]  # (now or with every head, rows)
        if len(listed) < len(answer.said):
            names.append("all others")
            bands.append(last)
            chances = np.column_stack([chances, (1 - chances.sum(axis=1)).clip(0)])
        size = 14 if last.height() >= 26 else 12
        name_width = min(last.width() * 0.36, max(figures.width_of(name, size, True) for name in names) + 10)
        longest = float(chances[:, : len(listed)].max()) or 1
        for row, (name, band) in enumerate(zip(names, bands, strict=True)):
            is_listed = row < len(listed)
            if is_listed and answer.tokens:
                self._page.hotspots.append(
                    Hotspot(band, click=functools.partial(self._add, answer.tokens[listed[row]]))
                )
            now, before = chances[:, row].tolist()
            bar = QRectF(band)
            beside = figures.take_left(bar, name_width).adjusted(0, 0, -8, 0)
            drawing.text(painter, beside, name, theme.INK if is_listed else theme.MUTED, size, row == 0, drawing.RIGHT)
            words = chance_text(now) if answer.unsilenced is None else f"{chance_text(now)} ({chance_text(before)})"
            drawing.text(painter, bar, words, theme.MUTED, 12, align=drawing.RIGHT)
            bar.setWidth(bar.width() - (44 if answer.unsilenced is None else 90))
            figures.signed_bar(painter, bar, now, 0, longest, theme.OUTPUT if is_listed else theme.HANDLE)
            if now > longest:  # the bar is cut short, and a break in it says so
                gap = QPointF(bar.right() - 14, bar.center().y())
                painter.setPen(QPen(QColor(theme.PAPER), 3))
                painter.drawLine(gap + QPointF(-3, 9), gap + QPointF(3, -9))
            elif answer.unsilenced is not None and before <= longest:
                tick = QPointF(bar.left() + before / longest * bar.width(), bar.center().y())
                reach = QPointF(0, min(11, bar.height() / 2 - 1))
                painter.setPen(QPen(QColor(theme.INK), 1.6))
                painter.drawLine(tick - reach, tick + reach)

    def _draw_slider(self, painter: QPainter, box: QRectF) -> None:
        temperature = self._page.sight.temperature
        foot = figures.take_bottom(box, 16)
        drawing.text(painter, figures.take_left(box, 92), "Temperature", theme.INK, 13)
        drawing.text(painter, box, f"{temperature:.1f}", theme.INK, 13, align=drawing.RIGHT)
        slider = self.slider = box.adjusted(4, 0, -34, 0)
        track = figures.centred(slider, slider.width(), 4)
        drawing.rounded(painter, track, 2, theme.LINE)
        track.setWidth(track.width() * (temperature - COLDEST) / (HOTTEST - COLDEST))
        drawing.rounded(painter, track, 2, theme.ACCENT)
        knob = QRectF(track.right() - 7, track.center().y() - 7, 14, 14)
        drawing.rounded(painter, knob, 7, theme.PAPER, theme.ACCENT, 2)
        foot.setLeft(slider.left())
        foot.setRight(slider.right())
        drawing.text(painter, foot, "safe", theme.MUTED, 11)
        drawing.text(painter, foot, "surprising", theme.MUTED, 11, align=drawing.RIGHT)
        self._page.hotspots.append(Hotspot(slider.adjusted(-8, 0, 8, 0), click=self._slide_to, is_dragged=True))
