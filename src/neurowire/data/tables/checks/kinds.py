"""Findings about columns that are not read as they first look: lists, pairs, limits, codes and dates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurowire.data.choices import ColumnChoices
from neurowire.data.findings import Finding, for_column
from neurowire.data.tables.columns import lists, serials
from neurowire.data.tables.columns.column import TableColumn
from neurowire.wording import counted, shortened

_LOOKED_AT = 5000  # different cells


def of_a_column(column: TableColumn, asked: ColumnChoices, is_target: bool) -> Iterator[Finding]:
    """Of one that is used. `asked` is what the user has said of it."""
    if not column.count:
        return
    if column.limits is not None:
        yield from _of_limits(column, is_target)
    if column.swapped:
        yield _of_swapped_dates(column)
    if asked.kind or is_target:
        return
    if column.kind == "list":
        yield _of_a_list(column)
    elif column.kind == "pair":
        yield _read_as(column, "pair", "holds pairs, and each is read as two numbers", "category", "categories")
    elif column.kind == "date" and not serials.is_named_as_a_date(column.name) and column.are_written_as_numbers:
        words = f"is read as dates, which a spreadsheet has saved as its count of days: {column.describe()}"
        is_a_guess = not serials.is_named_as_a_moment(column.name)
        if is_a_guess:
            words = (
                f"is read as dates only because its numbers could be a spreadsheet’s count of days: {column.describe()}"
            )
            words += ". Check that they are not amounts"
        yield replace(_read_as(column, "dates", words, "number", "amounts"), is_handled=not is_a_guess)
    elif column.kind == "number" and not column.unit and serials.could_be_days(column.given, column.name):
        words = "is read as numbers, but could be dates that a spreadsheet has saved as its count of days"
        yield _read_as(column, "dates", words, "date", "dates")
    elif column.kind == "category" and len(column.labels) > 20 and column.are_written_as_numbers:
        yield _read_as(column, "codes", "holds codes, which are read as categories", "number", "amounts")


def _read_as(column: TableColumn, code: str, words: str, other_kind: str, other_words: str) -> Finding:
    name = column.name
    return Finding(
        code,
        name,
        f'"{name}" {words}.',
        {f"Read them as {other_words}": for_column(name, kind=other_kind)},
        f'--kind "{name}={other_kind}" reads them as {other_words}',
        is_handled=True,
        discreet=f'"{name}" {words.partition(":")[0]}.',
    )


def _of_a_list(column: TableColumn) -> Finding:
    name = column.name
    texts = column.labels[:_LOOKED_AT].to_pylist()
    if not lists.could_be_decimals(texts):
        words = f"lists {counted(len(column.ticks.options), 'option')}, and is read as a yes or no for each"
        finding = _read_as(column, "list", words, "category", "whole categories")
        if not any(" " in option for option in column.ticks.options.to_pylist()):
            return finding
        fixes = {**finding.fixes, "Learn from its words": for_column(name, kind="text", is_input=True)}
        option = f'{finding.option}, and --kind "{name}=text" --use "{name}" learns from its words'
        return replace(finding, fixes=fixes, option=option)
    example = next(text for text in texts if "," in text)
    first, _, second = example.partition(",")
    return Finding(
        "ambiguous",
        name,
        f'In "{name}", {example} may be the options {first} and {second}, or a number with a decimal comma.',
        {"They are ticked options": for_column(name, kind="list"), "They are numbers": for_column(name, kind="number")},
        f'--kind "{name}=list" or --kind "{name}=number"',
        blocks=True,
        discreet=f'"{name}" could be read in two ways.',
    )


def _of_limits(column: TableColumn, is_target: bool) -> Iterator[Finding]:
    name = column.name
    rows = np.flatnonzero(column.is_beyond("<") | column.is_beyond(">"))
    if not len(rows):
        return
    example = shortened(column.text(rows[0]), 20)
    count = counted(len(rows), "value")
    how = "Each is read as its limit" + ("." if is_target else ", and marked as lying beyond it.")
    yield Finding(
        "limits",
        name,
        f'"{name}" has {count} given only as a limit, such as "{example}". {how}',
        {"Read the column as categories": for_column(name, kind="category")},
        f'--replace "{name}:{example}=NUMBER" gives another number',
        is_handled=True,
        discreet=f'"{name}" has {count} given only as a limit. {how}',
    )


def _of_swapped_dates(column: TableColumn) -> Finding:
    name = column.name
    message = (
        f'In "{name}", a spreadsheet has swapped the day and the month of {counted(column.swapped, "date")}: it '
        "converted each one whose day is 12 or less, and left the others as text. They are swapped back."
    )
    fixes = {"Leave them as they are": for_column(name, exact=True)}
    return Finding("dates", name, message, fixes, f'--exact "{name}" leaves them', is_handled=True)
