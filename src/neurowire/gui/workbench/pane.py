"""A panel's place in the workbench, which folds away to a strip at the window's edge."""

from typing import Literal

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QSizePolicy, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import as_a_button, button, column, show_icon, tip

Edge = Literal["left", "right", "down"]  # that a pane folds towards. Each is also the name of an arrow's icon
_AWAY_FROM = {"left": "right", "right": "left", "down": "up"}
_STRIP = 24  # pixels across
_UNLIMITED = 2**24 - 1  # Qt's largest size


class Strip(QPushButton):
    """What is left of a folded pane: an arrow and its title, to click on."""

    def __init__(self, title: str, edge: Edge) -> None:
        super().__init__()
        self._title = title
        self._edge = edge
        as_a_button(self, "strip")
        self.setAccessibleName(f"Show the {title.lower()}")
        self.setToolTip(tip(self.accessibleName()))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            across = theme.px(_STRIP)
            inset = theme.px(5)
            arrow = theme.icon(_AWAY_FROM[self._edge])
            arrow.paint(painter, inset, inset, across - 2 * inset, across - 2 * inset)
            if self._edge != "down":
                painter.translate(across, 0)
                painter.rotate(90)
            line = QRectF(across, 0, max(self.width(), self.height()) - across, across)
            drawing.text(painter, line, self._title, theme.MUTED, theme.px(12), bold=True)


class Pane(QWidget):
    """`width` is the one that it has until the user drags its divider, at the normal size of text."""

    fold_requested = Signal(bool)  # or, with False, to be opened

    def __init__(self, title: str, content: QWidget, edge: Edge, width: int = 0) -> None:
        super().__init__()
        self.title = title
        self.content = content
        self.usual_width = theme.px(width)
        self.is_folded = False
        self._edge = edge
        self.strip = Strip(title, edge)
        self.strip.hide()
        self.strip.clicked.connect(self._ask_to_open)
        self.fold_button: QPushButton | None = None
        self.setLayout(column(content, self.strip, spacing=0))
        self._limit_size()

    def put_button_in(self, heading: QBoxLayout) -> None:
        made = self.fold_button = button("", lambda: self.fold_requested.emit(True), "icon")
        show_icon(made, self._edge)
        made.setAccessibleName(f"Fold away the {self.title.lower()}")
        made.setToolTip(tip(made.accessibleName()))
        heading.addWidget(made, alignment=Qt.AlignmentFlag.AlignVCenter)

    def _ask_to_open(self) -> None:
        self.fold_requested.emit(False)

    def set_folded(self, is_folded: bool) -> None:
        if is_folded != self.is_folded:
            self.is_folded = is_folded
            self.content.setHidden(is_folded)
            self.strip.setVisible(is_folded)
            self._limit_size()

    def _limit_size(self) -> None:
        self.setMinimumSize(0, 0)
        self.setMaximumSize(_UNLIMITED, _UNLIMITED)
        if self.is_folded and self._edge == "down":
            self.setFixedHeight(theme.px(_STRIP))
        elif self.is_folded:
            self.setFixedWidth(theme.px(_STRIP))
        elif self.usual_width:
            self.setMinimumWidth(round(0.85 * self.usual_width))
            self.setMaximumWidth(round(2.5 * self.usual_width))

    def sizeHint(self) -> QSize:
        return QSize(self.usual_width, 0) if self.usual_width else self.content.sizeHint()
