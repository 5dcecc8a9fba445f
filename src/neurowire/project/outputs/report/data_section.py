"""A report's account of the data: where it came from, how its rows were included and split, and its columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.review import Review
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.listings import Listing
from neurowire.exchange.report import ReportSection
from neurowire.project.outputs import disclosure
from neurowire.project.roles import Reportable
from neurowire.wording import counted, shape_text

if TYPE_CHECKING:
    from neurowire.data.tables.checks.review import TableReview
    from neurowire.data.tables.table import Table

TITLE = "Data"
_PART_NAMES = {"training": "Training", "validation": "Validation", "test": "Test"}


def section(project: Reportable, data: Dataset, found: Assessment, include_rows: bool) -> ReportSection:
    shape = shape_text(project.model.preparation.shape)
    made = ReportSection(TITLE, paragraphs=[f"{data.title}: {counted(len(data.x), data.noun)} of {shape}."])
    subjects = data.groups
    if project.source:
        choices = project.source.reference.choices
        checked = _checked(data, choices)
        made.points = [one.message if include_rows else one.discreet or one.message for one in checked.findings]
        if data.table:
            from neurowire.data.tables.checks.review import TableReview  # Arrow takes a while to import

            assert isinstance(checked, TableReview)
            added = [one.name for one in project.source.reference.supplements]
            files = " and ".join([data.title, *added])
            made.paragraphs = [f"{files}: {counted(len(data.table), 'row')}. {_how_it_was_split(choices)}"]
            if project.record.updates:
                made.paragraphs.append(_after_updates(choices))
            made.listings = [_inclusion(data, data.table), _columns(data, checked, include_rows)]
            subjects = disclosure.subjects_in(data, choices)
    if not data.whole:
        made.listings.insert(min(1, len(made.listings)), _parts(data, found, subjects))
    if data.about:
        made.paragraphs.append(data.about)
    if project.source:
        made.paragraphs.append("The data check found:" if made.points else "The data check found nothing.")
    return made


def _checked(data: Dataset, choices: Choices) -> Review:
    from neurowire.project.drafts import Draft

    return Draft(data.title, None, read=(data.raw, choices)).review(choices)


def _how_it_was_split(choices: Choices) -> str:
    by = " and ".join(f'"{name}"' for name in (choices.group, choices.time) if name)
    if choices.in_order:
        return "They were split in the order of the rows."
    if choices.time:
        return f"They were split by {by}, so the test rows are the latest."
    if by:
        return f"They were split by {by}, with seed {choices.split_seed}, so each of its values is in one part only."
    return f"They were split at random, with seed {choices.split_seed}."


def _after_updates(choices: Choices) -> str:
    said = "That split was made for each update’s new rows on their own, and the earlier rows kept their parts."
    if choices.time or choices.in_order:
        said += " So the earlier test rows come before some training rows, which may flatter the scores."
    return said


def _inclusion(data: Dataset, table: "Table") -> Listing:
    skipped = Counter(line.why for line in table.cells.skipped)
    used = sum(map(len, data.split.parts.values()))
    steps = [(f"Lines passed over, each because {why}", count) for why, count in skipped.items()]
    steps.append(("Rows in the table", len(table)))
    steps.append(("Left out, for having no outcome", len(data.unlabelled)))
    if others := len(data.x) - len(data.unlabelled) - used:
        steps.append(("Left out for other reasons, which the data check gives", others))
    steps.append(("Included", used))
    return Listing("How the rows were included", ["Step", "Count"], [[words, f"{count:,}"] for words, count in steps])


def _parts(data: Dataset, found: Assessment, subjects: Array | None) -> Listing:
    parts = data.split.parts
    columns = {f"{data.noun.capitalize()}s": [f"{len(rows):,}" for rows in parts.values()]}
    if subjects is not None:
        columns["Subjects"] = [f"{privacy.count_subjects(subjects, rows):,}" for rows in parts.values()]
    for heading, is_a_case in _cases(data, found):
        columns[heading] = [_count_and_share(is_a_case[rows]) for rows in parts.values()]
    rows = [[_PART_NAMES[name], *cells] for name, *cells in zip(parts, *columns.values(), strict=True)]
    return Listing("How they were split", ["Part", *columns], rows)


def _cases(data: Dataset, found: Assessment) -> Iterator[tuple[str, Array]]:
    """For each target that is a yes or a no, or an event: which rows have the outcome."""
    for name, result in found.results.items():
        said = result.network
        if said.cut:
            positive, _ = said.cut
            words = said.classes.case_words(said.classes.class_names[positive])
            yield f"Where {words}", said.target.encode(data.targets[name]) == positive
        elif said.target.events_in(said.truth) is not None:
            yield "Events", data.targets[name][:, 1] > 0


def _count_and_share(are_so: Array) -> str:
    return f"{np.count_nonzero(are_so):,} ({are_so.mean():.1%})" if len(are_so) else "0"


def _columns(data: Dataset, checked: "TableReview", include_rows: bool) -> Listing:
    """The rows that were learned from stand beside those that were tested on."""
    table = checked.table
    subjects = disclosure.subjects_in(data, checked.choices)
    parts = {"Values": np.arange(len(table))}
    if len(data.split.test):
        parts = {"Training and validation rows": data.split.seen, "Test rows": data.split.test}
    lines = []
    for name, column in table.columns.items():
        role = checked.role(name)
        cells = []
        for rows in parts.values():
            part = replace(column, values=column.values[rows], limits=None)
            if role not in ("input", "target", "duration") or not part.count:
                cells.append("")
            elif include_rows and column.labels is None:
                cells.append(part.describe())
            else:
                cells.append(disclosure.describe(part, None if subjects is None else subjects[rows]))
        lines.append([name, column.kind, role, f"{column.gaps:,}", *cells])
    return Listing("Columns", ["Name", "Kind", "Role", "Missing", *parts], lines)
