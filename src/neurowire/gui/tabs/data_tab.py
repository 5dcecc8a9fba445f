"""The Data tab: the labelled examples, how the labels are spread, and a picture's numbers or a table's source."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display, target_display
from neurowire.gui.plots.examples import examples_view
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.pixels import PixelTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.labeller import Labeller
from neurowire.gui.widgets.controls import Switch, action_button, boxed, button, column, label, row, scrolling
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.project import unlabelled


class DataTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        targets = document.preparation.targets
        self._target = targets[0]
        self._pictured = data_display(document.preparation).draws_examples
        names = ", ".join(target.name for target in targets)
        self.gallery = examples_view(document, "Click one to send it through the canvas.", names)
        self.table = PixelTable()
        self.switch = Switch(["Training", "Validation", "Test", "Unlabelled"])
        self.about = label(role="muted", wrap=True)
        self.forget = button("Remove my examples", self._forget, "small")
        self.choose = action_button(actions["choose data"], "small", "Other data…")
        self._examples = Panel("Examples", self.gallery, self.switch, self.choose)
        self.spread = target_display(self._target).spread_plot(self._target)
        self.columns = action_button(actions["columns"], "small")
        self.score = action_button(actions["score"], "small")
        buttons = [row(one, None) for one in (self.forget, self.columns, self.score)]
        self._story = scrolling(boxed(column(*buttons, self.about, None, spacing=4)))
        self.labeller = Labeller(document, self, actions["score unlabelled"])
        self._labelling = Panel("Label", scrolling(self.labeller))
        self._queue: Array = np.zeros(0, int)  # the rows with no label, in the order to take them
        self._sorted_at = document.status.progress.steps
        self._last = Panel("Pixels", self.table) if self._pictured else Panel("About", self._story)
        unused = self._story if self._pictured else self.table
        unused.setParent(self)  # or it would outlive the project
        unused.hide()
        first, second, third = (42, 22, 40) if self._pictured else (54, 22, 26)
        self.setLayout(
            row(
                side_by_side(
                    "data",
                    (self._examples, first),
                    (self.spread, second),
                    (self._labelling, second),
                    (self._last, third),
                )
            )
        )
        self._labelling.hide()
        self.switch.chosen.connect(self._choose_part)
        self.labeller.labelled.connect(self._next_after)
        refresher.follow(self.labeller, lambda: document.snapshot, self.labeller.refresh, 0)
        self.gallery.picked.connect(document.show_example)
        refresher.follow(self, lambda: document.data, self._show_part)
        refresher.follow(self.labeller, lambda: document.status.runs, self._sort_again)
        refresher.follow(self, lambda: document.focus, self._show_example, 0)

    def _forget(self) -> None:
        if (data := self._document.data) and data.original:
            self._document.change_data("Remove my examples", data.original)

    def _choose_part(self, name: str) -> None:
        if name == "Unlabelled":
            self._sorted_at = self._document.status.progress.steps
            self._queue = self._document.engine.ask(lambda live: unlabelled.least_sure(live.project))
            self._next_after(None)
            self.gallery.setFocus()
        self.gallery.rewind()
        self._show_part()

    def _sort_again(self) -> None:
        if self._document.status.progress.steps != self._sorted_at:
            self._choose_part("Unlabelled")

    def _waiting(self, data: Dataset) -> Array:
        queued = np.isin(self._queue, data.unlabelled)
        return np.concatenate([self._queue[queued], np.setdiff1d(data.unlabelled, self._queue)])

    def _next_after(self, row: int | None) -> None:
        data = self._document.data
        if not (data and len(data.unlabelled)):
            return
        waiting = self._waiting(data)
        later = self._queue[int(np.argmax(self._queue == row)) :]
        later = later[np.isin(later, waiting)]
        self._document.show_example(int(later[0] if len(later) else waiting[0]))

    def _show_part(self) -> None:
        if not (data := self._document.data):
            for panel in (self._examples, self.spread, self._last):
                panel.explain_empty("The project does not have its data.")
            return
        part = (self.switch.choice or "").lower()
        targets = self._document.preparation.targets
        labelling = part == "unlabelled"
        rows = self._waiting(data) if labelling else data.parts[part]
        self.switch.buttons["Unlabelled"].setVisible(labelling or len(data.unlabelled) > 0)
        self._labelling.setVisible(labelling)
        self._labelling.caption.setText(f"{len(rows):,} left")
        self.spread.setVisible(not labelling)
        self.columns.setVisible(data.raw is not None)
        self.score.setVisible(data.raw is not None)

        def words(place: int) -> tuple[str, bool]:
            if labelling:
                return "?", False
            labels = [target_display(target).label_words(target, data, rows[place]) for target in targets]
            return ", ".join(labels), False

        self.gallery.show_examples(rows, words, "There are none.")
        self.gallery.mark(self._document.focus.row)
        self.switch.setVisible(not data.whole)
        if not labelling:
            self.spread.show_answers(data.targets[self._target.name][rows])
        self.spread.caption.setText(f"{len(rows):,} {data.noun}s")
        self.about.setText(_about(data))
        self.forget.setVisible(len(data.added[0]) > 0)
        self._examples.keep_room_for()
        if not self._pictured:
            widths = [one.sizeHint().width() for one in (self.forget, self.columns, self.score) if not one.isHidden()]
            self._last.keep_room_for(max(widths, default=0) + self._story.verticalScrollBar().sizeHint().width())

    def _show_example(self) -> None:
        data = self._document.data
        row = self._document.focus.row
        self.gallery.mark(row)
        if data and row is not None and self._pictured:
            example = data.x[row]
            self.table.show_numbers(np.atleast_3d(example)[..., 0])
            channel = ", first channel" if example.shape[2:] > (1,) else ""
            has_label = self._target.is_in_the_data and row not in data.unlabelled
            labelled = f", labelled {data.targets[self._target.name][row]}" if has_label else ""
            self._last.caption.setText(f"of {data.describe(row).lower()}{channel}{labelled}")


def _about(data: Dataset) -> str:
    words = data.about or f"{data.title}."
    if not data.whole:
        words += " {:,} train, {:,} validate and {:,} test.".format(*map(len, data.split.parts.values()))
    if added := len(data.added[0]):
        words += f"\n\nYou have added {added:,}, and it trains on {'those alone' if data.only_added else 'them too'}."
    return words
