"""The data check's findings about the classes of a table's target."""

from collections.abc import Iterator
from dataclasses import replace

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, for_column
from neurowire.data.review import rare_classes
from neurowire.data.tables.answers import are_unnamed
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import is_missing
from neurowire.data.tables.table import Table
from neurowire.data.targets import unnamed_classes


def findings(column: TableColumn, table: Table, choices: Choices, answer_rows: Array, noun: str) -> Iterator[Finding]:
    """`answer_rows` has the row that holds each example's answer."""
    yield from _of_missing_codes(column, choices)
    unnamed = are_unnamed(column, table, choices)
    places, counts = replace(column, values=column.values[answer_rows]).tally
    is_named = ~unnamed[places.astype(int)]
    if unnamed.any():
        yield unnamed_classes.finding(column.name, int(unnamed.sum()), int(is_named.sum()))
    if is_named.sum() < 2:
        return
    labels = column.labels.take(places[is_named].astype(int)).to_pylist()
    names, finding = rare_classes(column.name, labels, counts[is_named], choices, noun)
    if finding and len(labels) - len(names) >= 2:
        aside = for_column(column.name, missing_labels=(*choices.column(column.name).missing_labels, *names))
        yield replace(finding, fixes={**finding.fixes, f"Set their {noun}s aside": aside})
    elif finding:
        yield finding


def _of_missing_codes(target: TableColumn, choices: Choices) -> Iterator[Finding]:
    labels = target.labels.to_pylist()
    for label in labels if len(labels) > 2 else ():
        if is_missing(label) or (label == "9" and all(other in "0123459" for other in labels)):
            fix = for_column(target.name, missing_labels=(*choices.column(target.name).missing_labels, label))
            message = f'In "{target.name}", "{label}" is a class to predict, and may stand for missing.'
            option = f'--replace "{target.name}:{label}="'
            yield Finding("missing-code", target.name, message, {"Set those rows aside": fix}, option)
