"""A model with nothing left of its own rows, for cross-validation to start from."""

import numpy as np

from neurowire.model.model import Model
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits


def without_what_it_learned(model: Model) -> Model:
    """Frozen or locked weights outlast starting over. Those that training may have moved are set free again.

    Weights that are still as they began, whether random or pretrained, stay as they are. So do weights that are all 0.
    """
    network = model.network
    held = [one for one in model.parameters if one.locked or network[one.owner[0]].layer.is_frozen]
    if not (held and model.has_learned):
        return model
    untouched = Model(network, model.preparation, model.settings, WeightStore(origins=model.origins))
    for parameter in held:
        weights = parameter.within(model.weights, model.vectors)
        if not weights.any() or np.array_equal(weights, parameter.within(model.weights, untouched.vectors)):
            continue
        node = network[parameter.owner[0]]
        if node.layer.is_frozen:
            network = edits.freeze(network, node.id, False)
        if parameter.locked:
            source = network.wire_by_id[parameter.wire].source if parameter.wire else None
            network = edits.lock(network, source, node.id, False)
    if network == model.network:
        return model
    return Model(network, model.preparation, model.settings, WeightStore(origins=model.origins))
