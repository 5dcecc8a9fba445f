"""How a file is read and used. None means "guess". A project keeps them all settled, so nothing is guessed twice."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError

from neurowire.data.pictures.brightness import Brightness
from neurowire.data.record import Record
from neurowire.data.series.clock import Clock
from neurowire.data.series.history import MOST_AHEAD
from neurowire.data.series.spacing import Spacing
from neurowire.errors import DataError

Kind = Literal["number", "category", "date", "text", "list", "pair"]
Line = Annotated[int, Field(ge=1)]
Side = Annotated[int, Field(ge=4, le=512)]
Share = Annotated[float, Field(ge=0, lt=1)]
_NOT_OPTIONS = {  # the choices that are found or answered, and are never given by name
    *("columns", "targets", "brightness", "depth", "given_shares"),
    *("usual_decimal", "usual_day_first", "as_in_format_2", "picture_rules"),
    *("subject", "in_order", "near_copies"),
    *("spacing", "clock", "warm_up", "group_with", "event_horizon"),
}


class ColumnChoices(Record):
    kind: Kind | None = None
    is_input: bool | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing_codes: tuple[FiniteFloat, ...] | None = None  # numbers that stand for missing
    missing_labels: tuple[str, ...] = ()  # categories that do
    instead: dict[str, FiniteFloat | str] = Field(default_factory=dict)  # what to read some text, or a blank, as
    latest_year: int | None = Field(None, ge=2000, le=2099)  # that a year of two digits can be
    half_swapped: bool = False  # whether a spreadsheet was found to have swapped the day and month of some dates
    levels: tuple[str, ...] = ()  # in a sequence, the values of a category that each have a channel
    exact: bool | None = None  # whether categories that differ only in case, spacing or final zeros are kept apart
    by_words: bool = False  # whether free text is learned from by its words, and not as categories
    factor: Annotated[FiniteFloat, Field(gt=0)] | None = None  # in a file to score: what to multiply its numbers by


class Choices(Record):
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    quote: Literal['"', "'"] | None = None  # the mark around cells
    sheet: str | None = None
    skip_hidden: bool = False  # whether to leave out the rows that a sheet hides
    sideways: bool | None = None  # whether each column of the file is an example
    side_by_side: Line | Literal["stack", "one"] | None = (
        None  # which of several such tables to read, or how to read all
    )
    join: Literal["first", "last", "fill", "no"] | None = None  # a subject's answers that are spread over several rows
    join_by: str | None = None  # the column that names those subjects
    header: tuple[Line, ...] | None = Field(None, max_length=5)  # the lines that name the columns
    lines: tuple[Line, Line] | None = None  # the first and last to read, where a file has several tables
    decimal: Literal[".", ","] | None = None  # for every column, whatever its values suggest
    day_first: bool | None = None  # the same
    usual_decimal: Literal[".", ","] | None = None  # only for columns that do not show which they use
    usual_day_first: bool | None = None  # the same
    as_in_format_2: bool = (
        False  # whether to ignore cells' formats and codes' case, as the project did when it was made
    )
    keep_rare: bool = False  # whether categories that few subjects share are learned from, and so are written out
    columns: dict[str, ColumnChoices] = Field(default_factory=dict)
    targets: tuple[str, ...] = ()
    duration: str | None = None  # how long each row was followed, if the target says whether that ended in an event
    event: tuple[str, ...] = ()  # the target's values that mean that it did
    event_horizon: Annotated[FiniteFloat, Field(gt=0)] | None = None  # the time by which its risk is predicted
    group: str | None = None  # rows that share this column's value stay on one side of the split; "" for none
    group_with: tuple[str, ...] = ()  # further columns that were found to name each series, together with that one
    subject: str = ""  # the column that was found to say whom each row is about, however the rows are split
    time: str | None = None  # the earliest rows by this column train, and the latest test; "" for none
    in_order: bool = False  # whether, with no such column, the order of the rows was found to be that of time
    duplicates_together: bool | None = None
    near_copies: bool = False  # whether rows that are nearly the same were found, and count as duplicates
    balanced: bool = False  # whether rare classes are weighted up in the settings that are suggested
    split_seed: int = Field(0, ge=0, le=2**31 - 1)
    validation: Share = 0.1
    test: Share = 0.2
    given_shares: tuple[Literal["validation", "test"], ...] = ()  # the user's own, which overrule the data's split
    read_as: Literal["rows", "recordings", "series", "pictures", "text"] | None = None  # what a file's rows make up
    window: int | None = Field(None, ge=2, le=2000)  # the steps of a series that a forecast is made from
    horizon: int | None = Field(None, ge=1, le=MOST_AHEAD)  # the steps ahead over which its forecasts are judged
    warm_up: int | None = Field(None, ge=2, le=2000)  # the steps before its first example, if not a whole window
    spacing: Spacing | None = None  # of its times
    clock: Clock | None = None  # if those are years and their parts
    pixel_range: tuple[FiniteFloat, FiniteFloat] | None = None  # black and white, in a table of pixels
    size: tuple[Side, Side] | None = None  # the height and width that pictures are brought to
    colour: bool | None = None
    brightness: Brightness | None = None  # the scale that was fitted on the training pictures
    depth: int | None = Field(None, ge=0, le=64)  # in its place, in formats 1 and 2: the bits that deep pictures fill
    labels_in: Literal["folders", "a table", "names"] | None = None  # so that a table that appears later is ignored
    keep_masks: bool = False  # whether pictures' masks are used as pictures
    # How a folder's files are found. A project made under rules 1 keeps them, so that it finds the same pictures: they
    # have no WebP, AVIF or GIF, know no masks or one-hot tables, and leave accents in names as they come.
    picture_rules: Literal[1, 2] = 1
    pretrained: bool = False  # whether the network that is suggested starts from a pretrained model
    pretrained_model: Literal["dinov2", "resnet18"] = "dinov2"  # which one, for pictures
    normal: str | None = None  # a class to learn from alone, by rebuilding it
    channels_first: int = Field(0, ge=0)  # for an imported network: so many channels may come first in an array
    class_names: tuple[str, ...] = ()  # for labels that are 0, 1 and so on

    def changed(self, **changes: Any) -> Self:
        given = tuple(name for name in ("validation", "test") if name in changes or name in self.given_shares)
        try:
            return type(self)(**dict(self) | {"given_shares": given} | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            place = " ".join(part for part in fault["loc"] if isinstance(part, str)).removeprefix("columns ")
            place = place.removeprefix("event_")
            raise DataError(f"{place} cannot be {fault['input']!r}. {fault['msg']}.") from None

    def column(self, name: str) -> ColumnChoices:
        return self.columns.get(name, ColumnChoices())

    def is_read_as(self, name: str, kind: str) -> bool:
        """Text that is used, but not for its words, is read as categories."""
        way = self.column(name)
        return kind == ("category" if way.kind == "text" and not way.by_words else way.kind)

    def with_column(self, name: str, **changes: Any) -> Self:
        return self.changed(columns=self.columns | {name: dict(self.column(name)) | changes})

    @property
    def inputs(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.is_input]

    @property
    def texts(self) -> list[str]:
        """The inputs whose words are learned from."""
        return [name for name in self.inputs if self.columns[name].by_words]

    @property
    def group_columns(self) -> tuple[str, ...]:
        return (self.group, *self.group_with) if self.group else ()

    @property
    def answer_columns(self) -> tuple[str, ...]:
        return (*self.targets, self.duration) if self.duration else self.targets

    @property
    def without_a_duration(self) -> Self:
        return self.changed(duration=None, event=(), event_horizon=None)

    @property
    def used(self) -> list[str]:
        times = [self.time, self.clock.column if self.clock else None]
        return list(dict.fromkeys(filter(None, [*self.inputs, *self.answer_columns, *self.group_columns, *times])))

    @property
    def layout(self) -> dict[str, Any]:
        """Those that belong to one file's bytes and lines."""
        names = "encoding", "separator", "quote", "sheet", "sideways", "side_by_side", "header", "lines"
        return {name: getattr(self, name) for name in names}

    def like(self, trained: "Choices") -> Self:
        """For a file to score. A network that learned from a workbook without its formats still ignores them."""
        for_all_tables = trained.side_by_side if trained.side_by_side in ("stack", "one") else None
        return self.changed(
            as_in_format_2=trained.as_in_format_2 and trained.sheet is not None,
            quote=self.quote or ('"' if trained.as_in_format_2 else None),
            side_by_side=self.side_by_side or for_all_tables,
            columns=trained.columns,  # whose kinds say whether a code or its label is wanted
        )

    @property
    def for_another_file(self) -> Self:
        """What was said of this file's numbers and dates is only a last resort for another's."""
        return self.changed(
            **dict.fromkeys(self.layout),
            decimal=None,
            day_first=None,
            usual_decimal=self.decimal or self.usual_decimal,
            usual_day_first=self.usual_day_first if self.day_first is None else self.day_first,
        )

    @property
    def for_other_rows(self) -> Self:
        """And without what was found in that file's columns."""
        used = set(self.used)
        ways = {
            name: way.model_copy(update={"decimal": None, "day_first": None, "levels": ()})
            for name, way in self.columns.items()
            if name in used
        }
        unused = {name: ColumnChoices(is_input=False) for name in self.columns if name not in ways}
        day_first = next((way.day_first for way in self.columns.values() if way.day_first is not None), None)
        unfitted = self.for_another_file.changed(brightness=None, depth=None, as_in_format_2=False)
        return unfitted.changed(columns=unused | ways, usual_day_first=day_first, duplicates_together=None)


