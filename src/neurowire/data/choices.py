"""How a file is read and used. None means "guess". A project keeps them all settled, so nothing is guessed twice."""

import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError

from neurowire.data.record import Record
from neurowire.errors import DataError

Kind = Literal["number", "category", "date", "text"]
Line = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, lt=1)]


class ColumnChoices(Record):
    kind: Kind | None = None
    is_input: bool | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing_codes: tuple[FiniteFloat, ...] | None = None  # numbers that stand for missing
    instead: dict[str, FiniteFloat] = Field(default_factory=dict)  # numbers to read stray text as


class Choices(Record):
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    sheet: str | None = None
    header: tuple[Line, ...] | None = Field(None, max_length=5)  # the lines that name the columns
    lines: tuple[Line, Line] | None = None  # the first and last to read, where a file has several tables
    decimal: Literal[".", ","] | None = None  # for columns that do not show which they use
    day_first: bool | None = None  # the same
    columns: dict[str, ColumnChoices] = Field(default_factory=dict)
    targets: tuple[str, ...] = ()
    group: str | None = None  # rows that share this column's value stay on one side of the split; "" for none
    time: str = ""  # the earliest rows by this column train, and the latest test
    duplicates_together: bool | None = None
    split_seed: int = Field(0, ge=0, le=2**31 - 1)
    validation: Share = 0.1
    test: Share = 0.2

    def changed(self, **changes: Any) -> Self:
        try:
            return type(self)(**dict(self) | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            place = " ".join(map(str, fault["loc"])).removeprefix("columns ")
            raise DataError(f"{place} cannot be {fault['input']!r}. {fault['msg']}.") from None

    def column(self, name: str) -> ColumnChoices:
        return self.columns.get(name, ColumnChoices())

    def with_column(self, name: str, **changes: Any) -> Self:
        return self.changed(columns=self.columns | {name: dict(self.column(name)) | changes})

    @property
    def for_another_file(self) -> Self:
        """Without all that belongs to one file's bytes and layout."""
        return self.changed(encoding=None, separator=None, sheet=None, header=None, lines=None)


def plain(name: str) -> str:
    """What is left of a column's name without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
