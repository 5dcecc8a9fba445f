"""The fields in which one option is chosen, or several are ticked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.arrays import Array
from neurowire.data.choices import ColumnChoices
from neurowire.data.features import Category, Number, TickedOption
from neurowire.exchange.form.fields.field import FormField
from neurowire.wording import counted

ANOTHER = "something else"


@dataclass(frozen=True)
class ChoiceField(FormField):
    """Its value is a place among its `options`. If it `has_another`, one past the end stands for any other."""

    options: Sequence[str]
    commonest: int
    has_another: bool
    marks_missing: bool
    blank: float = math.nan  # what no choice at all is read as

    kind = "choice"
    UNUSUAL = "has a value that was absent or rare in training"

    @classmethod
    def of_a_category(cls, place: int, category: Category, choices: ColumnChoices) -> "ChoiceField":
        options = category.values
        commonest = options.index(category.commonest) if category.commonest in options else 0
        for_a_blank = choices.instead.get("")
        blank = options.index(for_a_blank) if for_a_blank in options else math.nan
        return cls(category.name, [place], options, commonest, True, category.marks_missing, blank)

    @classmethod
    def of_0_or_1(cls, place: int, number: Number, choices: ColumnChoices) -> "ChoiceField":
        for_a_blank = choices.instead.get("")
        blank = float(for_a_blank) if for_a_blank in (0, 1) else math.nan
        return cls(number.name, [place], ("0", "1"), int(number.median > 0.5), False, number.marks_missing, blank)

    @property
    def entries(self) -> list[str]:
        return [*self.options, ANOTHER] if self.has_another else list(self.options)

    @property
    def typical(self) -> Sequence[float]:
        return [self.commonest]

    @property
    def typical_typed(self) -> str:
        return str(self.commonest)

    @property
    def may_be_missing(self) -> bool:
        return self.marks_missing

    def words(self, values: Array) -> str:
        place = round(values[0])
        return self.options[place] if 0 <= place < len(self.options) else ANOTHER

    def warning(self, values: Array) -> str:
        return self.UNUSUAL if values[0] >= len(self.options) else ""

    def for_the_page(self) -> dict[str, Any]:
        return {
            "entries": self.entries,
            "blank": None if math.isnan(self.blank) else self.blank,
            "plausible": [(0, len(self.options) - 1)],
            "unusual": self.UNUSUAL,
        }


@dataclass(frozen=True)
class TicksField(FormField):
    """It is never missing: a blank only means that nothing is ticked."""

    options: Sequence[TickedOption]

    kind = "ticks"

    @property
    def entries(self) -> list[str]:
        return [one.option for one in self.options]

    @property
    def hint(self) -> str:
        return "tick all that apply"

    @property
    def typical(self) -> Sequence[float]:
        return [0] * len(self.options)

    @property
    def may_be_missing(self) -> bool:
        return True

    def words(self, values: Array) -> str:
        ticked = [entry for entry, value in zip(self.entries, values, strict=True) if value > 0.5]
        return ticked[0] if len(ticked) == 1 else counted(len(ticked), "tick")

    def for_the_page(self) -> dict[str, Any]:
        return {"entries": self.entries}
