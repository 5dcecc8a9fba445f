"""The kinds of thing that a network can predict. A new kind is one file here, and one line below."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from neurowire.arrays import Array
from neurowire.data.kinded import of_its_own_kind
from neurowire.data.targets.classes import Classes, YesOrNo, classes_among
from neurowire.data.targets.next_token import NextToken
from neurowire.data.targets.numbers import Numbers
from neurowire.data.targets.raw_output import RawOutput
from neurowire.data.targets.reconstruction import Reconstruction
from neurowire.data.targets.target import Target, TargetKind
from neurowire.data.targets.time_to_event import TimeToEvent

__all__ = [
    "Classes",
    "NextToken",
    "Numbers",
    "RawOutput",
    "Reconstruction",
    "SavedTarget",
    "Target",
    "TargetKind",
    "TimeToEvent",
    "YesOrNo",
]

SavedTarget = Annotated[SerializeAsAny[Target], BeforeValidator(lambda saved: of_its_own_kind(Target, saved))]


def target_for(name: str, values: Array, unit: str = "", may_be_wild: bool = False) -> Target:
    """The kind that suits a target's training values, fitted on them. Floats are numbers, and all else is classes."""
    if values.dtype.kind == "f":
        return Numbers.fit(name, values, unit, may_be_wild)
    return classes_among(name, values)
