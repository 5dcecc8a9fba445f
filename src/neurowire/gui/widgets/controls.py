"""Small widgets that every panel uses. Text given to them is always shown as typed, never as HTML."""

import html
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from neurowire.gui import theme
from neurowire.lessons.glossary import terms_in

Part = QWidget | QLayout | int | tuple[QWidget | QLayout, int] | None
_SMALLEST_CAPTION = 10  # size of font


def tip(text: str) -> str:
    """A tooltip that wraps, and shows `text` as it is."""
    return f"<p>{html.escape(text)}</p>"


def show_tip(widget: QWidget) -> None:
    """At once, to say why what was typed has not been taken."""
    QToolTip.showText(widget.mapToGlobal(widget.rect().bottomLeft()), widget.toolTip(), widget)


def explained(text: str) -> str:
    """A tooltip, with the glossary's meaning of the first terms that it uses."""
    return tip(text) + "".join(f"<p><b>{term}:</b> {html.escape(words)}</p>" for term, words in terms_in(text).items())


def literal(text: str) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class Caption(QLabel):
    """One line that takes the room it is given, so that changing it never moves its neighbours."""

    def __init__(self, text: str = "", role: str = "", elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__()
        self._text = ""
        self._elide = elide
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tip(text) if text else "")
            self.update()

    def text(self) -> str:
        return self._text

    def paintEvent(self, event: QPaintEvent) -> None:
        """A little smaller, if that makes it fit."""
        font = self.font()
        smallest = min(font.pixelSize(), theme.px(_SMALLEST_CAPTION))
        while font.pixelSize() > smallest and QFontMetrics(font).horizontalAdvance(self._text) >= self.width():
            font.setPixelSize(font.pixelSize() - 1)
        shown = QFontMetrics(font).elidedText(self._text, self._elide, self.width())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.drawText(self.rect(), self.alignment(), shown)

    def sizeHint(self) -> QSize:
        """It counts only for one that has been given another size policy."""
        return QSize(self.fontMetrics().horizontalAdvance(self._text) + 1, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())


def as_a_button(made: QPushButton, role: str) -> None:
    """Gives it the look and the manners of every other."""
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)  # so that Enter presses it, as Space does
    made.setCursor(Qt.CursorShape.PointingHandCursor)


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    as_a_button(made, role)
    made.clicked.connect(lambda: clicked())
    return made


def show_icon(shower: QPushButton, name: str) -> None:
    shower.setIcon(theme.icon(name))
    shower.setIconSize(QSize(12, 12) * theme.scale)


def action_button(action: QAction, role: str = "", text: str = "") -> QPushButton:
    made = button(text or action.iconText(), action.trigger, role)
    keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
    made.setToolTip(tip(action.toolTip() + (f" ({keys})" if keys else "")))
    return made


class Switch(QWidget):
    """A row of words, one of which is chosen."""

    chosen = Signal(str)

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self.buttons = {word: button(word, lambda word=word: self.chosen.emit(word), "link") for word in words}  # type: ignore[misc]
        for one in self.buttons.values():
            one.setCheckable(True)
            self._group.addButton(one)
        self.show_choice(words[0])
        self.setLayout(row(*self.buttons.values(), spacing=0))

    @property
    def choice(self) -> str | None:
        return next((word for word, one in self.buttons.items() if one.isChecked()), None)

    def show_choice(self, word: str | None) -> None:
        self._group.setExclusive(False)
        for name, one in self.buttons.items():
            one.setChecked(name == word)
        self._group.setExclusive(True)


def rule(upright: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("role", "rule")
    (made.setFixedWidth if upright else made.setFixedHeight)(1)
    return made


def row(*parts: Part, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    """A part is a widget or layout, one with its stretch, a gap in pixels, or None for a gap that stretches."""
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Slot(QWidget):
    """A place in a layout whose widget is swapped for another."""

    def __init__(self) -> None:
        super().__init__()
        self.content: Any = None
        self._column = column()
        self.setLayout(self._column)
        self.hide()

    def hold(self, content: QWidget | None) -> None:
        if old := self.content:
            old.blockSignals(True)  # losing the focus would commit a half-typed value to whatever is selected now
            self._column.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.fill(content)
        self.setVisible(content is not None)

    def fill(self, content: QWidget | None) -> None:
        self.content = content
        if content:
            self._column.addWidget(content)


def boxed(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def _filled(layout: QBoxLayout, parts: Sequence[Part], spacing: int, margins: tuple[int, int, int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        thing, stretch = part if isinstance(part, tuple) else (part, 0)
        if isinstance(thing, QWidget):
            layout.addWidget(thing, stretch)
        elif isinstance(thing, QLayout):
            layout.addLayout(thing, stretch)
        elif thing is None:
            layout.addStretch(1)
        else:
            layout.addSpacing(thing)
    return layout
