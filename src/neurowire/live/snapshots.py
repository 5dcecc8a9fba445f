"""Snapshots of what is going on inside a project, for whatever someone is looking at."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.targets import NextToken, Target
from neurowire.evaluation.assessment import cut_for, in_context
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.text import TokenPredictions
from neurowire.exchange.form.answers import CaseAnswer, answers_to, cuts_of
from neurowire.exchange.form.form import form_of
from neurowire.explain import attribution, decision_maps, diagnostics, weight_matrix
from neurowire.explain.grad_cam import GradCam, overlaid
from neurowire.explain.inside.block import BlockNumbers, Peek
from neurowire.explain.inside.probe import BlockProbe
from neurowire.explain.kinds import explanations_of
from neurowire.explain.loss_surface import Surface, Trail
from neurowire.explain.mosaics import WeightMap
from neurowire.explain.reliance import Reliance, reliance
from neurowire.explain.representations import Arrangement, Arranger
from neurowire.explain.step_through import Walk, walk
from neurowire.explain.words import MarkedText, marked_texts
from neurowire.live import writing
from neurowire.live.experiments import Experimenter, Experiments, Outcomes
from neurowire.model.generation import TextWriter
from neurowire.model.probe import Probe
from neurowire.network.builder import Answer
from neurowire.network.layers import MultiHeadAttention
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner
from neurowire.network.problems import Problem
from neurowire.project.project import Project
from neurowire.training.dry_run import DryRun, one_case_rate
from neurowire.training.pipeline import jitter_preview
from neurowire.training.validation import Check
from neurowire.wording import counted

Result = TypeVar("Result")
SHARE = 0.03  # of the time, while training, that each slow picture may take
QUICK_CHECK = 10**10  # multiplications: a longer check is left for the end of an epoch
SMALL = 256  # weights in a block that is always copied, so that it can be set by hand


@dataclass(frozen=True, eq=False)
class Focus:
    """What the user is looking at."""

    row: int | None = None
    case: Array | None = None  # drawn or set by hand; it goes through the network in place of the row
    node: int | None = None
    page: int = 0  # of that node's neurons, in the heatmap
    neuron: int | None = None  # of that node, to step through
    opened: frozenset[int] = frozenset()  # layers that are being looked inside
    axes: tuple[int, int | None] = (0, 1)  # the map's columns
    pair: tuple[int, int] | None = None  # the loss surface's weights; by default, two that make a difference
    wants: frozenset[str] = frozenset()  # the slow views in sight, such as "walk", "why" and "sample"
    column: int | None = None  # whose effect to show; by default, the one that matters most
    tested: bool = False  # whether explanations are for the test rows
    member: int = 0  # of an ensemble: the one whose insides are shown
    peek: Peek | None = None  # the block whose page is open
    experiments: Experiments = field(default_factory=Experiments)


@dataclass(frozen=True, eq=False)
class Heated:
    overlay: Array  # the example with its heat map, as RGB bytes
    about: str  # the answer that it explains
    is_cam: bool


@dataclass(frozen=True, eq=False)
class Snapshot:
    generation: int = -1  # of the network that it shows
    focus: Focus = field(default_factory=Focus)
    steps: int = 0
    row: int | None = None
    example: Array | None = None
    insides: dict[int, Array] = field(default_factory=dict)  # for an Output, probabilities or numbers in their units
    neurons: dict[int, tuple[Array, Array]] = field(default_factory=dict)  # rows of neurons: their sums and values
    owned: dict[Owner, Array] = field(default_factory=dict)  # the weights that are small, or being looked inside
    answer: Answer | None = None  # the Output that the plots follow
    weights: WeightMap | None = None
    weights_node: int | None = None
    data: Dataset | None = None  # whose rows it refers to
    said: dict[int, Array] = field(default_factory=dict)  # by each Output; of an ensemble, by all its members together
    predictions: Predictions | None = None  # on the validation rows
    scores: dict[str, float] = field(default_factory=dict)  # each target's `ranking_metric`, at its threshold
    notices: list[Problem] = field(default_factory=list)
    map: decision_maps.Map | None = None
    trace: decision_maps.Trace | None = None
    states: dict[int, Array] = field(default_factory=dict)  # of each recurrent block, at every step
    walk: Walk | None = None
    reliance: Reliance | None = None
    surface: Surface | None = None
    why: Sequence[Chart] = ()
    why_column: int | None = None  # whose effect the second of those shows
    heat: Heated | None = None
    marked: Sequence[MarkedText] = ()  # the example's texts, if it is a table's row that has some
    case_answers: Sequence[CaseAnswer] = ()  # for a table's form
    is_the_final_model: bool = False  # whether those come from it, and not from the model on the canvas
    arrangement: Arrangement | None = None
    outcomes: Outcomes = field(default_factory=Outcomes)  # of the experiments
    jittered: Array | None = None  # the example, in some of the ways that training may see it
    block: BlockNumbers | None = None  # inside the block whose page is open
    sample: writing.Continuation | None = None  # of its writing
    excerpt: TokenPredictions | None = None  # of the held-out text
    older: dict[str, int] = field(default_factory=dict)  # the parts that lag behind, and the steps trained before each

    def age_in_words(self, *parts: str) -> str:
        """Of the oldest of these parts, such as "12 steps ago". It is empty if none of them lags behind."""
        moments = [self.older[part] for part in parts if part in self.older]
        if not moments:
            return ""
        if min(moments) >= self.steps:
            return "a moment ago"
        return f"{counted(self.steps - min(moments), 'step')} ago" if min(moments) else "before training"


@dataclass(frozen=True)
class _Memo:
    key: Any
    result: Any
    revision: int  # of the weights that it was computed from
    steps: int
    due: float  # the time from which training can spare another


class SnapshotTaker:
    def __init__(self, project: Project, notices: bool = True) -> None:
        self._project = project
        self._gives_notices = notices
        self._memos: dict[str, _Memo] = {}
        self._older: dict[str, int] = {}
        self._have_lagged: set[str] = set()  # since training last started
        self._running = False
        self._revision = 0
        self._member = 0

    def _memo(self, name: str, key: Any, compute: Callable[[], Result], ages: bool = True) -> Result:
        """Computed afresh for a new key, and if it `ages`, as the weights change: during training, not too often."""
        memo = self._memos.get(name)
        started = time.perf_counter()
        is_behind = bool(memo and ages and memo.revision != self._revision)
        if not memo or memo.key != key or (is_behind and (not self._running or started > memo.due)):
            result = compute()
            due = started + (time.perf_counter() - started) / SHARE
            memo = self._memos[name] = _Memo(key, result, self._revision, self._project.progress.steps, due)
        if ages:
            self._note_age(name, memo.steps, memo.revision != self._revision)
        return cast(Result, memo.result)

    def _note_age(self, name: str, steps: int, is_behind: bool) -> None:
        """A part that has lagged stays marked until training stops, or its mark would flicker."""
        if is_behind and self._running:
            self._have_lagged.add(name)
        if is_behind or name in self._have_lagged:
            self._older[name] = steps

    @property
    def trail(self) -> Trail:
        model = self._project.model
        return self._memo("trail", model, lambda: Trail(model), ages=False)

    def dry_run(self, arrays: dict[str, Array]) -> DryRun:
        model = self._project.model
        rows = len(next(iter(arrays.values())))
        return self._memo(f"dry run of {rows}", model, lambda: DryRun(model, arrays), ages=False)

    def followed_answer(self, focus: Focus) -> Answer | None:
        lowered = self._project.model.lowered
        return lowered.answer_at(focus.node) or next(iter(lowered.answers), None)

    def snapshot(self, focus: Focus, followed: int | None, generation: int, revision: int, running: bool) -> Snapshot:
        """`followed` is a row to show in place of the focus's."""
        self._revision = revision
        self._running = running
        self._older = {}
        if not running:
            self._have_lagged.clear()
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
        node, weights = self._weights(focus)
        ready = data is not None and shown is not None and chosen is not None and not model.lowered.blocker
        more = self._of_a_whole_network(focus, data, shown, chosen) if ready else {}  # type: ignore[arg-type]
        if shown and example is not None and chosen is not None and not model.lowered.blocker:
            more |= self._of_one_case(focus, shown, chosen, example)
        if example is not None and explanations_of(model.preparation).has_steps:
            more["states"] = self._memo("remembering", model, lambda: decision_maps.States(model), False)(example)
        if "sample" in focus.wants and not model.lowered.blocker:
            writer = self._memo("writer", model, lambda: TextWriter(model), False)
            more["sample"] = self._memo("sample", model, lambda: writing.sample(writer, model, data))
        steps = self._project.progress.steps
        if (peek := focus.peek) and peek.node in model.lowered.signals and example is not None:
            more["block"] = peek.answer(self._block_probe(peek.node, example), example, steps)
        more["older"] = self._older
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
        return self._memo("shorter", (model, steps), lambda: writing.lowered_for(model, steps), False)

    def _block_probe(self, node: int, example: Array) -> BlockProbe:
        """Only attention's pages keep to the one example. The others also read whole rows of the data."""
        model = self._project.model
        data = self._project.data
        shorter = self._shorter(example) if isinstance(model.network[node].layer, MultiHeadAttention) else None
        return self._memo("probe", (model, data, node, shorter), lambda: BlockProbe(model, node, data, shorter), False)

    def _glimpse(self, example: Array) -> tuple[dict[int, Array], dict[int, Array]]:
        """Of a text, only the steps that it fills."""
        model = self._project.model
        preparation = model.preparation
        if not isinstance(preparation, RunningText):
            return model.probe.glimpse(example)
        probe = model.probe
        steps = preparation.context
        if shorter := self._shorter(example):
            probe = self._memo(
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
            found["marked"] = self._memo("marked", key, lambda: self._marked(project.data, answer.target, chosen))
        if "form" in focus.wants:
            predictor = project.predictor
            key = *same, predictor, example.tobytes(), self._running
            found["case_answers"] = self._memo("case answers", key, lambda: self._case_answers(example))
            found["is_the_final_model"] = predictor is not model
        return found

    def _case_answers(self, example: Array) -> list[CaseAnswer]:
        """Fitting the ranges would slow training, so they wait until it stops."""
        project = self._project
        model = project.predictor
        form = self._memo("form", model, lambda: form_of(model.preparation), False)
        if not form:
            return []
        if not self._running:
            project.fit_ranges()
        return answers_to(example, form, model, cuts_of(model, project.data))

    def _of_a_whole_network(self, focus: Focus, data: Dataset, answer: Answer, example: Array) -> dict[str, Any]:
        project = self._project
        model = self._project.model
        trainer = project.trainer
        same = (model, data, model.network)
        if self._running:
            self._memo("check", same, self._check)
        else:
            self._check()
        check = trainer.validator.check
        found: dict[str, Any] = {"notices": self._memo("notices", same, lambda: self._notices(data))}
        key: object
        if check:
            self._note_age("predictions", check.steps, check.point[0] != project.progress.examples)
            key = check, answer.node, project.settings.decisions
            found["predictions"] = self._memo("predictions", key, lambda: self._predictions(data, check, answer), False)
            key = check, project.settings.decisions
            found["scores"] = self._memo("scores", key, lambda: self._scores(data, check), False)
        suited = explanations_of(model.preparation)
        case = example.tobytes()
        if suited.has_a_map:
            across = focus.axes[0]
            up = focus.axes[1] if len(example) > 1 else None
            key = *same, answer.node, across, up, case
            found["map"] = self._memo(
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
            found["walk"] = self._memo(
                "walk", key, lambda: walk(self.dry_run(arrays), arrays, rate, node, focus.neuron)
            )
        if model.preparation.can_be_jittered and project.settings.jitters:
            encoded = model.preparation.encode(example[None])[0]
            found["jittered"] = self._memo(
                "jittered", (model, case), lambda: jitter_preview(encoded, project.settings, 6), False
            )
        rows = data.split.test if focus.tested else data.split.validation
        rows = rows if len(rows) else data.split.training
        if "why" in focus.wants:
            found |= self._why(focus, data, answer.target, example, rows)
        experimenter = Experimenter(self._memo, model, data)
        found["outcomes"] = experimenter.outcomes(focus.wants, focus.experiments, answer.target, example, rows)
        if "surprise" in focus.wants:
            found["excerpt"] = self._memo("excerpt", (*same, focus.tested), lambda: writing.excerpt(model, data, rows))
        if "layer" in focus.wants:
            hidden = [one for one in model.lowered.parameters if not model.lowered.answer_at(one)]
            node = focus.node if focus.node in model.lowered.signals else (hidden or [answer.node])[-1]
            key = *same, node, focus.tested
            arranger = self._memo("arranger", key, lambda: Arranger(model, data, node, rows), False)
            found["arrangement"] = self._memo("arrangement", key, arranger)
        if "explore" in focus.wants and model.lowered.neurons:
            if suited.why != "nothing":
                key = *same, focus.node
                found["reliance"] = self._memo("reliance", key, lambda: reliance(model, data, focus.node))
            key = *same, focus.pair
            found["surface"] = self._memo(
                "surface", key, lambda: self.trail.surface(trainer.pipeline.arrays, data.split.training, focus.pair)
            )
        return found

    def _places_to_explain(self, data: Dataset | None, target: Target, example: Array) -> tuple[int, int]:
        """The place of the network's guess, and that of the class to find or, if there is none, of the guess."""
        model = self._project.model
        cut = cut_for(target, model.settings, data)
        guess = target.explained_place(model.predict(example[None])[target.name][0], cut)
        return guess, cut[0] if cut else guess

    def _marked(self, data: Dataset | None, target: Target, example: Array) -> list[MarkedText]:
        _, place = self._places_to_explain(data, target, example)
        return marked_texts(self._project.model, target, place, example)

    def _why(self, focus: Focus, data: Dataset, target: Target, example: Array, rows: Array) -> dict[str, Any]:
        model = self._project.model
        case = example.tobytes()
        same = (model, data, target)
        if not target.is_in_the_data:
            return {}
        guess, place = self._places_to_explain(data, target, example)
        explanation = explanations_of(model.preparation).why
        if explanation == "heat map":
            heat = self._memo("heater", same, lambda: GradCam(model, target), False)

            def heated() -> Heated:
                x = example[None]
                return Heated(overlaid(x, heat(x, np.array([guess])))[0], target.explained_words(guess), heat.is_cam)

            return {"heat": self._memo("heat", (*same, case, guess), heated)}
        rises = self._memo("importance", (*same, focus.tested), lambda: self._importance(focus, data, target, rows))
        charts = [
            self._memo(
                "importance chart", rises.tobytes(), lambda: attribution.importance_chart(model, target, rises), False
            )
        ]
        column: int | None = None
        if explanation == "each column":
            column = int(rises.argmax()) if focus.column is None else focus.column
            charts += [
                self._memo(
                    "dependence",
                    (*same, place, column),
                    lambda: attribution.dependence_chart(model, data, target, place, column),
                ),
                self._memo(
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

    def _check(self) -> None:
        trainer = self._project.trainer
        validator = trainer.validator
        is_behind = validator.check is None or validator.check.point[0] != trainer.state.progress.examples
        would_slow_training = self._running and validator.work > QUICK_CHECK
        if is_behind and not validator.is_checking and not would_slow_training:
            validator.start()
            trainer.go_on_checking()

    def _weights(self, focus: Focus) -> tuple[int | None, WeightMap | None]:
        """The selected node's or, if it has none, the first layer's."""
        model = self._project.model
        if not (owners := list(model.lowered.parameters)):
            return None, None
        node = focus.node if focus.node in owners else owners[0]
        if node not in model.lowered.neurons:
            return node, self._named_weights(node, focus.page)
        first, *others = weight_matrix.blocks(model, node)
        if first.sliding:
            kernels = np.concatenate([model[block.owner] for block in (first, *others)], axis=-2)
            return node, WeightMap.of(kernels if kernels.ndim == 4 else kernels[None], "kernels", focus.page)
        if not others and first.shape[:-1] == model.preparation.shape and len(first.shape) == 4:
            return node, WeightMap.of(model[first.owner], "pictures", focus.page)
        matrix = weight_matrix.matrix(model, node)
        names = [weight_matrix.input_name(model, node, row) for row in range(len(matrix))] if len(matrix) <= 32 else []
        return node, WeightMap.of(matrix, "matrix", focus.page, names)

    def _named_weights(self, node: int, page: int) -> WeightMap:
        """Those of a layer that has arrays of its own: its kernels, or else all of them one under another."""
        model = self._project.model
        parameters = model.lowered.parameters[node]
        if parameters[0].sliding:
            return WeightMap.of(model[parameters[0].owner].swapaxes(-1, -2), "kernels", page)
        parameters = [one for one in parameters if one.shape[-1] == parameters[0].shape[-1]]  # Attention's may differ
        rows = [np.atleast_2d(model[parameter.owner]) for parameter in parameters]
        parts = [
            (str(p.owner[1]).removeprefix("moving_").replace("_", " "), len(part))
            for p, part in zip(parameters, rows, strict=True)
        ]
        names = [f"{name} {number + 1}" if count > 1 else name for name, count in parts for number in range(count)]
        shown = WeightMap.of(np.concatenate(rows), "matrix", page, names)
        gates = model.network[node].layer.gates
        return replace(shown, gates=gates, across=" | ".join(name for name, _ in parts))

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
