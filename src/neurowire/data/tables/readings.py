"""The ways to read a table's rows, and what the checks of a table need to know of each."""

from dataclasses import dataclass

from neurowire.data.choices import Choices


@dataclass(frozen=True)
class Reading:
    rows_are_steps: bool = False  # whether several rows, in order, make one example
    groups_are_examples: bool = False  # whether the rows that share a group make one
    targets_are_inputs: bool = False  # whether a target's earlier values are among the inputs, so it must be a number
    inputs_are_pixels: bool = False  # whether they are all alike, so that none is checked or listed alone


READINGS = {
    "rows": Reading(),
    "recordings": Reading(rows_are_steps=True, groups_are_examples=True),
    "series": Reading(rows_are_steps=True, targets_are_inputs=True),
    "pictures": Reading(inputs_are_pixels=True),
}


def reading_of(choices: Choices) -> Reading:
    return READINGS[choices.read_as or "rows"]
