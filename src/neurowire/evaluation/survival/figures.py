"""What `evaluate` gives for a time to an event beyond its metrics, in numbers and in sentences."""

from typing import Any

from neurowire.data.targets import TimeToEvent
from neurowire.evaluation import score_words
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.significance import Rivals
from neurowire.metrics import event_risks, statistics
from neurowire.metrics.event_risks import CONCORDANCE, FollowUp
from neurowire.wording import counted

METHOD = (
    "The model has proportional hazards. Its baseline hazard is that of a Cox regression on the training rows, in "
    "pieces, and it gives each row a hazard ratio. A censored row counts for as long as it was followed. Censoring is "
    "taken to say nothing about the risk.",
    "Concordance is Harrell’s, over the whole follow-up. It has learned if the 95% interval is above 0.5. That "
    "interval, and the comparison with the Cox model, use the jackknife. The share that came true is Kaplan and "
    "Meier’s. The Brier score weights each row by the inverse of its chance of not being censored.",
)


def target_of(said: Predictions) -> TimeToEvent:
    assert isinstance(said.target, TimeToEvent)
    return said.target


def more_figures(said: Predictions) -> dict[str, Any]:
    events = int(FollowUp.of(said.truth).events.sum())
    return {"horizon": target_of(said).horizon, "events": events, "calibration": event_risks.calibration(said)}


def ranks_better_than_chance(mine: Predictions, rivals: Rivals) -> bool:
    """A few events can all be ranked high by luck, which makes their own interval too narrow."""
    pairs = event_risks.pairs_in(mine)
    interval = CONCORDANCE.interval(mine)
    if interval is None or pairs.concordance is None or mine.dependence.wanders:
        return False
    return interval[0] > 0.5 and pairs.concordance - 0.5 > statistics.Z * pairs.error_of_guessing


def sentences(figures: dict[str, Any], target: TimeToEvent, rows: str) -> list[str]:
    said = score_words.of_the_headline(figures, target, rows)
    if figures[CONCORDANCE.key] is not None:
        said.append(
            "Concordance is how often, of two rows, the one whose event came first was given the higher risk. "
            f"Guessing gives 0.5. Here it rests on {counted(figures['events'], 'event')}."
        )
    calibration = figures["calibration"]
    expected = f"It expects {calibration['predicted']:.1%} of these rows to have the event by {target.horizon_words}"
    if calibration["observed"] is None:
        return [*said, f"{expected}. None of them was followed for that long, so this cannot be checked."]
    said.append(f"{expected}, and {calibration['observed']:.1%} did, allowing for those that were censored.")
    return [*said, *score_words.of_miscalibration(figures)]
