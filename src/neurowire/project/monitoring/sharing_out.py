"""The split of an updated project: the old rows stay where they were, and the new ones are shared out."""

from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.splits import Split, split_rows
from neurowire.project.monitoring.known_rows import NO_PART, TEST, TRAINING, VALIDATION, parts_of


class OldParts(NamedTuple):
    """What each row had to do with the old project."""

    parts: Array  # NO_PART for a new row, and for one that had no answer
    of_a_tested_subject: Array  # by its ID, or by looking like one of their rows
    of_a_seen_subject: Array


class SharedOut(NamedTuple):
    split: Split
    fair: Array  # the test rows on which the two models can be compared
    are_new: Array  # for each row


def shared_out(data: Dataset, past: OldParts, labels: Array | None, choices: Choices) -> SharedOut:
    """`data` has the split that a new project would have had."""
    has_an_answer = parts_of(data) != NO_PART
    are_new = has_an_answer & (past.parts == NO_PART)
    was_seen = _with_their_groups(np.isin(past.parts, (TRAINING, VALIDATION)) | past.of_a_seen_subject, data.groups)
    if data.timeline:  # a forecast cannot be learned without its latest steps, so the whole split moves on in time
        return SharedOut(data.split, data.split.test[~was_seen[data.split.test]], are_new)

    parts = past.parts.copy()
    parts[are_new & was_seen] = TRAINING
    parts[are_new & _with_their_groups(past.parts == VALIDATION, data.groups)] = VALIDATION
    parts[_with_their_groups((past.parts == TEST) | past.of_a_tested_subject, data.groups)] = TEST
    parts[~has_an_answer] = NO_PART
    if len(free := np.flatnonzero(are_new & (parts == NO_PART))):
        own_labels, groups, times = (None if one is None else one[free] for one in (labels, data.groups, data.times))
        split = split_rows(len(free), own_labels, choices.validation, choices.test, choices.split_seed, groups, times)
        for part, rows in enumerate(split.of(free).parts.values()):
            parts[rows] = part
    is_fair = (parts == TEST) & ~was_seen
    if data.times is not None and (is_fair & are_new).any():
        is_fair &= are_new  # the new model has learned from times after the old test rows, which would flatter it
    split = Split(*(np.flatnonzero(parts == part) for part in (TRAINING, VALIDATION, TEST)))
    return SharedOut(split, np.flatnonzero(is_fair), are_new)


def _with_their_groups(marked: Array, groups: Array | None) -> Array:
    return marked if groups is None else np.isin(groups, groups[marked])
