"""What a lesson keeps off the canvas, until it has been explained or guessed."""

from dataclasses import dataclass

from neurowire.gui import drawing

UNKNOWN = "?"


@dataclass(frozen=True)
class Veil:
    marks: frozenset[str] | None = None  # the kinds of writing that are shown, such as "weights"; None for all
    hidden: frozenset[tuple[str, int]] = frozenset()  # single numbers, such as ("blame", node) or ("weight", wire)

    def shows(self, mark: str) -> bool:
        return self.marks is None or mark in self.marks

    def written(self, weight: float) -> str:
        """A lesson that chooses its marks has them written as by hand."""
        return drawing.signed(weight) if self.marks is None else drawing.plain(round(weight, 2))

    def hides(self, kind: str, about: int) -> bool:
        return (kind, about) in self.hidden
