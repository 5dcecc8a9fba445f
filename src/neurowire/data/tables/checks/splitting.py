"""Settling how a table is split: by subject, by time, or with its copies together. Each default says why."""

from collections.abc import Iterator

from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, setting
from neurowire.data.tables import grouping
from neurowire.data.tables.checks.copies import of_copies
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.dependence import drift, near_copies
from neurowire.data.tables.table import Table
from neurowire.wording import counted


def settled(
    table: Table, asked: Choices, choices: Choices, others: list[TableColumn], labels: set[str]
) -> tuple[Choices, list[Finding], list[str]]:
    """`labels` are the columns that name each row. It also gives those that name its subject."""
    ids = grouping.find_subjects(table, choices, others, labels)
    subject = ids[-1] if ids else ""
    group = (subject or choices.group or "") if asked.group is None else asked.group
    choices = choices.changed(group=group, subject=subject)
    copies = grouping.count_copies(table, [name for name in table.columns if name not in labels])
    if choices.duplicates_together is None:
        are_near = not (group or subject) and bool(others) and grouping.has_near_copies(table, choices)
        together = are_near or grouping.has_true_copies(table, choices, labels, copies)
        choices = choices.changed(duplicates_together=together, near_copies=are_near)
    findings = [*_of_subjects(table, choices), *_of_near_copies(table, choices)]

    if choices.time and asked.time is None:  # it was found to be series that are too short to forecast
        choices = choices.changed(group=asked.group or "", subject="", in_order=False)
        return choices, [_of_short_series(choices.time), *of_copies(table, choices, copies, labels)], []

    are_runs_explained = group or subject or choices.near_copies or copies > len(table) / 4
    may_guess = asked.time is None and others and choices.targets and not are_runs_explained
    timeline = drift.find(others, [table.columns[name] for name in choices.targets]) if may_guess else None
    if timeline:
        choices = choices.changed(time=timeline.column, in_order=timeline.column is None)
        findings.append(_of_drift(timeline.column))
    else:
        choices = choices.changed(time=choices.time or "", in_order=False)
    return choices, [*findings, *of_copies(table, choices, copies, labels)], ids


def _of_short_series(column: str | None) -> Finding:
    message = (
        f'The rows follow "{column}" in even steps, but there are too few steps to forecast from. The earliest rows '
        "train, and the latest are held out."
    )
    return _of_time_order(column, message)


def _of_drift(column: str | None) -> Finding:
    along = f'with "{column}"' if column else "from each row to the next"
    message = (
        f"The answer and the inputs drift {along}, so a random split would look better than it is. "
        f"The {'earliest' if column else 'first'} rows train, and the {'latest' if column else 'last'} are held out."
    )
    return _of_time_order(column, message)


def _of_time_order(column: str | None, message: str) -> Finding:
    fixes = {"Split at random": setting(time="")}
    return Finding("time-order", column, message, fixes, '--time "" splits at random', is_handled=True)


def _of_near_copies(table: Table, choices: Choices) -> Iterator[Finding]:
    is_used = choices.near_copies and choices.duplicates_together and not (choices.group or choices.time)
    if is_used and (groups := near_copies.groups_in(grouping.describing(table, choices))) is not None:
        message = (
            f"The rows fall into {counted(len(set(groups.tolist())), 'set')} of near copies, as if each were of one "
            "subject. Each set stays on one side of the split."
        )
        fixes = {"Split them freely": setting(duplicates_together=False)}
        yield Finding("repeated-subjects", None, message, fixes, is_handled=True)


def _of_subjects(table: Table, choices: Choices) -> Iterator[Finding]:
    if name := choices.group or choices.subject:
        column = table.columns[name]
        told = f'"{name}" has {counted(len(column.tally[0]), "subject")} in {counted(column.count, "row")}.'
        if choices.group:
            message = f"{told} Each one’s rows stay on one side of the split, so the test is of subjects never seen."
            fixes = {"Split row by row": setting(group="")}
            option = '--group "" splits row by row'
        else:
            message = f"{told} With one subject on both sides of the split, the score will look better than it is."
            fixes = {"Keep each on one side": setting(group=name)}
            option = f'--group "{name}"'
        yield Finding("repeated-subjects", name, message, fixes, option, bool(choices.group))
