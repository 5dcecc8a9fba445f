"""Judging a project: on its test rows, on other data, or by cross-validation."""

import contextlib
from dataclasses import replace
from typing import Any

from neurowire import folders, waiting
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import Dataset
from neurowire.data.series.history import judged_over
from neurowire.data.splits import Split, folds_of
from neurowire.data.targets import Target, YesOrNo
from neurowire.errors import DataError, SettingError
from neurowire.evaluation import baselines, scores, subgroups
from neurowire.evaluation.assessment import Assessment, cut_for, in_context
from neurowire.evaluation.baselines import Baselines
from neurowire.evaluation.monitoring.kept_tests import KeptTest
from neurowire.evaluation.predictions import Predictions
from neurowire.model import unlearning
from neurowire.model.decisions import Decision
from neurowire.model.model import Model
from neurowire.project import intake
from neurowire.project.defaults import measuring, series
from neurowire.project.monitoring import final_model
from neurowire.project.monitoring.track_record import TrackRecord
from neurowire.project.outputs import other_rows
from neurowire.project.roles import Evaluable
from neurowire.training import side_by_side
from neurowire.training.loop import Trainer
from neurowire.training.ranges import fitting
from neurowire.wording import listed

MOST_FOLDS = 20
_QUICK_WORK = 3e9  # multiplications, for a test that nobody is waiting for
_QUICK_ROWS = 100_000
_QUICK_CELLS = 100_000
_NO_LINEAR_MODEL = "Without the training data, there is no linear model to compare with."
_NO_CHECK = "Without the project’s data, there is no way to check that these rows are new."


