"""The metric for a network that continues text."""

import numpy as np

from neurowire.metrics.metric import Metric

SURPRISE = Metric(
    key="log_loss",
    title="Surprise, in nats a character (lower is better)",
    short_name="surprise",
    scale="ratio",
    higher_is_better=False,
    for_each_row=lambda scored: np.asarray(scored.said[:, 0], float),  # as `evaluation/text.py` lays it out
    phrase="{} nats a character",
)
