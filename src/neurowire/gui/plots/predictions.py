"""A list of the network's guesses: all of them, its mistakes, those it is least sure of, or some that were picked."""

import numpy as np

from neurowire.arrays import Array
from neurowire.evaluation.predictions import Choice, Predictions
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display, target_display
from neurowire.gui.plots.examples import examples_view
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.widgets.controls import Switch

_CHOICES: dict[str, Choice] = {"All": "all", "Mistakes": "mistakes", "Least sure": "least sure"}
_HOW = "Click one to send it through the canvas."


def why_no_predictions(document: Document) -> str:
    if not document.data:
        return "The project does not have its data, so there are no examples to show."
    if document.lowered.blocker:
        return "Once the network runs from an Input to an Output, its guesses will appear here."
    if len(document.data.split.validation):
        return "Working out its guesses…"
    return "This shows the validation rows, and the project has none."


class PredictionsPlot(Panel):
    def __init__(self, document: Document, captioned: bool = False) -> None:
        self.gallery = examples_view(document, _HOW)
        self.switch = Switch(list(_CHOICES))
        self.legend = Legend()
        super().__init__("Guesses" if captioned else "Predictions", self.legend.above(self.gallery), self.switch)
        self._document = document
        self._captioned = captioned
        self.choice: Choice | None = "all"
        if target_display(document.preparation.targets[0]).lists_the_worst_first:
            self.switch.buttons["Mistakes"].setText("Worst first")
            self.switch.show_choice("Mistakes")
            self.choice = "mistakes"
        self._picked: Array | None = None  # rows of the data, in the order to show them
        self.shown: Predictions | None = None
        self.switch.chosen.connect(lambda word: self.choose(_CHOICES[word]))
        self.gallery.picked.connect(document.show_example)
        document.focus_changed.connect(self._mark)
        self._mark()

    def _mark(self) -> None:
        focus = self._document.focus
        self.gallery.mark(focus.row if focus.case is None else None)

    def choose(self, choice: Choice | None, rows: Array | None = None) -> None:
        self.choice = choice
        self._picked = rows
        self.switch.show_choice(next((word for word, one in _CHOICES.items() if one == choice), None))
        self.gallery.rewind()
        self._redraw()

    def show_predictions(self, predictions: Predictions | None) -> None:
        self.shown = predictions
        self._redraw()

    def _notes(self, said: Predictions) -> list[Key]:
        document = self._document
        notes = []
        if data_display(document.preparation).draws_examples:
            notes.append(Key("note", target_display(said.target).guess_key))
        has_folds = document.data and document.settings.members > 1 and document.data.fold_places is not None
        if has_folds and not document.focus.tested:  # so it may differ from the canvas, which averages all members
            notes.append(Key("note", "each by a member not trained on it"))
        return notes

    def _redraw(self) -> None:
        if not (said := self.shown):
            self.explain_empty(why_no_predictions(self._document))
            return
        self.explain_empty(None)
        self.legend.show_entries(self._notes(said))
        self.switch.buttons["Least sure"].setVisible(said.doubts is not None)
        marks_mistakes = target_display(said.target).marks_mistakes
        if self._picked is None:
            places = said.pick(self.choice or "all")
        else:
            places = np.searchsorted(said.rows, self._picked[np.isin(self._picked, said.rows)])

        def words(place: int) -> tuple[str, bool]:
            return said.words(places[place]), marks_mistakes and bool(said.errors[places[place]])

        self.gallery.show_examples(said.rows[places], words, "There are none.")
        self._mark()
        if self._captioned:
            self.caption.setText(f"{len(places):,} of {len(said.rows):,}")
