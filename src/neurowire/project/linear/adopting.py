"""Taking the linear model that a network is compared with as the network itself."""

import math
from typing import Any

from neurowire.data.preparation import Preparation
from neurowire.errors import SettingError
from neurowire.evaluation.baselines import PENALTIES, Baselines, Linear
from neurowire.evaluation.kinds import linear_fit_of
from neurowire.model.decisions import Decision
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits
from neurowire.project.linear.coefficients import is_a_regression

_FITTED_SETTINGS = "epochs", "batch_size", "learning_rate", "weight_decay", "decisions"


def can_be_adopted(preparation: Preparation) -> bool:
    """Where the linear model is found by training, as the project's network is."""
    return preparation.has_answers and linear_fit_of(preparation) == "descent"


def was_adopted(model: Model) -> bool:
    """Whether it is a regression with the baseline's settings, and not with some that the user chose."""
    settings = model.settings
    fitted = {name: getattr(settings, name) for name in _FITTED_SETTINGS}
    penalty = settings.weight_decay * model.preparation.rows
    has_its_penalty = any(math.isclose(penalty, usual) for usual in PENALTIES)
    has_its_settings = has_its_penalty and settings == Settings().changed(**fitted)
    return has_its_settings and is_a_regression(model.network, model.preparation, settings.members)


def is_as_good(result: dict[str, Any]) -> bool:
    """From what `evaluate` gives: whether the network has shown no lead over a linear model that is of some use."""
    return all(map(_is_as_good_for, result["targets"].values()))


def _is_as_good_for(figures: dict[str, Any]) -> bool:
    if figures.get("compared", {}).get("best") != "linear":
        return False
    return bool(figures["verdict"] == "worse" or (figures["verdict"] == "unclear" and figures["learned"]))


def untrained_copy(model: Model, baselines: Baselines) -> Model:
    """Of the linear baseline, with the `model`'s thresholds.

    Training it gives the baseline's weights again, with the curves that the baseline lacks.
    """
    linear = baselines.get("linear")
    if not (isinstance(linear, Linear) and can_be_adopted(model.preparation)):
        raise SettingError("There is no linear or logistic model to adopt for this kind of data.")
    decisions = {
        target.name: Decision(positive=target.said_names[cut[0]], threshold=cut[1])
        for target in model.preparation.targets
        if (cut := model.settings.cut(target))
    }
    network = edits.tidy(linear.model.network)
    network = network.changed(next_id=max(network.next_id, model.network.next_id))
    store = WeightStore(False, model.origins)  # which the earlier runs need
    return Model(network, model.preparation, linear.model.settings.changed(decisions=decisions), store)
