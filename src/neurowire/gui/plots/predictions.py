"""A gallery of the network's guesses: all of them, its mistakes, those it is least sure of, or one confusion."""

from neurowire.analysis.predictions import Choice, Predictions
from neurowire.data.preparation import Target
from neurowire.gui.document import Document
from neurowire.gui.plots.examples import examples_view
from neurowire.gui.plots.panel import Panel
from neurowire.gui.widgets import Switch

_CHOICES: dict[str, Choice] = {"All": "all", "Mistakes": "mistakes", "Least sure": "least sure"}
_HOW = "Under each is the guess and how sure it is; × marks a wrong guess. Click one to send it through the canvas."


def why_no_predictions(document: Document) -> str:
    if not document.data:
        return "The project does not have its data, so there are no examples to show."
    if document.lowered.blocker:
        return "Once the network runs from an Input to an Output, its guesses will appear here."
    if not any(answer.target.classes for answer in document.lowered.answers):
        return "This shows guesses at classes, and this network predicts numbers."
    if len(document.data.split.validation):
        return "Working out its guesses…"
    return "This shows the validation rows, and the project has none."


class PredictionsPlot(Panel):
    def __init__(self, document: Document, captioned: bool = False) -> None:
        self.gallery, self.switch = examples_view(document, _HOW), Switch(list(_CHOICES))
        super().__init__("Predictions", self.gallery, self.switch)
        self._document, self._captioned = document, captioned
        self.choice: Choice = "all"
        self.shown: tuple[Predictions, Target] | None = None
        self.switch.chosen.connect(lambda word: self.choose(_CHOICES[word]))
        self.gallery.picked.connect(document.show_example)
        document.focus_changed.connect(self._mark)
        self._mark()

    def _mark(self) -> None:
        focus = self._document.focus
        self.gallery.mark(focus.row if focus.case is None else None)

    def choose(self, choice: Choice) -> None:
        self.choice = choice
        self.switch.show_choice(next((word for word, one in _CHOICES.items() if one == choice), None))
        self.gallery.rewind()
        self._redraw()

    def show_predictions(self, predictions: Predictions | None, target: Target | None) -> None:
        self.shown = (predictions, target) if predictions and target else None
        self._redraw()

    def _redraw(self) -> None:
        if not self.shown:
            self.explain_empty(why_no_predictions(self._document))
            return
        self.explain_empty(None)
        predictions, names = self.shown[0], self.shown[1].class_names
        places = predictions.pick(self.choice)

        def words(place: int) -> tuple[str, bool]:
            guess, truth = predictions.guesses[places[place]], predictions.truth[places[place]]
            if guess != truth:
                return f"× {names[guess]}, is {names[truth]}", True
            return f"{names[guess]}  {predictions.confidence[places[place]]:.0%}", False

        self.gallery.show_examples(predictions.rows[places], words, "There are none.")
        if self._captioned:
            cell = (
                f": is {names[self.choice[0]]}, guessed {names[self.choice[1]]}"
                if isinstance(self.choice, tuple)
                else ""
            )
            self.caption.setText(f"{len(places):,} of {len(predictions.rows):,}{cell}")
