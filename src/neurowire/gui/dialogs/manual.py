"""Help ▸ Manual: the docs, offline."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import neurowire_resources
from neurowire.gui.widgets.controls import row, rule

_BESIDE = Path(neurowire_resources.__file__).parents[1]
FOLDER = (
    _BESIDE.parent / "docs" if _BESIDE.name == "resources" else _BESIDE / "neurowire_manual"
)  # in a checkout, or installed


class ManualDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.contents = QListWidget()
        self.page = QTextBrowser(openExternalLinks=True)
        self._pages = dict(re.findall(r"\[(.+?)]\((.+?\.md)\)", (FOLDER / "README.md").read_text("utf-8")))
        self.contents.ensurePolished()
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
        """Qt sets Markdown with no space between paragraphs, and shrinks pictures roughly."""
        document = self.page.document()
        width = self.width() - 300
        block = document.begin()
        while block.isValid():
            cursor = QTextCursor(block)
            style = block.blockFormat()
            if not (cursor.currentTable() or style.hasProperty(QTextFormat.Property.BlockCodeFence)):
                style.setTopMargin(16 if style.headingLevel() else 2)
                style.setBottomMargin(2 if block.textList() else 8)
                cursor.setBlockFormat(style)
            block = block.next()
        found = QTextCursor(document)
        while not (found := document.find("\ufffc", found)).isNull():
            picture = found.charFormat().toImageFormat()
            shown = QImage(str(FOLDER / picture.name())).scaledToWidth(
                round(width * self.devicePixelRatioF()), Qt.TransformationMode.SmoothTransformation
            )
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"fitted:{picture.name()}"), shown)
            picture.setName(f"fitted:{picture.name()}")
            picture.setWidth(width)
            found.setCharFormat(picture)
