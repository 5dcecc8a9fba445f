"""Finding a learning rate: train a copy at ever higher rates, and see where the loss stops falling."""

from collections.abc import Iterator

import numpy as np

from neurowire.errors import SettingError
from neurowire.training.loop import Trainer

RATES = np.geomspace(1e-5, 10, 121)
MARGIN = 10  # the lowest loss comes just before the blow-up, so the rate to use is this many times lower


def finding_a_rate(trainer: Trainer) -> Iterator[float | None]:
    """Yields None after each step, and then the rate. It starts from the starting weights, and changes nothing."""
    model = trainer.state.model.restarted()
    batch = trainer.batches.size
    while not trainer.pipeline.compute_frozen_layers():
        yield None
    recording = trainer.pipeline.step_of_a_copy(model, batch)
    random = np.random.default_rng(model.settings.seed)
    average = 0.0
    smoothed: list[float] = []
    for step, rate in enumerate(RATES):
        rows = random.choice(trainer.split.training, batch, replace=False)
        losses = recording.run(rows, np.array([rate]), step, model.settings.seed, fading=0)[::2]
        loss = sum(float(scores.sum()) for scores in losses) / batch  # there are none if it was halted
        average = 0.85 * average + 0.15 * loss
        smoothed.append(average / (1 - 0.85 ** (step + 1)))
        if not smoothed[-1] < 4 * min(smoothed[: step + 1]) + 1:
            break
        yield None
    best = 10 + int(np.nanargmin([*smoothed[10:], np.inf]))
    if best >= len(smoothed) or smoothed[best] > 0.97 * np.mean(smoothed[:11]):
        raise SettingError("No learning rate made the loss fall in a short trial. Look for a notice on the canvas.")
    yield float(f"{RATES[best] / MARGIN:.1g}")
