"""Keeping widgets out of sight for a while, whatever their owners do with them meanwhile."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

_ON_PURPOSE = Qt.WidgetAttribute.WA_WState_ExplicitShowHide  # which Qt sets whenever a widget is shown or hidden


class Curtain(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._covered: list[QWidget] = []
        self._put_away: dict[QWidget, QRect] = {}  # those of them that would otherwise be in sight, and where

    def cover(self, widgets: Iterable[QWidget] = ()) -> None:
        """These and no others. Give the innermost first."""
        before = self._covered
        self._covered = list(widgets)
        # From the outside in, so that what was hidden finds its old room again without being resized on the way.
        for widget in reversed(before):
            if widget not in self._covered:
                self._uncover(widget)
        for widget in self._covered:
            if widget not in before:
                widget.installEventFilter(self)
            if not widget.isHidden():
                self._hide(widget)

    def _hide(self, widget: QWidget) -> None:
        self._put_away.setdefault(widget, widget.geometry())
        widget.hide()
        widget.setAttribute(_ON_PURPOSE, False)  # so that it can be told if its owner hides it meanwhile

    def _uncover(self, widget: QWidget) -> None:
        place = self._put_away.pop(widget, None)
        if not isValid(widget):
            return
        widget.removeEventFilter(self)
        if place is not None and not widget.testAttribute(_ON_PURPOSE):
            widget.setGeometry(place)  # a splitter squeezes its hidden parts
            widget.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShowToParent and isinstance(watched, QWidget):
            self._hide(watched)
        return False
