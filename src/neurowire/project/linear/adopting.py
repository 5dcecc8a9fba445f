"""Taking the linear model that a network is compared with as the network itself."""

from typing import Any

from neurowire.data.preparation import Preparation
from neurowire.errors import SettingError
from neurowire.evaluation.baselines import Baselines, Linear
from neurowire.evaluation.kinds import linear_fit_of
from neurowire.model.decisions import Decision
from neurowire.model.model import Model
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits


def can_be_adopted(preparation: Preparation) -> bool:
    """Where the linear model is found by training, as the project's network is."""
    return preparation.has_answers and linear_fit_of(preparation) == "descent"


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
