"""A pop-up list to search and choose from, with the keyboard or the mouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import column


@dataclass(frozen=True)
class Choice:
    text: str
    choose: Callable[[], object]
    keywords: str = ""
    icon: QIcon | None = None


def matches(query: str, text: str) -> bool:
    return all(word in text.casefold() for word in query.casefold().split())


def closeness(query: str, title: str) -> tuple[bool, bool, bool]:
    """Greater for a better match: the very title, then the starts of its words, then any part of it."""
    wanted = query.casefold().split()
    words = title.casefold().split()
    starts_words = all(any(word.startswith(part) for word in words) for part in wanted)
    return wanted == words, starts_words, matches(query, title)


class SearchBox(QLineEdit):
    """Up and Down move through the list that it filters."""

    moved = Signal(int)

    def __init__(self, prompt: str) -> None:
        super().__init__()
        self.setPlaceholderText(prompt)
        self.setAccessibleName(prompt)
        self.setProperty("role", "search")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.moved.emit(1 if event.key() == Qt.Key.Key_Down else -1)
        else:
            super().keyPressEvent(event)


class Chooser(QFrame):
    def __init__(self, parent: QWidget, prompt: str, choices: Sequence[Choice], at: QPoint, width: int = 260) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("chooser")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._owner = parent
        self._choices = choices
        self._shown = list(choices)
        self.search = SearchBox(prompt)
        self.list = QListWidget()
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.search, self.list, spacing=6, margins=(8, 8, 8, 8)))
        self.search.textChanged.connect(self._filter)
        self.search.moved.connect(self._move)
        self.search.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        self.list.ensurePolished()
        self._filter("")
        self.list.setIconSize(QSize(16, 16) * theme.scale)
        self.resize(theme.px(width), theme.px(62) + self.list.sizeHintForRow(0) * min(10, max(1, len(choices))))
        screen = (QApplication.screenAt(at) or parent.screen()).availableGeometry()
        self.move(min(at.x(), screen.right() - self.width()), min(at.y(), screen.bottom() - self.height()))
        self.show()
        self.search.setFocus()

    def _filter(self, query: str) -> None:
        found = [choice for choice in self._choices if matches(query, f"{choice.text} {choice.keywords}")]
        self._shown = sorted(found, key=lambda choice: closeness(query, choice.text), reverse=True)
        self.list.clear()
        for choice in self._shown:
            self.list.addItem(QListWidgetItem(choice.icon or QIcon(), choice.text))
        self.list.setCurrentRow(0)
        if not self._shown:
            self.list.addItem("Nothing matches.")
            self.list.item(0).setFlags(Qt.ItemFlag.NoItemFlags)

    def _move(self, by: int) -> None:
        self.list.setCurrentRow((self.list.currentRow() + by) % self.list.count())

    def _choose(self) -> None:
        if self._shown:
            choice = self._shown[self.list.currentRow()]
            self.close()
            QTimer.singleShot(0, self._owner, choice.choose)  # once this pop-up's own event is over
