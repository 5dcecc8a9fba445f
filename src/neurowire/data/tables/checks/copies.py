"""The data check's finding about rows that repeat others."""

from collections.abc import Iterator

from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, setting
from neurowire.data.tables import grouping
from neurowire.data.tables.table import Table
from neurowire.wording import counted, listed


def of_copies(table: Table, choices: Choices, alike: int, labels: set[str]) -> Iterator[Finding]:
    """`alike` counts the rows that are read as another is, in every column but these `labels`."""
    if not alike:
        return
    by = choices.group or choices.time
    are_together = choices.duplicates_together and not (by or choices.in_order)
    exact = grouping.count_exact_copies(table)
    said = []
    if exact:
        said.append(
            f"{counted(exact, 'row')} {'is an exact copy of another' if exact == 1 else 'are exact copies of others'}."
        )
    if alike > exact and are_together:
        rows = counted(alike - exact, "more row" if exact else "row")
        apart = listed([name for name in table.columns if name in labels], 3) if labels else "how the cells are written"
        said.append(f"{rows} {'differs' if alike - exact == 1 else 'differ'} from another only in {apart}.")
    if not said:
        return
    told = " ".join(said)
    if by:
        yield Finding("duplicate-rows", None, f'{told} The split follows "{by}".', is_handled=True)
    elif choices.in_order:
        yield Finding("duplicate-rows", None, f"{told} The split follows the order of the rows.", is_handled=True)
    elif are_together:
        common = 0 if choices.near_copies else grouping.count_common_cases(table, choices)
        but = f", but for {counted(common, 'row')} of a case so common that every part should have it" if common else ""
        fixes = {"Split them freely": setting(duplicates_together=False)}
        yield Finding(
            "duplicate-rows", None, f"{told} Copies stay on one side of the split{but}.", fixes, is_handled=True
        )
    else:
        usual = " That is natural where columns have few values." if alike > len(table) / 2 else ""
        fixes = {"Keep copies on one side": setting(duplicates_together=True)}
        yield Finding("duplicate-rows", None, f"{told} Some will be on both sides of the split.{usual}", fixes)
