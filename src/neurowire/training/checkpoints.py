"""A training run as it is kept: all that it takes to go back to it."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import Field, FiniteFloat

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.data.record import Record
from neurowire.errors import DataError
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.training.curves import Curves
from neurowire.training.frames import Frames
from neurowire.training.progress import Count, Progress
from neurowire.training.state import TrainingState

BUDGET = 128 * 2**20  # bytes, for the checkpoints that a project keeps, and again for a sweep's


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
    ranges: Ranges | None = None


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
    ranges: Ranges | None = None

    @classmethod
    def of(cls, state: TrainingState) -> "Checkpoint":
        """It shares the model's arrays, until it is `copied`."""
        model = state.model
        return cls(
            model.network,
            model.settings,
            state.progress,
            state.curves,
            model.keeper.learned(),
            model.has_learned,
            model.updates,
            model.layout,
            state.best if state.progress.unfinished else None,
            state.frames,
            model.ranges if model.ranges and model.ranges.exist else None,
        )

    def copied(self, origins: Mapping[str, Array]) -> "Checkpoint":
        """A frozen layer's arrays are not copied where they are still those that it came with."""
        shared = {one.ctypes.data for one in origins.values()}

        def copy(entry: Array) -> Array:
            return entry if entry.ctypes.data in shared else entry.copy()

        return replace(self, weights={key: copy(entry) for key, entry in self.weights.items()})

    @property
    def record(self) -> SavedState:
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

    def ranges_for(self, model: Model) -> Ranges | None:
        """For one with these weights. Those from a damaged file may not fit it."""
        counts = {answer.target.name: answer.target.count for answer in model.lowered.answers}
        return self.ranges if self.ranges and self.ranges.suit(model.preparation, counts) else None

    def revived(self, preparation: Preparation, origins: Mapping[str, Array]) -> TrainingState:
        """With a new Model. A checkpoint may have come from a file, so whatever does not fit that is left out."""
        store = WeightStore.of(self.weights.items(), self.has_learned, origins)
        model = Model(self.network, preparation, self.settings, store, self.updates)
        for member, parameter in itertools.product(model.members, model.parameters):
            entry = self.weights.get(model.keeper.key_for(member, parameter.key))
            if entry is not None and entry[0].size < parameter.size:
                raise DataError("Its saved weights do not fit its network.")
        model.ranges = self.ranges_for(model)
        state = TrainingState(model, self.progress, self.curves)
        if self.layout in ("", model.layout):
            parts = ((frame, model.moving_part_of(frame.weights)) for frame in self.frames)
            state.frames = tuple(replace(frame, weights=part) for frame, part in parts if part is not None)
            state.best = None if self.best is None else model.moving_part_of(self.best)
        return state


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
