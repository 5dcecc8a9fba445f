"""Finding the table in a grid. Every line is either one of its rows, or is listed with the reason that it is not."""

import bisect
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding
from neurowire.data.tables.files import headers, orange, sheet_marks, surveys
from neurowire.data.tables.files.headers import Profile, Row
from neurowire.data.tables.files.variables import Variable
from neurowire.data.tables.grid import CellGrid, Texts
from neurowire.data.tables.spellings import is_missing, looks_like_a_value
from neurowire.data.tables.texts import are_filled, ends_in_a_digit, stripped
from neurowire.errors import DataError

_TOP = 250
_MOST_SECTIONS = 40
_TOOLS = surveys, orange  # that write headers of their own kind
_SUMS = r"(grand |sub[- ]?)?totals?|sum|summe|gesamt|totaal|totale|合計|合计"
_SUMMARY = re.compile(
    rf"(.* )?({_SUMS}|mean|average|avg|median|target|overall|std|sd|std dev|min|minimum|max|maximum)"
    r"( all\b.*| for .*| \(.*\)| \d+)?:?",
    re.IGNORECASE,
)
EMPTY = "it is empty"
NOTE = "it is a note, not a row of the table"
TOTAL = "it is a total or a summary"


@dataclass(frozen=True)
class Skipped:
    line: int
    why: str
    cells: Row = ()  # if it may have been meant as a row


@dataclass(frozen=True)
class TableSection:
    lines: tuple[int, int]
    rows: int
    start: str  # its first cell


@dataclass(frozen=True, eq=False)
class Cells:
    names: list[str]
    units: list[str]
    columns: list[Texts]  # as they were typed
    lines: Array
    skipped: list[Skipped]
    short: Array  # lines that were kept, though they end early
    sections: list[TableSection]  # if the file has several tables
    settled: dict[str, Any]  # the choices that led here
    sheets: list[str]
    numeric: dict[str, Array] = field(default_factory=dict)  # which cells came as numbers, and not as text
    variables: dict[str, Variable] = field(default_factory=dict)  # what the file itself says of its columns
    findings: tuple[Finding, ...] = ()  # about the file as a whole
    format: str = ""  # of a file that names its columns without a header, such as "SPSS"

    @classmethod
    def of(cls, variables: Sequence[Variable], columns: list[Texts], lines: Array, format: str) -> "Cells":
        """From a file that declares its columns."""
        if not len(lines) or not columns:
            raise DataError("it has no rows.")
        names = headers.told_apart([variable.name for variable in variables])
        declared = dict(zip(names, variables, strict=True))
        numeric = {name: np.ones(len(lines), bool) for name in names if declared[name].has_points}
        return cls(names, [""] * len(names), columns, lines, [], lines[:0], [], {}, [], numeric, declared, (), format)

    def noting(self, *findings: Finding, **settled: Any) -> "Cells":
        return replace(self, findings=(*self.findings, *findings), settled=self.settled | settled)

    def followed_by(self, other: "Cells") -> "Cells":
        columns = [pa.concat_arrays(pair) for pair in zip(self.columns, other.columns, strict=True)]
        return replace(self, columns=columns, lines=np.concatenate([self.lines, other.lines]), numeric={})

    def only(self, rows: Array) -> "Cells":
        columns = [column.take(rows) for column in self.columns]
        numeric = {name: cells[rows] for name, cells in self.numeric.items()}
        lines = self.lines[rows]
        taken = replace(self, columns=columns, lines=lines, numeric=numeric)
        return replace(taken, skipped=[], sections=[], settled={}, findings=())

    def keeping(self, rows: Array) -> "Cells":
        """Fewer rows of the same file."""
        taken = self.only(rows)
        return replace(self, columns=taken.columns, lines=taken.lines, numeric=taken.numeric)


