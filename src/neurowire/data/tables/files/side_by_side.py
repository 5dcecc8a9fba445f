"""Tables that stand side by side, with an empty column between them, or with the same names over again."""

import contextlib
import functools
import itertools

import pyarrow.compute as pc

from neurowire.data.choices import Choices, plain
from neurowire.data.findings import Finding
from neurowire.data.tables.files.fixes import afresh
from neurowire.data.tables.files.layout import Cells, find_table
from neurowire.data.tables.grid import CellGrid, Texts
from neurowire.errors import DataError
from neurowire.wording import counted, listed

_MOST = 12  # tables


def chosen_table(grid: CellGrid, choices: Choices, wanted: frozenset[str]) -> Cells:
    """Until the user has chosen, they are read as one."""
    choice = choices.side_by_side
    whole = functools.cache(lambda: find_table(grid, choices, wanted))
    if choices.as_in_format_2:
        return whole()
    parts = _between_gaps(grid)
    if len(parts) < 2:
        parts = _repeats(grid)
    tables = _tables_in(grid, parts, choices, wanted)
    if not tables:
        if isinstance(choice, int) and choice > 1:
            raise DataError("it has no tables side by side.")
        return whole()
    if isinstance(choice, int):
        if choice > len(tables):
            raise DataError(f"it has only {len(tables)} tables side by side.")
        cells = tables[choice - 1]
    elif choice == "stack":
        if not _are_alike(tables):
            raise DataError("its tables cannot be stacked, because their headers differ.")
        cells = functools.reduce(Cells.followed_by, tables)
    else:
        cells = whole()
    return cells.noting(_finding(tables, choice))


def _is_empty(cells: Texts) -> bool:
    return not any(pc.max(pc.binary_length(pc.utf8_trim_whitespace(some))).as_py() for some in (cells[:20], cells))


def _between_gaps(grid: CellGrid) -> list[range]:
    """A column on its own is not a table."""
    runs = itertools.groupby(range(len(grid.columns)), lambda place: _is_empty(grid.columns[place]))
    blocks = [list(places) for is_empty, places in runs if not is_empty]
    return [range(places[0], places[-1] + 1) for places in blocks if len(places) > 1]


def _repeats(grid: CellGrid) -> list[range]:
    """Of a first line such as: age, ill, age, ill."""
    names = [plain(name) for name in grid.row(0)] if len(grid.lines) else []
    if not names or not all(names) or names[0] not in names[2:]:
        return []
    width = names.index(names[0], 2)
    is_repeated = len(set(names)) == width and names == names[:width] * (len(names) // width)
    return [range(start, start + width) for start in range(0, len(names), width)] if is_repeated else []


def _tables_in(grid: CellGrid, parts: list[range], choices: Choices, wanted: frozenset[str]) -> list[Cells]:
    """None, unless there are several, each with a header. The chosen lines are only those of the chosen table."""
    tables = []
    for number, part in enumerate(parts if 1 < len(parts) <= _MOST else (), 1):
        is_read = choices.side_by_side in (number, "stack")
        with contextlib.suppress(DataError):
            tables.append(find_table(grid.part(part), choices if is_read else Choices(), wanted))
    is_chosen = choices.side_by_side is not None
    have_headers = is_chosen or all(table.settled["header"] for table in tables)
    return tables if len(tables) == len(parts) > 1 and have_headers else []


def _are_alike(tables: list[Cells]) -> bool:
    return len({(tuple(map(plain, table.names)), table.settled["header"]) for table in tables}) == 1


def _finding(tables: list[Cells], choice: int | str | None) -> Finding:
    """Parts that have other names, and end together or have headings over their names, may well be one table."""
    ends = [table.lines[-1] for table in tables]
    are_grouped = all(len(table.settled["header"]) > 1 for table in tables)
    are_apart = _are_alike(tables) or (max(ends) - min(ends) > 1 and not are_grouped)
    told = "; ".join(f"{counted(len(table.lines), 'row')} of {listed(table.names, 3)}" for table in tables)
    ways: dict[int | str, str] = {number: f"Read table {number}" for number in range(1, len(tables) + 1)}
    if _are_alike(tables):
        ways["stack"] = "Put one under another"
    ways["one"] = "Read them as one table"
    done = {None: "Choose one." if are_apart else "They are read as one.", "one": "They are read as one."}
    done["stack"] = "They are put one under another."
    outcome = f"Table {choice} is read." if isinstance(choice, int) else done[choice]
    verb = "has" if are_apart or choice else "may have"
    return Finding(
        "side-by-side",
        None,
        f"The file {verb} {len(tables)} tables side by side: {told}. {outcome}",
        {words: afresh(side_by_side=way) for way, words in ways.items() if way != choice},
        f"--side-by-side {'|'.join(map(str, ways))}",
        is_handled=choice is not None,
        blocks=are_apart and choice is None,
        discreet=f"The file {verb} {len(tables)} tables side by side. {outcome}",
    )
