"""The network that is suggested for recordings."""

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.model.settings import Settings
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    GRU,
    Conv1D,
    Dropout,
    GlobalAveragePooling1D,
    Output,
)
from neurowire.project.defaults.suggestion import Suggestion, in_a_row


def for_sequences(recurrent: bool) -> list[Layer]:
    """Convolutions and their average learn from a few sequences far more surely than a recurrent layer does."""
    if recurrent:
        return [GRU(units=64), Dropout(rate=0.2)]
    return [
        Conv1D(filters=64, kernel_size=5, padding="same"),
        Conv1D(filters=64, kernel_size=3, padding="same"),
        GlobalAveragePooling1D(),
        Dropout(rate=0.2),
    ]


def suggestion(data: Dataset, preparation: Preparation, choices: Choices, usual: Settings) -> Suggestion:
    usual = usual.changed(optimizer="adamw", weight_decay=0.05, schedule="one_cycle", epochs=min(usual.epochs, 100))
    return Suggestion(in_a_row(preparation, for_sequences(recurrent=False), Output()), usual)
