"""Boxes of running text."""

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from neurowire.gui import theme


class TextPage(QPlainTextEdit):
    def __init__(self, is_editable: bool = False) -> None:
        super().__init__(readOnly=not is_editable, tabChangesFocus=True)
        edge = f"1px solid {theme.LINE}" if is_editable else "none"
        self.setStyleSheet(f"QPlainTextEdit {{ border: {edge}; border-radius: 4px; background: {theme.PAPER} }}")

    @staticmethod
    def look(colour: str) -> QTextCharFormat:
        look = QTextCharFormat()
        look.setForeground(QColor(colour))
        return look

    def add(self, text: str, colour: str, background: QColor | None = None, tip: str = "") -> None:
        """At the end."""
        look = self.look(colour)
        if background:
            look.setBackground(background)
        look.setToolTip(tip)
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(text, look)
