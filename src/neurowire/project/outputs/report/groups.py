"""A report's scores for subgroups, with a word on each that is left out."""

import re
from collections.abc import Sequence

from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.evaluation import listings, subgroups
from neurowire.evaluation.predictions import Predictions
from neurowire.exchange.report import ReportSection
from neurowire.project.outputs import disclosure
from neurowire.wording import counted, listed

TITLE = "Subgroups"
MOST_GROUPINGS = 10
# Only a hint of which columns readers look for first, where there are too many to show.
_ABOUT_PEOPLE = re.compile(r"\b(age|sex|gender|ethnic\w*|race)\b")


def section(
    said: Predictions, data: Dataset, choices: Choices, by: Sequence[str], include_rows: bool
) -> ReportSection | None:
    """For the columns that the network uses, and any that it is asked to go `by`."""
    from neurowire.data.tables.spellings import words_of  # Arrow takes a while to import

    usable = [name for name in subgroups.columns(data) if name in choices.inputs and name not in by]
    usable.sort(key=lambda name: not _ABOUT_PEOPLE.search(words_of(name)))
    chosen = [*by, *usable[:MOST_GROUPINGS]]
    if not chosen:
        return None
    made = ReportSection(f"{TITLE}: {said.target.name}")
    subjects = disclosure.subjects_in(data, choices)
    for column in chosen:
        groups = subgroups.subgroups(said, data, column)
        shown = groups if include_rows else disclosure.large_enough(groups, subjects)
        if shown:
            made.listings.append(listings.of_subgroups(column, shown, said))
        if small := len(groups) - len(shown):
            rows = len(said.rows) - sum(len(group.places) for group in shown)
            made.points.append(
                f'By "{column}", the report leaves out {counted(small, "subgroup")} of fewer than '
                f"{privacy.FEWEST_SUBJECTS} subjects, with {counted(rows, data.test_noun)} in all."
            )
        if untested := subgroups.count_absent(said, data, column):
            made.points.append(f'By "{column}", no test row is in {counted(untested, "subgroup")} of the data.')
    if rest := usable[MOST_GROUPINGS:]:
        made.points.append(f"For brevity, there are no subgroups by {listed(rest, 8)}.")
    made.paragraphs = [
        "These are the test rows, in groups. A small group’s score is rough, so read its interval. "
        "With this many groups, one or two may stand out by chance."
    ]
    return made
