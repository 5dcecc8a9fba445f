"""The data check's findings about a file as a whole, which were made as it was read."""

from collections.abc import Iterator

from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, for_column, refusal
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.files.sheet_marks import FORMULAS


def of_the_file(cells: Cells, asked: Choices) -> Iterator[Finding]:
    for finding in cells.findings:
        is_the_answer = finding.code == FORMULAS and finding.column in asked.targets
        yield refusal(finding.message, finding.column) if is_the_answer else finding
    for name, column in zip(cells.names, cells.columns, strict=True):
        is_marked = name in cells.variables and cells.variables[name].role == "ignored"
        is_left_out = is_marked and asked.column(name).is_input is False and name not in asked.targets
        if is_left_out and len(column.unique()) > 1:  # a constant has a finding of its own
            message = f'The file marks "{name}" as being about its rows, and not for learning from. It is left out.'
            fixes = {"Use it anyway": for_column(name, is_input=True)}
            yield Finding("not-an-input", name, message, fixes, f'--use "{name}" keeps it', is_handled=True)
