"""A table on its side, whose examples run across the columns and whose names run down the first."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.data.choices import plain
from neurowire.data.findings import Finding
from neurowire.data.tables.files.fixes import afresh
from neurowire.data.tables.files.headers import Row, are_units
from neurowire.data.tables.grid import MOST_COLUMNS, CellGrid, require_room
from neurowire.data.tables.spellings import is_missing, looks_like_a_value

_CODE = "sideways"
_FEWEST = 6  # examples
_ENDS = 60  # rows at the top and at the bottom, and as many columns, to judge by
TURNED = Finding(
    _CODE,
    None,
    "The table is on its side, so it is turned: each column of the file is read as a row.",
    {"Read it as it stands": afresh(sideways=False)},
    "--upright reads it as it stands",
    is_handled=True,
)


def turned(grid: CellGrid) -> CellGrid:
    """Without the lines of one cell or none, which are titles and notes."""
    filled = sum(np.asarray(pc.binary_length(pc.utf8_trim_whitespace(column))) > 0 for column in grid.columns)
    rows = np.flatnonzero(np.asarray(filled) > 1)
    width = len(grid.columns)
    require_room(width, len(rows))
    cells = pa.concat_arrays(grid.columns)
    starts = np.arange(width) * len(grid.lines)
    numeric = list(np.array(grid.numeric).T[rows]) if grid.numeric else []
    columns = [cells.take(starts + row) for row in rows]
    upright = CellGrid(columns, np.arange(1, width + 1), np.full(width, len(rows)), grid.settled, grid.sheets)
    return replace(upright, numeric=numeric)


def has_down_its_side(grid: CellGrid, wanted: Collection[str]) -> bool:
    """Whether most of these plain names are in the first column, once each, and no line near the top has as many."""
    if not wanted or len(grid.columns) < 2 or len(grid.lines) > MOST_COLUMNS:
        return False
    first = next((place for place, cells in enumerate(grid.columns) if any(cells[:_ENDS].to_pylist())), 0)
    down = [name for name in map(plain, grid.columns[first].to_pylist()) if name in wanted]
    if not len(set(down)) == len(down) > len(wanted) / 2:
        return False
    top = grid.rows(np.arange(min(len(grid.lines), _ENDS)))
    across = max(len({plain(cell) for cell in row[first + 1 :]}.intersection(wanted)) for row in top)
    corner = next((plain(row[first]) for row in top if sum(map(bool, row)) > 1), "")
    return 2 * across < len(wanted) and any(name != corner and not name.isdecimal() for name in down)


def suspicion(grid: CellGrid) -> list[Finding]:
    """In a table on its side, it is each row, and not each column, that holds one kind of value."""
    count = len(grid.lines)
    if len(grid.columns) <= _FEWEST or count > MOST_COLUMNS:
        return []
    places = np.flatnonzero((np.arange(count) < _ENDS) | (np.arange(count) >= count - _ENDS))
    rows = grid.part(range(min(_ENDS, len(grid.columns)))).rows(places)
    rows = [row for row in rows if sum(map(bool, row)) > _FEWEST]
    first = next((place for place, cells in enumerate(zip(*rows, strict=True)) if any(cells)), 0)
    names = [row[first] for row in rows[1:]]
    if len(names) < 2 or not all(names) or len(set(names)) < len(names) or any(map(looks_like_a_value, names)):
        return []
    values = [[cell for cell in row[first + 1 :] if not is_missing(cell)] for row in rows]
    is_sure = _has_a_row_of_words(values)
    if not is_sure and not (len(grid.columns) > 2 * _FEWEST and _has_a_row_of_flags(values)):
        return []
    message = (
        f"The table {'is' if is_sure else 'may be'} on its side: its examples seem to run across the columns, with "
        "their names down the first. Turn it?"
    )
    fixes = {"Turn it": afresh(sideways=True), "Read it as it stands": afresh(sideways=False)}
    return [Finding(_CODE, None, message, fixes, "--sideways or --upright", blocks=is_sure)]


def _has_a_row_of_words(rows: Sequence[Row]) -> bool:
    """A few words that repeat, among rows of numbers. Just under names that repeat, it would be part of the header."""
    shares = [np.mean([looks_like_a_value(cell) for cell in row] or [True]) for row in rows]
    numeric = [place for place, share in enumerate(shares) if place and share > 0.8]
    if not numeric or any(0.2 < share <= 0.8 for share in shares[1:]):
        return False
    has_distinct_names = len(set(rows[0])) == len(rows[0]) >= max(map(len, rows))
    return any(
        shares[place] == 0 and 2 <= len(set(row)) <= len(row) / 2 and not are_units(row)
        for place, row in enumerate(rows)
        if place > (0 if has_distinct_names else numeric[0])
    )


def _has_a_row_of_flags(rows: Sequence[Row]) -> bool:
    """Of 0 and 1, among rows of measurements."""
    flags = sum(set(row) == {"0", "1"} and 0.15 < row.count("1") / len(row) < 0.85 for row in rows)
    measures = sum(len(set(row)) > len(row) / 3 and "0" not in row for row in rows[1:])
    return flags > 0 and measures > len(rows) / 2
