"""A network and its baselines, on the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import RunningText
from neurowire.data.series.history import SeriesTimeline
from neurowire.data.targets import Target
from neurowire.data.targets.target import Cut
from neurowire.errors import DataError
from neurowire.evaluation import text
from neurowire.evaluation.baselines import Baselines
from neurowire.evaluation.comparison import Result
from neurowire.evaluation.kinds import figures_of
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.subgroups import Subgroup
from neurowire.metrics.statistics import INDEPENDENT
from neurowire.model.model import Model
from neurowire.model.predictor import Predictor
from neurowire.model.settings import Settings

FOLDS_INFLATION = 2  # of a variance: each pair of rows meets twice, once as the one that is learned from
_SAMPLE = 20_000  # training rows, to tell the rarer class by


@dataclass(frozen=True, eq=False)
class Assessment:
    results: dict[str, Result]
    about: dict[str, Any] = field(default_factory=dict)  # a `note`, `looks`, `held_out`, and how many rows were `seen`

    @classmethod
    def of(
        cls,
        predictor: Model,
        settings: Settings,
        baselines: Baselines,
        x: Array,
        answers: Mapping[str, Array],
        data: Dataset | None,
        rows: Array | None = None,
        timeline: SeriesTimeline | None = None,
    ) -> "Assessment":
        """`rows` are where `x` comes from in `data`, if it does. The `settings` give any thresholds.

        The steps of series are forecast over the horizon of their `timeline`, which by default is the data's.
        """
        if isinstance(predictor.preparation, RunningText):
            return cls._of_a_text(predictor, baselines, x, answers, rows)
        if not timeline and data and data.timeline and rows is not None:
            timeline = data.timeline.only(rows)

        def answers_of(one: Predictor) -> dict[str, Array]:
            return timeline.over_the_horizon(one.predict, x) if timeline else one.predict(x)

        with waiting.stage(0, 0.9):
            said = answers_of(predictor)
        with waiting.stage(0.9, 1):
            said_by = {name: answers_of(baseline) for name, baseline in baselines.items()}
        ends = predictor.ends(x, said, timeline.origins_over_the_horizon(x) if timeline else None)
        results = {}
        for name, values in said.items():
            if name not in answers:
                raise DataError(f'There are no right answers (y) for "{name}" to compare the predictions with.')
            target = predictor.preparation.target(name)
            network = Predictions.of(target, values, answers[name], rows).with_ranges(ends.get(name), predictor.ranges)
            network = replace(network, cut=cut_for(target, settings, data, answers[name]))
            if timeline:
                network = replace(network, horizon=timeline.reach).in_series(timeline)
            if data and rows is not None:
                network = with_subjects(network, data)
            results[name] = Result(
                network, {rival: theirs[name] for rival, theirs in said_by.items() if name in theirs}
            )
        return cls(results)

    @classmethod
    def _of_a_text(
        cls, model: Model, baselines: Baselines, x: Array, answers: Mapping[str, Array], rows: Array | None
    ) -> "Assessment":
        """Every token counts, and not only the one that follows each passage."""
        name = model.preparation.targets[0].name
        if name not in answers:
            raise DataError(text.NEEDS_A_TEXT)
        network, said_by, about = text.scored(model, baselines, x, answers[name], rows)
        return cls({name: Result(network, said_by)}, about)

    @classmethod
    def pooled(cls, parts: Sequence["Assessment"], data: Dataset, settings: Settings) -> "Assessment":
        """The folds' rows together. Their classes must be the same."""
        results = {}
        for name, first in parts[0].results.items():
            each = [part.results[name] for part in parts]
            joined: dict[str, Any] = {
                key: np.concatenate([getattr(one.network, key) for one in each]) for key in ("rows", "truth", "said")
            }
            baselines = {
                rival: np.concatenate([one.baselines[rival] for one in each])
                for rival in first.baselines
                if all(rival in one.baselines for one in each)
            }
            ends = [one.network.ends for one in each if one.network.ends is not None]
            joined["ends"] = np.concatenate(ends) if len(ends) == len(each) else None
            joined["horizon"] = max(one.network.horizon for one in each)
            network = in_context(replace(first.network, dependence=INDEPENDENT, **joined), settings, data)
            network = replace(network, dependence=replace(network.dependence, inflation=FOLDS_INFLATION))
            results[name] = Result(network, baselines)
        return cls(results)

    def among(self, groups: Array | None, times: Array | None) -> "Assessment":
        """For rows from elsewhere: with their subjects and times."""
        results = {name: replace(one, network=one.network.among(groups, times)) for name, one in self.results.items()}
        return replace(self, results=results)

    def with_settings(self, settings: Settings) -> "Assessment":
        """With its thresholds."""
        results = {}
        for name, result in self.results.items():
            said = result.network
            cut = settings.cut(said.target) or (said.cut and (said.cut[0], 0.5))
            results[name] = replace(result, network=replace(said, cut=cut))
        return replace(self, results=results)

    def summary(self, groups: Mapping[str, list[Subgroup]] | None = None) -> dict[str, Any]:
        targets = {}
        for name, result in self.results.items():
            targets[name] = figures_of(result.network)
            if result.baselines:
                targets[name] |= result.comparison(is_fair="seen" not in self.about)
        for name, found in (groups or {}).items():
            targets[name]["subgroups"] = [
                {"name": group.name, "rows": len(group.places)} | figures_of(group.said) for group in found
            ]
        first = next(iter(self.results.values())).network
        horizon = {} if first.dependence.series is None else {"horizon": first.horizon}
        return {"rows": len(first.rows), "targets": targets} | horizon | self.about


def in_context(said: Predictions, settings: Settings, data: Dataset) -> Predictions:
    """Of a data set's own rows: with their threshold, and with the subjects that they share."""
    return with_subjects(replace(said, cut=cut_for(said.target, settings, data)), data)


def with_subjects(said: Predictions, data: Dataset) -> Predictions:
    def of_its_rows(values: Array | None) -> Array | None:
        return None if values is None else values[said.rows]

    said = said.in_series(data.timeline and data.timeline.only(said.rows))
    return replace(said, unusual=of_its_rows(data.unusual)).among(of_its_rows(data.groups), of_its_rows(data.times))


def cut_for(target: Target, settings: Settings, data: Dataset | None, given: Array | None = None) -> Cut | None:
    """The user's, or else the target's usual one: going by the training rows or, without them, by `given` answers."""
    if chosen := settings.cut(target):
        return chosen
    if data and target.usual_cut(None):
        rows = data.split.training
        given = data.targets[target.name][rows[:: max(1, len(rows) // _SAMPLE)]]
    return target.usual_cut(given)