def find_table(grid: CellGrid, choices: Choices, wanted: frozenset[str] = frozenset()) -> Cells:
    filled = np.array(waiting.in_parallel(lambda cells: are_filled(stripped(cells)), grid.columns))
    if not filled.any():
        raise DataError("it is empty.")
    whole = finder = _Finder(grid, filled, np.arange(len(grid.lines)), choices.header, wanted)
    sections = whole.sections()
    if span := choices.lines or (max(sections, key=lambda section: section.rows).lines if sections else None):
        inside = np.flatnonzero((grid.lines >= span[0]) & (grid.lines <= span[1]))
        if not filled[:, inside].any():
            raise DataError(f"lines {span[0]:,} to {span[1]:,} hold nothing.")
        finder = _Finder(grid, filled, inside, choices.header, wanted)
        finder.header = finder.header or whole.header
    return finder.cells(sections, {"lines": span}, choices.as_in_format_2)


def _header_in(rows: Sequence[Row], profile: Profile, wanted: frozenset[str]) -> tuple[list[int], int]:
    """Places among the top rows: the header's, and the first that may be data."""
    found, first = headers.find_header(rows, profile, wanted)
    filled = [place for place, row in enumerate(rows) if any(row)]
    end = bisect.bisect_right(filled, max(found, default=0))
    for top in range(max(0, end - len(found) - 2), end):
        for tool, places in itertools.product(_TOOLS, (filled[top:], range(filled[top], len(rows)))):
            if depth := tool.header_depth([rows[place] for place in places]):  # an empty line may be Orange's roles
                return list(places[:depth]), places[depth - 1] + 1
    return found, first


