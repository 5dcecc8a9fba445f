"""Settling every choice about a table: what to predict, from what, and how to split it. Each default says why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.findings import Finding, for_column, refusal, setting
from neurowire.data.kinds import TABLE_KINDS, TextRows
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.preparation import Preparation
from neurowire.data.review import FEWEST, Review, of_the_size
from neurowire.data.splits import Split, split_rows
from neurowire.data.tables import identifiers, pixels, sequences, series_choices
from neurowire.data.tables.answers import are_unnamed
from neurowire.data.tables.arranging import Arranged
from neurowire.data.tables.checks import classes, inputs, kinds, missing_codes, reading, splitting, time_to_event
from neurowire.data.tables.checks.targets import with_classes, with_exact_names
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn, trimmed
from neurowire.data.tables.files.text import SEPARATORS
from neurowire.data.tables.grouping import labelled_rows
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.table import Readers, Table
from neurowire.data.targets.classes import MOST_CLASSES
from neurowire.errors import DataError
from neurowire.wording import counted, listed

_MOST_TESTS = 20  # of a column's spellings, so that none passes by chance
_COLUMNS_OF_VERSE = 3  # prose with a comma or two in every line passes for a table
_UNPREDICTABLE = {"date": "dates", "text": "free text", "list": "lists of options", "pair": "pairs of numbers"}
_ORDER = (
    "unusable",
    "ambiguous",
    "sideways",
    "side-by-side",
    "split-subjects",
    "sequences",
    "pictures",
    "follow-up",
    "leak",
    "repeated-subjects",
    "time-order",
    "identifier",
    "duplicate-rows",
    "too-few-rows",
    "rare-class",
)


@dataclass(frozen=True, eq=False)
class TableReview(Review):
    table: Table

    @property
    def noun(self) -> str:
        return kind_of(self.choices).noun

    @property
    def digest(self) -> str:
        return self.table.digest(self.choices.used)

    @property
    def declares_its_targets(self) -> bool:
        """Whether the file itself says that they are what to predict."""
        declared = {name for name, variable in self.table.cells.variables.items() if variable.role == "target"}
        return declared == set(self.choices.targets)

    def examples(self) -> tuple[Dataset, Preparation]:
        assert self.split
        preparation = kind_of(self.choices).of_a_table(self.table, self.choices, self.split.training)
        return preparation.dataset(self.table, self.choices, self.split), preparation

    def how_it_was_read(self) -> str:
        choices = self.choices
        said = [f"{counted(len(self.table), 'row')} of {counted(len(self.table.columns), 'column')}"]
        said += [f'sheet "{choices.sheet}"'] if choices.sheet else []
        said += [f"{choices.encoding} text with {SEPARATORS[choices.separator]}"] if choices.separator else []
        if self.table.cells.format:
            return f"{said[0]}, {self.table.cells.format} file"
        if choices.sideways:
            return ", ".join([*said, "names down the side"])
        if self.table.cells.variables and choices.header:
            return ", ".join([*said, f"names on line {choices.header[0]:,}"])
        return ", ".join([*said, f"names on line {choices.header[-1]:,}" if choices.header else "no header"])

    def what_it_predicts(self) -> list[str]:
        if self.choices.duration:
            return [time_to_event.what_it_predicts(self.table, self.choices)]
        answers = {name: self._answer_words(self.table.columns[name]) for name in self.choices.targets}
        if len(answers) > 2 and set(answers.values()) == {"a number"}:
            return [f"the numbers {listed(list(answers))}"]
        return [f'"{name}" as {words}' for name, words in answers.items()]

    def _answer_words(self, target: TableColumn) -> str:
        if target.kind == "number":
            return "a number"
        unnamed = int(are_unnamed(target, self.table, self.choices).sum()) if target.kind == "category" else 0
        return f"one of {counted(len(target.tally[0]) - max(0, unnamed - 1), 'class')}"

    @property
    def _split_by(self) -> str:
        choices = self.choices
        names = [choices.group] if reading_of(choices).groups_are_examples else [choices.group, choices.time]
        if reading_of(choices).targets_are_inputs:
            names = [choices.time]
        by = " and ".join(f'"{name}"' for name in names if name)
        if choices.in_order:
            return ", split in the order of the rows"
        return f", split by {by}" if by else ""

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.table),
            **{name: getattr(self.choices, name) for name in ("encoding", "separator", "sheet", "header")},
            "columns": [column.summary() | {"role": self.role(name)} for name, column in self.table.columns.items()],
            "skipped": [{"line": one.line, "why": one.why} for one in self.table.cells.skipped],
            "read_as": self.choices.read_as,
        } | super().summary()

    @property
    def listed_columns(self) -> dict[str, TableColumn]:
        """Those that are worth a line each."""
        if not reading_of(self.choices).inputs_are_pixels:
            return self.table.columns
        return {name: column for name, column in self.table.columns.items() if self.role(name) != "input"}

    def role(self, name: str) -> str:
        choices = self.choices
        if name in choices.targets:
            return "target"
        if name == choices.duration:
            return "duration"
        if choices.column(name).is_input:
            return "input"
        if name in choices.group_columns:
            return "group"
        return "time" if name in (choices.time, choices.clock and choices.clock.column) else "ignored"


def kind_of(choices: Choices) -> type[FromTables]:
    return TextRows if choices.texts else TABLE_KINDS[choices.read_as or "rows"]


def review(readers: Readers, asked: Choices) -> TableReview:
    asked = time_to_event.as_asked(with_exact_names(asked, readers.cells.names))
    if reading_of(asked).targets_are_inputs:
        for name in asked.targets:
            asked = asked.with_column(name, kind=asked.column(name).kind or "number")
    with waiting.stage(0, 0.7):
        table, choices = with_classes(readers, asked)
    if as_counts := series_choices.as_counts(table, asked):
        return review(readers, as_counts)
    choices, findings = _with_a_shape(table, asked, choices.changed(**table.cells.settled))
    findings += reading.of_the_layout(table.cells, asked)
    choices, of_the_event = time_to_event.settled(table, choices)
    findings += of_the_event
    others = [column for column in table.columns.values() if column.name not in choices.answer_columns]
    labels = {
        column.name for column in others if identifiers.is_identifier(column, column.name == table.cells.names[0])
    }
    way = reading_of(choices)
    if not way.rows_are_steps:
        choices, more, ids = splitting.settled(table, asked, choices, [] if way.inputs_are_pixels else others, labels)
        labels.update(ids)
        findings += more
    split = training = None
    is_refused = any(one.blocks and one.code == "unusable" for one in findings)
    if choices.targets and not is_refused:
        refusals = list(_refusals(table, choices))
        if not refusals:
            arranged = kind_of(choices).arranged(table, choices)
            split = _split(table, choices, arranged)
            training = arranged.rows_of(split.training)
            refusals = list(_of_the_split(table, choices, split, arranged))
        findings += refusals
    findings = [one for one in findings if split or one.code != "sequences" or not one.is_handled]
    if not way.inputs_are_pixels:
        if training is not None:
            table, choices = _with_telling_spellings(readers, table, choices, training)
        table, choices, coded = _with_codes(table, asked, choices, training)
        with waiting.stage(0.8, 1):
            choices, more = inputs.choose(table, choices, labels, training)
        findings += [*more, *coded]
        if asked.pretrained and not choices.texts:
            message = "It is not pictures, and uses no free text. A pretrained model reads only those."
            findings.append(refusal(message, fixes={"Do without it": setting(pretrained=False)}))
    for target in (table.columns[name] for name in choices.targets) if split and not choices.duration else ():
        if target.kind == "category":  # only now is it known which column names the subjects
            findings += classes.findings(target, table, choices, arranged.answer_rows, kind_of(choices).noun)
    for name, column in table.columns.items():
        is_used = choices.column(name).is_input or name in (*choices.answer_columns, choices.time)
        findings += reading.of_the_values(column, table, choices, is_used)
        findings += kinds.of_a_column(column, asked.column(name), name in choices.targets) if is_used else ()
        if column.swapped:
            choices = choices.with_column(name, half_swapped=True)
    if split and not sequences.sources(choices):
        findings.append(refusal("No column is left to predict from."))
    findings.sort(key=lambda one: (not one.blocks, _ORDER.index(one.code) if one.code in _ORDER else len(_ORDER)))
    pa.default_memory_pool().release_unused()
    return TableReview(choices, findings, split, table)


def _with_a_shape(table: Table, asked: Choices, choices: Choices) -> tuple[Choices, list[Finding]]:
    label = choices.targets or [pixels.label_column(table)]
    names = [name for name in table.columns if name not in label and asked.column(name).is_input is not False]
    if asked.read_as == "pictures" and not pixels.side_of(len(names)):
        raise DataError(f"its {counted(len(names), 'column')} of inputs cannot be the pixels of a square picture.")
    if asked.read_as == "pictures" or pixels.are_pixels(table, names):
        words = "Its columns look like the pixels of {0} × {0} pictures".format(pixels.side_of(len(names)))
        if asked.read_as == "rows":
            return choices.changed(pixel_range=None), [
                Finding(
                    "pictures",
                    None,
                    f"{words}.",
                    {"Read them as pictures": setting(read_as="pictures")},
                    "--as pictures",
                )
            ]
        ways = {name: way.model_copy(update={"is_input": name in names}) for name, way in choices.columns.items()}
        span = asked.pixel_range or pixels.range_of(pixels.numbers(table, names, slice(2000)))
        fixes = {"Read them as a table": lambda asked: Choices(**asked.layout, targets=asked.targets, read_as="rows")}
        return choices.changed(read_as="pictures", columns=ways, pixel_range=span), [
            Finding("pictures", None, f"{words}, and are read so.", fixes, "--as rows", True)
        ]
    if asked.size:
        raise DataError("it is not pictures, which --size is for.")
    if not choices.targets:
        return choices.changed(read_as="rows"), []
    return series_choices.settled(table, asked, choices)


def _with_telling_spellings(readers: Readers, table: Table, choices: Choices, training: Array) -> tuple[Table, Choices]:
    """Spellings such as "a" and "A" are different codes, if their training rows differ in their answers."""
    telling = [
        column.name
        for column in table.columns.values()
        if choices.column(column.name).exact is None
        and not choices.as_in_format_2
        and column.name not in (*choices.targets, *choices.group_columns)
        and any(_spelling_matters(column, table.columns[target], training) for target in choices.targets)
    ]
    for name in telling:
        choices = choices.with_column(name, exact=True)
    if not telling:
        return table, choices
    again = readers.read(choices)[0]
    return replace(table, columns=table.columns | {name: again.columns[name] for name in telling}), choices


def _spelling_matters(column: TableColumn, target: TableColumn, training: Array) -> bool:
    if not (alike := categories.common_variants(column.variants)):
        return False
    cells = trimmed(column.cells.take(training))
    answers = target.values[training]
    for spellings in alike[:_MOST_TESTS]:
        which = np.asarray(pc.index_in(cells, pa.array(spellings)).fill_null(-1))
        rows = (which >= 0) & ~np.isnan(answers)
        if categories.differ_in_outcome(which[rows], answers[rows]):
            return True
    return False


def _with_codes(
    table: Table, asked: Choices, choices: Choices, training: Array | None
) -> tuple[Table, Choices, list[Finding]]:
    """Whether a value that training has is a code is for the training rows alone to show."""
    columns = dict(table.columns)
    ways = dict(choices.columns)
    findings: list[Finding] = []
    for name, column in table.columns.items():
        measured = column  # >999 is a limit, and not a code
        if column.limits is not None:
            measured = replace(column, values=np.where(column.limits, np.nan, column.values))
        labelled = table.cells.variables[name].labelled_codes if name in table.cells.variables else ()
        plain, possible = missing_codes.find(measured, labelled)
        if name not in choices.answer_columns:
            if training is not None and (plain or possible or column.labels is None):
                own = replace(column, values=measured.values[training])
                possible = (*plain, *possible)
                plain = (*missing_codes.find(own, labelled)[0], *(code for code in plain if not own.holds(code).any()))
            codes = plain if (given := asked.column(name).missing_codes) is None else given
            columns[name] = column.without(codes)
            ways[name] = ways[name].model_copy(update={"missing_codes": codes})
        findings += reading.of_missing_codes(columns[name], (*plain, *possible) if column.kind != "date" else ())
    return replace(table, columns=columns), choices.changed(columns=ways), findings


def _split(table: Table, choices: Choices, arranged: Arranged) -> Split:
    kept = np.flatnonzero(arranged.labelled)
    each = [
        table.columns[name].values[arranged.answer_rows[kept]]
        for name in choices.targets
        if table.columns[name].kind != "number"
    ]
    groups, times = (None if one is None else one[kept] for one in (arranged.groups, arranged.times))
    if len(kept) < FEWEST:
        raise DataError(
            f"it makes only {counted(len(kept), kind_of(choices).noun)} with an answer, and needs at least {FEWEST}."
        )
    labels = each[0] if each else None
    return split_rows(len(kept), labels, choices.validation, choices.test, choices.split_seed, groups, times).of(kept)


def _refusals(table: Table, choices: Choices) -> Iterator[Finding]:
    for target in (table.columns[name] for name in choices.targets):
        name = target.name
        count = len(target.tally[0])
        if what := _UNPREDICTABLE.get(target.kind):
            fixes = {"Read it as categories": for_column(name, kind="category")} if count <= MOST_CLASSES else {}
            options = [f'--kind "{name}=category"'] if fixes else []
            if target.kind == "text" and len(table.columns) <= _COLUMNS_OF_VERSE:
                fixes = {"It is not a table: learn to continue its text": setting(read_as="text"), **fixes}
                options.insert(0, "--as text learns to continue the file’s text")
            message = f'"{name}" is {what}. A network predicts numbers or categories.'
            yield refusal(message, name, fixes=fixes, option="; ".join(options))
        elif count == 1 and target.missing:
            fixes = {'Read blanks as "no"': for_column(name, kind="category", instead={"": "no"})}
            yield refusal(
                f'"{name}" has only one value, and blanks.', name, fixes=fixes, option=f'--replace "{name}:=no"'
            )
        elif not count and len(target.strays):
            is_forecast = reading_of(choices).targets_are_inputs
            why = "Only numbers can be forecast." if is_forecast else "Choose another kind for it."
            yield refusal(f'None of the values of "{name}" can be read as a {target.kind}. {why}', name)
        elif count < 2:
            yield refusal(
                f'"{name}" is {"the same in every row" if count else "empty"}, so there is nothing to learn.', name
            )
        elif target.kind == "category" and count > MOST_CLASSES:
            yield refusal(f'"{name}" has {count:,} classes, and the limit is {MOST_CLASSES:,}.', name)
    if (rows := len(labelled_rows(table, choices))) < FEWEST:
        yield refusal(f"It has {counted(rows, 'row')} with an answer, and needs at least {FEWEST}.")
    if choices.time and table.columns[choices.time].labels is not None:
        yield refusal(
            f'"{choices.time}" is neither dates nor numbers, so it cannot put the rows in order of time.',
            choices.time,
            fixes={"Split at random": setting(time="")},
        )
    yield from kind_of(choices).refusals(table, choices)
    if choices.validation + choices.test >= 1:
        yield refusal("The validation and test shares leave no rows to train on.")


def _of_the_split(table: Table, choices: Choices, split: Split, arranged: Arranged) -> Iterator[Finding]:
    by = choices.group or choices.time
    noun = kind_of(choices).noun
    if by and choices.test and not len(split.test):
        fixes = {"Split at random": setting(group="", time="")}
        yield refusal(f'"{by}" has too few different values to hold any out for testing.', by, fixes=fixes)
    for column in (table.columns[name] for name in choices.targets):
        target = replace(column, values=column.values[arranged.answer_rows])
        if not np.ptp(target.values[split.training]):
            yield refusal(
                f'"{target.name}" is the same in every training row, so there is nothing to learn.', target.name
            )
    labelled = sum(map(len, split.parts.values()))
    yield from of_the_size(labelled, len(arranged.labelled) - labelled, choices, noun)
