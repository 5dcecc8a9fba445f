"""The files of SPSS, Stata and SAS, with their value labels. Codes that they declare missing are read as blanks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from neurowire import waiting
from neurowire.data.choices import Choices, Kind, plain
from neurowire.data.processes import call_apart
from neurowire.data.readstat import read_columns
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.files.variables import Variable
from neurowire.data.tables.files.workbooks import as_text
from neurowire.data.tables.grid import MOST_CELLS, require_room
from neurowire.data.tables.spellings import is_missing
from neurowire.errors import DataError

_FORMATS = {  # by signature: the program, and pyreadstat's reader
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
    rb".{0,200}SPSS PORT FILE|.{450,480}SPSSPORT": ("SPSS", "read_por"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("Stata", "read_dta"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}  # in each of the periods that it counts from 1960
_NO_ANSWER = re.compile(r"refus|declin|prefer not|do(n.?t| not) know|no answer|not (asked|stated)|missing", re.I)
_MOSTLY = 0.95


def format_of(content: bytes) -> tuple[str, str] | None:
    return next((one for start, one in _FORMATS.items() if re.match(start, content[:500], re.DOTALL)), None)


def read_statistics(content: bytes, form: tuple[str, str], choices: Choices, file: Path | None) -> Cells:
    """`form` is what `format_of` gave. SAS keeps its labels in a catalog, which is looked for beside the `file`."""
    program, reader = form
    catalog = _catalog_beside(file) if program == "SAS" else None
    try:
        (rows, width), columns = call_apart(read_columns, content, reader, choices.encoding, catalog, MOST_CELLS)
    except (ValueError, ChildProcessError) as error:
        why = str(error) or "it is damaged"
        raise DataError(f"this {program} file cannot be read ({why}). Save it again, or export it as CSV.") from None
    require_room(rows, width)
    kinds = {plain(name): way.kind for name, way in choices.columns.items()}
    variables = []
    texts = []
    for column in waiting.each(columns):
        cells = _as_texts(column.values, column.shown, column.stored)
        has_points = any(isinstance(value, float) for value in column.values)
        variable = Variable(column.name, (column.title,), has_points=has_points)
        if words := {as_text(code): label for code, label in column.labels.items() if label}:
            asked = kinds.get(plain(column.name)) or kinds.get(plain(column.title))
            kind = asked or ("category" if column.stored == "string" else _kind(cells, words))
            cells = _labelled(cells, words, kind)
            codes = tuple(code for code in column.labels if not isinstance(code, str))
            variable = replace(variable, kind=kind, has_labels=True, has_points=kind == "number", labelled_codes=codes)
        variables.append(variable)
        texts.append(pa.array(cells, pa.string()))
    return Cells.of(variables, texts, np.arange(1, rows + 1), program)


def _catalog_beside(file: Path | None) -> Path | None:
    places = (file.with_suffix(".sas7bcat"), file.with_name("formats.sas7bcat")) if file else ()
    return next(filter(Path.is_file, places), None)


def _as_texts(values: Sequence[Any], shown: str, stored: str) -> list[str]:
    if months := _STATA_MONTHS.get(shown[:3]):
        start = np.datetime64("1960-01")
        return ["" if one is None else f"{start + int(one) * months}-01" for one in values]
    if stored == "float":  # of seven digits, so that 1.1 would otherwise come as 1.10000002384186
        values = [float(str(np.float32(one))) if isinstance(one, float) else one for one in values]
    return list(map(as_text, values))


def _is_no_answer(label: str) -> bool:
    return (is_missing(label) and label.lower() not in ("none", "nil")) or bool(_NO_ANSWER.search(label))


def _kind(cells: Sequence[str], labels: Mapping[str, str]) -> Kind:
    """A scale that has labels only here and there, such as at its ends, is numbers."""
    unanswered = {"", *(code for code, label in labels.items() if _is_no_answer(label))}
    counts = Counter(cell for cell in cells if cell not in unanswered)
    labelled = [count for cell, count in counts.items() if cell in labels]
    is_mostly_labelled = len(labelled) > 1 and sum(labelled) >= _MOSTLY * counts.total()
    return "category" if is_mostly_labelled or len(labelled) == len(counts) else "number"


def _labelled(cells: Sequence[str], labels: Mapping[str, str], kind: Kind) -> list[str]:
    """Among numbers, a code whose label says that there was no answer is not a number."""
    if kind == "number":
        labels = {code: "" for code, label in labels.items() if _is_no_answer(label)}
    return [labels.get(cell, cell) for cell in cells]