class _Finder:
    """Works on some `places` of the grid's rows."""

    def __init__(
        self, grid: CellGrid, filled: Array, places: Array, header: tuple[int, ...] | None, wanted: frozenset[str]
    ) -> None:
        self.grid = grid
        self.filled = filled
        self.counts = filled.sum(axis=0, dtype=np.int16)
        self.why = dict.fromkeys(
            np.setdiff1d(np.arange(len(grid.lines)), places, assume_unique=True).tolist(),
            "it is outside the table that was read",
        )
        some = places[self.counts[places] > 0]
        self.profile = Profile(grid.rows(some[np.linspace(0, len(some) - 1, min(len(some), 120)).astype(int)]))
        if header is None:
            found, first = _header_in(grid.rows(places[:_TOP]), self.profile, wanted)
            self.header = places[found].tolist()
            start = places[0] + first
        else:
            self.header = np.flatnonzero(np.isin(grid.lines, header)).tolist()
            start = max(self.header, default=-1) + 1
            if len(self.header) != len(header):
                raise DataError(f"it has no line {max(header):,} to take the columns' names from.")
        self.why |= dict.fromkeys(places[places < start].tolist(), "it is a title above the table")
        self.body = some[some >= start]
        self._drop_the_foot()

    def _drop_the_foot(self) -> None:
        end = len(self.body)
        rows = self.grid.rows(self.body[-_TOP:])
        gaps = np.flatnonzero(np.diff(self.body[-12:]) > 1)
        apart = self.body[-12:][gaps[0] + 1] if len(gaps) and len(self.body) > 12 else np.inf
        for row in reversed(rows[1:]):
            if not (why := self._why_not_a_last_row(row, end - 1, self.body[end - 1] >= apart)):
                break
            end -= 1
            self.why[int(self.body[end])] = why
        self.body = self.body[:end]

    def _why_not_a_last_row(self, row: Row, place: int, is_apart: bool) -> str | None:
        (values, words) = self.profile.count(row)
        count = sum(map(bool, row))
        usual = self.profile.usual_fill
        first = next(column for column, cell in enumerate(row) if cell)
        if values and (summary := _SUMMARY.fullmatch(row[first])):
            above = self.grid.columns[first].take(self.body[:place][-5000:])  # where "Average" may be a category
            if count < usual or not pc.any(pc.match_substring(above, summary[2], ignore_case=True)).as_py():
                return TOTAL
        if count < usual and values and self._holds_sums(row, place):
            return TOTAL
        is_sparse = count < usual and count <= max(1, usual / 2)
        is_wordy = words > 0 or (not values and count <= 2) or (is_apart and count <= 2)
        is_remark = (row[first].startswith("#") and not values) or (self.profile.is_naming(row) and not values)
        return NOTE if (is_sparse and is_wordy) or is_remark else None

    def _holds_sums(self, row: Row, place: int) -> bool:
        def number(text: str) -> float:
            digits = re.sub(r"[^\d.-]", "", text.replace(",", "." if re.search(r",\d\d?$", text) else ""))
            return float(digits) if re.fullmatch(r"-?\d+\.?\d*", digits) else 0

        column = next(column for column in reversed(self.profile.valued) if looks_like_a_value(row[column]))
        total = number(row[column])
        top = self.grid.columns[column].take(self.body[: min(place, 50)]).to_pylist()
        if total <= 1.5 * max(map(number, top)) or place < 3:
            return False
        above = list(map(number, self.grid.columns[column].take(self.body[:place]).to_pylist()))
        return abs(sum(above) - total) <= 1e-4 * total

    def sections(self) -> list[TableSection]:
        """Blocks, set apart by empty lines, that have a header of their own or another kind of first column."""
        blocks = np.split(self.body, np.flatnonzero(np.diff(self.body) > 1) + 1)
        blocks = [block for block in blocks if len(block) > 2] if len(blocks) <= _MOST_SECTIONS else []
        own = [self.grid.row(place) for place in self.header]
        runs: list[Array] = []
        for block in blocks:
            top = self.grid.rows(block[:3])
            is_named = any(
                self.profile.is_naming(row) and sum(map(bool, row)) > 1 and list(row) not in own for row in top
            )
            if not runs or is_named or not self._styles(runs[-1]) & self._styles(block):
                runs.append(block)
            else:
                runs[-1] = np.concatenate([runs[-1], block])
        lines = self.grid.lines
        return [
            TableSection((int(lines[run[0]]), int(lines[run[-1]])), len(run), next(filter(None, self.grid.row(run[0]))))
            for run in runs * (len(runs) > 1)
        ]

    def _styles(self, block: Array) -> set[str]:
        def style(row: Row) -> str:
            first = next(filter(None, row))
            return (
                "words" if not looks_like_a_value(first) else "date" if re.search(r".[-/]|[a-z]", first) else "number"
            )

        return set(map(style, self.grid.rows(block[:: max(1, len(block) // 20)])))

    def _faults(self, width: int, used: Array) -> dict[int, Skipped]:
        """Lines in the body that are not rows of the table."""
        grid = self.grid
        body = self.body
        faults = {}

        def skip(places: Array, judge: Any) -> None:
            for place, row in zip(places.tolist(), grid.rows(places), strict=True):
                if place not in faults and (why := judge(row, grid.widths[place])):
                    is_a_row = why != TOTAL and "header" not in why and not row[used[0]].startswith("#")
                    faults[place] = Skipped(int(grid.lines[place]), why, ([row[c] for c in used] if is_a_row else []))

        first = stripped(grid.columns[used[0]].take(body))
        for named in (grid.row(place) for place in self.header):
            again = body[np.asarray(pc.equal(first, named[used[0]]))] if named[used[0]] else body[:0]
            skip(again, lambda row, _, named=named: list(row) == named and "it repeats the header")
        skip(body[grid.widths[body] > width], lambda _, cells: f"it has {cells} cells, where the table has {width}")
        if len(used) > 2:
            alone = body[self.counts[body] == 1] if self.profile.usual_fill > 2 else body[:0]
            skip(
                alone,
                lambda row, _: (
                    not (looks_like_a_value(one := "".join(row)) or is_missing(one)) and "it has only one cell"
                ),
            )
        if self.profile.valued:
            wordy = np.flatnonzero(~ends_in_a_digit(first))
            sums = body[wordy[np.asarray(pc.match_substring_regex(first.take(wordy), rf"(?i)^(.* )?({_SUMS}):?$"))]]
            is_label = used[0] not in self.profile.valued
            skip(
                sums,
                lambda row, _: (
                    (
                        not is_label
                        or sum(map(bool, row)) < self.profile.usual_fill
                        or row[used[0]].lower().startswith("sub")
                    )
                    and TOTAL
                ),
            )
        skip(
            body[grid.widths[body] <= used[-1]],
            lambda row, cells: (
                (self.profile.count(row)[1] or row[used[0]].startswith("#"))
                and f"it has {cells} cells, where the table has {used[-1] + 1}"
            ),
        )
        return faults

    def cells(self, sections: list[TableSection], settled: dict[str, Any], as_in_format_2: bool) -> Cells:
        grid = self.grid
        if not len(self.body):
            raise DataError("it has no rows under its header.")
        header = [grid.row(place) for place in self.header]
        names, units = headers.names_from(header, len(grid.columns))
        variables = [] if as_in_format_2 else _variables_in(header, names)
        if variables:
            names = [variable.name for variable in variables]
            units = [""] * len(names)
        usual = int(np.bincount(grid.widths[self.body]).argmax())
        if self.header and grid.widths[self.header[-1]] == usual - 1 and self.filled[usual - 1, self.body].any():
            names, units = ["", *names[:-1]], ["", *units[:-1]]  # R leaves out the name of its column of row names
            variables = variables and [Variable(""), *variables[:-1]]
        width = max(usual, *(place + 1 for place, name in enumerate(names) if name), 0)
        sound = self.body[grid.widths[self.body] <= width]
        used = np.flatnonzero([bool(names[c]) or self.filled[c, sound].any() for c in range(width)])
        faults = self._faults(width, used)
        body = np.setdiff1d(self.body, list(faults), assume_unique=True)
        if not len(body):
            raise DataError(f"it has no rows that can be read: at line {(one := faults[min(faults)]).line}, {one.why}.")
        others = np.ones(len(grid.lines), bool)
        others[body] = others[self.header] = False
        skipped = [
            faults.get(place) or Skipped(int(grid.lines[place]), self.why[place] if self.counts[place] else EMPTY)
            for place in np.flatnonzero(others).tolist()
        ]
        is_unbroken = body[-1] - body[0] == len(body) - 1
        names = headers.told_apart([names[c] for c in used])
        columns = [
            grid.columns[c].slice(body[0], len(body)) if is_unbroken else grid.columns[c].take(body) for c in used
        ]
        variables = variables and [variables[c] for c in used]
        with_formulas = {name: cells for name, cells, c in zip(names, columns, used, strict=True) if c in grid.formulas}
        return Cells(
            names,
            [units[c] for c in used],
            surveys.with_ticks(columns, variables),
            grid.lines[body],
            skipped,
            grid.lines[body[grid.widths[body] <= used[-1]]],
            sections,
            grid.settled | settled | {"header": tuple(grid.lines[self.header].tolist())},
            list(grid.sheets),
            {name: grid.numeric[c][body] for name, c in zip(names, used.tolist(), strict=True) if grid.numeric},
            dict(zip(names, variables, strict=False)),
            tuple(sheet_marks.of_formulas(with_formulas)),
        )


def _variables_in(header: Sequence[Row], joined: Sequence[str]) -> list[Variable]:
    """Of a tool's own header, or else none. Each also goes by the name that the header's lines make when joined."""
    variables: list[Variable] = next(filter(None, (tool.variables_in(header) for tool in _TOOLS)), [])
    return [replace(one, other_names=(*one.other_names, name)) for one, name in zip(variables, joined, strict=False)]
