"""The default network for recordings, beside MiniRocket and our own baselines.

    python dev.py bench recordings [tuned | checked | unseen | SET...]

`recording_sets.py` says which packages hold the data, and how `recordings_minirocket.json` was measured.
No options are given but `test=0`, so a tenth of the published training part is kept for validation. Times are processor
seconds, for reading the file and building the network, and for training it.
"""

import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from recording_sets import GROUPS, OF_NUMBERS, read, sets_in, write

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.metrics.classification import ACCURACY, LOG_LOSS
from neurowire.metrics.regression import RMSE

PEERS = json.loads(Path(__file__).with_name("recordings_minirocket.json").read_text())


def measured(name, package, folder):
    """Prints a row of the table. Gives our accuracy less MiniRocket's, or None if the answers are numbers."""
    train, test = (folder / f"{name}_{part}.csv.gz" for part in ("train", "test"))
    write(train, *read(name, package, "train"))
    write(test, *read(name, package, "test"))
    started = time.process_time()
    project = nw.Project.from_data(train, target="kind", group="recording", test=0)
    built = time.process_time()
    project.train()
    seconds = f"{built - started:.1f} + {time.process_time() - built:.1f}"
    assessment = project.evaluator.on_other_rows(test, None, Choices())
    result = assessment.results["kind"]
    metrics = [RMSE] if name in OF_NUMBERS else [ACCURACY, LOG_LOSS]
    ours = [metric.value(result.network) for metric in metrics]
    linear = []
    if "linear" in result.baselines:  # it cannot read recordings that are longer than any that it learned from
        linear = [metric.value(replace(result.network, said=result.baselines["linear"])) for metric in metrics]
    peer = PEERS[name]["minirocket_rmse" if name in OF_NUMBERS else "minirocket"]
    figures = (" / ".join(f"{figure:.3f}" for figure in some) for some in (ours, [peer], linear))
    cells = name, "×".join(map(str, project.data.x.shape)), *figures, result.comparison()["verdict"], seconds
    print("|", " | ".join(cells), "|", flush=True)
    return None if name in OF_NUMBERS else ours[0] - peer


if __name__ == "__main__":
    print("| set | recordings × steps × channels | ours | MiniRocket | linear | verdict | seconds |")
    print("Scores are the accuracy and the log loss or, for numbers, the root mean squared error.")
    with tempfile.TemporaryDirectory() as scratch:
        for group in GROUPS:
            chosen = {
                name: package for name, package in sets_in(group).items() if {name, group} & {*(sys.argv[1:] or GROUPS)}
            }
            gaps = [measured(name, package, Path(scratch)) for name, package in chosen.items()]
            if points := [100 * gap for gap in gaps if gap is not None]:
                print(f"{group}: {np.mean(points):+.1f} points on average, and {min(points):+.1f} at worst")
