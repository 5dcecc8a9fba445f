"""The part of a project that remembers how its model tested, how it was updated, and its final model."""

import contextlib
from collections.abc import Callable

from pydantic import ValidationError

from neurowire import folders
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.monitoring.kept_tests import KeptTest, identity_of
from neurowire.model.model import Model
from neurowire.project.monitoring.history import FinalNote, ModelHistory, PastUpdate
from neurowire.wording import counted

_MOST_TESTS = 20


class TrackRecord:
    """The project's own model is always the one that was tested, so whatever scores its test rows stays fair.

    A final model stands beside it, and only predicts. It steps aside while the project has other weights.
    """

    def __init__(self, get_model: Callable[[], Model], history: ModelHistory, final: Model | None) -> None:
        self._get_model = get_model
        self.history = history
        self.kept_final = final  # which may belong to other weights than the present ones

    def _note(self, **changes: object) -> None:
        self.history = self.history.model_copy(update=changes)

    # Tests

    @property
    def test(self) -> KeptTest | None:
        """Of the present model. Reading it is a look at the test rows: see `Evaluator.test_result`."""
        if not self.history.tests:
            return None
        identity = identity_of(self._get_model())
        return next((one for one in self.history.tests if one.model == identity), None)

    def keep_test(self, found: Assessment, data: Dataset) -> KeptTest | None:
        """A score of very few subjects would give away their answers, and is not kept."""
        model = self._get_model()
        if data.whole or privacy.count_subjects(data.groups, data.split.test) < privacy.FEWEST_SUBJECTS:
            return None
        try:
            test = KeptTest.of(model, found.summary(), data.test_noun)
        except ValidationError:  # a network that has blown up may have infinite scores
            return None
        kept = self.test
        if kept and kept.has_baselines and not test.has_baselines and kept.decisions == test.decisions:
            return kept
        self._add(test)
        return test

    def _add(self, test: KeptTest) -> None:
        others = [one for one in self.history.tests if one.model != test.model]
        self._note(tests=(*others[1 - _MOST_TESTS :], test))

    def recall_test(self) -> None:
        """One that `neurowire evaluate` left on this computer, since that command does not write to the project."""
        with contextlib.suppress(OSError, ValidationError):
            left = (folders.state("looks") / self._get_model().digest).read_bytes()
            test = KeptTest.model_validate_json(left)
            kept = self.test
            if not (kept and (kept.has_baselines or kept.decisions != test.decisions)):
                self._add(test)

    # Updates

    @property
    def updates(self) -> tuple[PastUpdate, ...]:
        return self.history.updates

    def note_updates(self, updates: tuple[PastUpdate, ...]) -> None:
        self._note(updates=updates)

    # The final model

    @property
    def final(self) -> Model | None:
        """With the present model's names, thresholds and ranges. It has no rows left to fit its own on."""
        note = self.history.final
        tested = self._get_model()
        if not (note and self.kept_final and note.tested_model == identity_of(tested)):
            return None
        settings = self.kept_final.settings.changed(decisions=tested.settings.decisions)
        self.kept_final = self.kept_final.changed(tested.network, settings)
        self.kept_final.ranges = tested.ranges
        return self.kept_final

    def use_final(self, model: Model, data: Dataset) -> None:
        rows = len(data.split.seen) + len(data.split.test)
        self.kept_final = model
        self._note(final=FinalNote(tested_model=identity_of(self._get_model()), rows=rows, noun=data.noun))

    def drop_final(self) -> None:
        self.kept_final = None
        self._note(final=None)

    @property
    def final_words(self) -> str:
        """To go beside predictions. It is empty unless there is, or was, a final model."""
        note = self.history.final
        if not note:
            return ""
        if not self.final:
            return "The model has changed since the final one was trained, so the final one is not in use."
        return f"These predictions come from the final model, which learned from all {counted(note.rows, note.noun)}."

    @property
    def whose_figures(self) -> str:
        """To go beside any figures from the test rows. It is empty while there is only one model to speak of."""
        note = self.history.final
        if not note:
            return ""
        if not self.final:
            return (
                "These figures describe the model that predicts. The final model was made from an earlier one, "
                "and is not in use."
            )
        return (
            "These figures describe the tested model. Predictions and exports come from the final model, which "
            f"learned from all {counted(note.rows, note.noun)} and so has no test of its own."
        )
