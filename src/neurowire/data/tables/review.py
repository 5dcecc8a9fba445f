"""Settling every choice about a table: what to predict, from what, and how to split it. Each default says why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.data.choices import Choices, ColumnChoices
from neurowire.data.dataset import Array
from neurowire.data.findings import Finding, for_column, setting
from neurowire.data.preparation import MOST_CLASSES
from neurowire.data.splits import Split, split_rows
from neurowire.data.tables import checks, giveaways, identifiers, missing_codes
from neurowire.data.tables.columns import Column
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Readers, Table, find_name
from neurowire.data.tables.text import SEPARATORS
from neurowire.data.wording import counted

FEWEST_ROWS = 8
_ANSWERS = re.compile(r"target|label|class|outcome|diagnosis|result|response|y|survived|species")
_ORDER = (
    "unusable",
    "ambiguous",
    "leak",
    "repeated-subjects",
    "identifier",
    "duplicate-rows",
    "too-few-rows",
    "rare-class",
)


@dataclass(frozen=True, eq=False)
class Review:
    table: Table
    choices: Choices  # all settled
    findings: list[Finding]
    split: Split | None  # None with no target, or with one that cannot be used

    @property
    def blocker(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.blocks), None)

    def how_it_was_read(self) -> str:
        choices = self.choices
        said = [f"{counted(len(self.table), 'row')} of {counted(len(self.table.columns), 'column')}"]
        said += [f'sheet "{choices.sheet}"'] if choices.sheet else []
        said += [f"{choices.encoding} text with {SEPARATORS[choices.separator]}"] if choices.separator else []
        return ", ".join([*said, f"names on line {choices.header[-1]:,}" if choices.header else "no header"])

    def what_it_predicts(self) -> list[str]:
        kinds = {name: self.table.columns[name] for name in self.choices.targets}
        return [
            f'"{name}" as '
            + ("a number" if column.kind == "number" else f"one of {counted(len(column.tally[0]), 'class')}")
            for name, column in kinds.items()
        ]

    def how_it_is_split(self) -> str:
        sizes = [len(rows) for rows in self.split.parts.values()] if self.split else [0] * 3
        by = " and ".join(f'"{name}"' for name in (self.choices.group, self.choices.time) if name)
        return "{:,} rows train, {:,} validate and {:,} test".format(*sizes) + f", split by {by}" * bool(by) + "."

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.table),
            **{name: getattr(self.choices, name) for name in ("encoding", "separator", "sheet", "header")},
            "columns": [column.summary() | {"role": self.role(name)} for name, column in self.table.columns.items()],
            "skipped": [{"line": one.line, "why": one.why} for one in self.table.cells.skipped],
            "findings": [finding.summary() for finding in self.findings],
            "split": self.split and {name: len(rows) for name, rows in self.split.parts.items()},
        }

    def role(self, name: str) -> str:
        choices = self.choices
        return (
            "target"
            if name in choices.targets
            else "input"
            if choices.column(name).is_input
            else "group"
            if name == choices.group
            else "ignored"
        )


def with_a_target(readers: Readers, asked: Choices) -> Choices:
    """If none is chosen: one that is named as an answer, or else the last column that could be."""
    if asked.targets:
        return asked
    asked = _with_exact_names(asked, readers.cells.names)
    table, _ = readers.read(asked)
    usable = [
        name
        for name, column in table.columns.items()
        if column.kind in ("number", "category")
        and column.missing < 0.9 * len(table)
        and np.ptp(column.given)
        and name not in (asked.group, asked.time)
        and asked.column(name).is_input is None
        and not identifiers.is_identifier(column, False)
    ]
    named = [name for name in usable if _ANSWERS.fullmatch(words_of(name))]
    full = [name for name in usable if table.columns[name].missing < len(table) / 2]
    return asked.changed(targets=(named or full or usable or list(table.columns))[-1:])


def review(readers: Readers, asked: Choices) -> Review:
    asked = _with_exact_names(asked, readers.cells.names)
    with waiting.stage(0, 0.7):
        table, choices = _with_classes(readers, asked)
    findings = list(checks.of_the_layout(table.cells, asked))
    others = [column for column in table.columns.values() if column.name not in choices.targets]
    subject = identifiers.find_subject(column for column in others if column.name != choices.time)
    choices = choices.changed(**table.cells.settled, group=(subject or "") if asked.group is None else asked.group)
    findings += _of_subjects(table, choices, subject)
    labels = {
        column.name for column in others if identifiers.is_identifier(column, column.name == table.cells.names[0])
    }
    copies = count_copies(table, [name for name in table.columns if name not in labels])
    if choices.duplicates_together is None:
        alike = copies and count_copies(table, [one.name for one in others if one.name not in labels])
        choices = choices.changed(duplicates_together=0 < alike <= len(table) / 2)
    findings += _of_copies(copies, len(table), choices)

    split = None
    if choices.targets and not (refusals := list(_refusals(table, choices))):
        split = _split(table, choices)
        refusals = list(_of_the_split(table, choices, split))
    findings += refusals if choices.targets else []
    table, choices, coded = _with_codes(table, asked, choices, split)
    with waiting.stage(0.8, 1):
        choices, more = _choose_inputs(table, choices, [table.columns[one.name] for one in others], labels, split)
    findings += [*more, *coded]
    for name, column in table.columns.items():
        is_used = choices.column(name).is_input or name in (*choices.targets, choices.time)
        findings += checks.of_the_values(column, table, choices, is_used)
    if split and not choices.inputs:
        findings.append(_refusal("No column is left to predict from."))
    findings.sort(key=lambda one: (not one.blocks, _ORDER.index(one.code) if one.code in _ORDER else len(_ORDER)))
    return Review(table, choices, findings, split)


def _with_exact_names(asked: Choices, names: list[str]) -> Choices:
    columns: dict[str, ColumnChoices] = {}
    for name, column in asked.columns.items():
        before = columns.get(exact := find_name(name, names), ColumnChoices())
        columns[exact] = before.model_copy(update=column.model_dump(exclude_defaults=True))
    return asked.changed(
        columns=columns,
        targets=tuple(dict.fromkeys(find_name(name, names) for name in asked.targets)),
        group=asked.group and find_name(asked.group, names),
        time=asked.time and find_name(asked.time, names),
    )


def _with_classes(readers: Readers, asked: Choices) -> tuple[Table, Choices]:
    """Read with no codes for missing, and then with each target of a few whole numbers as classes."""
    bare = {name: column.model_copy(update={"missing_codes": None}) for name, column in asked.columns.items()}
    table, choices = readers.read(asked.changed(columns=bare))
    for target in (table.columns[name] for name in asked.targets):
        way = asked.column(target.name)
        codes = missing_codes.find(target)[0] if way.missing_codes is None else way.missing_codes
        choices = choices.with_column(target.name, missing_codes=codes)
        if not way.kind and target.without(codes).is_like_classes:
            absent = (*way.missing_labels, *(f"{code:g}" for code in codes))
            choices = choices.with_column(target.name, kind="category", missing_labels=absent)
    return readers.read(choices)


def _with_codes(
    table: Table, asked: Choices, choices: Choices, split: Split | None
) -> tuple[Table, Choices, list[Finding]]:
    """Whether a value that training has is a code is for the training rows alone to show."""
    columns, ways = dict(table.columns), dict(choices.columns)
    findings: list[Finding] = []
    for name, column in table.columns.items():
        plain, possible = missing_codes.find(column)
        if name not in choices.targets:
            if split and column.labels is None:
                own = replace(column, values=column.values[split.training])
                plain, possible = (
                    (*missing_codes.find(own)[0], *(code for code in plain if code not in own.values)),
                    (*plain, *possible),
                )
            codes = plain if (given := asked.column(name).missing_codes) is None else given
            columns[name], ways[name] = column.without(codes), ways[name].model_copy(update={"missing_codes": codes})
        findings += checks.of_missing_codes(columns[name], (*plain, *possible) if column.kind == "number" else ())
    return replace(table, columns=columns), choices.changed(columns=ways), findings


def _row_keys(table: Table, names: list[str]) -> Array:
    """A 64-bit hash of each row's values."""
    keys = np.zeros(len(table), np.uint64)
    for name in names:
        keys ^= np.where(np.isnan(values := table.columns[name].values), np.inf, values).view(np.uint64)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def count_copies(table: Table, names: list[str]) -> int:
    return int(np.count_nonzero(np.diff(np.sort(_row_keys(table, names))) == 0))


