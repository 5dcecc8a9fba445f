"""Which of a table's columns to predict from. Each that is left out says why."""

import numpy as np

from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.dataset import Array
from neurowire.data.findings import Finding, for_column
from neurowire.data.tables import giveaways, sequences
from neurowire.data.tables.table import Table


def choose(table: Table, choices: Choices, labels: set[str], training: Array | None) -> tuple[Choices, list[Finding]]:
    """Each column has at most one reason to be left out: (code, message, whether it is by default)."""
    rows, are_steps = np.arange(len(table)) if training is None else training, choices.read_as != "rows"
    unused = (*choices.targets, *(choices.group, choices.time) * are_steps)
    others = [column for column in table.columns.values() if column.name not in unused]
    reasons: dict[str, tuple[str, str, bool]] = {}
    for column in waiting.each(others):
        name, values = column.name, column.values[rows]
        absent = np.count_nonzero(np.isnan(values)) / len(values)
        if absent == 1:
            reasons[name] = (
                "mostly-missing",
                f'"{name}" {"has no value of that kind" if len(column.strays) else "is empty"}'
                + " in the training rows" * bool(column.count)
                + ".",
                True,
            )
        elif name in labels or name == choices.group:
            reasons[name] = (
                "identifier",
                f'"{name}" is an identifier. A network would memorise it, and learn nothing from it.',
                True,
            )
        elif are_steps and (column.kind == "date" or len(column.labels or ()) > sequences.MOST_LEVELS):
            reasons[name] = (
                "not-a-channel",
                f'"{name}" is neither numbers nor a few categories, so it cannot be a channel.',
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
    suspects = usable
    if are_steps and training is not None:  # a channel that tells the classes apart is what is hoped for
        homes = sequences.layout(table, choices).homes
        suspects = [one for one in usable if choices.group and not sequences.changes_within(one, homes)]
    for target in choices.targets if training is not None and len(usable) > 1 and suspects else ():
        for found in sorted(giveaways.find(suspects, table.columns[target], rows), key=lambda found: found.is_plain):
            verb = "gives" if found.is_plain else "may give"
            message = f'"{found.column}" {verb} the answer away: {found.how}. Would you know it before the answer?'
            if not reasons.get(found.column, (False,))[-1]:
                reasons[found.column] = "leak", message, found.is_plain
    ways, findings = {}, []
    for name, way in choices.columns.items():
        code, message, is_out = reasons.get(name, ("", "", False))
        has_values = not (is_out and code in ("mostly-missing", "not-a-channel"))
        is_input = name not in unused and has_values and (not is_out if way.is_input is None else way.is_input)
        levels = []
        if are_steps and is_input and (column := table.columns[name]).labels is not None:
            levels = column.labels.take(
                np.unique((values := column.values[rows])[~np.isnan(values)]).astype(int)
            ).to_pylist()
        ways[name] = way.model_copy(update={"is_input": is_input, "levels": tuple(levels)})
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
