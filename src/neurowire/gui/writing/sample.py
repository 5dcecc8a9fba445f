"""A sample of the network's writing, which follows training and rewinding."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.refresher import Refresher
from neurowire.gui.writing.pages import TextPage
from neurowire.live.writing import Continuation
from neurowire.wording import counted

NOT_READY = "Once the network runs from an Input to an Output, its writing will appear here."


class WritingSample(Panel):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        self.page = TextPage()
        super().__init__("Its writing", self.page)
        self._document = document
        self._age = AgeMark(self)
        self._shown: Continuation | None = None
        refresher.follow(self, lambda: document.snapshot, self._redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._document.want("sample", True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._document.want("sample", False)

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield ("writing",)
        yield (self.page.toPlainText(),)

    def _redraw(self) -> None:
        if not (snapshot := self._document.snapshot):
            return
        self._age.show_age(snapshot, "sample")
        if not (sample := snapshot.sample):
            self.explain_empty(NOT_READY if self._document.lowered.blocker else "Writing…")
            return
        self.explain_empty(None)
        steps = snapshot.older.get("sample", snapshot.steps)
        self.caption.setText(f"after {counted(steps, 'step')}" if steps else "")
        if sample is not self._shown:
            self._shown = sample
            self.page.clear()
            self.page.add(sample.prompt, theme.MUTED)
            self.page.add(sample.text, theme.INK)
            self.page.verticalScrollBar().setValue(0)
