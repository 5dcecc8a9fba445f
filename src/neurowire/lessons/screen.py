"""A lesson's words for the window: what a step shows, and what it points at or hides."""

from collections.abc import Collection
from typing import Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from neurowire.data.record import Record
from neurowire.lessons.spelling import require_among
from neurowire.model.settings import Settings
from neurowire.network.layer import LAYERS

PANELS = ("canvas", "palette", "tabs", "inspector", "training", "figure")
TABS = ("Training", "Data", "Try it", "Step through", "Explore", "Results", "Runs", "Code")
STAGES = ("Inputs", "Decide", "Loss", "Blame", "Adjust")
VIEWS = (
    "Rebuilt",
    "Forecast",
    "Surprise",
    "Confusions",
    "Errors",
    "Yes or no",
    "ROC and more",
    "Calibration",
    "By class",
    "Subgroups",
    "Cross-validation",
    "Why",
    "Where it looks",
    "Inside a layer",
    "Make new",
    "Fool it",
)
CONTROLS = ("train", "step", "restart", "progress", "words", "search")  # of the top bar
MARKS = ("values", "weights", "biases", "blames", "problems", "captions")  # that the canvas writes
_OTHER_FIELDS = ("name", "about", "weights", "bias", "lock", "preview", "pace")
BUTTONS = (
    "inside",
    "split",
    "group",
    "silence",
    "fold",
    "unfold",
    "ungroup",
    "freeze",
    "choose data",
)  # the inspector's
BLOCK_POINTERS = ("block", "bias", "value", "blame")
WIRE_POINTERS = ("wire", "weight")


def field_names() -> list[str]:
    """Of the inspector and the training settings."""
    options = (name for kind in LAYERS.values() for name in kind.model_fields)
    return list(dict.fromkeys([*_OTHER_FIELDS, *Settings.model_fields, *options]))


def _names_by_kind() -> dict[str, Collection[str]]:
    return {
        "panel": PANELS,
        "tab": TABS,
        "view": VIEWS,
        "stage": STAGES,
        "control": CONTROLS,
        "field": field_names(),
        "palette": LAYERS,
    }


def wire_ends(about: str) -> tuple[str, str]:
    source, arrow, target = about.partition("->")
    if not arrow:
        raise ValueError(f'"{about}" is not a wire. A wire is written as "A -> B".')
    return source.strip(), target.strip()


class Show(Record):
    """None stands for what the step before showed and, if no step has said, for everything."""

    panels: tuple[str, ...] | None = None
    tabs: tuple[str, ...] | None = None
    views: tuple[str, ...] | None = None  # of Results
    controls: tuple[str, ...] | None = None
    fields: tuple[str, ...] | None = None
    buttons: tuple[str, ...] | None = None  # of the inspector
    blocks: tuple[str, ...] | None = None  # the palette's types
    marks: tuple[str, ...] | None = None
    page: str | None = None  # the block that is being looked inside, or "" for none
    plots: tuple[str, ...] | None = None  # the titles of those to keep in the open tab
    without: tuple[str, ...] | None = None  # the words of the plots and controls to leave out

    @field_validator("panels", "tabs", "views", "controls", "fields", "buttons", "blocks", "marks")
    @classmethod
    def _known(cls, names: tuple[str, ...], field: ValidationInfo) -> tuple[str, ...]:
        noun = str(field.field_name).removesuffix("s")
        known = _names_by_kind() | {"block": LAYERS, "mark": MARKS, "button": BUTTONS}
        for name in names:
            require_among(noun, name, known[noun])
        return names

    def after(self, earlier: "Show") -> "Show":
        return earlier.model_copy(update={name: value for name, value in self if value is not None})


class Pointer(Record):
    """One thing on the screen. It is written as its kind and then what it is about: "weight A -> B"."""

    kind: str
    about: str

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        kind, _, about = given.strip().partition(" ")
        return {"kind": kind, "about": about.strip()}

    @model_validator(mode="after")
    def _known(self) -> Self:
        names = _names_by_kind()
        require_among(
            "kind of thing to point at called", self.kind, [*BLOCK_POINTERS, *WIRE_POINTERS, *names, "button"]
        )
        if not self.about:
            raise ValueError(f'Say which {self.kind} is meant, as in "block Hidden" or "control train".')
        if self.kind in names:
            require_among("block type" if self.kind == "palette" else self.kind, self.about, names[self.kind])
        return self

    @property
    def blocks(self) -> tuple[str, ...]:
        """The names of those that it is about."""
        if self.kind in WIRE_POINTERS:
            return wire_ends(self.about)
        return (self.about,) if self.kind in BLOCK_POINTERS else ()
