"""Other people's files, read, imported and learned: `python dev.py bench real_files FOLDER`.

FOLDER holds the files that are named below, in `tables`, `onnx`, `sequences` and `pictures`. Each line gives what was
found beside what is expected. `digits.py` measures the digit reader in the same way.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime

import neurowire as nw
from neurowire.data.choices import choices_from
from neurowire.project.drafts import review_file

# Each table's rows and columns, and the means of some columns.
TABLES = {
    "winequality-red.csv": ((1599, 12), {"alcohol": 10.423}),
    "auto-mpg.data": ((398, 9), {"column 4": 104.469}),
    "wdbc.data": ((569, 32), {"column 3": 14.127}),
    "AirQualityUCI.csv": ((9357, 15), {"T": 18.318}),
    "airedale_nhs_spend.csv": ((53, 8), {"Amount": 27133.137}),
    "world_bank_gdp.csv": ((264, 60), {}),
    "uk_milk_utf16.csv": ((342, 23), {}),
    "nhs_rtt_timeseries.xlsx": ((192, 37), {}),
    "cdc_vaccinations.xlsx": ((51, 253), {}),
    "penguins-raw.csv": ((344, 17), {"Body Mass (g)": 4201.754}),
    "pima_diabetes.csv": ((768, 9), {"blood_pressure": 72.405}),
    "nyc_yellow_2016_01.csv": ((10000, 19), {}),
}
NETWORKS = ["iris_gokul", "omlt_gemm", "omlt_keras_relu", "tinymnist_cnn_pool", "weather_lstm", "zoo_mnist"]


def scores(project):
    (found,) = project.evaluate(baselines=False)["targets"].values()
    return found


def tables(folder):
    for name, (shape, means) in TABLES.items():
        table = review_file(folder / name, choices_from()).table
        found = len(table), len(table.columns)
        yield f"{name}: {found}, expected {shape}", found == shape
        for column, mean in means.items():
            found = table.columns[column].given.mean()
            yield f"{name}: the mean of {column} is {found:.3f}, expected {mean}", abs(found - mean) < 1e-3


def networks(folder):
    for name in NETWORKS:
        session = onnxruntime.InferenceSession(folder / f"{name}.onnx")
        (given,) = session.get_inputs()
        x = np.random.default_rng(0).normal(size=(5, *given.shape[1:])).astype(np.float32)
        theirs = np.array([session.run(None, {given.name: one[None]})[0].ravel() for one in x])
        ours = np.column_stack(list(nw.Project.from_onnx(folder / f"{name}.onnx").predict(x).values()))
        difference = np.abs(ours - theirs).max()
        yield f"{name}: {difference:.1e} from ONNX Runtime", np.allclose(ours, theirs, atol=1e-4, rtol=1e-5)
    project = nw.Project.from_onnx(folder / "zoo_mnist.onnx").with_data("mnist")
    before = scores(project)["accuracy"]
    project.train(1)
    after = scores(project)["accuracy"]
    yield f"zoo_mnist: {before:.2%} right, then {after:.2%}, expected over 98% and no worse", 0.98 < before <= after


def sequences(folder):
    project = nw.Project.from_data(folder / "japanese_vowels.csv", "speaker", group="utterance")
    project.train()
    accuracy = scores(project)["accuracy"]
    yield f"Japanese vowels: {accuracy:.1%} right, expected at least 95%", accuracy >= 0.95


def pictures(folder):
    project = nw.Project.from_data(folder / "pneumoniamnist_balanced.npz")
    project.train()
    area = scores(project)["auc"]
    yield f"X-rays: an area of {area:.3f} under the ROC curve, expected at least 0.93", area >= 0.93
    said = project.predict(folder / "xrays-full-size")
    accuracy = np.mean(said["predicted_label"] == np.char.startswith(said["file"], "PNEUMONIA"))
    yield f"full-size X-rays: {accuracy:.1%} right, expected over 70%", accuracy > 0.7


failures = 0
for part, check in {"tables": tables, "onnx": networks, "sequences": sequences, "pictures": pictures}.items():
    for words, holds in check(Path(sys.argv[1]) / part):
        print("ok    " if holds else "FAILED", words)
        failures += not holds
sys.exit(1 if failures else 0)
