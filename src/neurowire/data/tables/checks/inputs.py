"""Which of a table's columns to predict from. Each that is left out says why."""

import re

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, for_column, setting
from neurowire.data.privacy import FEWEST_SUBJECTS
from neurowire.data.tables import grouping, identifiers, sequences
from neurowire.data.tables.checks import follow_up, free_text, leaks, time_to_event
from neurowire.data.tables.columns import pairs
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.fitting import usable_labels
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.table import Table
from neurowire.wording import counted, listed

_OTHER_KINDS = {"pair": "two numbers", "list": "a list"}


def choose(table: Table, choices: Choices, labels: set[str], training: Array | None) -> tuple[Choices, list[Finding]]:
    """Each column has at most one reason to be left out: (code, message, whether it is by default)."""
    rows = np.arange(len(table)) if training is None else training
    are_steps = reading_of(choices).rows_are_steps
    unused = (*choices.answer_columns, *((*choices.group_columns, choices.time) if are_steps else ()))
    others = [column for column in table.columns.values() if column.name not in unused]
    reasons: dict[str, tuple[str, str, bool]] = {}
    for column in waiting.each(others):
        name = column.name
        values = column.values if training is None else column.values[training]
        absent = np.count_nonzero(np.isnan(values)) / len(values)
        if absent == 1:
            reasons[name] = (
                "mostly-missing",
                f'"{name}" {"has no value of that kind" if len(column.strays) else "is empty"}'
                + (" in the training rows" if column.count else "")
                + ".",
                True,
            )
        elif name in labels or name == choices.group:
            reasons[name] = *_as_a_label(column, choices, is_a_label=name in labels), True
        elif are_steps and (
            column.kind in ("date", "list", "pair") or len(column.labels or ()) > sequences.MOST_LEVELS
        ):
            reasons[name] = (
                "not-a-channel",
                f'"{name}" is neither numbers nor a few categories, so it cannot be a channel.',
                True,
            )
        elif column.kind == "text":
            reasons[name] = *_as_text(column), True
        elif not absent and not np.ptp(values):
            noun = "training row" if np.ptp(column.given) else "row"
            reasons[name] = "constant", f'"{name}" is the same in every {noun}, so it tells nothing.', True
        elif absent > 0.5 and column.kind != "list":
            reasons[name] = (
                "mostly-missing",
                f'"{name}" is missing in {column.missing / len(table):.0%} of the rows.',
                False,
            )
    usable = [column for column in others if not reasons.get(column.name, (False,))[-1]]
    texts = [] if are_steps else free_text.chosen(others, usable, choices, reasons)
    suspects = usable
    if are_steps and training is not None:  # a channel that tells the classes apart is what is hoped for
        are_recordings = reading_of(choices).groups_are_examples and choices.group
        homes = sequences.of_recordings(table, choices).homes if are_recordings else None
        suspects = [one for one in usable if homes is not None and not sequences.changes_within(one, homes)]
    for target in choices.answer_columns if training is not None and len(usable + texts) > 1 and suspects else ():
        for found in sorted(leaks.find(suspects, table.columns[target], rows), key=lambda found: found.is_plain):
            verb = "gives" if found.is_plain else "may give"
            message = f'"{found.column}" {verb} the answer away: {found.how}. Would you know it before the answer?'
            if not reasons.get(found.column, (False,))[-1]:
                reasons[found.column] = "leak", message, found.is_plain
    for target in choices.targets if training is not None and len(usable + texts) > 1 and not are_steps else ():
        for name in follow_up.find(usable, table.columns[target], rows):
            if not time_to_event.may_be_another_time(name, table, choices):
                continue
            message = (
                f'"{name}" looks like the time for which each one was followed, until "{target}" was known. '
                "You would not have it beforehand, and it gives the answer away."
            )
            reasons[name] = "follow-up", message, True
    subjects = grouping.subjects_of(table, choices)
    ways = {}
    findings: list[Finding] = []
    thinned = []
    emptied = []
    for name, way in choices.columns.items():
        code, message, is_out = reasons.get(name, ("", "", False))
        has_values = not (is_out and code in ("mostly-missing", "not-a-channel"))
        is_input = name not in unused and has_values and (not is_out if way.is_input is None else way.is_input)
        if table.columns[name] in texts:
            ways[name] = way.model_copy(update={"is_input": True, "by_words": True, "levels": ()})
            findings += free_text.findings(table.columns[name], rows, choices)
            continue
        levels: list[str] = []
        if is_input and (column := table.columns[name]).labels is not None and column.kind != "pair":
            is_usable = usable_labels(column, subjects, choices)
            if not len(places := np.flatnonzero((column.counts_in(training) > 0) & is_usable)):
                emptied.append(name)
                is_input = bool(way.is_input) and not are_steps
                code = code if is_input else ""
            elif not is_usable.all():
                thinned.append((name, int(np.count_nonzero(~is_usable))))
            levels = column.labels.take(places).to_pylist() if are_steps else []
        ways[name] = way.model_copy(update={"is_input": is_input, "by_words": False, "levels": tuple(levels)})
        if code and is_input:
            findings.append(
                Finding(code, name, message, {"Leave it out": for_column(name, is_input=False)}, f'--ignore "{name}"')
            )
        elif code:
            fixes = {"Use it anyway": for_column(name, is_input=True)} if has_values else {}
            option = f'--use "{name}" keeps it' if has_values else ""
            if code == "follow-up" and (offered := time_to_event.offer(name, choices)):
                message = f"{message} It is left out. Would you rather predict the risk by a time that you choose?"
                option = f'--duration "{name}" does that, and {option}'
                findings.append(Finding(code, name, message, offered | fixes, option, True))
                continue
            if code == "free-text" and not are_steps:
                option = f'--use "{name}" learns from its words'
            if code == "many-values" and (kind := _other_kind(table.columns[name])):
                fixes[f"Read each as {_OTHER_KINDS[kind]}"] = for_column(name, kind=kind)
                option += f', and --kind "{name}={kind}" reads each as {_OTHER_KINDS[kind]}'
            findings.append(Finding(code, name, f"{message} It is left out.", fixes, option, True))
    if thinned or emptied:
        findings.append(_of_rare_values(thinned, emptied, "rows" if subjects is None else "subjects"))
    elif choices.keep_rare:
        message = "Rare categories are kept, so the project and its exports name them. They may identify a person."
        findings.append(Finding("rare-values", None, message, {"Leave them out": setting(keep_rare=False)}))
    return choices.changed(columns=ways), findings


