"""A lesson's words: rich text with pictures, in which a glossary word gives its meaning."""

import html
import re
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QColor, QCursor, QFont, QImage, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser, QToolTip

from neurowire.gui import theme
from neurowire.lessons.glossary import glossary
from neurowire.lessons.prose import line_breaks

_PICTURE = re.compile(r'<img src="([^"]*)"')
_GLOSSARY_WORD = re.compile(r'<a href="glossary:')
_PICTURE_LINES = 12  # the greatest height of a picture, in sizes of the font
_READING_TIME = 60_000  # milliseconds for which a meaning stays


class Prose(QTextBrowser):
    """It is as tall as its words, once it has been told its width and its size of font."""

    def __init__(self, picture: Callable[[str], QImage], is_bold: bool = False, colour: str = "") -> None:
        super().__init__()
        self._picture = picture
        self._is_bold = is_bold
        self._colour = colour or theme.INK
        self.words = ""  # as HTML
        self._laid_out: object = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)  # its own width lags while it is hidden
        self.setAcceptDrops(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(0)
        self.highlighted.connect(self._explain)
        self.anchorClicked.connect(self._explain)

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        """Nothing is ever read from the disk. A lesson's pictures are handed to the document beforehand."""

    def fit(self, width: int, size: int) -> None:
        if self._laid_out == (self.words, width, size):
            return
        self._laid_out = self.words, width, size
        document = self.document()
        font = QFont(theme.font(size))
        font.setBold(self._is_bold)
        self.setFont(font)
        document.setDefaultFont(font)
        document.setDefaultStyleSheet(
            f"body {{ color: {self._colour} }} p, ul, ol {{ margin-top: 0; margin-bottom: {round(0.6 * size)}px }}"
            f"a {{ color: {self._colour} }}"
        )
        document.setIndentWidth(1.5 * size)
        room = QSize(width, _PICTURE_LINES * size)
        words = _PICTURE.sub(lambda found: self._placed(found, room), self.words)
        self.setHtml(f"<body>{line_breaks.in_html(words)}</body>")
        self._dot_the_glossary_words()
        self.setLineWrapColumnOrWidth(width)
        self.setFixedSize(width, round(document.size().height()) + 1)
        has_links = _GLOSSARY_WORD.search(self.words)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if has_links else Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(self.toPlainText())

    def _dot_the_glossary_words(self) -> None:
        """Qt's HTML has only the solid line, which would make each look like a way to another page."""
        dotted = QTextCharFormat()
        dotted.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DashUnderline)
        dotted.setUnderlineColor(QColor(theme.ACCENT))
        cursor = QTextCursor(self.document())
        block = self.document().begin()
        while block.isValid():
            for run in block.textFormats():
                if run.format.isAnchor():
                    cursor.setPosition(block.position() + run.start)
                    cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
                    cursor.mergeCharFormat(dotted)
            block = block.next()

    def _placed(self, tag: re.Match[str], room: QSize) -> str:
        name = html.unescape(tag[1])
        picture = self._picture(name)
        if picture.isNull():
            return tag[0]
        size = picture.size().scaled(room.boundedTo(picture.size() * theme.scale), Qt.AspectRatioMode.KeepAspectRatio)
        ratio = self.devicePixelRatioF()
        smooth = picture.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
        smooth.setDevicePixelRatio(ratio)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), smooth)
        return f'{tag[0]} width="{size.width()}" height="{size.height()}"'

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        """Tab goes from one glossary word to the next."""
        has_moved = super().focusNextPrevChild(is_forward)
        cursor = self.textCursor()
        is_on_a_word = self.hasFocus() and cursor.hasSelection()
        self._explain(QUrl(cursor.charFormat().anchorHref() if is_on_a_word else ""))
        return has_moved

    def _explain(self, link: QUrl) -> None:
        term = link.path()
        if term not in glossary():
            QToolTip.hideText()
            return
        at = QCursor.pos() if self.underMouse() else self.mapToGlobal(self.cursorRect().bottomLeft())
        meaning = f"<b>{html.escape(term)}:</b> {html.escape(glossary()[term])}"
        size = self.document().defaultFont().pixelSize()
        QToolTip.showText(at, f'<p style="font-size: {size}px">{meaning}</p>', self, msecShowTime=_READING_TIME)