def groups_of(table: Table, choices: Choices) -> Array | None:
    """A number for each row, the same for those that must stay together."""
    if choices.group:
        values = table.columns[choices.group].values
        return np.where(np.isnan(values), np.nanmin(values, initial=0) - 1 - np.arange(len(values)), values)
    if not choices.duplicates_together or choices.time:
        return None
    first = table.cells.names[0]
    return _row_keys(
        table,
        [
            n
            for n, column in table.columns.items()
            if n not in choices.targets and not identifiers.is_identifier(column, n == first)
        ],
    )


def labelled_rows(table: Table, choices: Choices) -> Array:
    return np.flatnonzero(~np.any([np.isnan(table.columns[name].values) for name in choices.targets], axis=0))


def _split(table: Table, choices: Choices) -> Split:
    rows, groups = labelled_rows(table, choices), groups_of(table, choices)
    classes = [table.columns[name].values[rows] for name in choices.targets if table.columns[name].kind != "number"]
    return split_rows(
        len(rows),
        classes[0] if classes else None,
        choices.validation,
        choices.test,
        choices.split_seed,
        None if groups is None else groups[rows],
        table.columns[choices.time].values[rows] if choices.time else None,
    ).of(rows)


def _refusal(message: str, column: str | None = None, **more: object) -> Finding:
    return Finding("unusable", column, message, blocks=True, **more)  # type: ignore[arg-type]


