"""What every field of the form must answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from neurowire.arrays import Array

MISSING = "missing"


class Typed(NamedTuple):
    values: list[float]  # for the field's places
    remark: str = ""  # on how it was read


@dataclass(frozen=True)
class FormField:
    name: str
    places: list[int]  # of its values, in an example

    kind: ClassVar[str]

    @property
    def label(self) -> str:
        return self.name

    @property
    def hint(self) -> str:
        return ""

    @property
    def needs_only_digits(self) -> bool:
        """Whether a phone's keypad is enough."""
        return False

    @property
    def typical(self) -> Sequence[float]:
        raise NotImplementedError

    @property
    def typical_typed(self) -> str:
        """What to put in the page's control."""
        return ""

    @property
    def may_be_missing(self) -> bool:
        """Whether it ever was in training."""
        raise NotImplementedError

    def words(self, values: Array) -> str:
        """For values that are not missing."""
        raise NotImplementedError

    def warning(self, values: Array) -> str:
        """For values that are not missing. It follows the field's name, and is empty if they are usual."""
        return ""

    def for_the_page(self) -> dict[str, Any]:
        """What the page's script needs to do the same, beyond what every field has."""
        raise NotImplementedError


@dataclass(frozen=True)
class TypedField(FormField):
    """One that is typed on a single line."""

    def read(self, typed: str) -> Typed:
        """Raises DataError if it cannot be read. Nothing at all is a missing value."""
        raise NotImplementedError

    def as_typed(self, values: Array) -> str:
        """For values that are not missing."""
        raise NotImplementedError

    @property
    def typical_typed(self) -> str:
        return self.as_typed(np.array(self.typical))
