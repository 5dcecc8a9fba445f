"""What training adds to a network's own graph: jittered pictures, class weights, and frozen layers computed once."""

import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.splits import Split
from neurowire.engine.ops.losses import Loss
from neurowire.engine.ops.sources import Jitter, Source
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights
from neurowire.errors import SettingError
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.network import memory
from neurowire.network.builder import Answer, answers_of

WORTH_KEEPING = 8  # multiplications for each number, below which computing again is as quick as reading
# For each array of examples: the frozen layers' last results, so that an edit after them does not repeat that work.
_computed: dict[int, tuple[list[int], list[Array]]] = {}


def jitter(shape: tuple[int, ...], settings: Settings) -> Jitter:
    if len(shape) != 3:
        raise SettingError("Random shifts, turns and flips are for pictures. Set them to 0 and none.")
    return Jitter(
        Source(EXAMPLES, shape), settings.shift, settings.rotation, ["none", "horizontal", "both"].index(settings.flip)
    )


def jitter_preview(example: Array, settings: Settings, count: int) -> Array:
    """Some of the ways that training may see one encoded picture."""
    recording = Recording([jitter(example.shape, settings)], FlatWeights([]), {EXAMPLES: example[None]}, count)
    return recording.run(np.zeros(count, int), seed=settings.seed)[0].copy()


def weighted_loss(answer: Answer, settings: Settings, arrays: dict[str, Array], training: Array) -> Loss:
    """The Output's loss with each row weighted by its class. It adds those weights to `arrays`."""
    target = answer.target
    chosen = settings.class_weight
    if chosen == "equal" or not target.classes:
        return answer.loss
    codes = arrays[answers_of(target)]
    if chosen == "balanced":
        weights = (
            len(training)
            / len(target.classes)
            / np.maximum(1, np.bincount(codes[training], minlength=len(target.classes)))
        )
    else:
        weights = np.array([dict(chosen).get(label, 1.0) for label in target.class_names])
    arrays[name := f"weights/{target.name}"] = weights[codes, None].astype(np.float32)
    return Loss(answer.loss.name, answer.value, answer.truth, Source(name, (1,)))


def require_known_classes(model: Model) -> None:
    if not isinstance(chosen := model.settings.class_weight, dict):
        return
    known = {label for target in model.preparation.targets for label in target.class_names}
    if unknown := {*map(str, chosen)} - known:
        raise SettingError(f'class_weight names "{min(unknown)}", which is not one of the classes.')
    if known and not any(chosen.get(label, 1) for label in known):
        raise SettingError("class_weight gives every class a weight of 0, so there is nothing to learn from.")


def frozen_front(wanted: Sequence[Value], jittered: Value | None, rows: int) -> list[Value]:
    """The last values that training cannot change, where keeping them for every row is worth it and fits."""
    values = in_order(wanted)
    fixed = set()
    for value in values:
        if not (value.learns or value.is_random or value is jittered) and all(x in fixed for x in value.inputs):
            fixed.add(value)
    front = dict.fromkeys(x for value in values if value not in fixed for x in value.inputs if x in fixed)
    worth = [x for x in front if _is_worth_keeping(x)]
    return worth if 4 * rows * sum(x.size for x in worth) < memory.BUDGET / 3 else []


def _is_worth_keeping(x: Value) -> bool:
    values = in_order([x])
    return any(value.weights for value in values) and sum(value.work for value in values) > WORTH_KEEPING * x.size


def computing_once(front: Sequence[Value], model: Model, arrays: dict[str, Array], split: Split) -> Iterator[float]:
    """Adds each value to `arrays`, in slices, yielding its progress. Unlabelled rows may soon be wanted too."""
    rows = np.setdiff1d(
        np.arange(len(arrays[EXAMPLES])), np.setdiff1d(split.test, np.union1d(split.training, split.validation))
    )
    forward = Forward(front, model.weights)
    stride = max(64, 2**22 // sum(value.size for value in front))
    weights = (model.weights[weight] for value in in_order(front) for weight in value.weights)
    key = [zlib.crc32(array.tobytes()) for array in (rows, *weights, *forward(arrays, rows[:3]))]
    if (known := _computed.get(examples := id(arrays[EXAMPLES]))) and known[0] == key:
        kept = known[1]
    else:
        kept = [np.zeros((len(arrays[EXAMPLES]), *value.shape), np.float32) for value in front]
        for some in np.split(rows, range(stride, len(rows), stride)):
            for results in forward.in_slices(dict(arrays), some):
                for array, result in zip(kept, results or (), strict=False):
                    array[some] = result
                yield float(np.searchsorted(rows, some[0]) / len(rows))
        weakref.finalize(arrays[EXAMPLES], _computed.pop, examples, None)
        _computed[examples] = key, kept
    arrays |= {source.name: array for source, array in zip(stand_ins(front).values(), kept, strict=True)}


def stand_ins(front: Sequence[Value]) -> Mapping[Value, Source]:
    return {value: Source(f"frozen/{place}", value.shape) for place, value in enumerate(front)}
