"""A test's result, in a form that a project can keep without its data."""

import hashlib
from collections.abc import Mapping
from typing import Any, Self

from pydantic import FiniteFloat, PositiveInt

from neurowire.data.record import Record
from neurowire.data.targets import Target
from neurowire.evaluation import verdicts
from neurowire.evaluation.listings import MEASURES
from neurowire.metrics.classification import ACCURACY, AUC
from neurowire.model.decisions import Decision
from neurowire.model.model import Model


def identity_of(model: Model) -> str:
    """The same for models that give the same answers. Weights alone would miss a change of activation."""
    network = model.network
    blocks = [
        (node.id, type(node.layer).__name__, node.layer.model_dump(exclude_defaults=True), node.silenced)
        for node in network.nodes
    ]
    wires = [(wire.source, wire.target) for wire in network.wires]
    return hashlib.sha256(repr((model.digest, blocks, wires)).encode(errors="replace")).hexdigest()[:16]


class Measured(Record):
    value: FiniteFloat
    interval: tuple[FiniteFloat, FiniteFloat] | None = None  # at 95%


def measures_in(figures: Mapping[str, Any], target: Target) -> dict[str, Measured]:
    """From what `evaluate` gives for one target: its metrics, and any measures at a threshold, by their keys."""
    found = {
        metric.key: Measured(value=figures[metric.key], interval=figures.get(target.interval_key(metric)))
        for metric in target.metrics
        if figures.get(metric.key) is not None
    }
    for key in MEASURES:
        if key in figures and figures[key]["value"] is not None:
            found[key] = Measured(value=figures[key]["value"], interval=figures[key]["interval"])
    return found


def _baselines_in(figures: Mapping[str, Any], target: Target) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    if "compared" not in figures:
        return found
    by_metric = {
        target.metrics[0].key: figures["baselines"],
        figures["compared"]["on"]: figures["compared"]["baselines"],
        AUC.key: {"linear": figures.get("linear_auc")},
    }
    for key, values in by_metric.items():
        for rival, value in values.items():
            if value is not None:
                found.setdefault(rival, {})[key] = value
    return found


class KeptTest(Record):
    model: str  # its `identity_of`
    rows: PositiveInt
    measures: dict[str, dict[str, Measured]]  # for each target
    decisions: dict[str, Decision]  # the thresholds that the user had chosen
    sentences: tuple[str, ...]  # for each target: the first of its verdict
    baselines: dict[str, dict[str, dict[str, FiniteFloat]]]  # by target, then simple model, then metric

    @classmethod
    def of(cls, model: Model, result: dict[str, Any], noun: str) -> Self:
        """`result` is what `evaluate` gives for the test rows."""
        preparation = model.preparation
        targets = result["targets"]
        baselines = {name: _baselines_in(figures, preparation.target(name)) for name, figures in targets.items()}
        if not all("linear" in rivals for rivals in baselines.values()):  # beating a constant alone is no verdict
            result = result | {"held_out": False}
        return cls(
            model=identity_of(model),
            rows=result["rows"],
            measures={name: measures_in(figures, preparation.target(name)) for name, figures in targets.items()},
            decisions=model.settings.decisions,
            sentences=tuple(verdict.lead for verdict in verdicts.verdicts_in(result, preparation, noun)),
            baselines=baselines,
        )

    @property
    def has_baselines(self) -> bool:
        """Whether the linear model is among them. If it is not, a sentence gives only a score."""
        return all("linear" in rivals for rivals in self.baselines.values())

    def summary(self, decisions: Mapping[str, Decision]) -> dict[str, Any]:
        """Without the measures that depend on a threshold which has since been changed."""
        targets = {}
        for name, measures in self.measures.items():
            outdated = () if decisions.get(name) == self.decisions.get(name) else (ACCURACY.key, *MEASURES)
            targets[name] = {key: one.model_dump(mode="json") for key, one in measures.items() if key not in outdated}
        return {"rows": self.rows, "targets": targets}
