"""Help ▸ Manual: the docs, offline."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import neurowire_resources
from neurowire.gui.widgets import row, rule

_BESIDE = Path(neurowire_resources.__file__).parents[1]
FOLDER = (
    _BESIDE.parent / "docs" if _BESIDE.name == "resources" else _BESIDE / "neurowire_manual"
)  # in a checkout, or installed


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents, self.page = QListWidget(), QTextBrowser(openExternalLinks=True)
        self._pages = dict(re.findall(r"\[(.+?)]\((.+?\.md)\)", (FOLDER / "README.md").read_text("utf-8")))
        self.contents.addItems(list(self._pages))
        self.contents.setAccessibleName("Contents")
        self.contents.setFixedWidth(220)
        self.page.setAccessibleName("Page")
        self.page.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.page.sourceChanged.connect(self._fit)
        self.contents.currentTextChanged.connect(
            lambda title: self.page.setSource(QUrl.fromLocalFile(FOLDER / self._pages[title]))
        )
        self.setLayout(row(self.contents, rule(True), (self.page, 1), margins=(10, 10, 10, 10)))
        self.resize(
            (parent.size() * 0.9).boundedTo(parent.size().scaled(1040, 900, Qt.AspectRatioMode.IgnoreAspectRatio))
        )
        self.contents.setCurrentRow(0)

    def _fit(self) -> None:
        """Screenshots are wider than the page."""
        found = QTextCursor(self.page.document())
        while not (found := self.page.document().find("\ufffc", found)).isNull():
            picture = found.charFormat().toImageFormat()
            picture.setWidth(self.width() - 300)
            found.setCharFormat(picture)
