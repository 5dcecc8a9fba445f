"""A training run as it is kept: all that it takes to go back to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field, FiniteFloat

from neurowire.arrays import Array
from neurowire.data.record import Record
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.training.curves import Curves, losses
from neurowire.training.history import Frames
from neurowire.training.loop import Trainer
from neurowire.training.progress import Count, Progress


class SavedState(Record):
    """What a project's file says of its present network, and of each run."""

    network: Network
    settings: Settings
    progress: Progress
    weights: tuple[str, ...]
    has_learned: bool
    updates: Count
    curve_stride: int = Field(ge=1, le=2**53)
    layout: str = ""  # of the flat weights, which `best` and the frames follow


@dataclass(frozen=True, eq=False)
class Checkpoint:
    network: Network
    settings: Settings
    progress: Progress
    curves: Curves
    weights: Mapping[str, Array]  # the store's entries
    has_learned: bool
    updates: int
    layout: str
    best: Array | None = None
    frames: Frames = ()

    @classmethod
    def of(cls, model: Model, progress: Progress, curves: Curves, frames: Frames) -> "Checkpoint":
        """It shares the model's arrays, until it is `copied`."""
        best = model.best if progress.unfinished else None
        updates = int(model.optimizer.updates[0])
        return cls(
            model.network,
            model.settings,
            progress,
            curves,
            model.learned(),
            model.has_learned,
            updates,
            model.layout,
            best,
            frames,
        )

    def copied(self, origins: Mapping[str, Array]) -> "Checkpoint":
        """A frozen layer's arrays are not copied where they are still those that it came with."""
        alike = {one.ravel()[:16].tobytes(): one for one in origins.values()}

        def copy(entry: Array) -> Array:
            origin = alike.get(entry.flat[:16].tobytes()) if len(entry) == 1 else None
            return origin[None] if origin is not None and np.array_equal(origin, entry[0]) else entry.copy()

        return replace(self, weights={key: copy(entry) for key, entry in self.weights.items()})

    @property
    def state(self) -> SavedState:
        same = {
            name: getattr(self, name) for name in SavedState.model_fields if name not in ("weights", "curve_stride")
        }
        return SavedState(weights=tuple(self.weights), curve_stride=self.curves.stride, **same)

    @property
    def size(self) -> int:
        """Without frozen blocks that were trained elsewhere, which every run shares."""
        shared = tuple(f"{node.id}-" for node in self.network.nodes if node.origin and node.layer.is_frozen)
        own = (entry for key, entry in self.weights.items() if not key.startswith(shared))
        return sum(array.nbytes for array in (*own, self.curves.training, *(frame.weights for frame in self.frames)))

    def store(self, origins: Mapping[str, Array]) -> WeightStore:
        store = WeightStore(self.has_learned, origins)
        for key, entry in self.weights.items():
            store.put(key, entry)
        return store


class Label(Record):
    id: Count
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    pinned: bool = False
    score: FiniteFloat | None = None  # on the validation rows: accuracy or R², averaged over the targets
    loss: FiniteFloat | None = None


@dataclass(frozen=True, eq=False)
class KeptRun:
    label: Label
    checkpoint: Checkpoint

    @property
    def name(self) -> str:
        return self.label.name

    @property
    def score(self) -> float | None:
        return self.label.score

    def relabelled(self, **changes: object) -> "KeptRun":
        return replace(self, label=Label(**dict(self.label) | changes))


def validation_result(trainer: Trainer) -> tuple[float | None, float | None]:
    """Its score and loss, at this run's latest check or, if it stopped early, at its best."""
    points = trainer.curves.validation
    done = trainer.progress
    if not len(points):
        return None, None
    went_back = trainer.model.settings.patience and done.best_epoch and not done.unfinished
    point = points[np.abs(losses(points) - done.best_loss).argmin() if went_back else -1]
    return _result_at(trainer, point)


def present_result(trainer: Trainer) -> tuple[float | None, float | None]:
    """The validation score and loss of the weights as they are now."""
    if not trainer.check:
        trainer.check_now()
    return _result_at(trainer, trainer.check.point) if trainer.check else (None, None)


def _result_at(trainer: Trainer, point: Array) -> tuple[float | None, float | None]:
    score = float(np.mean(list(trainer.scores(point).values())))
    loss = float(losses(point))
    return (score, loss) if np.isfinite([score, loss]).all() else (None, None)
