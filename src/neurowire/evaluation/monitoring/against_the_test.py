"""Scores on later rows, beside those of the original test. The window and the terminal show the same words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from neurowire.data.targets import Target
from neurowire.evaluation.listings import MEASURES, Listing
from neurowire.evaluation.monitoring.kept_tests import Measured, measures_in
from neurowire.metrics.classification import ACCURACY
from neurowire.metrics.metric import Metric
from neurowire.model.model import Model
from neurowire.wording import counted

_FEW_ROWS = 30
_WIDE = 3  # times the test's interval
_NO_DRIFT = "No column has drifted from the project’s own data."


@dataclass(frozen=True)
class FileCheck:
    """What a scored file shows about the model."""

    result: dict[str, Any]  # as `evaluate` gives it
    leads: list[str] = field(default_factory=list)  # for each target that the file has answers for
    listings: list[Listing] = field(default_factory=list)

    @classmethod
    def of(cls, result: dict[str, Any], model: Model, noun: str) -> Self:
        original = result.get("original")
        rows = counted(result["rows"], noun)
        leads = []
        listings = []
        for name, figures in result["targets"].items():
            target = model.preparation.target(name)
            now = measures_in(figures, target)
            saved = original["targets"].get(name, {}) if original else {}
            before = {key: Measured(**one) for key, one in saved.items()}
            leads.append(" ".join(_sentences(result, target, now, before, rows)))
            headers = [
                "Measure",
                f"These {rows}",
                *([f"Its test, on {counted(original['rows'], noun)}"] if original else []),
            ]
            listings.append(Listing(f'"{name}", with 95% intervals', headers, _rows(target, now, before, len(headers))))
        return cls(result, leads, listings)

    @property
    def drift(self) -> list[str]:
        return [one["message"] for one in self.result["drift"]]

    @property
    def drift_lead(self) -> str:
        """Empty where drift is not looked for."""
        if not self.drift:
            return _NO_DRIFT if self.result["drift_checked"] else ""
        count = len(self.drift)
        return f"{counted(count, 'column')} {'has' if count == 1 else 'have'} drifted from the project’s own data."

    def note(self, said_already: Sequence[str]) -> str:
        """Without the remarks that reading the file has led to already."""
        note: str = self.result.get("note", "")
        for remark in said_already:
            note = note.replace(remark, "")
        return " ".join(note.split())

    def sentences(self, said_already: Sequence[str]) -> list[str]:
        """None for a file with no outcomes and no drift."""
        drift = [self.drift_lead, *self.drift] if self.leads or self.drift else []
        return list(filter(None, [*self.leads, self.note(said_already), *drift]))

    @property
    def has_new_outcomes(self) -> bool:
        return bool(self.leads and self.result["new_rows"])


def _sentences(
    result: Mapping[str, Any], target: Target, now: dict[str, Measured], before: dict[str, Measured], rows: str
) -> list[str]:
    figures = result["targets"][target.name]
    known = [one for one in (target.lead_metric, *target.metrics) if one.key in now]
    metric = next((one for one in known if one.key in before), known[0])
    score = metric.in_words(now[metric.key].value, target.unit)
    said = f'For "{target.name}": {score} on these {rows}'
    if metric.key not in before:
        return [f"{said}. The project has no test result for these weights to compare that with."]
    said += f", against {metric.text(before[metric.key].value, target.unit)} in its test."
    if "seen" in result:
        return [said]
    return [said, _judgement(metric, now[metric.key], before[metric.key], result["rows"]), *_of_the_risks(figures)]


def _judgement(metric: Metric, now: Measured, before: Measured, rows: int) -> str:
    """The two are on different rows, so their margins add as squares. Each is the one that faces the other."""
    if not (now.interval and before.interval):
        return "These are too few to tell whether it has changed."
    has_risen = now.value > before.value
    margin = math.hypot(now.value - now.interval[not has_risen], before.value - before.interval[has_risen])
    if abs(now.value - before.value) > margin:
        how = "better" if has_risen == metric.higher_is_better else "worse"
        return f"That is {how}, by more than luck would explain."
    is_wide = now.interval[1] - now.interval[0] > _WIDE * (before.interval[1] - before.interval[0])
    if rows < _FEW_ROWS or is_wide:
        return "These are too few to tell whether it has changed."
    return "The difference could be luck."


def _of_the_risks(figures: Mapping[str, Any]) -> list[str]:
    """A model can rank people as well as ever, and still give them all too little risk."""
    calibration = figures.get("calibration") or {}
    interval = calibration.get("observed_interval")
    if not interval or interval[0] <= calibration["predicted"] <= interval[1]:
        return []
    how = "high" if calibration["predicted"] > interval[1] else "low"
    shares = f"it expected {calibration['predicted']:.1%}, and the real share was {calibration['observed']:.1%}"
    return [f"Its chances are too {how} here: {shares}."]


def _rows(target: Target, now: dict[str, Measured], before: dict[str, Measured], width: int) -> list[list[str]]:
    metrics = {metric.key: (metric.title, metric) for metric in (target.lead_metric, *target.metrics)}
    metrics |= {key: (title, ACCURACY) for key, title in MEASURES.items()}  # which are shares too

    def text(metric: Metric, one: Measured | None) -> str:
        return metric.text_with_interval(one.value, list(one.interval or ()), target.unit) if one else "–"

    return [
        [title, text(metric, now.get(key)), text(metric, before.get(key))][:width]
        for key, (title, metric) in metrics.items()
        if key in now
    ]
