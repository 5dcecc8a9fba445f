"""A plain text as it was read, before a network is built."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from neurowire.data.findings import setting
from neurowire.data.text.tokens import visible
from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.writing.pages import TextPage

if TYPE_CHECKING:
    from neurowire.data.text.review import TextReview

_SHOWN = 6_000  # characters
_CONTEXTS = 8, 16, 32, 64, 128, 256


class TextDialog(ReviewDialog):
    review: "TextReview"
    TITLE = "Data check"
    PAGES = ("The start of the text", "Letters")
    HINT = ""
    READING = ("Encoding", "It is")
    USING = ("It sees",)

    def _pages(self) -> list[QWidget]:
        self.page = TextPage()
        self.letters = TextTable()
        self.letters.widest = 200
        return [self.page, self.letters]

    def _show_menus(self) -> None:
        from neurowire.data.tables.files.text import ENCODINGS  # Arrow takes a while to import

        choices = self.review.choices
        encodings = dict.fromkeys([*ENCODINGS, choices.encoding or "utf-8"])
        self._fill("Encoding", {name: setting(encoding=name) for name in encodings}, choices.encoding)
        self._fill("It is", {"plain text": setting(read_as="text"), "a table": setting(read_as="rows")}, "plain text")
        context = self.review.preparation.context
        noun = self.review.preparation.tokens.noun
        words = {size: f"the last {size:,} {noun}s" for size in sorted({context, *_CONTEXTS})}
        self._fill("It sees", {text: setting(window=size) for size, text in words.items()}, words[context])

    def _show_pages(self) -> None:
        self.page.setPlainText(self.review.text[:_SHOWN])
        counts = self.review.letter_counts
        rows = [[Cell(visible(letter)), Cell(f"{count:,}")] for letter, count in counts.most_common()]
        self.letters.show_rows(["Letter", "Count"], rows)
