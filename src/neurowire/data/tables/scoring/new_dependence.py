"""Which of a new file's rows are of one subject, or follow each other in time. A score's interval allows for both."""

from dataclasses import replace

from neurowire.data.choices import Choices, plain
from neurowire.data.examples import Examples
from neurowire.data.tables import grouping, identifiers
from neurowire.data.tables.checks import splitting
from neurowire.data.tables.columns.column import ColumnReader
from neurowire.data.tables.table import Table


def with_every_column(table: Table, trained: Choices) -> Table:
    """With those that the network does not need, under the names that they had in training."""
    cells = table.cells
    known = {plain(name): name for name in trained.columns}
    columns = {}
    for own, unit, texts in zip(cells.names, cells.units, cells.columns, strict=True):
        name = known.get(plain(own), own)
        if name in table.columns:
            columns[name] = table.columns[name]
        else:
            way = trained.column(name).model_copy(update={"kind": "category"} if name == trained.group else {})
            columns[name] = ColumnReader(name, unit, texts).read(way)
    return replace(table, columns=columns | table.columns)


def with_dependence(examples: Examples, table: Table, trained: Choices) -> Examples:
    """By the columns that training was split by, if the file has them, and otherwise as the data check would find."""
    table = with_every_column(table, trained)
    group, time = (
        name if name and name in table.columns and table.columns[name].count else None
        for name in (trained.group or trained.subject, trained.time)
    )
    asked = Choices(targets=tuple(examples.answers), duration=trained.duration, group=group, time=time)
    others = [column for name, column in table.columns.items() if name not in asked.answer_columns]
    labels = {one.name for one in others if identifiers.is_identifier(one, one.name == table.cells.names[0])}
    found = splitting.settled(table, asked, asked, others, labels)[0]
    if trained.in_order and not found.time:
        found = found.changed(in_order=True)
    return replace(examples, groups=grouping.groups_of(table, found), times=grouping.times_of(table, found))
