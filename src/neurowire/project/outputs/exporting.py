"""Exporting a project's network, and proving first that the export answers as the app does."""

import runpy
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.errors import FileError, NetworkError, SettingError
from neurowire.exchange import code, descriptions
from neurowire.model.model import Model
from neurowire.project.file.overwriting import Destination
from neurowire.project.file.writing import reason
from neurowire.project.outputs import form_page
from neurowire.project.roles import Exportable
from neurowire.wording import counted

SUFFIXES = {"onnx": ".onnx", "numpy": ".py", "pytorch": ".py", "html": ".html"}
TOLERANCE = 1e-3  # of a probability, or of a number's spread
MOST_ROWS, _NUMBERS = 200, 4e5  # to compare on: rows, and all their layers' numbers
_FINAL = "It holds the final model, which learned from all of the rows."


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    difference: float | None = None
    rows: str = ""  # that it was tried on
    remarks: Sequence[str] = ()

    @property
    def message(self) -> str:
        tried = (
            f" On {self.rows}, it differs from the app by at most {self.difference:.1e}."
            if self.difference is not None
            else ""
        )
        return " ".join([f"Wrote {' and '.join(file.name for file in self.files)}.{tried}", *self.remarks])


def files_for(path: Path, to: str) -> list[Path]:
    if to not in SUFFIXES:
        raise SettingError(f'A network is exported to onnx, numpy, pytorch or html, and not to "{to}".')
    if path.suffix.lower() != SUFFIXES[to]:
        raise FileError(f"{path}: an export to {to} is written to a {SUFFIXES[to]} file.")
    return [path, path.with_name(f"{path.stem}_weights.npz")] if SUFFIXES[to] == ".py" else [path]


def program(project: Exportable, dialect: str) -> code.Program:
    project.model.lowered.require_ready()
    return code.program(project.predictor, _choices(project), dialect, _remarks(project))


def _remarks(project: Exportable) -> list[str]:
    return [] if project.predictor is project.model else [_FINAL]


def _choices(project: Exportable) -> Choices:
    return project.source.reference.choices if project.source else Choices()


def _with_spellings(project: Exportable) -> Choices:
    """ONNX cannot tidy text, so it is given every way that the table spells each category."""
    choices = _choices(project)
    data = project.data
    preparation = project.model.preparation
    for place, name in enumerate(preparation.column_names):
        if data and name in data.table_columns and (categories := preparation.categories(place)):
            codes = data.x[:, place]
            cells = data.table_columns[name].cells.dictionary_encode()
            firsts = np.unique(np.asarray(cells.indices), return_index=True)[1]
            seen = {
                text: categories[int(codes[row])]
                for text, row in zip(cells.dictionary.to_pylist(), firsts.tolist(), strict=True)
                if codes[row] < len(categories)
            }
            choices = choices.with_column(name, instead=choices.column(name).instead | seen)
    return choices


def export(project: form_page.Shareable, path: Path, to: str, overwrite: bool = False) -> Exported:
    files = files_for(path, to)
    destination = Destination(files, "export", project.inputs(), overwrite)
    project.settle()
    model = project.predictor
    model.lowered.require_ready()
    remarks = _remarks(project)
    if to == "html":
        content, cautions = form_page.page_of(project, _choices(project))
        destination.write(content)
        return Exported(files, remarks=[*remarks, *cautions])
    difference: float | None
    x, rows = _examples(project) if to != "pytorch" else (np.zeros(0), "")
    if to == "onnx":
        from neurowire.exchange import onnx_out

        made = onnx_out.build(model, _with_spellings(project), remarks)
        difference = _compared(model, x, onnx_out.run(made, onnx_out.feeds(model.preparation, x)))
        content = made.SerializeToString()
    else:
        written = program(project, to)
        difference = _compared(model, x, _run(written, model, x)) if to == "numpy" else None
        content = written.text.encode()
    with destination.writing() as opened:
        opened[0].write(content)
        if to != "onnx":
            np.savez(opened[1], allow_pickle=False, **written.weights)
    return Exported(files, difference, rows, remarks)


def _examples(project: Exportable) -> tuple[Array, str]:
    """Real ones or, without the data, some made up within its range. Numbers are as a float32 input holds them."""
    preparation = project.model.preparation
    random = np.random.default_rng(0)
    count = int(
        np.clip(_NUMBERS // sum(signal.value.size for signal in project.model.lowered.signals.values()), 2, MOST_ROWS)
    )
    if data := project.data:
        x = data.x[random.permutation(len(data.x))[:count]]
        rows = counted(min(count, len(data.x)), f"real {data.noun}")
    else:
        x = preparation.made_up(count, random)
        rows = counted(count, "made-up example")
    if x.dtype.kind == "f":
        are_exact = [preparation.column_kind(column) in ("date", "text") for column in preparation.value_columns]
        x = np.where(are_exact if any(are_exact) else [False], x, x.astype(np.float32))
    return x, rows


def _run(written: code.Program, model: Model, x: Array) -> dict[str, Array]:
    preparation = model.preparation
    given: Any = x
    if preparation.channels_first:
        given = np.moveaxis(x.reshape(len(x), *preparation.shape), -1, 1)
    if preparation.needs_names:
        given = descriptions.as_in_a_file(preparation, x)
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "trial.py").write_text(written.text, "utf-8")
            np.savez(Path(folder, "trial_weights.npz"), allow_pickle=False, **written.weights)
            columns = iter(runpy.run_path(str(Path(folder, "trial.py")))["predict"](given).values())
    except OSError as error:
        raise FileError(f"The export could not be tried out in the temporary folder: {reason(error)}.") from None
    said = {}
    for answer in model.lowered.answers:
        target = answer.target
        ours = target.columns(np.zeros((1, target.count)), None).values()
        width = 1 + target.count if target.encodes_as_labels else sum(np.size(values) for values in ours)
        theirs = [next(columns) for _ in range(width)]
        said[target.name] = np.column_stack(theirs[-target.count :])  # any before those are the answer in words
    return said


def _compared(model: Model, x: Array, said: dict[str, Array]) -> float:
    largest = 0.0
    for name, ours in model.predict(x).items():
        apart = np.abs(said[name] - ours)
        scale = np.maximum(model.preparation.target(name).said_scale, np.abs(ours))
        if not (apart <= TOLERANCE * scale).all():
            raise NetworkError(
                f'The export’s "{name}" differs from the app’s by as much as {apart.max():.2g}, so it has not been '
                f"written."
            )
        largest = max(largest, float(apart.max()))
    return largest
