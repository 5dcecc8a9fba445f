"""The Code tab: the network as a program, which follows every edit."""

import html
from collections.abc import Mapping

from PySide6.QtGui import QAction, QFontDatabase
from PySide6.QtWidgets import QApplication, QTextEdit, QWidget

from neurowire.errors import NeurowireError
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import Switch, action_button, button, column, label, row, rule
from neurowire.live.session import LiveSession

_MOST_COLOURED = 100_000  # characters. A longer program, which lists a large vocabulary, would stall the window


class CodeTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        self.switch = Switch(["PyTorch", "NumPy"])
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("The network as code")
        self.text.setPlaceholderText("Writing the code…")
        self.text.setFrameShape(QTextEdit.Shape.NoFrame)
        self.text.setLineWrapMode(QTextEdit.LineWrapMode.NoWrap)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(theme.px(12))
        self.text.setFont(font)
        self.text.document().setDocumentMargin(theme.px(10))
        self.copy = button("Copy", lambda: QApplication.clipboard().setText(self.text.toPlainText()), "link")
        exports = [
            action_button(actions[f"export {name.lower()}"], "small", f"{name}…")
            for name in ("ONNX", "NumPy", "PyTorch")
        ]
        head = row(
            self.switch,
            self.copy,
            None,
            label("Export, with its weights, to", "muted"),
            *exports,
            margins=(10, 5, 10, 5),
            spacing=4,
        )
        self.setLayout(column(head, rule(), (self.text, 1), spacing=0))
        self._dialect = ""
        self.switch.chosen.connect(self._ask)
        for source in (lambda: document.network, lambda: document.settings):
            refresher.follow(self, source, self._ask)

    def _ask(self) -> None:
        dialect = (self.switch.choice or "").lower()

        def write(live: LiveSession) -> tuple[str, str]:
            import pygments.formatters
            import pygments.lexers.python

            from neurowire.project.outputs import exporting

            try:
                text = exporting.program(live.project, dialect).text
            except NeurowireError as error:
                text = f"# The code will appear here once the network runs from an Input to an Output.\n# {error}"
            if len(text) > _MOST_COLOURED:
                return dialect, f"<pre>{html.escape(text)}</pre>"
            style = pygments.formatters.HtmlFormatter(
                noclasses=True,
                nobackground=True,
                style="github-dark" if theme.is_dark else "xcode",
                prestyles="line-height: 100%",
            )
            return dialect, pygments.highlight(text, pygments.lexers.python.PythonLexer(), style)

        self._document.engine.later(write, self._show)

    def _show(self, written: tuple[str, str]) -> None:
        bar = self.text.verticalScrollBar()
        place = self.text.verticalScrollBar().value()
        self.text.setHtml(written[1])
        if (
            written[0] != self._dialect
            and not (
                start := self.text.document().find("class Network" if written[0] == "pytorch" else "def network")
            ).isNull()
        ):
            place = round(self.text.document().documentLayout().blockBoundingRect(start.block()).top())
            self._dialect = written[0]
        bar.setMaximum(max(place, bar.maximum()))
        bar.setValue(place)
