"""An old model against its update, on the same rows."""

from dataclasses import dataclass
from typing import Any

from neurowire.arrays import Array
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.significance import beats
from neurowire.metrics.metric import Metric
from neurowire.wording import counted

_FEW_ROWS = 30
_ENDINGS = {
    "better": "The new model is better, by more than luck would explain.",
    "worse": "The new model is worse, by more than luck would explain.",
    "unclear": "Neither model is clearly better: the gap between them could be luck.",
}


def _verdict(old: Predictions, new: Predictions) -> str:
    metric = new.target.comparison_metric
    if beats(metric, new, old):
        return "better"
    return "worse" if beats(metric, old, new) else "unclear"


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """For one target, on rows that neither model has learned from."""

    old: Predictions
    new: Predictions
    are_new: Array  # for each row: whether it came with the update
    noun: str

    @property
    def verdict(self) -> str:
        return _verdict(self.old, self.new)

    @property
    def _on_new_rows(self) -> tuple[Predictions, Predictions] | None:
        """Unless that is none of them, or all."""
        if not 0 < self.are_new.sum() < len(self.are_new):
            return None
        return self.old.only(self.are_new), self.new.only(self.are_new)

    @property
    def _metrics(self) -> list[Metric]:
        target = self.new.target
        return list(dict.fromkeys([target.lead_metric, target.comparison_metric]))

    @property
    def lead(self) -> str:
        return _ENDINGS[self.verdict]

    def details(self) -> list[str]:
        target = self.new.target
        rows = counted(len(self.are_new), self.noun)
        said = [f"They were compared on {rows} that neither has learned from, {self.are_new.sum():,} of them new."]
        said.append(f"The verdict goes by the {target.comparison_metric.short_name}.")
        if len(self.are_new) < _FEW_ROWS:
            said.append("So few can show only a very large difference.")
        if self._on_new_rows and (recent := _verdict(*self._on_new_rows)) not in ("unclear", self.verdict):
            said.append(f"On the new {self.noun}s alone, the new model is clearly {recent}.")
        return said

    def listing(self) -> Listing:
        unit = self.new.target.unit
        pairs = {"": (self.old, self.new)}
        if self._on_new_rows:
            pairs[f"New {self.noun}s alone: "] = self._on_new_rows
        rows = [
            [
                f"{which}{metric.title}",
                *(metric.text_with_interval(metric.value(said), metric.interval(said), unit) for said in pair),
            ]
            for which, pair in pairs.items()
            for metric in self._metrics
        ]
        return Listing(f'"{self.new.target.name}", with 95% intervals', ["Measure", "Old model", "New model"], rows)

    def summary(self) -> dict[str, Any]:
        metric = self.new.target.comparison_metric
        return {
            "verdict": self.verdict,
            "on": metric.key,
            "p_value": metric.p_value(self.new, self.old),
            "old": {one.key: one.value(self.old) for one in self.old.target.metrics},
            "new": {one.key: one.value(self.new) for one in self.new.target.metrics},
        }
