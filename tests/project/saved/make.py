"""Writes a project of each kind in today's format, with its predictions. It leaves those that exist alone.

Run it with `tests` on PYTHONPATH.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import xlsxwriter
from exports import onnx_chain
from pictures import write_folder
from tables import recordings, write

import neurowire as nw
from neurowire import edits, groups
from neurowire.project.file.nwire import VERSION

RANDOM = np.random.default_rng(0)


def neurons_with_added_examples():
    project = nw.Project.from_example("sweater")
    project.use_data(project.data.with_example(np.array([21.0, 50, 2, 0]), {"Sweater": "yes"}))
    return project, project.data.x[:3], True


def feedback():
    project = nw.Project.from_example("feedback")
    return project, project.data.x[:3], True


def two_outputs():
    project = nw.Project.from_example("ride-share")
    return project, project.data.x[:3], True


def pictures_with_a_frozen_group():
    x = RANDOM.integers(0, 256, (40, 6, 6), dtype=np.uint8)
    hidden = [nw.Conv2D(2, padding="same"), nw.BatchNormalization(), nw.Residual(2), nw.MaxPool2D(), nw.Dropout(0.1)]
    project = nw.Project.from_arrays(x, np.arange(40) % 3, hidden)
    project.train(2)
    project.network = edits.freeze(groups.fold(project.network, ["Convolution", "Batch norm"], name="Front"), ["Front"])
    return project, x[:3], True


def uneven_sequences():
    walks = [RANDOM.normal(size=(length, 2)).round(2) for length in RANDOM.integers(3, 8, 40)]
    project = nw.Project.from_arrays(walks, [w.sum() > 0 for w in walks], [nw.LSTM(3, True), nw.GRU(3)])
    return project, np.array(walks[:1]), True


def arrays_without_their_rows():
    x = RANDOM.normal(size=(40, 3)).round(2)
    return nw.Project.from_arrays(x, x.sum(axis=1), [nw.Dense(4)]), x[:3], False


def _table(**options):
    lines = (Path(__file__).parents[2] / "data/messy/na_spellings.csv").read_text().splitlines()
    lines[1] = lines[1].removesuffix("yes")
    (file := Path(__file__).with_name("patients.csv")).write_text("\n".join(lines) + "\n")
    project = nw.Project.from_data(file, **options)
    project.network = edits.configure(edits.configure(project.network, "Dense", units=3), "Dense 2", units=3)
    return project, np.array([[50, 30, 9, 60, "East", "2024-05-01"]], object)


def a_table_beside_it():
    project, x = _table(target=["readmitted", "cost"])
    project.use_data(project.data.with_labels({0: ("yes", 9000.0)}))
    return project, x, False


def a_table_included():
    return *_table(target="readmitted", ignore="cost", time="visit_date"), True


def an_ensemble_with_bins():
    project, _ = _table(target="cost")
    project.settings = project.settings.changed(members=2)
    return project, np.array([[50, 30, 9, 60, "East", "2024-05-01", "no"]], object), True


def pictures_included():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        project = nw.Project.from_data(write_folder(Path("bars"), 8), size=6)
    return project, project.data.x[:3], True


def _steps(name, columns, **options):
    project = nw.Project.from_data(write(Path(__file__).with_name(f"{VERSION}-{name}"), columns), **options)
    for node in (node for node in project.network.nodes if node.layer.width > 8):
        project.network = edits.configure(project.network, node.id, **{node.layer.width_option: 3})
    return project, project.data.x[np.isfinite(project.data.x).all(axis=(1, 2))][:2], False


def some_recordings():
    return _steps("flights.csv", recordings(12), target="way", group="flight")


def a_series():
    return _steps("levels.csv", {"day": range(60), "level": RANDOM.normal(1, 1, 60).cumsum().round(1)}, target="level")


def an_autoencoder():
    x = RANDOM.normal(size=(40, 3)).round(2)
    return nw.Project.from_arrays(x, None, [nw.Dense(2)]), x[:3], True


def an_imported_network():
    x = RANDOM.normal(size=(40, 3)).round(2)
    with tempfile.TemporaryDirectory() as folder:
        path = onnx_chain(
            Path(folder, "net.onnx"), (3,), ("Gemm", [(3, 4), (4,)], {}), ("Relu", [], {}), ("Gemm", [(4, 2)], {})
        )
        return nw.Project.from_onnx(path), x[:3], False


def runs_and_a_sweep():
    project = nw.Project.from_example("moons")
    project.train(2)
    project.runs.pin(1)
    project.sweep({"epochs": [1, 2]})
    return project, project.data.x[:3], True


def a_workbook_with_rare_and_alike_codes():
    """It has percent cells, a date that stands for none, genotypes, a category in one row, and a label from the app."""
    file, rows = Path(__file__).with_name(f"{VERSION}-clinic.xlsx"), 60
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["growth", "genotype", "seen", "ill"])
        sheet.write_column(1, 0, RANDOM.uniform(0.6, 1.8, rows).round(3), book.add_format({"num_format": "0.0%"}))
        sheet.write_column(1, 1, ["AA", "Aa", "aa", "none"] * 14 + ["rare", "few", "few", "few"])
        sheet.write_column(1, 2, ["0001-01-01", "NA", *(f"{1 + day % 28:02}/04/2024" for day in range(rows - 2))])
        sheet.write_column(1, 3, ["", *RANDOM.choice(["yes", "no"], rows - 1)])
    project = nw.Project.from_data(file, "ill", day_first=True)
    project.network = edits.configure(edits.configure(project.network, "Dense", units=3), "Dense 2", units=3)
    project.use_data(project.data.with_labels({0: ("yes",)}))
    return project, np.array([[1.2, "aa", "03/04/2024"], [0.7, "few", "2024-04-20"]], object), False


KINDS = [
    a_workbook_with_rare_and_alike_codes,
    pictures_included,
    some_recordings,
    a_series,
    an_autoencoder,
    an_imported_network,
    runs_and_a_sweep,
    a_table_beside_it,
    a_table_included,
    an_ensemble_with_bins,
    neurons_with_added_examples,
    feedback,
    two_outputs,
    pictures_with_a_frozen_group,
    uneven_sequences,
    arrays_without_their_rows,
]

if __name__ == "__main__":
    for kind in KINDS:
        path = Path(__file__).with_name(f"{VERSION}-{kind.__name__.replace('_', '-')}.nwire")
        if not path.exists():
            project, x, include_data = kind()
            project.data and project.train(2)
            project.save(path, include_data=include_data)
            said = {name: values.tolist() for name, values in project.predict(x).items()}
            facts = {
                "x": x.tolist(),
                "said": said,
                "steps": project.progress.steps,
                "trains": include_data or bool(project.source),
                "runs": len(project.runs),
            }
            path.with_suffix(".json").write_text(json.dumps(facts) + "\n")
            print(path.name, file=sys.stderr)