def plain(name: str) -> str:
    """What is left of a column's name without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def choices_from(
    target: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    use: str | Sequence[str] = (),
    kind: Mapping[str, str] | None = None,
    missing: Mapping[str, Sequence[float]] | None = None,
    replace: Mapping[str, Mapping[str, float | str]] | None = None,
    exact: str | Sequence[str] = (),
    scale: Mapping[str, float] | None = None,
    **others: Any,
) -> Choices:
    """From the options that Python and the command line take."""

    def names(given: str | Sequence[str]) -> list[str]:
        return [str(name) for name in ([given] if isinstance(given, str | int) else given or ())]

    if unknown := others.keys() - (Choices.model_fields.keys() - _NOT_OPTIONS):
        raise DataError(f'There is no data option called "{min(unknown)}".')
    if isinstance(size := others.get("size"), int):
        others["size"] = size, size
    if others.get("pretrained_model"):
        others.setdefault("pretrained", True)
    if others.get("duration"):
        others["event_horizon"] = others.pop("horizon", None)
    if others.get("event") is not None:
        others["event"] = names(others["event"])
    choices = Choices().changed(targets=names(target), **{name: v for name, v in others.items() if v is not None})
    uses = dict.fromkeys(names(use), True) | dict.fromkeys(names(ignore), False)
    by_column: dict[str, Mapping[str, Any] | None] = {
        "is_input": uses,
        "kind": kind,
        "missing_codes": missing,
        "instead": replace,
        "exact": dict.fromkeys(names(exact), True),
        "factor": scale,
    }
    for field, values in by_column.items():
        for name, value in (values or {}).items():
            choices = choices.with_column(name, **{field: value})
    return choices
