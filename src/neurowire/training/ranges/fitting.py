"""Which targets get a range, and which rows it is fitted on."""

from collections.abc import Callable, Sequence

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import TimeSeries
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.data.targets import Numbers, RawOutput, Reconstruction, TargetKind, scale_ends
from neurowire.model.model import Model
from neurowire.model.ranges import Limits, Ranges
from neurowire.training.loop import Trainer
from neurowire.training.ranges import forecasts, numbers
from neurowire.wording import counted

FEWEST_ROWS = 10  # of fewer, even the largest error would be passed more than one time in ten
FEWEST_SUBJECTS = 3
ENOUGH = 50  # rows or subjects, for the share that a range holds to be within about eight points of 90%
ENOUGH_STEPS = 12  # of a series
MOST_NUMBERS = 100  # of one target
_MOST_ROWS = 20_000
_NOT_FINITE = "There is no 90% range, because some of the network’s answers are not numbers."
HAS_A_RANGE: dict[TargetKind, bool] = {Numbers: True, RawOutput: False, Reconstruction: False}


def ranged_targets(model: Model) -> list[Numbers]:
    targets = (answer.target for answer in model.lowered.answers)
    return [target for target in targets if isinstance(target, Numbers) and look_up(HAS_A_RANGE, target)]


def fit(trainer: Trainer, data: Dataset) -> Ranges:
    """For the weights as they are now."""
    model = trainer.state.model
    if not (targets := ranged_targets(model)):
        return Ranges()
    if data.whole or not len(trainer.validator.rows):
        return Ranges(why_none="There is no 90% range, because no validation rows were held out to measure it on.")
    with waiting.stage(0, 0):
        return look_up(BY_DATA, model.preparation)(trainer, data, targets)


def _of_numbers(trainer: Trainer, data: Dataset, targets: Sequence[Numbers]) -> Ranges:
    """In an ensemble, each row's error is that of the member which did not learn from it."""
    rows = trainer.validator.rows
    places = np.arange(0, len(rows), -(-len(rows) // _MOST_ROWS))
    rows = rows[places]
    subjects = rows if data.groups is None else data.groups[rows]
    count = len(np.unique(subjects))
    held_out = counted(len(rows), f"held-out {data.noun}")
    if count < len(rows):
        held_out += f" of {counted(count, 'subject')}"
    if len(rows) < FEWEST_ROWS or count < FEWEST_SUBJECTS:
        return Ranges(why_none=f"There is no 90% range, because it cannot be measured on only {held_out}.")

    neurons = trainer.validator.check_at_once().answers
    inputs = trainer.pipeline.arrays[EXAMPLES][rows] if trainer.state.model.preparation.axes == ("inputs",) else None
    found = {}
    why_none = ""
    for target in targets:
        said = target.decode(neurons[target.name][places]).astype(float)
        if target.count > MOST_NUMBERS:
            why_none = f"There is no 90% range for a target of more than {MOST_NUMBERS} numbers."
        elif not np.isfinite(said).all():
            why_none = _NOT_FINITE
        else:
            truth = target.as_truth(data.targets[target.name][rows])
            found[target.name] = tuple(
                numbers.fit(said[:, place], truth[:, place], inputs, subjects, limits)
                for place, limits in enumerate(_limits(target, data))
            )
    caution = f"The 90% ranges are rough, because they rest on only {held_out}." if found and count < ENOUGH else ""
    return Ranges(numbers=found, caution=caution, why_none=why_none)


def _limits(target: Numbers, data: Dataset) -> list[Limits]:
    """For each of its numbers: the target's own, or else those that its values suggest."""
    rows = data.split.seen
    subjects = None if data.groups is None else data.groups[rows]

    def of(values: Array) -> Limits:
        lowest, highest = scale_ends.bounds_of(values, subjects, target.unit)
        own_lowest, own_highest = target.bounds
        tops = own_highest, highest, scale_ends.likely_top(values, subjects)
        return Limits(
            lowest=lowest if own_lowest is None else own_lowest,
            highest=next((top for top in tops if top is not None), None),
        )

    return [of(values) for values in target.as_truth(data.targets[target.name][rows]).T]


def _of_forecasts(trainer: Trainer, data: Dataset, targets: Sequence[Numbers]) -> Ranges:
    model = trainer.state.model
    assert isinstance(model.preparation, TimeSeries)
    assert data.timeline
    if len(data.split.seen) < forecasts.FEWEST_STARTS or not len(data.split.validation):
        return Ranges(why_none="There is no 90% range, because the series is too short to measure it on.")
    backtest = forecasts.Backtest.of(model, data)
    each = {target.name: forecasts.fit(backtest, model.preparation, target) for target in targets}
    found = {name: one for name, one in each.items() if one}
    caution = ""
    if found and (steps := len(np.unique(data.timeline.steps[data.split.validation]))) < ENOUGH_STEPS:
        held_out = counted(steps, f"held-out {data.timeline.history.spacing.noun}")
        caution = f"The 90% ranges are rough. With only {held_out}, they rest mostly on the training rows’ errors."
    return Ranges(forecasts=found, caution=caution, why_none=_NOT_FINITE if len(found) < len(each) else "")


BY_DATA: dict[type, Callable[[Trainer, Dataset, Sequence[Numbers]], Ranges]] = {
    Preparation: _of_numbers,
    TimeSeries: _of_forecasts,
}
