"""How often noise is praised, how often 95% intervals hold the truth, and how often a good model is recognised.

    python dev.py bench honesty [TRIALS]

Each trial makes new data, and then builds, trains and evaluates a project with its default settings. The truth is that
network's score on many more rows from the same source. `tests/simulation.py` makes the data.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import simulation


def main(trials: int) -> None:
    print("| data with no signal | said to have learned | said to be better | intervals that hold the truth |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in simulation.NOISE.items():
            found = simulation.rates(source, trials, Path(folder))
            held = ", ".join(f"{key} {share:.1%}" for key, share in found.held.items())
            print(f"| {name} | {found.learned:.1%} | {found.better:.1%} | {held} |", flush=True)
        found = simulation.rates(simulation.rare_signal, trials, Path(folder))
    held = ", ".join(f"{key} {share:.1%}" for key, share in found.held.items())
    print(f"\nWith an AUC of about 0.8 and about 40 events, it is said to have learned in {found.learned:.1%}; {held}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
