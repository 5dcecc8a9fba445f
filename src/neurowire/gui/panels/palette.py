"""The list of blocks to drag on to the canvas."""

import itertools
from collections.abc import Container

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QWidget

from neurowire.gui import blocks, theme
from neurowire.gui.dialogs.chooser import SearchBox, closeness, matches
from neurowire.gui.widgets.controls import column, label, row, tip
from neurowire.network.layer import LAYERS, Layer

_KIND = Qt.ItemDataRole.UserRole


class BlockList(QListWidget):
    """It follows the mouse itself, rather than with a QDrag, so that the canvas can show where the block will land."""

    carried = Signal(object, QPoint, bool)  # the kind, where on the screen, and whether it has been dropped
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Blocks")
        self.setIconSize(QSize(22, 22) * theme.scale)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.only: Container[str] | None = None  # the names of the kinds to list
        self._held: type[Layer] | None = None
        self._pressed = QPoint()
        self._dragging = False
        self.itemDoubleClicked.connect(self.choose)

    def fill(self, query: str) -> None:
        self.clear()
        found = [kind for kind in blocks.kinds() if matches(query, f"{kind.title} {blocks.keywords(kind)}")]
        found = [kind for kind in found if self.only is None or kind.__name__ in self.only]
        for group, kinds in itertools.groupby(found, key=lambda kind: kind.group):
            heading = QListWidgetItem(group, self)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(theme.font(theme.px(11), bold=True))
            for kind in kinds:
                item = QListWidgetItem(blocks.icon(kind), f" {kind.title}", self)
                item.setData(_KIND, kind.__name__)
                item.setToolTip(tip(kind.explanation()))
        if query:
            rows = [row for row in range(self.count()) if _kind(self.item(row))]
            self.setCurrentRow(max(rows, key=lambda row: closeness(query, self.item(row).text()), default=-1))

    def item_of(self, kind: str) -> QListWidgetItem | None:
        return next((self.item(row) for row in range(self.count()) if self.item(row).data(_KIND) == kind), None)

    def move_by(self, by: int) -> None:
        key = Qt.Key.Key_Down if by > 0 else Qt.Key.Key_Up
        self.keyPressEvent(QKeyEvent(QKeyEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier))

    def choose(self) -> None:
        if kind := _kind(self.currentItem()):
            self.chosen.emit(kind)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choose()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position().toPoint()
        self._dragging = False
        self._held = _kind(self.itemAt(self._pressed)) if event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._dragging |= (
                event.position().toPoint() - self._pressed
            ).manhattanLength() > QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.carried.emit(self._held, event.globalPosition().toPoint(), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held = self._held
        self._held = None
        self.viewport().unsetCursor()
        if held and self._dragging:
            self.clearSelection()
            self.carried.emit(held, event.globalPosition().toPoint(), True)
        else:
            super().mouseReleaseEvent(event)


def _kind(item: QListWidgetItem | None) -> type[Layer] | None:
    return LAYERS.get(item.data(_KIND)) if item else None


class Palette(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.search = SearchBox("Find a block")
        self.list = BlockList()
        self._nothing = label("No block matches.", "muted", wrap=True)
        self.heading = row((self.search, 1), spacing=2)
        self.setLayout(column(self.heading, self._nothing, self.list, spacing=4, margins=(6, 8, 2, 2)))
        self.search.textChanged.connect(self._filter)
        self.search.moved.connect(self.list.move_by)
        self.search.returnPressed.connect(self.list.choose)
        self.list.chosen.connect(self.search.clear, Qt.ConnectionType.QueuedConnection)
        self._filter("")

    def show_only(self, kinds: Container[str] | None) -> None:
        """With None, every kind comes back."""
        if kinds != self.list.only:
            self.list.only = kinds
            self.search.clear()
            self.search.setVisible(kinds is None)
            self._filter("")

    def _filter(self, query: str) -> None:
        self.list.fill(query)
        self._nothing.setHidden(self.list.count() > 0)