def _refusals(table: Table, choices: Choices) -> Iterator[Finding]:
    for target in (table.columns[name] for name in choices.targets):
        name, count = target.name, len(target.tally[0])
        if target.kind in ("date", "text"):
            what = "dates" if target.kind == "date" else "free text"
            fixes = {"Read it as categories": for_column(name, kind="category")} if count <= MOST_CLASSES else {}
            yield _refusal(
                f'"{name}" is {what}. A network predicts numbers or categories.',
                name,
                fixes=fixes,
                option=f'--kind "{name}=category"' * bool(fixes),
            )
        elif count == 1 and target.missing:
            fixes = {'Read blanks as "no"': for_column(name, kind="category", instead={"": "no"})}
            yield _refusal(
                f'"{name}" has only one value, and blanks.', name, fixes=fixes, option=f'--replace "{name}:=no"'
            )
        elif count < 2:
            yield _refusal(
                f'"{name}" is {"the same in every row" if count else "empty"}, so there is nothing to learn.', name
            )
        elif target.kind == "category" and count > MOST_CLASSES:
            yield _refusal(f'"{name}" has {count:,} classes, and the limit is {MOST_CLASSES:,}.', name)
    if (rows := len(labelled_rows(table, choices))) < FEWEST_ROWS:
        yield _refusal(f"It has {counted(rows, 'row')} with an answer, and needs at least {FEWEST_ROWS}.")
    if choices.time and table.columns[choices.time].labels is not None:
        yield _refusal(
            f'"{choices.time}" is neither dates nor numbers, so it cannot put the rows in order of time.',
            choices.time,
            fixes={"Split at random": setting(time="")},
        )
    if choices.validation + choices.test >= 1:
        yield _refusal("The validation and test shares leave no rows to train on.")


def _of_the_split(table: Table, choices: Choices, split: Split) -> Iterator[Finding]:
    by = choices.group or choices.time
    if by and choices.test and not len(split.test):
        fixes = {"Split at random": setting(group="", time="")}
        yield _refusal(f'"{by}" has too few different values to hold any out for testing.', by, fixes=fixes)
    for target in (table.columns[name] for name in choices.targets):
        if not np.ptp(target.values[split.training]):
            yield _refusal(
                f'"{target.name}" is the same in every training row, so there is nothing to learn.', target.name
            )
        if target.kind == "category":
            yield from checks.of_the_classes(target, choices)
    labelled = sum(map(len, split.parts.values()))
    yield from checks.of_the_size(labelled, len(table) - labelled, choices)


