"""A glimpse of a data set, and of how a network would take to it."""

from dataclasses import dataclass, field

import numpy as np

from neurowire.arrays import Array
from neurowire.data.builtin.recipes import Recipe
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.network.lowering import Lowered
from neurowire.project.roles import Predecessor
from neurowire.project.switching import switch
from neurowire.wording import counted, shape_text

_MOST_POINTS = 1_500
_SEQUENCES = 8
_PICTURES = 24


@dataclass(frozen=True, eq=False)
class Glimpse:
    """Either `pictures`, or `marks` on two axes."""

    marks: Array = field(default_factory=lambda: np.zeros((0, 1, 2)))  # (examples, steps, 2): a dot has one step
    labels: tuple[str, ...] = ()  # for each mark, if the data has classes
    across: str = "x"
    up: str = "y"
    pictures: Array | None = None


@dataclass(frozen=True)
class SwitchPreview:
    glimpse: Glimpse
    size: str
    misfit: str  # what would be wrong with a network that is sound now


def preview(project: Predecessor, recipe: Recipe) -> SwitchPreview:
    _, data, preparation = switch.load(recipe)
    network = switch.network_for(project, recipe, preparation)
    lowered = Lowered(network, preparation, 1)
    problem = None if project.model.lowered.blocker else lowered.blocker or switch.blind_spot(lowered)
    return SwitchPreview(_glimpse(data, preparation), _size(data, preparation), problem.message if problem else "")


def _size(data: Dataset, preparation: Preparation) -> str:
    rows = counted(len(data.x), data.noun)
    if len(preparation.shape) == 1:
        return f"{rows}, with {counted(len(preparation.column_names), 'column')}."
    return f"{rows}, each of {shape_text(preparation.shape)} numbers."


def _glimpse(data: Dataset, preparation: Preparation) -> Glimpse:
    rows = data.split.training
    if "height" in preparation.axes:
        return Glimpse(pictures=data.x[rows[:_PICTURES]])
    has_steps = "steps" in preparation.axes
    rows = rows[np.linspace(0, len(rows) - 1, _SEQUENCES, dtype=int)] if has_steps else np.arange(len(data.x))
    rows = rows[:_MOST_POINTS]
    x = data.x[rows]
    target = preparation.targets[0]
    answers = data.targets[target.name][rows]
    labels = tuple(map(str, answers)) if target.encodes_as_labels else ()
    if has_steps:
        steps = np.broadcast_to(np.arange(1, x.shape[1] + 1), x.shape[:2])
        return Glimpse(np.stack([steps, x[..., 0]], axis=-1), labels, "Step", preparation.axis_label(0))
    numbers = [column for column in range(x.shape[1]) if preparation.column_kind(column) == "number"]
    if labels and len(numbers) > 1:
        heights = x[:, numbers[1]]
        up = preparation.axis_label(numbers[1])
    else:
        heights = answers
        up = target.name
    marks = np.column_stack([x[:, numbers[0]], heights]).astype(float)[:, None]
    return Glimpse(marks, labels, preparation.axis_label(numbers[0]), up)