def _as_a_label(column: TableColumn, choices: Choices, is_a_label: bool) -> tuple[str, str]:
    """The code and the message for a column that names each row, or its subject."""
    name = column.name
    memorised = "A network would memorise it, and learn nothing from it."
    if not is_a_label and name != choices.subject:
        return "identifier", f'"{name}" is what the rows are split by, so the test rows have none of training’s values.'
    is_named = identifiers.is_named_as_a_tag(column)
    if not is_named and column.labels is not None and (_is_prose(column) or _are_unread_values(column)):
        return _as_text(column)
    if is_named or len(column.tally[0]) < 0.95 * column.count:
        return "identifier", f'"{name}" is an identifier. {memorised}'
    return "identifier", f'"{name}" is different in nearly every row, as an identifier is. {memorised}'


def _as_text(column: TableColumn) -> tuple[str, str]:
    name = column.name
    if _is_prose(column):
        return "free-text", f'"{name}" is free text. Its words may help, but may also give the answer away.'
    told = f'"{name}" has {len(column.tally[0]):,} different values in {counted(column.count, "row")}'
    unread = " They could not be read as numbers or as dates." if _are_unread_values(column) else ""
    return "many-values", f"{told}, which is too many to learn from as categories.{unread}"


def _some_labels(column: TableColumn) -> list[str]:
    return list(column.labels[:: max(1, len(column.labels) // 100)].to_pylist())


def _is_prose(column: TableColumn) -> bool:
    """Names have capitals throughout, and codes have few words."""
    labels = _some_labels(column)
    words = [re.findall(r"\b[^\W\d_]+\b", label) for label in labels]
    are_names = np.mean([label.istitle() for label in labels]) > 0.8
    is_unspaced = np.mean([len(free_text.UNSPACED.findall(label)) for label in labels]) >= 6
    has_spaces = np.mean([" " in label for label in labels]) > 0.5
    return bool(is_unspaced or (has_spaces and np.mean(list(map(len, words))) >= (4 if are_names else 2.5)))


def _are_unread_values(column: TableColumn) -> bool:
    """Such as measurements, places on a map, or dates in some form that is not known."""
    form = re.compile(
        r"(?<![\d.])\d+[.,:]\d+(?![\d.])|^\d{1,3} ?[-/] ?\d{1,3}$|^\d\d?\W+\D+\W(19|20)\d\d\b|\d [^\W\d]+$"
        r"|^[1-9]\d{0,2} ?[/xX×] ?\d{1,3}(\D+\d{1,3})*\D*$"  # several measurements, such as 10x34x6
    )
    return bool(np.mean([bool(form.search(label)) for label in _some_labels(column)]) > 0.7)


def _other_kind(column: TableColumn) -> str | None:
    if np.isnan(pairs.read_pairs(column.labels[:100])[0]).mean() < 0.5:
        return "pair"
    if np.mean([bool(re.search("[;,|]", label)) for label in _some_labels(column)]) > 0.3:
        return "list"
    return None


def _of_rare_values(thinned: list[tuple[str, int]], emptied: list[str], sharers: str) -> Finding:
    names = [name for name, _ in thinned]
    count = sum(count for _, count in thinned)
    said = [f"A value that fewer than {FEWEST_SUBJECTS} {sharers} share could identify someone, so it is never saved."]
    if thinned:
        said.append(f'In {listed(names, 4)}, {counted(count, "such value")} will count as "another".')
    if emptied:
        said.append(
            f"{listed(emptied, 4)} {'has' if len(emptied) == 1 else 'have'} no others, and so can teach nothing."
        )

    def keep(choices: Choices) -> Choices:
        for name in emptied:
            choices = choices.with_column(name, is_input=True)
        return choices.changed(keep_rare=True)

    fixes = {"Nothing here is personal: keep them": keep}
    column = [*emptied, *names][0]
    return Finding("rare-values", column, " ".join(said), fixes, "--keep-rare keeps them", is_handled=True)
