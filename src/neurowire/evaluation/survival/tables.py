"""The listings of a time to an event."""

from typing import Any

import numpy as np

from neurowire.data import privacy
from neurowire.evaluation import listings
from neurowire.evaluation.listings import Listing
from neurowire.evaluation.predictions import Predictions
from neurowire.evaluation.survival.figures import target_of
from neurowire.evaluation.survival.groups import risk_groups
from neurowire.metrics import event_risks
from neurowire.metrics.event_risks import FollowUp
from neurowire.wording import chance_text, time_text

_MOMENTS = 4  # at which the rows are counted


def numbers_at_risk(said: Predictions) -> Listing:
    """How many of each group were still followed and free of the event, and the group's risk by the horizon."""
    target = target_of(said)
    step = privacy.rounded(target.times[-1] / _MOMENTS, 1)
    moments = [step * count for count in range(_MOMENTS)]
    titles = [f"At risk at {time_text(moment, target.time_unit)}" for moment in moments]
    columns = {"Group": [*titles, f"Risk by {target.horizon_words}", "Came true"]}
    for group in risk_groups(said):
        own = said.only(group.places)
        follow_up = FollowUp.of(own.truth)
        observed, _ = event_risks.observed_risk(follow_up, own.dependence)
        counts = [f"{np.count_nonzero(follow_up.times >= moment):,}" for moment in moments]
        came_true = "–" if observed is None else chance_text(observed)
        columns[group.name] = [*counts, chance_text(float(own.said.mean())), came_true]
    return Listing("Numbers at risk", list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def of_calibration(said: Predictions, figures: dict[str, Any]) -> Listing:
    return listings.of_calibration(figures, f"Calibration at {target_of(said).horizon_words}")
