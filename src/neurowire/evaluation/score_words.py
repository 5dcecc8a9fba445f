"""A target's scores, in sentences. Each takes the figures, the target, and words such as "114 test rows"."""

from typing import Any

from neurowire.data.targets import Classes, Target
from neurowire.metrics.classification import ACCURACY, AUC
from neurowire.metrics.metric import Metric
from neurowire.wording import counted

FEW_EVENTS = 30
_TRUE_SLOPE = 1


def is_fine(metric: Metric, figures: dict[str, Any]) -> bool:
    """Whether the rows are so many that a share is worth one more digit."""
    return metric.scale == "share" and bool(figures["rows"] >= 2000)


def interval_words(metric: Metric, figures: dict[str, Any], target: Target) -> str:
    """Such as "95% interval 88.1% to 96.2%", or nothing."""
    interval = figures.get(target.interval_key(metric))
    if not interval:
        return ""
    low, high = (metric.text(end, target.unit, is_fine(metric, figures)) for end in interval)
    return f"95% interval {low} to {high}"


def with_interval(metric: Metric, figures: dict[str, Any], target: Target) -> str:
    """The same in brackets, to follow a score."""
    interval = interval_words(metric, figures, target)
    return f" ({interval})" if interval else ""


def leading_metric(figures: dict[str, Any], target: Target) -> Metric:
    """The target's own choice, unless these rows cannot give it."""
    return target.metrics[0] if figures[target.lead_metric.key] is None else target.lead_metric


def of_one(metric: Metric, figures: dict[str, Any], target: Target, rows: str) -> str:
    if figures[metric.key] is None:
        return f"The {metric.short_name} cannot be measured on {rows}."
    score = metric.in_words(figures[metric.key], target.unit, is_fine(metric, figures))
    spread = with_interval(metric, figures, target)
    return f"{score[0].upper()}{score[1:]} on {rows}{spread}{target.beside_the_headline(figures)}."


def of_the_headline(figures: dict[str, Any], target: Target, rows: str) -> list[str]:
    return [of_one(target.metrics[0], figures, target, rows), *target.after_the_headline(figures)]


def of_classes(figures: dict[str, Any], target: Classes, rows: str) -> list[str]:
    accuracy, *more = of_the_headline(figures, target, rows)
    if figures.get("threshold", 0.5) != 0.5:
        accuracy += f" That is at a threshold of {figures['threshold']:.1%}."
    area = [] if figures[AUC.key] is None else [_of_the_area(figures, target)]
    risks = _of_the_risks(figures, target) if "calibration" in figures else []
    if not target.is_lopsided:
        return [accuracy, *more, *area, *risks]
    commonest = max(figures["classes"], key=lambda one: one["rows"])
    share = ACCURACY.text(commonest["rows"] / figures["rows"], is_fine=is_fine(ACCURACY, figures))
    accuracy += f" Accuracy says little here, since always answering {commonest['name']} is {share} right."
    return [*area, *risks, accuracy, *more]


def _of_the_area(figures: dict[str, Any], target: Classes) -> str:
    area = f"The AUC is {AUC.text(figures[AUC.key])}{with_interval(AUC, figures, target)}"
    if figures.get("linear_auc") is not None:
        area += f", and a logistic model’s is {AUC.text(figures['linear_auc'])}"
    case = (
        f"a row where {target.case_words(figures['positive'])}"
        if "positive" in figures
        else "a row where a class is right"
    )
    return f"{area}. It is how often {case} gets a higher chance of that than one where it is not. Guessing gives 0.5."


def _of_the_risks(figures: dict[str, Any], target: Classes) -> list[str]:
    calibration = figures["calibration"]
    predicted = calibration["predicted"]
    events = figures["sensitivity"]["rows"]
    case = target.case_words(figures["positive"])
    said = [
        f"It expects {predicted:.1%} of these rows to be ones where {case}, "
        f"and {calibration['observed']:.1%} are ({counted(events, 'row')})."
    ]
    said += of_miscalibration(figures)
    if figures["sensitivity"]["value"] is not None and figures["sensitivity"]["value"] < 0.5 and figures.get("learned"):
        found = round(figures["sensitivity"]["value"] * events)
        said.append(
            f"At a threshold of {figures['threshold']:.1%}, it flags {f'only {found:,}' if found else 'none'} of "
            f"those {events:,}. To find more, choose a lower threshold."
        )
    return said


def of_miscalibration(figures: dict[str, Any]) -> list[str]:
    calibration = figures["calibration"]
    predicted = calibration["predicted"]
    said = []
    low, high = calibration["observed_interval"]
    if not low <= predicted <= high:
        said.append(f"So its chances are too {'high' if predicted > high else 'low'} for these rows.")
    low, high = calibration["slope_interval"] or (_TRUE_SLOPE, _TRUE_SLOPE)
    if figures.get("learned") and not low <= _TRUE_SLOPE <= high:
        how = "too extreme" if high < _TRUE_SLOPE else "too close to the average"
        said.append(f"Its chances are {how}: the calibration slope is {calibration['slope']:.2f}, and should be 1.")
    return said


def in_people(figures: dict[str, Any], target: Classes) -> list[str]:
    """A yes-or-no target's mistakes."""
    case = target.case_words(figures["positive"])
    said = []
    for key, words in (
        ("sensitivity", "Of 100 where {case}, {wrong} missed."),
        ("specificity", "Of 100 others, {wrong} wrongly flagged."),
        ("ppv", "Of 100 who are flagged, {wrong} flagged wrongly."),
    ):
        share = figures[key]["value"]
        if share is not None:
            said.append(words.format(case=case, wrong=_out_of_100(1 - share)))
    return said


def _out_of_100(share: float) -> str:
    count = round(100 * share)
    if share and not count:
        return "fewer than 1 is"
    return "1 is" if count == 1 else f"{count} are"


def what_it_rests_on(figures: dict[str, Any], target: Classes) -> str:
    """Of a threshold's sensitivity."""
    sensitivity = figures["sensitivity"]
    events = f"{counted(sensitivity['rows'], 'row')} where {target.case_words(figures['positive'])}"
    if not 0 < sensitivity["rows"] < FEW_EVENTS:
        return f"This rests on {events}."
    low, high = sensitivity["interval"]
    return f"This rests on only {events}, so on new rows it may find anything from {low:.0%} to {high:.0%} of them."
