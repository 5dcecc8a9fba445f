"""Letting one widget fill the window, by hiding all that is beside it, and coming back."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QSplitterHandle, QStackedWidget, QWidget
from shiboken6 import isValid

from neurowire.gui.widgets.controls import as_a_button, show_icon, tip
from neurowire.gui.widgets.curtain import Curtain

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class Filling(QObject):
    """Gives the whole of `area` to one widget inside it. That stays in its place, so whatever updates it carries on."""

    changed = Signal()

    def __init__(self, area: QWidget) -> None:
        super().__init__(area)
        self._area = area
        self.filled: QWidget | None = None
        self._curtain = Curtain(self)
        self._escape: QShortcut | None = None
        self._had_focus: QWidget | None = None

    @staticmethod
    def around(widget: QWidget) -> "Filling":
        """That of the nearest area which has one, or else a new one for the widget's window."""
        area = widget
        while not (found := area.findChild(Filling, options=_DIRECT)) and not area.isWindow():
            area = area.parentWidget() or area
        return found or Filling(area)

    def toggle(self, widget: QWidget) -> None:
        if widget is self.filled:
            self.come_back()
        else:
            self.fill(widget)

    def fill(self, widget: QWidget) -> None:
        self._restore()
        self.filled = widget
        focus = widget.window().focusWidget()
        self._had_focus = None if focus and widget.isAncestorOf(focus) else focus
        if self._had_focus:
            widget.setFocus()  # or hiding its neighbours would pass the focus through each of them
        self._curtain.cover(_beside(widget, self._area))
        widget.installEventFilter(self)
        self._escape = QShortcut(QKeySequence(Qt.Key.Key_Escape), widget)
        self._escape.activated.connect(self.come_back)
        _tell_buttons(widget, is_filling=True)
        self.changed.emit()

    def come_back(self) -> None:
        if self.filled:
            self._restore()
            self.changed.emit()

    def _restore(self) -> None:
        filled = self.filled
        self.filled = None
        self._curtain.cover()
        if self._had_focus and isValid(self._had_focus):
            self._had_focus.setFocus()
        self._had_focus = None
        if filled and self._escape and isValid(filled):
            filled.removeEventFilter(self)
            self._escape.setEnabled(False)
            self._escape.deleteLater()
            _tell_buttons(filled, is_filling=False)

    def _come_back_if_gone(self) -> None:
        """A page that covers it for a while does not count."""
        filled = self.filled
        if filled and isValid(filled):
            pages = self._area.findChildren(QWidget, options=_DIRECT) if isinstance(self._area, QStackedWidget) else []
            if filled.isVisibleTo(next((page for page in pages if page.isAncestorOf(filled)), self._area)):
                return
        self.come_back()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.filled and event.type() == QEvent.Type.Hide:
            QTimer.singleShot(0, self, self._come_back_if_gone)
        return False


def _beside(widget: QWidget, area: QWidget) -> list[QWidget]:
    """The widget's siblings, and those of each parent up to the area. Qt itself shows handles and turns pages."""
    found: list[QWidget] = []
    while widget is not area and (parent := widget.parentWidget()):
        if not isinstance(parent, QStackedWidget):
            siblings = parent.findChildren(QWidget, options=_DIRECT)
            found += [one for one in siblings if one is not widget and not one.isWindow()]
        widget = parent
    return [one for one in found if not isinstance(one, QSplitterHandle)]


class FillButton(QPushButton):
    """It belongs inside the widget that it enlarges, since it is also the way back."""

    def __init__(self, target: QWidget, name: str) -> None:
        super().__init__()
        self.target = target
        self._name = name
        as_a_button(self, "icon")
        self.setAutoDefault(False)  # in a dialog, Enter is for something else
        self.clicked.connect(self._toggle)
        self.show_state(is_filling=False)

    def _toggle(self) -> None:
        Filling.around(self.target).toggle(self.target)

    def show_state(self, is_filling: bool) -> None:
        words = "Go back" if is_filling else f"Fill the window with {self._name}"
        show_icon(self, "shrink" if is_filling else "fill")
        self.setText(" Back (Esc)" if is_filling else "")
        self.setAccessibleName(words)
        self.setToolTip(tip(f"{words} (F4)"))


def _tell_buttons(widget: QWidget, is_filling: bool) -> None:
    for one in widget.findChildren(FillButton):
        if one.target is widget:
            one.show_state(is_filling)
