"""The parts of a snapshot that say why the network answered as it did."""

from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.targets import Target
from neurowire.evaluation.assessment import cut_for
from neurowire.explain import attribution
from neurowire.explain.grad_cam import GradCam, overlaid
from neurowire.explain.kinds import explanations_of
from neurowire.explain.words import MarkedText, marked_texts
from neurowire.live.memos import Memos
from neurowire.live.snapshots import Focus, Heated
from neurowire.project.project import Project


class Explainer:
    def __init__(self, project: Project, memos: Memos) -> None:
        self._project = project
        self._memos = memos

    def _places_to_explain(self, data: Dataset | None, target: Target, example: Array) -> tuple[int, int]:
        """The place of the network's guess, and that of the class to find or, if there is none, of the guess."""
        model = self._project.model
        cut = cut_for(target, model.settings, data)
        guess = target.explained_place(model.predict(example[None])[target.name][0], cut)
        return guess, cut[0] if cut else guess

    def marked(self, data: Dataset | None, target: Target, example: Array) -> list[MarkedText]:
        _, place = self._places_to_explain(data, target, example)
        return marked_texts(self._project.model, target, place, example)

    def why(self, focus: Focus, data: Dataset, target: Target, example: Array, rows: Array) -> dict[str, Any]:
        model = self._project.model
        case = example.tobytes()
        same = (model, data, target)
        if not target.is_in_the_data:
            return {}
        guess, place = self._places_to_explain(data, target, example)
        explanation = explanations_of(model.preparation).why
        if explanation == "heat map":
            heat = self._memos.get("heater", same, lambda: GradCam(model, target), False)

            def heated() -> Heated:
                x = example[None]
                return Heated(overlaid(x, heat(x, np.array([guess])))[0], target.explained_words(guess), heat.is_cam)

            return {"heat": self._memos.get("heat", (*same, case, guess), heated)}
        rises = self._memos.get(
            "importance", (*same, focus.tested), lambda: self._importance(focus, data, target, rows)
        )
        charts = [
            self._memos.get(
                "importance chart", rises.tobytes(), lambda: attribution.importance_chart(model, target, rises), False
            )
        ]
        column: int | None = None
        if explanation == "each column":
            column = int(rises.argmax()) if focus.column is None else focus.column
            charts += [
                self._memos.get(
                    "dependence",
                    (*same, place, column),
                    lambda: attribution.dependence_chart(model, data, target, place, column),
                ),
                self._memos.get(
                    "pushes",
                    (*same, place, case),
                    lambda: attribution.pushes_chart(model, data, target, place, example),
                ),
            ]
        return {"why": charts, "why_column": column}

    def _importance(self, focus: Focus, data: Dataset, target: Target, rows: Array) -> Array:
        """On rows that it has learned from, even noise seems to matter. So a member is tried on its own fold."""
        model = self._project.model
        trainer = self._project.trainer
        fold = trainer.member_splits[model.shown].validation
        if trainer.validator.has_folds and len(fold) and not focus.tested:
            return attribution.importance(model.of_the_shown_member(), data, target, fold)
        return attribution.importance(model, data, target, rows)
