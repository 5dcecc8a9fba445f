"""Changing a picture too little to see, and finding whether the network's answer changes."""

import functools
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider

from neurowire.arrays import Array
from neurowire.evaluation.predictions import Predictions
from neurowire.explain.experiments.adversarial import LARGEST_LIMIT, WHITE, Tampered, Tampering
from neurowire.gui import drawing, theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.screen_only import screen_only
from neurowire.gui.tabs.results.view import WORKING, View
from neurowire.gui.widgets.controls import Switch, boxed, button, column, label, row, tip
from neurowire.gui.widgets.painted import Painted

AIMED = "Aimed change"
RANDOM = "Random noise"
_HEADING = 20  # heights, of the line above a picture
_FOOT = 42  # and of the two below it
_SIGN = 22  # the width of the + and the =


class FoolingView(View):
    title = "Fool it"
    wants = "tampering"
    parts = ("tampered",)
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Size of the change")
        self.slider.setToolTip(tip(f"The most that any pixel may change, where black is 0 and white is {WHITE}."))
        self.slider.setRange(0, LARGEST_LIMIT)
        self.slider.setPageStep(2)
        self.limit = label(role="heading")
        self.limit.setMinimumWidth(theme.px(72))
        self.switch = Switch([AIMED, RANDOM])
        self.switch.setAccessibleName("Kind of change")
        self.switch.buttons[AIMED].setToolTip(tip("Each pixel moves the way that best helps another answer."))
        self.switch.buttons[RANDOM].setToolTip(tip("Each pixel moves as far, but up or down by chance."))
        self.next = button("Next picture", lambda: document.next_example(1), "link")
        self.pictures = Painted()
        controls = screen_only(boxed(row(label("Size of the change"), (self.slider, 1), self.limit)))
        controls.setAccessibleName(self.slider.accessibleName())
        self.panel = Panel("Fool it", boxed(column(controls, (self.pictures, 1), spacing=4)), self.switch, self.next)
        self.side_by_side((self.panel, 1))
        self.words: list[tuple[str, str]] = []  # under each picture
        self._show_choices()
        self.slider.valueChanged.connect(self._choose)
        self.switch.chosen.connect(self._choose)

    @staticmethod
    def is_possible(document: Document) -> bool:
        answer = document.snapshot and document.snapshot.answer
        return bool(answer and answer.target.encodes_as_labels)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        snapshot = self.document.snapshot
        found = snapshot and snapshot.outcomes.tampered
        self._show_choices()
        self.panel.explain_empty(None if found else WORKING)
        if found:
            self.words = _words_under(found)
            self.pictures.setAccessibleDescription(". ".join(", ".join(lines) for lines in self.words))
            self.pictures.show_face(functools.partial(_draw_sum, found, self.words))

    def _show_choices(self) -> None:
        tampering = self.document.focus.experiments.tampering
        with QSignalBlocker(self.slider):
            self.slider.setValue(tampering.limit)
        self.switch.show_choice(AIMED if tampering.is_aimed else RANDOM)
        self.limit.setText(f"{tampering.limit} of {WHITE}")

    def _choose(self) -> None:
        tampering = Tampering(self.slider.value(), self.switch.choice == AIMED)
        self.document.look(experiments=replace(self.document.focus.experiments, tampering=tampering))
        self._show_choices()


def _words_under(found: Tampered) -> list[tuple[str, str]]:
    before = f"It says {found.before.name}", f"{found.before.chance:.0%} sure"
    verb = "Now it says" if found.is_fooled else "It still says"
    after = f"{verb} {found.after.name}", f"{found.after.chance:.0%} sure"
    if not found.tampering.limit:
        return [before, ("No change yet", ""), after]
    return [before, (f"Magnified {found.magnification} times", "Grey is no change."), after]


def _draw_sum(found: Tampered, words: list[tuple[str, str]], painter: QPainter, box: QRectF) -> None:
    """The picture + the change = the changed picture."""
    headings = "The picture", "The change", "The changed picture"
    pictures = found.before.shades, found.magnified_change, found.after.shades
    colours = theme.INK, theme.INK, theme.BAD if found.is_fooled else theme.INK
    width = (box.width() - 2 * _SIGN) / 3
    rows, columns, _ = found.before.shades.shape
    height = max(1, min(box.height() - _HEADING - _FOOT, width * rows / columns))
    top = box.center().y() - (height + _FOOT - _HEADING) / 2
    for place, (answer, detail) in enumerate(words):
        frame = QRectF(box.left() + place * (width + _SIGN), top, width, height)
        above = QRectF(frame.left(), top - _HEADING, width, _HEADING)
        below = QRectF(frame.left() - _SIGN / 2, frame.bottom() + 3, width + _SIGN, _FOOT / 2)
        drawing.text(painter, above, headings[place], theme.MUTED, 13, align=drawing.CENTRE)
        _draw_as_stored(painter, frame, pictures[place])
        size = drawing.fitting_size(answer, 0.88 * below.width(), 15)  # bold is wider
        drawing.text(painter, below, answer, colours[place], size, True, drawing.CENTRE)
        drawing.text(painter, below.translated(0, _FOOT / 2 - 3), detail, theme.MUTED, 13, align=drawing.CENTRE)
        if place:
            sign = QRectF(frame.left() - _SIGN, top, _SIGN, height)
            drawing.text(painter, sign, "+="[place - 1], theme.MUTED, 20, align=drawing.CENTRE)


def _draw_as_stored(painter: QPainter, frame: QRectF, shades: Array) -> None:
    """Elsewhere a picture on a blank ground is shown as its negative. The change would switch that off."""
    pixels = np.full((*shades.shape[:2], 4), WHITE, np.uint8)
    pixels[..., :3] = shades if shades.shape[2] == 3 else shades[..., :1]
    drawing.rounded(painter, drawing.picture(painter, frame, drawing.image(pixels)), 0, None, theme.LINE)
