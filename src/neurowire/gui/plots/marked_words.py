"""An example's texts, with each word shaded by how much it mattered."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from neurowire.explain.words import MarkedText
from neurowire.gui import theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.widgets.controls import tip

_STRONGEST_SHADE = 0.5  # which leaves the letters easy to read
_TEXT_SIZE = 15


class MarkedWords(Panel):
    def __init__(self) -> None:
        self.page = QTextEdit()
        self.page.setReadOnly(True)
        self.page.setFrameShape(QFrame.Shape.NoFrame)
        self.page.setAccessibleName("The text, with its words marked")
        self._legend = Legend()
        super().__init__("Words that mattered", self._legend.above(self.page))
        self.shown: Sequence[MarkedText] | None = None

    def show_texts(self, texts: Sequence[MarkedText], nothing: str) -> None:
        if texts is self.shown and texts:
            return
        self.shown = texts
        if not any(one.spans for one in texts):
            self.explain_empty("There are no words in this text." if texts else nothing)
            return
        self.explain_empty(None)
        for_it = Key("mark", f"for {texts[0].about}", theme.FOR, "s")
        self._legend.show_entries([for_it, Key("mark", "against", theme.AGAINST, "s")])
        scrolled = self.page.verticalScrollBar().value()
        self.page.clear()
        cursor = QTextCursor(self.page.document())
        cursor.beginEditBlock()
        strongest = max(float(np.abs(one.pushes).max(initial=0)) for one in texts) or 1
        for one in texts:
            if len(texts) > 1:
                gap = "\n" if cursor.position() else ""
                cursor.insertText(f"{gap}{one.column}\n", _format(11, theme.MUTED))
            _write(cursor, one, strongest)
        cursor.endEditBlock()
        self.page.verticalScrollBar().setValue(scrolled)

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield "column", "word", "push"
        for one in self.shown or ():
            for (start, stop), push in zip(one.spans, one.pushes.tolist(), strict=True):
                yield one.column, one.text[start:stop], push


def _format(size: int, colour: str) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFont(theme.font(theme.px(size)))
    style.setForeground(QColor(colour))
    return style


def _write(cursor: QTextCursor, marked: MarkedText, strongest: float) -> None:
    plain = _format(_TEXT_SIZE, theme.INK)
    written = 0
    for (start, stop), push in zip(marked.spans, marked.pushes.tolist(), strict=True):
        shade = QColor(theme.FOR if push > 0 else theme.AGAINST)
        shade.setAlphaF(_STRONGEST_SHADE * abs(push) / strongest)
        style = QTextCharFormat(plain)
        style.setBackground(shade)
        style.setToolTip(tip(f"Without this word, the answer would move by {-push:+.2g}."))
        cursor.insertText(marked.text[written:start], plain)
        cursor.insertText(marked.text[start:stop], style)
        written = stop
    if marked.is_full:
        cursor.insertText("\nAny more than this is not read.", _format(11, theme.MUTED))