def _of_subjects(table: Table, choices: Choices, subject: str | None) -> Iterator[Finding]:
    if name := choices.group or subject:
        column = table.columns[name]
        told = f'"{name}" has {counted(len(column.tally[0]), "subject")} in {counted(column.count, "row")}.'
        if choices.group:
            message = f"{told} Each one’s rows stay on one side of the split, so the test is of subjects never seen."
            fixes, option = {"Split row by row": setting(group="")}, '--group "" splits row by row'
        else:
            message = f"{told} With one subject on both sides of the split, the score will look better than it is."
            fixes, option = {"Keep each on one side": setting(group=name)}, f'--group "{name}"'
        yield Finding("repeated-subjects", name, message, fixes, option, bool(choices.group))


def _of_copies(copies: int, rows: int, choices: Choices) -> Iterator[Finding]:
    if copies:
        told = (
            f"{counted(copies, 'row')} "
            f"{'is an exact copy of another' if copies == 1 else 'are exact copies of others'}."
        )
        if by := choices.group or choices.time:
            yield Finding("duplicate-rows", None, f'{told} The split follows "{by}".', is_handled=True)
        elif choices.duplicates_together:
            fixes = {"Split them freely": setting(duplicates_together=False)}
            yield Finding(
                "duplicate-rows", None, f"{told} Copies stay on one side of the split.", fixes, is_handled=True
            )
        else:
            usual = " That is natural where columns have few values." * (copies > rows / 2)
            fixes = {"Keep copies on one side": setting(duplicates_together=True)}
            yield Finding("duplicate-rows", None, f"{told} Some will be on both sides of the split.{usual}", fixes)


def _choose_inputs(
    table: Table, choices: Choices, others: list[Column], labels: set[str], split: Split | None
) -> tuple[Choices, list[Finding]]:
    """Each column has at most one reason to be left out: (code, message, whether it is by default)."""
    rows = split.training if split else np.arange(len(table))
    reasons: dict[str, tuple[str, str, bool]] = {}
    for column in waiting.each(others):
        name, values = column.name, column.values[rows]
        absent = np.count_nonzero(np.isnan(values)) / len(values)
        if absent == 1:
            reasons[name] = (
                "mostly-missing",
                f'"{name}" is empty' + " in the training rows" * bool(column.count) + ".",
                True,
            )
        elif name in labels or name == choices.group:
            reasons[name] = (
                "identifier",
                f'"{name}" is an identifier. A network would memorise it, and learn nothing from it.',
                True,
            )
        elif column.kind == "text":
            reasons[name] = "free-text", f'"{name}" is free text, with too many different values to learn from.', True
        elif not absent and not np.ptp(values):
            reasons[name] = (
                "constant",
                f'"{name}" is the same in every {"training " * bool(np.ptp(column.given))}row, so it tells nothing.',
                True,
            )
        elif absent > 0.5:
            reasons[name] = (
                "mostly-missing",
                f'"{name}" is missing in {column.missing / len(table):.0%} of the rows.',
                False,
            )
    usable = [column for column in others if not reasons.get(column.name, (False,))[-1]]
    for target in choices.targets if split and len(usable) > 1 else ():
        for found in sorted(giveaways.find(usable, table.columns[target], rows), key=lambda found: found.is_plain):
            verb = "gives" if found.is_plain else "may give"
            message = f'"{found.column}" {verb} the answer away: {found.how}. Would you know it before the answer?'
            if not reasons.get(found.column, (False,))[-1]:
                reasons[found.column] = "leak", message, found.is_plain
    ways, findings = {}, []
    for name, way in choices.columns.items():
        code, message, is_out = reasons.get(name, ("", "", False))
        has_values = not (is_out and code == "mostly-missing")
        is_input = name not in choices.targets and has_values and (not is_out if way.is_input is None else way.is_input)
        ways[name] = way.model_copy(update={"is_input": is_input})
        if code and is_input:
            findings.append(
                Finding(code, name, message, {"Leave it out": for_column(name, is_input=False)}, f'--ignore "{name}"')
            )
        elif code:
            fixes = {"Use it anyway": for_column(name, is_input=True)} if has_values else {}
            findings.append(
                Finding(code, name, f"{message} It is left out.", fixes, f'--use "{name}" keeps it' * has_values, True)
            )
    return choices.changed(columns=ways), findings
