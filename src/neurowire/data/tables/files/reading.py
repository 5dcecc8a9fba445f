"""From a file's bytes to its table's cells, whatever its format and its layout."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from neurowire import waiting
from neurowire.data.choices import Choices, plain
from neurowire.data.findings import Finding, setting
from neurowire.data.tables.files import arff, other_formats, side_by_side, sideways, stats_files, text, workbooks
from neurowire.data.tables.files.layout import Cells, Skipped
from neurowire.data.tables.files.variables import own_name
from neurowire.data.tables.grid import CellGrid
from neurowire.errors import DataError
from neurowire.wording import counted


def read_cells(content: bytes, choices: Choices, expected: Iterable[str] = (), file: Path | None = None) -> Cells:
    """`expected` are names that the header is likely to have. `file` is where the content came from."""
    expected = list(expected)
    wanted = frozenset(map(plain, expected))
    with waiting.stage(0, 0.7):
        found = _opened(content, choices, wanted, file)
    with waiting.stage(0.7, 1):
        cells = found if isinstance(found, Cells) else _table_in(found, choices, wanted)
    return _named_as(cells, expected)


def _opened(content: bytes, choices: Choices, wanted: frozenset[str], file: Path | None) -> Cells | CellGrid:
    if content.startswith(workbooks.SIGNATURES):
        return workbooks.read_workbook(content, choices, wanted)
    if form := stats_files.format_of(content):
        return stats_files.read_statistics(content, form, choices, file)
    other_formats.refuse_by_signature(content)
    content, encoding = text.as_utf8(content, choices.encoding)
    if arff.START.match(content) and not choices.as_in_format_2:
        return arff.read_arff(content).noting(encoding=encoding)
    other_formats.refuse_markup(content)
    return text.read_text(content, encoding, choices)


def _table_in(grid: CellGrid, choices: Choices, wanted: frozenset[str]) -> Cells:
    is_open = choices.sideways is None and not choices.as_in_format_2
    if choices.sideways or (is_open and sideways.has_down_its_side(grid, wanted or set(map(plain, choices.targets)))):
        grid = sideways.turned(grid)
        if not grid.columns:
            raise DataError("it has only one column, so it cannot be turned.")
        return side_by_side.chosen_table(grid, choices, wanted).noting(sideways.TURNED, sideways=True)
    cells = _of_hidden_rows(side_by_side.chosen_table(grid, choices, wanted), grid, choices)
    is_in_doubt = is_open and not cells.variables and not (wanted and wanted <= set(map(plain, cells.names)))
    return cells.noting(*sideways.suspicion(grid)) if is_in_doubt else cells


def _of_hidden_rows(cells: Cells, grid: CellGrid, choices: Choices) -> Cells:
    is_hidden = np.isin(cells.lines, list(grid.hidden))
    if not len(lines := cells.lines[is_hidden]):
        return cells
    told = f"The sheet hides or filters out {counted(len(lines), 'row')}, from line {lines[0]:,}."
    if not choices.skip_hidden:
        fixes = {"Leave them out": setting(skip_hidden=True)}
        message = f"{told} Hidden rows are read like the others."
        return cells.noting(Finding("hidden-rows", None, message, fixes, "--skip-hidden leaves them out"))
    if is_hidden.all():
        raise DataError("all of its rows are hidden.")
    skipped = sorted(
        [*cells.skipped, *(Skipped(int(line), "it is hidden") for line in lines)], key=lambda one: one.line
    )
    fixes = {"Read them too": setting(skip_hidden=False)}
    finding = Finding("hidden-rows", None, f"{told} Hidden rows are left out.", fixes, is_handled=True)
    return replace(cells.keeping(np.flatnonzero(~is_hidden)), skipped=skipped).noting(finding)


def _named_as(cells: Cells, expected: list[str]) -> Cells:
    """A column that is expected by another of its names, such as its question's text, takes that name."""
    present = set(map(plain, cells.names))
    absent = [name for name in expected if plain(name) not in present] if cells.variables else []
    taken = set(map(plain, expected))
    new = {own: name for name in absent if plain(own := own_name(name, cells.variables)) not in taken}
    return replace(
        cells,
        names=[new.get(name, name) for name in cells.names],
        numeric={new.get(name, name): are for name, are in cells.numeric.items()},
        variables={new.get(name, name): one for name, one in cells.variables.items()},
    )
