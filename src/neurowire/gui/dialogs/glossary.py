"""The glossary, to search."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from neurowire.gui.dialogs.chooser import SearchBox, matches
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import column
from neurowire.lessons.glossary import glossary


class GlossaryDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = SearchBox("Find a word")
        self.text = QTextBrowser()
        self.text.setAccessibleName("Meanings")
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.search.textChanged.connect(self._filter)
        self.setLayout(column(self.search, self.text, margins=(12, 12, 12, 12)))
        open_at(self, 480, 520)
        self._filter("")

    def _filter(self, query: str) -> None:
        found = [(term, words) for term, words in glossary().items() if matches(query, f"{term} {words}")]
        found.sort(key=lambda entry: not matches(query, entry[0]))
        self.text.setHtml(
            "".join(f"<p><b>{term}</b><br>{html.escape(words)}</p>" for term, words in found) or "Nothing matches."
        )
