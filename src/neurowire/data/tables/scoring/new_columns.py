"""A new file's columns, read by the record of how the training file's were.

Each cell is read on its own. Whatever is decided for the file as a whole is said in a remark, or asked.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices, ColumnChoices, plain
from neurowire.data.features import Number
from neurowire.data.findings import Unsettled
from neurowire.data.tables.checks import reading
from neurowire.data.tables.columns import categories, dates, lists, numbers, serials
from neurowire.data.tables.columns.column import (
    TableColumn,
    Wanted,
    are_among,
    put_in_numbers,
    trimmed,
    with_labels_put_in,
    without_limits,
)
from neurowire.data.tables.files import joining
from neurowire.data.tables.files.layout import EMPTY, Cells
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.scoring import conventions, new_units
from neurowire.data.tables.scoring.conventions import Evidence
from neurowire.data.tables.scoring.notes import Trouble
from neurowire.data.tables.spellings import MISSING_ANYWHERE, MISSING_NUMBER, looks_like_a_value
from neurowire.data.tables.table import Table
from neurowire.errors import DataError
from neurowire.wording import counted, listed, shortened

_WORDS = {True: "the day first", False: "the month first", ".": "a decimal point", ",": "a decimal comma"}
_OPTIONS = {True: "--day-first", False: "--month-first", ".": "--decimal .", ",": "--decimal ,"}
_OTHER_WAY: dict[Any, Any] = {True: False, False: True, ".": ",", ",": "."}
_MOST_LINES = 5  # that are remarked on one by one


@dataclass(frozen=True, eq=False)
class NewTable:
    table: Table  # whose columns have the names that they had in training
    troubles: Mapping[str, list[Trouble]]  # that were met in reading each column
    remarks: list[str]


@dataclass(eq=False)
class _Measures:
    """A column of numbers or of dates, which can be read in two ways."""

    name: str
    wanted: Wanted
    choices: ColumnChoices
    texts: Texts
    numeric: Array  # which cells came as numbers
    as_in_format_2: bool
    limits: Array | None = None
    _readings: dict[Any, numbers.Amounts] = field(default_factory=dict)

    @property
    def is_dates(self) -> bool:
        return self.wanted.kind == "date"

    @property
    def trained(self) -> Any:
        return self.choices.day_first if self.is_dates else self.choices.decimal

    @property
    def ways(self) -> tuple[Any, Any]:
        return (True, False) if self.is_dates else (".", ",")

    def read(self, way: Any) -> numbers.Amounts:
        if way not in self._readings:
            self._readings[way] = self._dates(way) if self.is_dates else self._numbers(way)
        return self._readings[way]

    def _numbers(self, decimal: str) -> numbers.Amounts:
        texts = self.texts
        if decimal == "," and self.numeric.any():
            texts = pc.if_else(self.numeric, pc.replace_substring(texts, ".", ","), texts)
        return numbers.read_amounts(texts, decimal).with_hours(texts)

    def _dates(self, day_first: bool) -> numbers.Amounts:
        is_given = np.asarray(pc.binary_length(self.texts)) > 0
        days = np.full(len(self.texts), np.nan)
        latest_year = self.choices.latest_year or dates.LATEST_YEAR
        days[is_given] = dates.read_dates(self.texts.filter(is_given), day_first, latest_year, self.as_in_format_2)
        days[dates.are_placeholders(self.texts)] = np.nan
        unread = np.flatnonzero(is_given & np.isnan(days))
        counted_days = serials.from_serials(
            numbers.read_amounts(self.texts.take(unread), self.choices.decimal or ".").values
        )
        if self.wanted.measure:
            counted_days[self.wanted.measure.is_unusual(counted_days)] = np.nan  # it may be any number
        days[unread] = counted_days
        return numbers.Amounts(days, np.zeros(len(days), int), [""], np.zeros(len(days), bool))

    @property
    def may_depart(self) -> bool:
        """A quick test, which most columns fail: whether any cell could be in another way than the trained one."""
        if self.is_dates:
            return dates.may_have_either_order(self.texts)
        patterns = {".": r",|\.\d+\.", ",": r"\.|,\d+,", None: "[.,]"}
        return bool(pc.any(pc.match_substring_regex(self.texts.filter(~self.numeric), patterns[self.trained])).as_py())

    def evidence(self) -> Evidence[Any]:
        first, second = (np.where(self.read(way).misfits, np.nan, self.read(way).values) for way in self.ways)
        only_first = ~np.isnan(first) & np.isnan(second)
        only_second = np.isnan(first) & ~np.isnan(second)
        return Evidence(dict(zip(self.ways, (only_first, only_second), strict=True)), np.abs(first - second) > 0)

    def in_the_other_order(self, strays: Array) -> list[Trouble]:
        """Of dates that could not be read, those that could have been with the day and the month swapped."""
        is_stray = np.isin(np.arange(len(self.texts)), strays)
        return [
            Trouble(is_stray & rows, f"has {_WORDS[way]}, which is not how the file is read, and was taken as missing")
            for way, rows in self.evidence().only.items()
        ]

    def example(self, rows: Array) -> str:
        return str(self.texts[int(rows.argmax())].as_py())


def read_like_training(cells: Cells, wanted: Mapping[str, Wanted], trained: Choices, asked: Choices) -> NewTable:
    if blocker := next((one for one in reading.of_the_layout(cells, asked) if one.blocks), None):
        raise Unsettled(blocker)
    places = _matched(list(wanted), cells, trained)
    factors = _factors(asked, wanted)
    columns: dict[str, TableColumn] = {}
    measures: dict[str, _Measures] = {}
    remarks = _of_the_file(cells, trained, asked)
    for name, place in waiting.each(list(places.items())):
        if wanted[name].kind in ("number", "date"):
            numeric = cells.numeric.get(cells.names[place], np.zeros(len(cells.lines), bool))
            measures[name] = _measures(name, wanted[name], trained, trimmed(cells.columns[place]), numeric, remarks)
        elif wanted[name].kind in ("list", "pair"):
            columns[name] = _with_parts(name, cells.columns[place], wanted[name], trained.column(name))
        elif wanted[name].is_an_id or wanted[name].kind == "text":
            columns[name] = _ids(name, cells.columns[place])
        else:
            columns[name] = _categories(name, cells.columns[place], wanted[name].labels, trained.column(name))

    readings = _readings(list(measures.values()), cells, trained, asked, remarks)
    troubles: dict[str, list[Trouble]] = {}
    for name, one in waiting.each(list(measures.items())):
        amounts = readings[name]
        values = amounts.values.copy()
        strays = put_in_numbers(values, one.texts, one.choices)
        values[np.isin(values, one.choices.missing_codes or ())] = np.nan
        if one.wanted.measure:
            _require_readable(TableColumn(name, one.wanted.kind, values, cells.columns[places[name]], strays=strays))
        if one.is_dates and len(strays) and one.may_depart:
            troubles[name] = one.in_the_other_order(strays)
        if not one.is_dates:
            heading = cells.units[places[name]]
            amounts = replace(amounts, values=values)
            measure = one.wanted.measure if isinstance(one.wanted.measure, Number) else None
            converted = new_units.as_trained(amounts, heading, measure, factors.get(name))
            values = converted.values
            troubles[name] = converted.troubles
            remarks += converted.remarks
        columns[name] = TableColumn(
            name, one.wanted.kind, values, cells.columns[places[name]], strays=strays, limits=one.limits
        )
    return NewTable(Table(cells, columns), troubles, remarks)


def _measures(
    name: str, wanted: Wanted, trained: Choices, texts: Texts, numeric: Array, remarks: list[str]
) -> _Measures:
    way = trained.column(name)
    is_old = trained.as_in_format_2
    marks = None
    if wanted.kind == "number":
        is_plain = pc.match_substring_regex(texts, r"^$|^[-\d].*[^+]$|^\d$")
        texts, marks = without_limits(texts, ~np.asarray(is_plain), way, is_old)
    elif not (is_old or way.exact) and (swapped := dates.half_swapped(texts, way.half_swapped)) is not None:
        texts = dates.swapped_back(texts, swapped)
        remarks.append(
            f'In "{name}", a spreadsheet had swapped the day and the month of some dates. They are put back.'
        )
    elif way.half_swapped:
        remarks.append(f'"{name}" is read as it is written, though the training file had swapped days and months.')
    return _Measures(name, wanted, way, texts, numeric, is_old, marks)


def _with_parts(name: str, cells: Texts, wanted: Wanted, choices: ColumnChoices) -> TableColumn:
    whole = _categories(name, cells, (), choices.model_copy(update={"exact": True}))
    if wanted.kind == "list":
        labels = lists.with_known_options_apart(whole.labels, wanted.separators, wanted.labels)
        return replace(whole, labels=labels).as_a_list(wanted.separators)
    column = whole.as_pairs()
    _require_readable(column)
    return column.without(choices.missing_codes or ())


def _require_readable(column: TableColumn) -> None:
    if len(column.strays) >= max(new_units.FEWEST, 4 * column.count):
        example = shortened(column.text(column.strays[0]), 40)
        raise DataError(
            f'most of "{column.name}" cannot be read as {column.kind}s, such as "{example}". '
            "Mend those cells, or empty them to score without them."
        )


def _matched(needed: list[str], cells: Cells, trained: Choices) -> dict[str, int]:
    """The place in the table of each column that is needed."""
    own = {plain(name): place for place, name in enumerate(cells.names)}
    if cells.settled.get("header") == ():  # by position, which is safe only where training went by position too
        everything = list(trained.columns) or needed
        layouts = everything, [name for name in everything if name not in trained.targets], needed
        layout = next((names for names in layouts if len(names) == len(own)), None)
        if trained.header or not layout:
            raise DataError(
                f"it has no header to name its {counted(len(own), 'column')}. It needs {listed(needed, 40)}."
            )
        own = {plain(name): place for place, name in enumerate(layout)}
    if absent := [name for name in needed if plain(name) not in own]:
        raise DataError(
            f"it has no column {listed(absent, 40)}, which this network needs. "
            f"Its columns are: {listed(cells.names, 40)}."
        )
    extra = own.keys() - set(map(plain, trained.columns))
    if twice := [name for name in needed if plain(f"{name} (2)") in extra]:
        raise DataError(f"it has two columns called {listed(twice)}. Rename the one that is not to be used.")
    return {name: own[plain(name)] for name in needed}


def _factors(asked: Choices, wanted: Mapping[str, Wanted]) -> dict[str, float]:
    """What the user has said to multiply some columns by."""
    names = {plain(name): name for name, one in wanted.items() if isinstance(one.measure, Number)}
    given = {name: way.factor for name, way in asked.columns.items() if way.factor is not None}
    if unknown := [name for name in given if plain(name) not in names]:
        raise DataError(
            f"{listed(unknown)} is not one of this network’s columns of numbers: {listed([*names.values()], 40)}."
        )
    return {names[plain(name)]: factor for name, factor in given.items()}


def _categories(name: str, cells: Texts, known: Sequence[str], choices: ColumnChoices) -> TableColumn:
    """A category that the network knows is never taken for missing, whatever it looks like."""
    is_exact = bool(choices.exact)
    encoded = pc.dictionary_encode(with_labels_put_in(trimmed(cells), choices))
    spellings = encoded.dictionary
    are_values = bool(known) and all(map(looks_like_a_value, known))
    is_missing = are_among(spellings, MISSING_NUMBER if are_values else MISSING_ANYWHERE)
    is_missing = is_missing | (
        categories.places_among(spellings, choices.missing_labels, is_exact) < len(choices.missing_labels)
    )
    is_missing &= categories.places_among(spellings, known, is_exact) == len(known)
    spellings_kept = spellings.filter(~is_missing)
    keys = np.asarray(pc.dictionary_encode(categories.label_keys(spellings_kept, is_exact)).indices)
    places = np.full(len(spellings), np.nan)
    places[~is_missing] = keys
    labels = spellings_kept.take(np.unique(keys, return_index=True)[1])
    return TableColumn(name, "category", places[np.asarray(encoded.indices)], cells, labels=labels, is_exact=is_exact)


def _ids(name: str, cells: Texts) -> TableColumn:
    texts = trimmed(cells)
    encoded = pc.dictionary_encode(texts)
    values = np.where(pc.equal(texts, ""), np.nan, np.asarray(encoded.indices))
    return TableColumn(name, "category", values, cells, labels=encoded.dictionary, is_exact=True)


def _of_the_file(cells: Cells, trained: Choices, asked: Choices) -> list[str]:
    dropped = [one for one in cells.skipped if one.why != EMPTY and not one.cells]
    remarks = [f"Line {one.line:,} is left out: {one.why}." for one in dropped[:_MOST_LINES]]
    if len(dropped) > _MOST_LINES:
        remarks.append(f"So are {counted(len(dropped) - _MOST_LINES, 'more line')}.")
    joins = (one for one in cells.findings if one.code == joining.CODE)
    remarks += [f"{one.message} {one.option} scores each row as it is." for one in joins]
    encoding = cells.settled.get("encoding", "utf-8")
    if not encoding.startswith("utf") and encoding != trained.encoding and not asked.encoding:
        remarks.append(f"It is read as {encoding} text.")
    return remarks


def _readings(
    columns: list[_Measures], cells: Cells, trained: Choices, asked: Choices, remarks: list[str]
) -> dict[str, numbers.Amounts]:
    """Each column, read in the way that is settled for it. What needs saying about that is added to `remarks`."""
    alike: defaultdict[tuple[bool, Any], list[_Measures]] = defaultdict(list)
    for column in columns:
        alike[column.is_dates, column.trained].append(column)
    readings: dict[str, numbers.Amounts] = {}
    remarked: defaultdict[str, list[str]] = defaultdict(list)  # the columns that each remark is about
    for (are_dates, trained_way), group in alike.items():
        given: Any = asked.day_first if are_dates else asked.decimal
        if given is not None or not any(column.may_depart for column in group):
            way = next(way for way in (given, trained_way, group[0].ways[0]) if way is not None)
            readings |= {column.name: column.read(way) for column in waiting.each(group)}
            continue
        evidence = {column.name: column.evidence() for column in waiting.each(group)}
        whole = Evidence.pooled(evidence.values())
        for column in group:
            own = evidence[column.name]
            hint = _hint(column, own, cells, trained)
            way = conventions.settled(own, whole, trained_way, hint)
            if way is None and own.either.any():
                way = _answer(column, own, asked)
            elif remark := _remark(column, own, whole, way):
                remarked[remark].append(column.name)
            readings[column.name] = _read(column, way)
    for remark, names in remarked.items():
        remarks.append(f"{listed(names, 4)} {'is' if len(names) == 1 else 'are'} {remark}")
    return readings


def _hint(column: _Measures, own: Evidence[Any], cells: Cells, trained: Choices) -> Any:
    """What the file's form suggests, where that is not the training file's form."""
    if not own.either.any():
        return None
    example = column.example(own.either)
    separator = cells.settled.get("separator")
    if column.is_dates:
        return True if "." in example[:3] else None  # nobody writes month.day.year
    if column.trained and (separator == trained.separator or not separator):
        return None
    if separator == ";":
        return "," if column.trained and "," in example else None
    return "." if separator in (",", None) or "." in example else None


def _answer(column: _Measures, own: Evidence[Any], asked: Choices) -> Any:
    answer = asked.usual_day_first if column.is_dates else asked.usual_decimal
    if answer is None:
        raise Unsettled(reading.in_doubt(column.name, column.wanted.kind, column.example(own.either)))
    return answer


def _remark(column: _Measures, own: Evidence[Any], whole: Evidence[Any], way: Any) -> str:
    if way is None:
        return ""
    read_with = f"read with {_WORDS[way]}"
    if column.trained not in (None, way) and (own.rows or own.either.any()):
        return f"{read_with}, as this file shows. The training file had {_WORDS[column.trained]}."
    if not own.either.any():
        return ""
    if column.trained is None and whole.rows:
        return f"{read_with}, as this file shows."
    other = _OTHER_WAY[way]
    if whole.rows_for(other) and not whole.rows_for(way):
        return f"{read_with}, as in training, though one row has {_WORDS[other]}. {_OPTIONS[other]} overrules that."
    return ""


def _read(column: _Measures, way: Any) -> numbers.Amounts:
    """A cell that can only be read as in training is read so. If training showed no way, either will do."""
    way = column.ways[0] if way is None else way
    if way == column.trained:
        return column.read(way)
    return column.read(way).or_else(column.read(_OTHER_WAY[way]))
