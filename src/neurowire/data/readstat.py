"""The calls to pyreadstat, which a damaged file can crash. They run in a new process, so this module imports little."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# pyreadstat knows only the commonest ways to show a date, and would give the others as counts of days or seconds.
_DATE = re.compile(r"%-?t?d.*|(DATE|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|MONYY|WORDDAT.|WEEKDAT.|MOYR|QYR|WKYR)[\d.]*")
_DATE_AND_TIME = re.compile(r"%-?t[cC](?!HH|hh).*|(DATETIME|DATEAMPM)[\d.]*")
_WIDTH = "0123456789."  # after the name of a SAS format


@dataclass(frozen=True)
class StoredColumn:
    name: str
    title: str
    values: list[Any]
    stored: str  # the type of its values
    shown: str  # their format
    labels: dict[Any, str]


def read_columns(
    content: bytes, reader: str, encoding: str | None, catalog: Path | None, most_cells: int
) -> tuple[tuple[int, int], list[StoredColumn]]:
    """Its rows and its columns are counted, and are read unless they are too many. Any fault is a ValueError.

    `reader` is the name of pyreadstat's.
    """
    import pyreadstat

    def read(**options: Any) -> Any:
        options |= {"encoding": encoding} if encoding and reader != "read_por" else {}
        return getattr(pyreadstat, reader)(io.BytesIO(content), output_format="dict", **options)

    try:
        about = read(metadataonly=True)[1]
        if (about.number_rows or 0) * about.number_columns > most_cells:
            return (about.number_rows, about.number_columns), []
        shown = {name: way or "" for name, way in about.original_variable_types.items()}
        columns, about = read(
            extra_date_formats=list(filter(_DATE.fullmatch, shown.values())),
            extra_datetime_formats=list(filter(_DATE_AND_TIME.fullmatch, shown.values())),
            row_limit=most_cells // max(1, about.number_columns) + 1,  # not every format says how many rows it has
        )
        labels = about.variable_value_labels
        if catalog:
            sets = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
            sets = {name.rstrip(_WIDTH): own for name, own in sets.items()}
            labels = {name: sets.get(way.rstrip(_WIDTH), {}) for name, way in shown.items()}
        titles = about.column_names_to_labels
        types = about.readstat_variable_types
        return (max(map(len, columns.values()), default=0), len(columns)), [
            StoredColumn(name, titles.get(name) or "", values, types[name], shown[name], labels.get(name, {}))
            for name, values in columns.items()
        ]
    except Exception as error:  # a damaged file can make it raise nearly anything
        raise ValueError(str(error)) from None
