"""Help ▸ Manual: the docs, offline."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextBlock, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import neurowire_resources
from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import row, rule

_BESIDE = Path(neurowire_resources.__file__).parents[1]
_IN_A_CHECKOUT = _BESIDE.name == "resources"
FOLDER = _BESIDE.parent / "docs" if _IN_A_CHECKOUT else _BESIDE / "neurowire_manual"
_FITTED = "fitted:"  # starts the name of a picture that has been scaled to the page


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _space_paragraphs(document: QTextDocument) -> None:
    """Qt sets Markdown with no space between them."""
    for block in _blocks(document):
        cursor = QTextCursor(block)
        style = block.blockFormat()
        if not (cursor.currentTable() or style.hasProperty(QTextFormat.Property.BlockCodeFence)):
            style.setTopMargin(16 if style.headingLevel() else 2)
            style.setBottomMargin(2 if block.textList() else 8)
            cursor.setBlockFormat(style)


def _slug(heading: str, taken: Container[str]) -> str:
    """GitHub's rule: lower case, no punctuation, a hyphen for each space, and a number after a repeat."""
    stem = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    slug = stem
    repeats = 0
    while slug in taken:
        repeats += 1
        slug = f"{stem}-{repeats}"
    return slug


def _anchor_headings(document: QTextDocument) -> None:
    """Qt gives Markdown's headings no names for a link to land on."""
    taken: set[str] = set()
    for block in _blocks(document):
        if block.blockFormat().headingLevel():
            slug = _slug(block.text(), taken)
            taken.add(slug)
            anchor = QTextCharFormat()
            anchor.setAnchor(True)
            anchor.setAnchorNames([slug])
            heading = QTextCursor(block)
            heading.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            heading.mergeCharFormat(anchor)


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
        self.contents.setFixedWidth(theme.px(220))
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.setAccessibleName("Page")
        self.page.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.page.sourceChanged.connect(self._lay_out_page)
        self.contents.currentTextChanged.connect(self._open_page)
        self.setLayout(row(self.contents, rule(True), (self.page, 1), margins=(10, 10, 10, 10)))
        open_at(self, 1040, 900)
        self.contents.setCurrentRow(0)

    def _open_page(self, title: str) -> None:
        self.page.setSource(QUrl.fromLocalFile(FOLDER / self._pages[title]))

    def _lay_out_page(self, source: QUrl) -> None:
        """This also follows a link within the page, which Qt does not load again."""
        document = self.page.document()
        _space_paragraphs(document)
        _anchor_headings(document)
        self._fit_pictures(document)
        self.page.scrollToAnchor(source.fragment(QUrl.ComponentFormattingOption.FullyDecoded))

    def _fit_pictures(self, document: QTextDocument) -> None:
        """Qt would shrink them roughly."""
        width = self.width() - self.contents.width() - theme.px(80)
        pixels = round(width * self.devicePixelRatioF())
        found = document.find("\ufffc")
        while not found.isNull():
            picture = found.charFormat().toImageFormat()
            if not picture.name().startswith(_FITTED):
                image = QImage(str(FOLDER / picture.name()))
                fitted = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
                picture.setName(_FITTED + picture.name())
                picture.setWidth(width)
                document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), fitted)
                found.setCharFormat(picture)
            found = document.find("\ufffc", found)
