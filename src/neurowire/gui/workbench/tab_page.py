"""The place for one tab."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QScrollArea, QWidget


class TabPage(QScrollArea):
    """A tab that cannot be squeezed into its room scrolls, and so never pushes a divider or the tab bar aside.

    Qt's own resizing would give a tab with wrapped text all the height that it would like, and not the least.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.content: Any = None
        self.prepare: Callable[[QWidget], None] | None = None  # is given the tab, once that has been made

    def fill(self, content: QWidget) -> None:
        self.content = content
        self._fit()
        self.setWidget(content)
        if self.prepare:
            self.prepare(content)

    def _fit(self) -> None:
        if self.content:
            self.content.resize(self.viewport().size().expandedTo(self.content.minimumSizeHint()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return super().viewportEvent(event)