class Evaluator:
    def __init__(self, project: Evaluable, looks: tuple[str, ...], record: TrackRecord) -> None:
        self._project = project
        self._record = record
        self._looks = dict.fromkeys(looks)  # the digest of each set of weights that the test rows have scored
        self._baselines: tuple[object, Baselines] | None = None

    @property
    def looks(self) -> tuple[str, ...]:
        return tuple(self._looks)

    def recall_a_look(self) -> None:
        """`neurowire evaluate` leaves the project's file alone, and so marks the weights on this computer instead."""
        with contextlib.suppress(OSError):
            if (folders.state("looks") / (digest := self._project.model.digest)).exists():
                self._looks[digest] = None
                self._record.recall_test()

    def take_over_looks(self, other: "Evaluator") -> None:
        """For an update, which has the other's test rows, and has just been scored on them."""
        self._looks = other._looks | self._looks
        self._look(None)

    def _look(self, test: KeptTest | None) -> int:
        if self._project.model.has_learned:
            self._looks[digest := self._project.model.digest] = None
            with contextlib.suppress(OSError):
                if self._project.path:
                    (folders.state("looks") / digest).write_text(test.model_dump_json() if test else "", "utf-8")
        return len(self._looks)

    def _lacks_a_test(self) -> bool:
        model = self._project.model
        kept = self._record.test
        is_kept = kept and kept.decisions == model.settings.decisions
        return model.has_learned and not model.lowered.blocker and not is_kept

    def prepare_to_save(self) -> None:
        """Test it, so that the result is there without the data. Nobody sees that, so it is not yet a look."""
        project = self._project
        data = project.rows.loaded
        project.rows.prepare_to_save()
        if not (data and project.model.has_learned) or data.whole or project.model.lowered.blocker:
            return
        rows = len(data.split.test)
        is_quick = 0 < rows <= _QUICK_ROWS and rows * project.model.work <= _QUICK_WORK
        if is_quick and self._lacks_a_test():
            project.fit_ranges()
            self._record.keep_test(self._assess_test_rows(data, self._quick_baselines(data), None), data)

    def _quick_baselines(self, data: Dataset) -> Baselines:
        """With the linear model only for a small table, whose exported form quotes it."""
        preparation = self._project.model.preparation
        if preparation.token_count:
            return {}
        if data.table and data.x.size <= _QUICK_CELLS:
            return self.baselines(data)
        return baselines.unlearned(preparation, {name: y[data.split.training] for name, y in data.targets.items()})

    def test_result(self) -> KeptTest | None:
        """How the present weights did on the test rows. None if that was never found, and the data is gone."""
        if self._lacks_a_test() and (data := self._project.data) and len(data.split.test) and not data.whole:
            self.on_test_rows(with_baselines=False)
        test = self._record.test
        if test:
            self._look(test)
        return test

    def train_final(self) -> None:
        project = self._project
        data = project.require_data("train a final model")
        if not project.progress.steps or project.progress.unfinished:
            raise SettingError("The final model repeats this one's training, so finish training this one first.")
        if data.whole or not len(data.split.test):
            raise DataError("This project has no test rows, so its model has learned from all that it can already.")
        with waiting.stage(0, 0.2):
            self.on_test_rows()
        with waiting.stage(0.2, 1):
            final = final_model.trained_on_every_row(project.model, project.progress, data)
        self._record.use_final(final, data)

    def baselines(self, data: Dataset) -> Baselines:
        model = self._project.model
        key = data, [(answer.target, answer.loss.name) for answer in model.lowered.answers]
        if not self._baselines or self._baselines[0] != key:
            with waiting.stage(0, 0.5):
                self._baselines = key, baselines.fit(model, data, self._project.trainer.pipeline.arrays)
        return self._baselines[1]

    def on_test_rows(self, with_baselines: bool = True, horizon: int | None = None) -> Assessment:
        project = self._project
        data = project.require_data("evaluate")
        if not len(data.split.test):
            raise DataError("This project has no test rows. Give it other data to be scored on.")
        project.model.lowered.require_ready()
        project.fit_ranges()
        fitted = self.baselines(data) if with_baselines else {}
        with waiting.stage(0.5, 1):
            found = self._assess_test_rows(data, fitted, horizon)
        if data.whole:
            whole = {"note": f"It is trained and scored on {data.whole}: nothing is held out.", "held_out": False}
            return replace(found, about=found.about | whole)
        is_its_own_test = horizon is None and project.model.has_learned
        test = self._record.keep_test(found, data) if is_its_own_test else self._record.test
        about = found.about | {"looks": self._look(test)}
        if whose := self._record.whose_figures:
            about["describes"] = "tested"
            about["predicts"] = "final" if self._record.final else "tested"
            about["note"] = f"{whose} {about.get('note', '')}".strip()
        return replace(found, about=about)

    def _assess_test_rows(self, data: Dataset, fitted: Baselines, horizon: int | None) -> Assessment:
        model = self._project.model
        rows = data.split.test
        answers = {name: y[rows] for name, y in data.targets.items()}
        timeline = judged_over(data.timeline and data.timeline.only(rows), horizon)
        return Assessment.of(model, model.settings, fitted, data.x[rows], answers, data, rows, timeline)

    def on_other_rows(self, x: Any, y: Any, asked: Choices, with_baselines: bool = True) -> Assessment:
        """Of the model that predicts. Raises `other_rows.NoAnswers` for a file that has none."""
        project = self._project
        project.model.lowered.require_ready()
        if project.model.preparation.awaits_data:
            project.require_data("be scored")
        project.fit_ranges()
        model = project.predictor
        rows = other_rows.read(project, x, y, asked)
        notes = list(rows.notes)
        fitted: Baselines = {}
        if with_baselines and project.data:
            fitted = self.baselines(project.data)
        elif with_baselines:
            fitted = baselines.unlearned(model.preparation, rows.answers)
            notes.append(_NO_LINEAR_MODEL)
        if not rows.were_checked:
            notes.append(_NO_CHECK)
        timeline = judged_over(rows.timeline, asked.horizon)
        with waiting.stage(0.5, 1):
            found = Assessment.of(model, model.settings, fitted, rows.x, rows.answers, project.data, None, timeline)
        about = dict(rows.about)
        if "note" in found.about:
            notes.append(found.about["note"])
        if seen := rows.seen:
            about |= {"held_out": False, "seen": seen.rows}
            notes.insert(0, seen.words)
        if intake.is_named(x, model.preparation) and asked.horizon is None and (test := self.test_result()):
            about["original"] = test.summary(model.settings.decisions)
        if model is not project.model:
            about |= {"describes": "final", "predicts": "final"}
            notes.append("The scores on these rows are the final model’s, and the test result is the tested model’s.")
        if notes:
            about["note"] = " ".join(notes)
        return replace(found.among(rows.groups, rows.times), about=about)

    def summary_of(self, x: Any, y: Any, asked: Choices, with_baselines: bool = True) -> dict[str, Any]:
        """Of other rows. A table with no answers can still show drift."""
        try:
            return self.on_other_rows(x, y, asked, with_baselines).summary()
        except other_rows.NoAnswers as lack:
            return other_rows.drift_alone(self._project, lack)

    def grouping_named(self, column: str) -> str:
        """As the data spells it."""
        names = subgroups.columns(self._project.require_data("score subgroups"))
        if not (name := next((one for one in names if plain(one) == plain(column)), None)):
            raise DataError(f'There is no column "{column}" to group by. There are: {listed(names, 40) or "none"}.')
        return name

    def by_subgroup(self, assessment: Assessment, column: str) -> dict[str, list[subgroups.Subgroup]]:
        data = self._project.require_data("score subgroups")
        name = self.grouping_named(column)
        return {target: subgroups.subgroups(one.network, data, name) for target, one in assessment.results.items()}

    def cross_validate(self, count: int) -> tuple[list[Assessment], Assessment]:
        """Each fold's, and all together. The test rows take no part, and the project does not change."""
        project = self._project
        data = project.require_data("cross-validate")
        model = project.model
        model.lowered.require_ready()
        rows = data.split.seen
        if not (isinstance(count, int) and 2 <= count <= MOST_FOLDS):
            raise SettingError(f"There can be 2 to {MOST_FOLDS} folds.")
        if data.whole:
            raise DataError(f"It is trained on {data.whole}, so no rows can be held out.")
        first = model.preparation.targets[0]
        labels, groups, times = (
            None if one is None else one[rows]
            for one in (data.targets[first.name] if first.encodes_as_labels else None, data.groups, data.times)
        )
        validates = bool(model.settings.patience)
        splits = [one.of(rows) for one in folds_of(len(rows), labels, groups, times, count, validates)]
        start = unlearning.without_what_it_learned(model)
        parts = []
        at_once = side_by_side.room_for(start, data)
        for done in range(0, len(splits), at_once):
            some = splits[done : done + at_once]
            with waiting.stage(done / len(splits), (done + len(some)) / len(splits)):
                parts += self._folds(start, data, some)
        pooled = Assessment.pooled(parts, data, model.settings)
        if start.network != model.network:
            note = "Frozen or locked weights had learned from these rows, so each copy learned those afresh too."
            pooled = replace(pooled, about={"note": note})
        return parts, pooled

    def _folds(self, start: Model, whole: Dataset, splits: list[Split]) -> list[Assessment]:
        with waiting.stage(0, 0):
            folds = [self._untrained_fold(start, whole, split) for split in splits]
        with waiting.stage(0, 0.8):
            side_by_side.train_through([trainer for trainer, _ in folds])
        parts = []
        for number, (trainer, data) in enumerate(folds):
            with waiting.stage(0.8, 1), waiting.stage(number / len(folds), (number + 1) / len(folds)):
                parts.append(_assessed_fold(trainer, data, whole))
        return parts

    def _untrained_fold(self, start: Model, whole: Dataset, split: Split) -> tuple[Trainer, Dataset]:
        project = self._project
        data = replace(whole, split=split)
        if data.unusual is not None:
            data = data.rebuilding(data.unusual)
        preparation = project.model.preparation
        if not preparation.is_fixed:
            data, preparation = preparation.refitted(
                data, project.source.reference.choices if project.source else Choices()
            )
            targets = tuple(
                target.refitted(data.targets[target.name][data.split.training], preparation.has_wild_values)
                for target in preparation.targets
            )
            preparation = preparation.model_copy(update={"targets": targets})
        model = series.for_a_fold(start, data, preparation)
        measuring.measure(model, data)
        return Trainer.afresh(model, data), data

    def on_validation_rows(self, target: Target) -> Predictions:
        data = self._project.require_data("choose a threshold")
        model = self._project.model
        trainer = self._project.trainer
        answer = next((one for one in model.lowered.answers if one.target.name == target.name), None)
        if not (len(rows := trainer.validator.rows) and answer):
            raise DataError(f'A threshold is chosen on validation rows for "{target.name}", and there are none.')
        said = answer.decode(trainer.validator.check_at_once().answers[target.name])
        return in_context(Predictions.of(target, said, data.targets[target.name][rows], rows), model.settings, data)

    def decide(
        self, positive: object, threshold: float | None, sensitivity: float | None, name: str
    ) -> tuple[YesOrNo, Decision]:
        project = self._project
        binary = [
            one for one in project.model.preparation.targets if isinstance(one, YesOrNo) and name in ("", one.name)
        ]
        if not binary:
            raise SettingError(
                "A threshold is for a target with two classes" + (f', which "{name}" is not' if name else "") + "."
            )
        target = binary[0]
        names = binary[0].class_names
        cut = cut_for(target, project.settings, project.data)
        assert cut
        if positive is not None and plain(str(positive)) not in map(plain, names):
            raise SettingError(f'"{positive}" is not a class of "{target.name}", which has {listed(names)}.')
        place = cut[0] if positive is None else list(map(plain, names)).index(plain(str(positive)))
        if threshold is not None and sensitivity is not None:
            raise SettingError("Give a threshold or a sensitivity, not both.")
        if not all(share is None or 0 <= share <= 1 for share in (threshold, sensitivity)):
            raise SettingError("A threshold or a sensitivity is a share, from 0 to 1.")
        if sensitivity is not None:
            threshold = scores.threshold_for(replace(self.on_validation_rows(target), cut=(place, 0.5)), sensitivity)
            if threshold is None:
                raise DataError(f'No validation row is "{names[place]}", so there is no sensitivity to aim for.')
        decision = Decision(
            positive=names[place], threshold=(cut[1] if place == cut[0] else 0.5) if threshold is None else threshold
        )
        project.settings = project.settings.changed(decisions=project.settings.decisions | {target.name: decision})
        return target, decision


def _assessed_fold(trainer: Trainer, data: Dataset, whole: Dataset) -> Assessment:
    model = trainer.state.model
    rows = data.split.test
    with waiting.stage(0, 0):
        model.ranges = fitting.fit(trainer, data)
    fitted = baselines.fit(model, data, trainer.pipeline.arrays)
    answers = {name: values[rows] for name, values in data.targets.items()}
    return Assessment.of(model, model.settings, fitted, data.x[rows], answers, whole, rows)
