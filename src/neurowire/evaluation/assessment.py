"""A network and its baselines, on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Target
from neurowire.errors import DataError
from neurowire.evaluation import scores
from neurowire.evaluation.baselines import Baselines
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.subgroups import Subgroup
from neurowire.evaluation.verdicts import Result
from neurowire.model.decisions import Cut
from neurowire.model.model import Model
from neurowire.model.settings import Settings

SHARED = 1.3  # rows for each group, from which they no longer count as independent


@dataclass(frozen=True, eq=False)
class Assessment:
    results: dict[str, Result]
    about: dict[str, Any] = field(default_factory=dict)  # a `note`, and how many `looks` the test rows have had

    @classmethod
    def of(
        cls,
        model: Model,
        baselines: Baselines | None,
        x: Array,
        answers: Mapping[str, Array],
        data: Dataset | None,
        rows: Array | None = None,
    ) -> "Assessment":
        """`rows` are where `x` comes from in `data`, if it does."""
        results = {}
        with waiting.stage(0, 0.9):
            said = model.predict(x)
        with waiting.stage(0.9, 1):
            linear = (
                baselines.linear.predict(x)
                if baselines and baselines.linear and model.preparation.stretched(x) is model.preparation
                else {}
            )
        for name, values in said.items():
            if name not in answers:
                raise DataError(f'There are no right answers (y) for "{name}" to compare the predictions with.')
            network = in_context(
                Predictions.of(model.preparation.target(name), values, answers[name], rows),
                model.settings,
                data,
                rows is not None,
            )
            last = model.preparation.last_values(x, network.target) if model.preparation.forecasts else None
            results[name] = Result(network, baselines.constants[name] if baselines else [], linear.get(name), last)
        return cls(results)

    @classmethod
    def pooled(cls, parts: Sequence["Assessment"], data: Dataset, settings: Settings) -> "Assessment":
        """The folds' rows together. Their classes must be the same."""
        results = {}
        for name, first in parts[0].results.items():
            each = [part.results[name] for part in parts]
            joined: dict[str, Any] = {
                key: np.concatenate([getattr(one.network, key) for one in each]) for key in ("rows", "truth", "said")
            }
            constants = [
                np.concatenate([np.broadcast_to(one.constants[place], one.network.said.shape) for one in each])
                for place in range(len(first.constants))
            ]
            linear = [one.linear for one in each if one.linear is not None]
            results[name] = Result(
                in_context(replace(first.network, **joined), settings, data),
                constants,
                np.concatenate(linear) if len(linear) == len(each) else None,
                np.concatenate([one.last for one in each if one.last is not None]) if first.last is not None else None,
            )
        return cls(results)

    def with_settings(self, settings: Settings) -> "Assessment":
        """With its thresholds."""
        return replace(
            self,
            results={
                name: replace(
                    one,
                    network=replace(
                        one.network,
                        cut=settings.cut(one.network.target) or (one.network.cut and (one.network.cut[0], 0.5)),
                    ),
                )
                for name, one in self.results.items()
            },
        )

    def summary(self, groups: Mapping[str, list[Subgroup]] | None = None) -> dict[str, Any]:
        targets = {
            name: scores.score(one.network) | (one.comparison() if one.constants else {})
            for name, one in self.results.items()
        }
        for name, found in (groups or {}).items():
            targets[name]["subgroups"] = [
                {"name": one.name, "rows": len(one.places)} | scores.score(one.said) for one in found
            ]
        return {"rows": len(next(iter(self.results.values())).network.rows), "targets": targets} | self.about


def in_context(said: Predictions, settings: Settings, data: Dataset | None, are_its_rows: bool = True) -> Predictions:
    """With its threshold, and with the subjects that its rows share."""
    groups = data.groups[said.rows] if data and are_its_rows and data.groups is not None else None
    unusual = data.unusual[said.rows] if data and are_its_rows and data.unusual is not None else None
    is_shared = groups is not None and len(groups) >= SHARED * len(np.unique(groups))
    return replace(
        said,
        cut=cut_for(said.target, settings, data, said.truth),
        groups=groups if is_shared else None,
        unusual=unusual,
    )


def cut_for(target: Target, settings: Settings, data: Dataset | None, codes: Array | None = None) -> Cut | None:
    """Unless the user has chosen, the positive class is the rarer in training, or else among these `codes`."""
    if len(target.classes) != 2 or settings.cut(target):
        return settings.cut(target)
    if data:
        rows = data.split.training
        codes = (data.targets[target.name][rows[:: max(1, len(rows) // 20_000)]] == target.classes[1]).astype(int)
    return int(codes is None or np.mean(codes == 1) <= 0.5), 0.5
