"""The files of SPSS, Stata and SAS, with their value labels. Codes that they declare missing are read as blanks."""

import io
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
# pyreadstat knows only the commonest ways to show a date, and would give the others as counts of days or seconds.
_DATE = re.compile(r"%-?t?d.*|(DATE|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|MONYY|WORDDAT.|WEEKDAT.|MOYR|QYR|WKYR)[\d.]*")
_DATE_AND_TIME = re.compile(r"%-?t[cC](?!HH|hh).*|(DATETIME|DATEAMPM)[\d.]*")
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}  # in each of the periods that it counts from 1960
_NO_ANSWER = re.compile(r"refus|declin|prefer not|do(n.?t| not) know|no answer|not (asked|stated)|missing", re.I)
_WIDTH = "0123456789."  # after the name of a SAS format
_MOSTLY = 0.95


def format_of(content: bytes) -> tuple[str, str] | None:
    return next((one for start, one in _FORMATS.items() if re.match(start, content[:500], re.DOTALL)), None)


def read_statistics(content: bytes, form: tuple[str, str], choices: Choices, file: Path | None) -> Cells:
    """`form` is what `format_of` gave. SAS keeps its labels in a catalog, which is looked for beside the `file`."""
    import pyreadstat

    program, reader = form

    def read(**options: Any) -> Any:
        return getattr(pyreadstat, reader)(io.BytesIO(content), output_format="dict", **options)

    encoding = {"encoding": choices.encoding} if choices.encoding and reader != "read_por" else {}
    try:
        about = read(metadataonly=True, **encoding)[1]
        require_room(about.number_rows or 0, about.number_columns)
        shown = {name: way or "" for name, way in about.original_variable_types.items()}
        columns, about = read(
            extra_date_formats=list(filter(_DATE.fullmatch, shown.values())),
            extra_datetime_formats=list(filter(_DATE_AND_TIME.fullmatch, shown.values())),
            row_limit=MOST_CELLS // max(1, about.number_columns) + 1,  # not every format says how many rows it has
            **encoding,
        )
        labels = about.variable_value_labels
        if program == "SAS" and (catalog := _catalog_beside(file)):
            sets = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
            sets = {name.rstrip(_WIDTH): own for name, own in sets.items()}
            labels = {name: sets.get(way.rstrip(_WIDTH), {}) for name, way in shown.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise DataError(f"this {program} file cannot be read ({error}). Save it again, or export it as CSV.") from None
    rows = max(map(len, columns.values()), default=0)
    require_room(rows, len(columns))
    kinds = {plain(name): way.kind for name, way in choices.columns.items()}
    variables = []
    texts = []
    for name, values in waiting.each(list(columns.items())):
        title = about.column_names_to_labels.get(name) or ""
        stored = about.readstat_variable_types[name]
        cells = _as_texts(values, shown[name], stored)
        variable = Variable(name, (title,), has_points=any(isinstance(value, float) for value in values))
        if words := {as_text(code): label for code, label in labels.get(name, {}).items() if label}:
            asked = kinds.get(plain(name)) or kinds.get(plain(title))
            kind = asked or ("category" if stored == "string" else _kind(cells, words))
            cells = _labelled(cells, words, kind)
            variable = replace(variable, kind=kind, has_labels=True, has_points=kind == "number")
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
