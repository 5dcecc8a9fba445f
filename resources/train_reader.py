"""Train the network that `neurowire read-digits` uses: `python resources/train_reader.py`. It takes a few minutes.

It learns from MNIST's 60,000 training digits alone: as they are, and twice more after being distorted.
"""

import numpy as np

from digit_training import distorted, train_and_ship
from neurowire.data.builtin import bundled

data = bundled.mnist()
x, y = data.x[:60_000], data.targets["label"][:60_000]
x = np.concatenate([x, *([distorted(digit) for digit in x] for _ in range(2))])
reader = train_and_ship(x, np.tile(y, 3), "Digit reader", "digit-reader.nwire", epochs=5)
print(reader.evaluate(data.x[60_000:], data.targets["label"][60_000:], baselines=False)["targets"]["label"]["accuracy"])
