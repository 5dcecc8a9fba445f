"""The network that is suggested for a table."""

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.layers import (
    Dense,
    Output,
)
from neurowire.project.defaults.suggestion import Suggestion, in_a_row

_WILD = 8  # standard deviations: with a target beyond this, squared error would learn little else


def suggestion(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    """Small tables overfit at once, and their few validation rows are a poor guide to when to stop. So the weights
    are held back as if by a few imaginary rows, which matter less as the real ones grow."""
    training = data.split.training
    inputs = preparation.shape[0]
    rows = len(training)
    built = in_a_row(preparation, [Dense(units=64 if rows < 20_000 else 128, activation="gelu")] * 2, Output())
    for target in preparation.targets:
        if target.largest_square(target.encode(data.targets[target.name][training])) > _WILD**2:
            node = next(n for n in built.nodes if isinstance(n.layer, Output) and n.layer.target == target.name)
            built = edits.configure(built, node.id, loss="huber")
    batch = 32 if rows < 3000 else 64 if rows < 50_000 else 256
    suited_settings = Settings(
        epochs=max(10 if rows > 200_000 else 30, min(300, round(2500 * batch / rows, -1))),
        batch_size=batch,
        weight_decay=float(f"{min(0.05, min(10, 0.8 * inputs) / rows):.2g}"),
        class_weight=usual.class_weight,
    )
    return Suggestion(built, suited_settings)
