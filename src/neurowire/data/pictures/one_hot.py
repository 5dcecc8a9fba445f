"""A table of labels with a column for each class, in which each picture's own is ticked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import LABEL
from neurowire.data.findings import Finding, setting
from neurowire.data.pictures import NO_CLASS
from neurowire.data.tables.checks.targets import with_a_target
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.table import Readers
from neurowire.wording import counted, listed

_MOST_SLIPS = 0.1  # the share of rows with several ticks, or none, in a table that still gives one class to each
_YES = re.compile(r"1([.,]0+)?|true|yes|y|x|✓|✔")
_NO = re.compile(r"0([.,]0+)?|false|no|n")
_ANSWER = re.compile(r"(label|class|category|target|outcome|diagnosis|dx|grade|result|y)(name|id)?")


class Ticked(NamedTuple):
    cells: Cells
    targets: tuple[str, ...]
    remarks: list[Finding]


def _ticks(texts: Texts) -> Array | None:
    """1, 0, or NaN for a blank. None if it holds anything else."""
    coded = texts.dictionary_encode()
    meanings = []
    for text in (one.strip().casefold() for one in coded.dictionary.to_pylist()):
        if text and not (_YES.fullmatch(text) or _NO.fullmatch(text)):
            return None
        meanings.append(bool(_YES.fullmatch(text)) if text else np.nan)
    return np.asarray(np.array(meanings, float)[coded.indices.to_numpy()])


def _tick_columns(cells: Cells, key: str) -> dict[str, Array]:
    columns = {name: _ticks(texts) for name, texts in zip(cells.names, cells.columns, strict=True) if name != key}
    return {name: ticks for name, ticks in columns.items() if ticks is not None and not np.isnan(ticks).all()}


def _with_columns(cells: Cells, columns: dict[str, Texts]) -> Cells:
    return replace(cells, names=list(columns), units=[""] * len(columns), columns=list(columns.values()), numeric={})


def aligned(tables: Sequence[Cells], key: str) -> list[Cells]:
    """Each part of a split may have its own table, with columns for only the classes that are in that part."""
    are_ticks = [key in cells.names and len(_tick_columns(cells, key)) == len(cells.names) - 1 for cells in tables]
    ticked = [cells for cells, is_ticks in zip(tables, are_ticks, strict=True) if is_ticks]
    names = dict.fromkeys(name for cells in ticked for name in cells.names)

    def widened(cells: Cells) -> Cells:
        own = dict(zip(cells.names, cells.columns, strict=True))
        zeros = pa.array(["0"] * len(cells.lines), cells.columns[0].type)
        return _with_columns(cells, {name: own.get(name, zeros) for name in names})

    widest = max((len(cells.names) for cells in ticked), default=0)
    if widest < 3:
        return list(tables)
    return [widened(cells) if is_ticks else cells for cells, is_ticks in zip(tables, are_ticks, strict=True)]


def read(cells: Cells, key: str, choices: Choices) -> Ticked:
    """With a column of classes added, if the ticks give one. Otherwise each ticked column is a yes or a no."""
    ticks = _tick_columns(cells, key)
    asked = choices.targets
    as_it_is = Ticked(cells, asked, [])
    answers = {name for name in cells.names if name != key and _ANSWER.fullmatch(plain(name))}
    if len(ticks) < 2 or answers - ticks.keys():
        return as_it_is
    columns = dict(zip(cells.names, cells.columns, strict=True))
    if not any((values == 0).any() for values in ticks.values()):  # so a blank is the only way to say no
        ticks = {name: np.nan_to_num(values) for name, values in ticks.items()}
        columns |= {name: pa.array(values.astype(int).astype(str)) for name, values in ticks.items()}
    classes = _exclusive(ticks)
    grid = np.column_stack([ticks[name] for name in classes])
    counts = np.nansum(grid, axis=1)
    is_filled_in = ~np.isnan(grid).all(axis=1)
    several = int((counts > 1).sum())
    none = int((is_filled_in & (counts == 0)).sum())
    varied = tuple(name for name in classes if np.nanmin(ticks[name]) < np.nanmax(ticks[name]))
    is_one_hot = several + none <= _MOST_SLIPS * is_filled_in.sum()
    if answers and not (is_one_hot and len(classes) > 2):  # "Y" may be a letter among the classes
        return as_it_is

    if asked == (LABEL,) or (is_one_hot and not asked):
        spelt = np.array(["" if plain(name) in NO_CLASS else name for name in classes])
        columns[LABEL] = pa.array(np.where(counts == 1, spelt[np.nan_to_num(grid).argmax(axis=1)], ""))
        return Ticked(_with_columns(cells, columns), (LABEL,), [_of_classes(classes, varied, several, none)])
    cells = _with_columns(cells, columns)
    targets = with_a_target(Readers(cells), choices).targets
    if not asked and targets[0] in varied:
        targets = varied
    remarks = [_of_separate_answers(varied, several, none)] if targets == varied and len(varied) > 1 else []
    return Ticked(cells, targets, remarks)


def _exclusive(ticks: dict[str, Array]) -> list[str]:
    """Three or more neighbours that have just one tick in every row, beside others such as "male". Or else all."""
    names = list(ticks)
    filled = [np.nan_to_num(values) for values in ticks.values()]
    if np.max(sum(filled)) > 1:
        for start in range(len(names)):
            counts = np.zeros(len(filled[0]))
            end = start
            while end < len(names) and (counts + filled[end]).max() <= 1:
                counts += filled[end]
                end += 1
            if end - start >= 3 and counts.all():
                return names[start:end]
    return names


def _irregular(several: int, none: int) -> str:
    kinds = {"several ticks": several, "no tick": none}
    return " and ".join(
        f"{counted(count, 'row')} {'has' if count == 1 else 'have'} {what}" for what, count in kinds.items() if count
    )


def _of_classes(classes: Sequence[str], varied: Sequence[str], several: int, none: int) -> Finding:
    told = f"Each picture’s class is the column that is ticked for it, out of {listed(classes, 4)}."
    if not (several or none):
        return Finding("one-hot", None, told, is_handled=True)
    told += f" But {_irregular(several, none)}, and such pictures are left without a label."
    fixes = {"Predict each column as yes or no": setting(targets=varied)}
    return Finding("one-hot", None, told, fixes, "--target, given for each column, predicts each as yes or no")


def _of_separate_answers(columns: Sequence[str], several: int, none: int) -> Finding:
    told = f"Each of {listed(columns, 4)} is predicted separately, as yes or no."
    if several or none:
        told = f"In the table of labels, {_irregular(several, none)}, so it does not give one class to each. {told}"
    fixes = {"Use only the rows with one tick": setting(targets=[LABEL])}
    return Finding("several-ticks", None, told, fixes, f"--target {LABEL} uses only the rows with one tick")
