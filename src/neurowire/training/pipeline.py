"""A model joined to its rows, with what training adds: jittered pictures, class weights, frozen layers' results."""

import time
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.data.splits import Split
from neurowire.data.targets import Target
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.elementwise import Sum
from neurowire.engine.ops.losses import Loss, NextTokenLoss
from neurowire.engine.ops.sources import Fixed, Jitter, Source
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights
from neurowire.errors import SettingError
from neurowire.model.forward import Forward
from neurowire.model.member import Member
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.text_features import forward_of
from neurowire.network.builder import Answer, answers_of
from neurowire.training import frozen

SERIES = "series"  # among the arrays
SLICE = 0.025  # seconds: long enough to make Python's part small, short enough to pause at once


def prepared(x: Array, targets: Mapping[str, Array], model: Model) -> dict[str, Array]:
    """Every row, as the engine reads it."""
    return model.preparation.for_the_engine(x) | answers_for(targets, model)


def prepared_rows(data: Dataset, model: Model, rows: Array | slice = slice(None)) -> dict[str, Array]:
    """With the series that each is in, if they are steps."""
    arrays = prepared(data.x[rows], {name: values[rows] for name, values in data.targets.items()}, model)
    return arrays | ({SERIES: data.timeline.series[rows]} if data.timeline else {})


def answers_for(targets: Mapping[str, Array], model: Model) -> dict[str, Array]:
    return {answers_of(target): target.encode(targets[target.name]) for target in model.preparation.targets}


class Pipeline:
    """Makes the tapes that train and validate one member of a model on these rows, and keeps them for use again."""

    def __init__(self, model: Model, member: Member, arrays: Mapping[str, Array], split: Split, halt: Array) -> None:
        """Another thread may set `halt[0]`, to abandon a step at once. It is then taken again later.

        An ensemble finishes its steps, or its members would fall out of step with each other.
        """
        self._model = model
        self.member = member
        self.arrays = dict(arrays)
        self.split = split
        self._halt = None if model.is_an_ensemble else halt
        # Where each Output's loss, and then its score, goes in a point of the curves.
        self.columns = [answer.column + place for answer in model.lowered.answers for place in (0, 1)]
        self.share_frozen: float | None = None  # while it computes the frozen layers, before its first step
        self._front: list[Value] | None = None  # the frozen layers' last values, once they are in `arrays`
        self._freezing: Iterator[float] | None = None
        self._steps: dict[int, Recording] = {}  # by the size of the batch
        self._forward: Forward | None = None

    def truth(self, target: Target) -> Array:
        return self.arrays[answers_of(target)]

    def arrays_at(self, rows: Sequence[int] | Array) -> dict[str, Array]:
        return {name: array[rows] for name, array in self.arrays.items() if not name.startswith("frozen/")}

    def step(self, batch: int, most_steps: int) -> Recording:
        """The model's own training step."""
        if batch not in self._steps:
            self._steps[batch] = self.record(self._model, batch, most_steps, frozen.stand_ins(self._front or []))
        return self._steps[batch]

    def record(self, model: Model, batch: int, steps: int, instead: Mapping[Value, Value] | None = None) -> Recording:
        """A training step of this model or of a copy. It gives each Output's loss and then its score."""
        settings = model.settings
        instead = dict(instead or {})
        if settings.jitters:
            require_jitter_suits(model.preparation)
            instead[model.lowered.examples] = jitter(model.preparation.shape, settings)
        wanted = self._losses_and_scores(model)
        optimizer = model.members[self.member.number].optimizer
        return Recording(
            wanted,
            optimizer.weights,
            self.arrays,
            batch,
            steps,
            optimizer,
            training=True,
            instead=instead,
            halt=self._halt,
            in_one_piece=model.is_an_ensemble,
        )

    @property
    def forward(self) -> Forward:
        """Without learning, it gives each Output's loss and score, and after those each Output's neurons."""
        if self._forward is None:
            model = self._model
            wanted = [*self._losses_and_scores(model), *(answer.value for answer in model.lowered.answers)]
            self._forward = Forward(wanted, self.member.weights, frozen.stand_ins(self._front or []))
        return self._forward

    def _losses_and_scores(self, model: Model) -> list[Value]:
        values: list[Value] = []
        for answer in model.lowered.answers:
            values += [weighted_loss(answer, model.settings, self.arrays, self.split.training), answer.score]
        return values

    def sums(self, scores: list[Array], groups: int, size: int) -> Array:
        """Of the losses and scores of equal groups of examples, laid out like `Curves.training`."""
        table = np.full((groups, 1 + 2 * len(self._model.preparation.targets)), np.nan)
        table[:, 0] = size
        for column, values in zip(self.columns, scores, strict=True):
            table[:, column] = values.reshape(groups, size).sum(axis=1, dtype=np.float64)
        return table

    def compute_frozen_layers(self) -> bool:
        """For a slice of time. Gives whether that is finished."""
        if self._front is not None:
            return True
        front = self._frozen_front(self._model)
        if front:
            if not self._freezing:
                weights = self.member.weights
                forward = forward_of(self._model.lowered, front, weights)
                self._freezing = frozen.computing_once(forward, weights, self.arrays, self.split)
            deadline = time.perf_counter() + SLICE
            self.share_frozen = next((share for share in self._freezing if time.perf_counter() > deadline), None)
            if self.share_frozen is not None:
                return False
            self._forward = None
        self._front = front
        return True

    def _frozen_front(self, model: Model) -> list[Value]:
        lowered = model.lowered
        jittered = lowered.examples if model.settings.jitters else None
        return frozen.frozen_front([answer.loss for answer in lowered.answers], jittered, len(self.arrays[EXAMPLES]))

    def step_of_a_copy(self, copy: Model, batch: int) -> Recording:
        """For a model with the same frozen layers, once those have been computed."""
        return self.record(copy, batch, 1, frozen.stand_ins(self._frozen_front(copy)))

    def forget_frozen_layers(self) -> None:
        """Their weights may have been changed by hand."""
        if self._front:
            self._steps = {}
            self._forward = None
        self._front = None
        self._freezing = None


