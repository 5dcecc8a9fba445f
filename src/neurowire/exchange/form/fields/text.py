"""The field for free text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neurowire.arrays import Array
from neurowire.data.features import FreeText
from neurowire.data.words import packing
from neurowire.exchange.form.fields.field import FormField, Typed
from neurowire.wording import shortened

_LONGEST_QUOTE = 20  # letters


@dataclass(frozen=True)
class TextField(FormField):
    """Its places hold the text's length, and then the text itself, packed."""

    text: FreeText

    kind = "text"
    TOO_LONG = "is so long that its end may not be read"
    UNKNOWN = "has no word that was common in training"

    @property
    def typical(self) -> Sequence[float]:
        return self.read("").values

    @property
    def may_be_missing(self) -> bool:
        return self.text.marks_missing

    def read(self, typed: str) -> Typed:
        lengths, packed = self.text.hold([typed])
        return Typed([lengths[0], *packed[0]])

    def as_typed(self, values: Array) -> str:
        return packing.unpacked(values[None, 1:])[0]

    def words(self, values: Array) -> str:
        return f"“{shortened(self.as_typed(values), _LONGEST_QUOTE)}”"

    def warning(self, values: Array) -> str:
        text = self.as_typed(values)
        if self.text.is_full(text):
            return self.TOO_LONG
        return "" if self.text.tokens or self.text.terms.knows_any_of(text) else self.UNKNOWN

    def for_the_page(self) -> dict[str, Any]:
        return {
            "typical": [None],  # the page holds the text itself
            "room": self.text.room,
            "fullAt": self.text.room - packing.BYTES_EACH,
            "terms": self.text.terms.spellings,
            "slots": self.text.terms.slots,
            "tooLong": self.TOO_LONG,
            "unknown": self.UNKNOWN,
        }
