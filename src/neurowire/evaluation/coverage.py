"""Whether predicted numbers can be relied on: how often their ranges hold, and whether their totals add up."""

from typing import Any

import numpy as np

from neurowire.charts.chart import Chart, Series
from neurowire.data.targets import Target
from neurowire.evaluation import score_words
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions
from neurowire.metrics.statistics import mean_interval, share_interval
from neurowire.model.ranges import COVERAGE
from neurowire.wording import with_unit

_THIRDS = "Lowest third", "Middle third", "Highest third"
_FEWEST_IN_A_THIRD = 10
_MOST_DOTS = 300
_VERY_SKEWED = 4
_NEGLIGIBLE = 0.02  # of a total, or of the rows


def figures(said: Predictions) -> dict[str, Any]:
    """A positive `bias` means that the predictions are too high. `coverage` is None if they have no ranges."""
    errors = -said.target.residuals(said.said, said.truth)
    found: dict[str, Any] = {
        "bias": float(errors.mean()),
        "bias_interval": mean_interval(errors, said.dependence),
        "totals": None,
        "coverage": None,
    }
    if said.truth.shape[1] == 1 and said.truth.min() >= 0 and said.truth.any():
        found["totals"] = {"predicted": float(said.said.sum(dtype=float)), "actual": float(said.truth.sum())}
        deviations = said.truth - said.truth.mean()
        if np.mean(deviations**3) > _VERY_SKEWED * deviations.std() ** 3 > 0:
            found["long_tail"] = True
    if said.ends is not None:
        held = said.are_in_range.mean(axis=1)
        found["coverage"] = float(held.mean())
        found["coverage_interval"] = share_interval(held, said.dependence)
        found["range_width"] = float(np.diff(said.ends).mean())
    if said.range_note:
        found["range_note"] = said.range_note
    return found


def score_sentences(found: dict[str, Any], target: Target, rows: str) -> list[str]:
    return [*score_words.of_the_headline(found, target, rows), *sentences(found, target)]


def sentences(found: dict[str, Any], target: Target) -> list[str]:
    return [words for words in (_of_the_ranges(found, target), _of_the_totals(found, target)) if words]


def in_brief(found: dict[str, Any]) -> list[str]:
    """For any kind of target. Most have nothing to say."""
    if found.get("coverage") is None:
        return []
    return [f"Its 90% ranges held the real value {found['coverage']:.0%} of the time."]


def _of_the_ranges(found: dict[str, Any], target: Target) -> str:
    said = in_brief(found)
    if said:
        said.append(f"On average, a range is {target.value_words(found['range_width'])} wide.")
        low, high = found["coverage_interval"]
        if high < COVERAGE:
            said.append("They miss more often than luck would explain, so they are too narrow for these rows.")
        elif low > COVERAGE + _NEGLIGIBLE:
            said.append("They are wider than these rows need.")
        elif abs(found["coverage"] - COVERAGE) > _NEGLIGIBLE:
            said.append("The gap from 90% could be luck.")
    return " ".join([*said, found.get("range_note", "")]).strip()


def _of_the_totals(found: dict[str, Any], target: Target) -> str:
    """Numbers that may be negative have no total worth comparing, so theirs is about the average."""
    bias = found["bias"]
    if not np.isfinite(bias):
        return ""
    direction = "high" if bias > 0 else "low"
    if totals := found["totals"]:
        gap = abs(totals["predicted"] / totals["actual"] - 1)
        predicted, actual = (target.value_words(totals[key]) for key in ("predicted", "actual"))
        said = f"The predictions add up to {predicted}, and the real values to {actual}."
        if gap < _NEGLIGIBLE / 4:
            return f"{said} The totals agree."
        said += f" The predicted total is {gap:.1%} too {direction}"
    else:
        said = f"On average, the predictions are {target.value_words(abs(bias))} too {direction}"
    low, high = found["bias_interval"] or (0, 0)
    if low <= 0 <= high:
        return f"{said}, which could be luck."
    if bias > 0 and found.get("long_tail"):  # no interval can allow for the huge values that these rows lack
        return f"{said}. A few very large values sway such a total, and these rows may have had fewer of them by luck."
    return f"{said}, which is more than luck would explain."


def listing(said: Predictions) -> Listing:
    """A model can be right on average, and still be wrong at one end."""
    parts = {"All": said}
    if len(said.rows) >= len(_THIRDS) * _FEWEST_IN_A_THIRD and said.said.shape[1] == 1:
        order = np.argsort(said.said[:, 0], kind="stable")
        parts |= {name: said.only(places) for name, places in zip(_THIRDS, np.array_split(order, 3), strict=True)}
    words = said.target.value_words
    rows = []
    for name, part in parts.items():
        row = [name, f"{len(part.rows):,}", words(part.said.mean()), words(part.truth.mean())]
        if part.ends is not None:
            row += [f"{part.are_in_range.mean():.0%}", words(np.diff(part.ends).mean())]
        rows.append(row)
    headers = ["Predictions", "Rows", "Mean predicted", "Mean actual"]
    if said.ends is None:
        return Listing("Averages", headers, rows)
    return Listing("Averages and 90% ranges", [*headers, "In range", "Mean width"], rows)


def chart(said: Predictions) -> Chart | None:
    """Some rows, from the lowest prediction to the highest, each with its range and its real value."""
    if said.ends is None:
        return None
    order = np.argsort(said.said[:, 0], kind="stable")
    ranks = np.unique(np.linspace(0, len(order) - 1, _MOST_DOTS).astype(int))
    places = order[ranks]
    low, high = said.ends[places, 0].T
    held = said.are_in_range[places, 0]
    lines = [Series("band", ranks + 1, low, "90% range", 2, tops=high)]
    for name, which, colour in (("real value, inside", held, 2), ("outside", ~held, 1)):
        lines.append(Series("dots", ranks[which] + 1, said.truth[places[which], 0], name, colour))
    up = with_unit(said.target.name, said.target.unit)
    return Chart("Ranges", "9 in 10 should be inside", "rows, in order of prediction", up, lines)
