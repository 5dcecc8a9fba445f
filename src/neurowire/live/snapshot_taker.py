"""Taking a snapshot: working out whatever is in sight, and no more."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.targets import NextToken
from neurowire.evaluation.assessment import in_context
from neurowire.evaluation.predictions import Predictions
from neurowire.exchange.form.answers import CaseAnswer, answers_to, cuts_of
from neurowire.exchange.form.form import form_of
from neurowire.explain import decision_maps, diagnostics, weight_matrix
from neurowire.explain.inside.probe import BlockProbe
from neurowire.explain.kinds import explanations_of
from neurowire.explain.loss_surface import Trail
from neurowire.explain.reliance import reliance
from neurowire.explain.representations import Arranger
from neurowire.explain.step_through import walk
from neurowire.live import writing
from neurowire.live.experiments import Experimenter
from neurowire.live.memos import Memos
from neurowire.live.snapshots import Focus, Snapshot
from neurowire.live.why import Explainer
from neurowire.model.generation import TextWriter
from neurowire.model.probe import Probe
from neurowire.network.builder import Answer
from neurowire.network.layers import MultiHeadAttention
from neurowire.network.lowering import Lowered
from neurowire.network.problems import Problem
from neurowire.project.project import Project
from neurowire.training.dry_run import DryRun, one_case_rate
from neurowire.training.pipeline import jitter_preview
from neurowire.training.validation import Check

QUICK_CHECK = 10**10  # multiplications: a longer check is left for the end of an epoch
SMALL = 256  # weights in a block that is always copied, so that it can be set by hand


class SnapshotTaker:
    def __init__(self, project: Project, notices: bool = True) -> None:
        self._project = project
        self._gives_notices = notices
        self._memos = Memos(project)
        self._explainer = Explainer(project, self._memos)
        self._member = 0

    @property
    def trail(self) -> Trail:
        model = self._project.model
        return self._memos.get("trail", model, lambda: Trail(model), ages=False)

    def dry_run(self, arrays: dict[str, Array]) -> DryRun:
        model = self._project.model
        rows = len(next(iter(arrays.values())))
        return self._memos.get(f"dry run of {rows}", model, lambda: DryRun(model, arrays), ages=False)

    def followed_answer(self, focus: Focus) -> Answer | None:
        lowered = self._project.model.lowered
        return lowered.answer_at(focus.node) or next(iter(lowered.answers), None)

    def snapshot(self, focus: Focus, followed: int | None, generation: int, revision: int, running: bool) -> Snapshot:
        """`followed` is a row to show in place of the focus's."""
        self._memos.begin_snapshot(revision, running)
        model = self._project.model
        model.shown = min(focus.member, len(model.members) - 1)
        if model.shown != self._member:
            self._member = model.shown
            self._memos.clear()
        data = self._project.data
        if data and focus.row is not None and focus.row >= len(data.x):
            focus = replace(focus, row=0)  # the window is about to change one or the other
        chosen = focus.case if focus.case is not None or not data or focus.row is None else data.x[focus.row]
        if chosen is None and isinstance(model.preparation, RunningText):
            chosen = model.preparation.checked([writing.opening(data)])[0]
        row = None if focus.case is not None else focus.row if followed is None else followed
        example = data.x[row] if data and row is not None else chosen
        insides, sums = ({}, {}) if example is None else self._glimpse(example)
        neurons = {node: (sums[node], insides[node]) for node in sums}
        for answer in model.lowered.answers:
            if answer.node in insides:
                insides[answer.node] = answer.target.decode(insides[answer.node][None])[0]
        said = {answer.node: insides[answer.node] for answer in model.lowered.answers if answer.node in insides}
        if said and example is not None and model.is_an_ensemble:
            together = model.predict_encoded(model.preparation.for_the_engine(example[None]))
            said = {answer.node: together[answer.target.name][0] for answer in model.lowered.answers}
        inside = {w.id for w in model.network.wires if focus.opened & {w.source, w.target}}
        owned = {
            p.owner: model[p.owner].copy()
            for p in model.parameters
            if (p.size <= SMALL and p.owner[0] in model.lowered.neurons)
            or p.owner[1] in inside
            or (p.sliding and p.owner[0] == focus.node)
        }
        shown = self.followed_answer(focus)
        node, weights = weight_matrix.weight_map(model, focus.node, focus.page)
        ready = data is not None and shown is not None and chosen is not None and not model.lowered.blocker
        more = self._of_a_whole_network(focus, data, shown, chosen) if ready else {}  # type: ignore[arg-type]
        if shown and example is not None and chosen is not None and not model.lowered.blocker:
            more |= self._of_one_case(focus, shown, chosen, example)
        if example is not None and explanations_of(model.preparation).has_steps:
            more["states"] = self._memos.get("remembering", model, lambda: decision_maps.States(model), False)(example)
        if "sample" in focus.wants and not model.lowered.blocker:
            writer = self._memos.get("writer", model, lambda: TextWriter(model), False)
            more["sample"] = self._memos.get("sample", model, lambda: writing.sample(writer, model, data))
        steps = self._project.progress.steps
        if (peek := focus.peek) and peek.node in model.lowered.signals and example is not None:
            more["block"] = peek.answer(self._block_probe(peek.node, example), example, steps)
        more["older"] = self._memos.older
        return Snapshot(
            generation, focus, steps, row, example, insides, neurons, owned, shown, weights, node, data, said, **more
        )

    def _shorter(self, example: Array) -> Lowered | None:
        """A short text is not worked out for all the steps that the network has room for."""
        model = self._project.model
        preparation = model.preparation
        if not isinstance(preparation, RunningText):
            return None
        steps = writing.steps_to_show(preparation, len(preparation.ids_in(example)))
        if steps == preparation.context:
            return None
        return self._memos.get("shorter", (model, steps), lambda: writing.lowered_for(model, steps), False)

    def _block_probe(self, node: int, example: Array) -> BlockProbe:
        """Only attention's pages keep to the one example. The others also read whole rows of the data."""
        model = self._project.model
        data = self._project.data
        shorter = self._shorter(example) if isinstance(model.network[node].layer, MultiHeadAttention) else None
        return self._memos.get(
            "probe", (model, data, node, shorter), lambda: BlockProbe(model, node, data, shorter), False
        )

    def _glimpse(self, example: Array) -> tuple[dict[int, Array], dict[int, Array]]:
        """Of a text, only the steps that it fills."""
        model = self._project.model
        preparation = model.preparation
        if not isinstance(preparation, RunningText):
            return model.probe.glimpse(example)
        probe = model.probe
        steps = preparation.context
        if shorter := self._shorter(example):
            probe = self._memos.get(
                "short probe", shorter, lambda: Probe(shorter, model.weights, shorter.preparation), False
            )
            steps = shorter.preparation.shape[0]
        insides, sums = probe.glimpse(example[:steps])
        length = len(preparation.ids_in(example))
        return {node: x[:length] if x.shape[:-1] == (steps,) else x for node, x in insides.items()}, sums

    def _of_one_case(self, focus: Focus, answer: Answer, chosen: Array, example: Array) -> dict[str, Any]:
        """It needs no data. The `example` is the `chosen` one, unless training is being followed."""
        project = self._project
        model = project.model
        same = model, model.network, model.settings
        found: dict[str, Any] = {}
        key: object
        if explanations_of(model.preparation).marks_words:
            key = *same, answer.node, chosen.tobytes()
            found["marked"] = self._memos.get(
                "marked", key, lambda: self._explainer.marked(project.data, answer.target, chosen)
            )
        if "form" in focus.wants:
            predictor = project.predictor
            key = *same, predictor, example.tobytes(), self._memos.running
            found["case_answers"] = self._memos.get("case answers", key, lambda: self._case_answers(example))
            found["is_the_final_model"] = predictor is not model
        return found

    def _case_answers(self, example: Array) -> list[CaseAnswer]:
        """Fitting the ranges would slow training, so they wait until it stops."""
        project = self._project
        model = project.predictor
        form = self._memos.get("form", model, lambda: form_of(model.preparation), False)
        if not form:
            return []
        if not self._memos.running:
            project.fit_ranges()
        return answers_to(example, form, model, cuts_of(model, project.data))

    def _of_a_whole_network(self, focus: Focus, data: Dataset, answer: Answer, example: Array) -> dict[str, Any]:
        project = self._project
        model = self._project.model
        trainer = project.trainer
        same = (model, data, model.network)
        if self._memos.running:
            self._memos.get("check", same, self._check)
        else:
            self._check()
        check = trainer.validator.check
        found: dict[str, Any] = {"notices": self._memos.get("notices", same, lambda: self._notices(data))}
        key: object
        if check:
            self._memos.note_age("predictions", check.steps, check.point[0] != project.progress.examples)
            key = check, answer.node, project.settings.decisions
            found["predictions"] = self._memos.get(
                "predictions", key, lambda: self._predictions(data, check, answer), False
            )
            key = check, project.settings.decisions
            found["scores"] = self._memos.get("scores", key, lambda: self._scores(data, check), False)
        suited = explanations_of(model.preparation)
        case = example.tobytes()
        if suited.has_a_map:
            across = focus.axes[0]
            up = focus.axes[1] if len(example) > 1 else None
            key = *same, answer.node, across, up, case
            found["map"] = self._memos.get(
                "map", key, lambda: decision_maps.decision_map(model, data, answer, example, across, up)
            )
        if suited.has_steps or data.is_logic:
            found["trace"] = decision_maps.trace(model, data, example)
        walkable = [
            one for one in (focus.node, answer.node, *reversed(model.lowered.neurons)) if one in model.lowered.neurons
        ]
        if "walk" in focus.wants and walkable and (row := focus.row) is not None and row not in data.unlabelled:
            node = walkable[0]
            rate = one_case_rate(project.settings)
            arrays = trainer.pipeline.arrays_at([row])
            key = *same, row, node, focus.neuron, rate
            found["walk"] = self._memos.get(
                "walk", key, lambda: walk(self.dry_run(arrays), arrays, rate, node, focus.neuron)
            )
        if model.preparation.can_be_jittered and project.settings.jitters:
            encoded = model.preparation.encode(example[None])[0]
            found["jittered"] = self._memos.get(
                "jittered", (model, case), lambda: jitter_preview(encoded, project.settings, 6), False
            )
        rows = data.split.test if focus.tested else data.split.validation
        rows = rows if len(rows) else data.split.training
        if "why" in focus.wants:
            found |= self._explainer.why(focus, data, answer.target, example, rows)
        experimenter = Experimenter(self._memos, model, data)
        found["outcomes"] = experimenter.outcomes(focus.wants, focus.experiments, answer.target, example, rows)
        if "surprise" in focus.wants:
            found["excerpt"] = self._memos.get(
                "excerpt", (*same, focus.tested), lambda: writing.excerpt(model, data, rows)
            )
        if "layer" in focus.wants:
            hidden = [one for one in model.lowered.parameters if not model.lowered.answer_at(one)]
            node = focus.node if focus.node in model.lowered.signals else (hidden or [answer.node])[-1]
            key = *same, node, focus.tested
            arranger = self._memos.get("arranger", key, lambda: Arranger(model, data, node, rows), False)
            found["arrangement"] = self._memos.get("arrangement", key, arranger)
        if "explore" in focus.wants and model.lowered.neurons:
            if suited.why != "nothing":
                key = *same, focus.node
                found["reliance"] = self._memos.get("reliance", key, lambda: reliance(model, data, focus.node))
            key = *same, focus.pair
            found["surface"] = self._memos.get(
                "surface", key, lambda: self.trail.surface(trainer.pipeline.arrays, data.split.training, focus.pair)
            )
        return found

    def _check(self) -> None:
        trainer = self._project.trainer
        validator = trainer.validator
        is_behind = validator.check is None or validator.check.point[0] != trainer.state.progress.examples
        would_slow_training = self._memos.running and validator.work > QUICK_CHECK
        if is_behind and not validator.is_checking and not would_slow_training:
            validator.start()
            trainer.go_on_checking()

    def _predictions(self, data: Dataset, check: Check, answer: Answer) -> Predictions:
        target = answer.target
        rows = check.rows
        if isinstance(target, NextToken):  # the check has kept only the chances after each passage's last token
            return writing.quickly_scored(self._project.model, data, rows)
        said = np.nan_to_num(answer.decode(check.answers[target.name]))
        truth = target.as_truth(data.targets[target.name][rows])
        return in_context(Predictions(target, rows, truth, said), self._project.settings, data)

    def _scores(self, data: Dataset, check: Check) -> dict[str, float]:
        """The engine's own count knows nothing of a threshold that the user has chosen."""
        project = self._project
        scores = project.trainer.validator.scores(check.point)
        for answer in project.model.lowered.answers:
            target = answer.target
            if not project.settings.cut(target):
                continue
            score = target.ranking_metric.value(self._predictions(data, check, answer))
            if score is not None:
                scores[target.name] = score
        return {name: score for name, score in scores.items() if np.isfinite(score)}

    def _notices(self, data: Dataset) -> list[Problem]:
        rows = data.split.training
        trainer = self._project.trainer
        count = min(diagnostics.ROWS, self._project.model.lowered.affordable_batch)
        if count < 16 or not self._gives_notices:
            return []
        arrays = trainer.pipeline.arrays_at(rows[:: max(1, len(rows) // count)][:count])
        dry_run = self.dry_run(arrays)
        dry_run.run(arrays, rate=0)
        return diagnostics.notices(dry_run, self._project.curves, held_out=not data.whole)
