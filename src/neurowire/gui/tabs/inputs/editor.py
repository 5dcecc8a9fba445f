from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from neurowire.arrays import Array
from neurowire.gui.widgets.controls import Slot, boxed, column
from neurowire.gui.widgets.form import Menu

PAGE = 32  # columns


class ExampleEditor(QWidget):
    """Shows one example, and offers a changed copy of it whenever the user alters a value."""

    edited = Signal(object)
    unread_changed = Signal()

    is_a_form = False  # whether its answer comes with a range, and with what pushed it

    @property
    def start(self) -> Array:
        """The example to begin with, where there is no data to take one from."""
        raise NotImplementedError

    @property
    def unread(self) -> list[str]:
        """The fields in which something has been typed that cannot be read."""
        return []

    def forget_typing(self) -> None:
        """Before another example is shown."""

    def caution_about(self, example: Array) -> str:
        """It is empty unless the example is unlike those in training."""
        return ""

    def show_example(self, example: Array) -> None:
        raise NotImplementedError


class PagedEditor(ExampleEditor):
    """A wide table's columns come a page at a time. A subclass turns to the first, once it is ready."""

    def __init__(self, names: list[str], example: Array) -> None:
        super().__init__()
        self._example = example
        self._count = len(names)
        self.pages = Menu()
        self.pages.setAccessibleName("Columns to show")
        for first in range(0, len(names), PAGE):
            self.pages.addItem(f"Columns {first + 1:,}–{min(first + PAGE, len(names)):,}, from {names[first]}")
        self.pages.activated.connect(self.turn_to)
        self._page = Slot()
        self.setLayout(column(self.pages, self._page, None, spacing=4))
        self.pages.setVisible(self.pages.count() > 1)

    def turn_to(self, page: int) -> None:
        rows = QGridLayout()
        rows.setContentsMargins(0, 0, 4, 0)
        rows.setVerticalSpacing(3)
        rows.setColumnStretch(0, 3)
        rows.setColumnStretch(1, 2)
        self.fill(rows, range(self._count)[page * PAGE :][:PAGE])
        self._page.hold(boxed(rows))
        self.show_example(self._example)
        self.unread_changed.emit()

    def fill(self, rows: QGridLayout, numbers: range) -> None:
        """With the fields of these numbers. The grid's columns are for a name, a slider and a box."""
        raise NotImplementedError

    def offer(self, places: list[int], values: list[float]) -> None:
        example = self._example.astype(float)
        example[places] = values
        self.edited.emit(example)