def require_jitter_suits(preparation: Preparation) -> None:
    if not preparation.can_be_jittered:
        raise SettingError("Random shifts, turns and flips are for pictures. Set them to 0 and none.")


def jitter(shape: tuple[int, ...], settings: Settings) -> Jitter:
    flips = ["none", "horizontal", "both"].index(settings.flip)
    return Jitter(Source(EXAMPLES, shape), settings.shift, settings.rotation, flips)


def jitter_preview(example: Array, settings: Settings, count: int) -> Array:
    """Some of the ways that training may see one encoded picture."""
    recording = Recording([jitter(example.shape, settings)], FlatWeights([]), {EXAMPLES: example[None]}, count)
    return recording.run(np.zeros(count, int), seed=settings.seed)[0].copy()


def weighted_loss(answer: Answer, settings: Settings, arrays: dict[str, Array], training: Array) -> Loss:
    """The Output's loss with each row weighted by its class. It adds those weights to `arrays`."""
    target = answer.target
    weights = target.row_weights(arrays[answers_of(target)], training, settings.class_weight)
    if weights is None:
        return answer.loss
    if isinstance(answer.loss, NextTokenLoss):
        raise SettingError('An Output that learns at every step cannot weight its classes. Use "equal".')
    name = f"weights/{target.name}"
    arrays[name] = weights[:, None].astype(np.float32)
    tilted = _tilted(answer, arrays[answers_of(target)][training], weights[training])
    return Loss(answer.loss.name, tilted, answer.truth, Source(name, (1,)))


def _tilted(answer: Answer, encoded: Array, weights: Array) -> Value:
    """Weighted rows teach odds that are too high. Adding that excess here leaves the network to learn true risks."""
    value = answer.value
    if not isinstance(value, Activate):
        return value
    tilt = answer.target.tilt(encoded, weights, value.activation, value.size)
    return value if tilt is None else Activate(Sum(value.x, Fixed(tilt)), value.activation)


def require_known_classes(model: Model) -> None:
    chosen = model.settings.class_weight
    if not isinstance(chosen, dict):
        return
    known = {label for target in model.preparation.targets for label in target.weighable_labels}
    if unknown := {*map(str, chosen)} - known:
        raise SettingError(f'class_weight names "{min(unknown)}", which is not one of the classes.')
    if known and not any(chosen.get(label, 1) for label in known):
        raise SettingError("class_weight gives every class a weight of 0, so there is nothing to learn from.")
