"""New rows for a trained network: columns are matched by name, and read as they were in training."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from neurowire.data.choices import Choices, plain
from neurowire.data.examples import Examples
from neurowire.data.features import Category, Date, Feature, Number, TickedOption, by_source, source_kind
from neurowire.data.preparation import Preparation, Request
from neurowire.data.tables.answers import answers_of, are_answered, wanted_for
from neurowire.data.tables.columns.column import Wanted
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.fitting import inputs_of
from neurowire.data.tables.scoring import new_units
from neurowire.data.tables.scoring.new_columns import NewTable, read_like_training
from neurowire.data.tables.scoring.new_dependence import with_dependence
from neurowire.data.tables.scoring.notes import Notes, note_rows, troubles_in_parts
from neurowire.data.tables.table import Table
from neurowire.data.targets import Target


def new_rows(
    cells: Cells, features: tuple[Feature, ...], preparation: Preparation, request: Request, may_have_gaps: bool
) -> Examples:
    """Unless it `may_have_gaps`, a row with any value missing is not scored."""
    targets = preparation.targets if request.with_answers else ()
    new = read_like_training(cells, wanted_columns(features, targets), request.trained, request.asked)
    table = new.table
    if not preparation.awaits_data:  # an imported network's training values are not known
        require_as_in_training(new, features, request.asked, len(table))
    x = inputs_of(table, features)
    notes: Notes = defaultdict(list)
    sources = by_source(features)
    for name, parts in sources.items():
        for trouble in troubles_in_parts(parts, table.columns[name], new.troubles.get(name, ())):
            note_rows(notes, table.columns[name], trouble)

    is_given = np.column_stack([~np.isnan(table.columns[name].values) for name in sources])
    usable = np.asarray(is_given.any(axis=1) if may_have_gaps else is_given.all(axis=1))
    has_text = np.zeros(len(table), bool)
    for name in sources:
        has_text[table.columns[name].strays] = True
        for trouble in new.troubles.get(name, ()):
            has_text |= trouble.rows
    for row in np.flatnonzero(~usable).tolist():
        why = "; ".join(notes[row]) if has_text[row] or not may_have_gaps else "it has no values"
        notes[row] = [f"not scored: {why}"]

    answers = {target.name: answers_of(table, target) for target in targets}
    answered = are_answered(table, targets)
    carried = dict(zip(cells.names, cells.columns, strict=True))
    examples = Examples(x, usable, notes, carried, answers, answered, new.remarks)
    if targets:
        examples = with_dependence(examples, table, request.trained)
    return with_faulty_lines(examples, table)


def wanted_columns(features: Sequence[Feature], targets: Sequence[Target]) -> dict[str, Wanted]:
    inputs = {name: _wanted(parts) for name, parts in by_source(features).items()}
    return {name: way for target in targets for name, way in wanted_for(target).items()} | inputs


def _wanted(parts: list[Feature]) -> Wanted:
    feature = parts[0]
    if isinstance(feature, Category):
        return Wanted("category", feature.values)
    if isinstance(feature, TickedOption):
        options = [one.option for one in parts if isinstance(one, TickedOption)]
        return Wanted("list", options, separators=feature.separators)
    if isinstance(feature, Number | Date) and not feature.part_of:
        return Wanted(feature.kind, measure=feature)
    return Wanted(source_kind(feature))


def require_as_in_training(
    new: NewTable, features: Sequence[Feature], asked: Choices, examples: int, least_ratio: float = 1.5
) -> None:
    """Stops with a question, if a whole column has another unit or scale and the user has not said what to do."""
    settled = set(map(plain, asked.columns))
    for feature in features:
        if isinstance(feature, Number) and not feature.part_of and plain(feature.name) not in settled:
            values = new.table.columns[feature.name].values
            new_units.require_the_same_unit(feature, values, new.troubles[feature.name], examples)
            new_units.require_the_same_scale(feature, values, examples, least_ratio)


def with_faulty_lines(examples: Examples, table: Table) -> Examples:
    """A line that could not be read still has its place among the results, as an example that is not scored."""
    if not (faulty := [one for one in table.cells.skipped if one.cells]):
        return examples
    count = len(examples.x)
    lines = np.argsort(np.concatenate([table.cells.lines, [one.line for one in faulty]]))
    order = lines if examples.homes is None else np.arange(count + len(faulty))  # of the examples, with the new ones
    places = np.argsort(order)
    is_real = order < count
    sources = np.where(is_real, order, 0)  # any example will do for what is not scored
    notes = examples.notes | {count + place: [f"not scored: {one.why}"] for place, one in enumerate(faulty)}
    extras = zip(*(one.cells for one in faulty), strict=True)
    return replace(
        examples,
        x=examples.x[sources],
        usable=examples.usable[sources] & is_real,
        notes={int(places[example]): said for example, said in notes.items()},
        carried={
            name: pa.array([*texts.to_pylist(), *extra]).take(lines)  # type: ignore[attr-defined]
            for (name, texts), extra in zip(examples.carried.items(), extras, strict=True)
        },
        answers={name: values[sources] for name, values in examples.answers.items()},
        answered=None if examples.answered is None else examples.answered[sources],
        groups=None if examples.groups is None else examples.groups[sources],
        times=None if examples.times is None else examples.times[sources],
        homes=None if examples.homes is None else np.append(examples.homes, order[count:])[lines],
    )
