"""Declared options. One declaration gives the validation, the saved form, the inspector's form and the reference."""

import re
import typing
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.config import JsonDict

from neurowire.errors import SettingError

RARE: JsonDict = {"rare": True}  # as a field's `json_schema_extra`: the inspector folds it away

# How a choice reads in the window, where capitalising its name is not enough.
_CHOICE_LABELS = {
    "auto": "Automatic",
    "relu": "ReLU",
    "relu6": "ReLU, up to 6",
    "leaky_relu": "Leaky ReLU",
    "gelu": "GELU",
    "gelu_tanh": "GELU (by tanh)",
    "log_softmax": "Log softmax",
    "step": "Binary step",
    "not": "NOT (1 − x)",
    "perceptron": "Perceptron rule",
    "random_uniform": "Random",
    "ones": "All ones",
    "zeros": "All zeros",
    "sum_to_one": "Summing to one",
    "lecun_uniform": "LeCun",
    "glorot_uniform": "Xavier (Glorot)",
    "he_uniform": "He",
    "sgd": "SGD",
    "adamw": "AdamW",
    "rmsprop": "RMSprop",
    "mean_absolute_error": "Absolute error",
    "mean_squared_error": "Squared error",
    "binary_crossentropy": "Binary cross-entropy",
    "categorical_crossentropy": "Categorical cross-entropy",
    "valid": "None (valid)",
    "same": "Keep size (same)",
    "cosine": "Falls (cosine)",
}


def _read_sizes(sizes: Any) -> Any:
    if isinstance(sizes, str):
        return [size for size in re.split(r"[\s,x×]+", sizes.strip(" ()[],").replace("−", "-")) if size]
    return (sizes,) if isinstance(sizes, int) else sizes


Sizes = Annotated[tuple[int, ...], BeforeValidator(_read_sizes)]  # which may be typed as text


def choice_label(choice: str) -> str:
    return _CHOICE_LABELS.get(choice, choice.replace("_", " ").capitalize())


def _choices(kind: Any) -> list[str]:
    if typing.get_origin(kind) is typing.Literal:
        return list(typing.get_args(kind))
    return [
        choice
        for part in typing.get_args(kind)
        if typing.get_origin(part) is typing.Literal
        for choice in _choices(part)
    ]


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    description: str
    kind: Any
    default: Any
    choices: tuple[str, ...]
    lowest: float | None
    highest: float | None
    rare: bool


class Declared(BaseModel):
    """An immutable set of options. As in Keras, the first few may be given without their names."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, *values: Any, **named: Any) -> None:
        fields = type(self).model_fields
        if len(values) > len(fields) or named.keys() & list(fields)[: len(values)]:
            raise SettingError(f"{type(self).__name__} takes each of these once: {', '.join(fields)}.")
        try:
            super().__init__(**dict(zip(fields, values, strict=False)), **named)
        except ValidationError as error:
            fault = max(
                error.errors(), key=lambda fault: len(fault["loc"])
            )  # of several types, the one it came nearest
            name = fault["loc"][0]
            if name not in fields:
                raise SettingError(f'{type(self).__name__} has no "{name}". It has: {", ".join(fields)}.') from None
            reason = fault["msg"].replace("Input should", "it should")
            raise SettingError(f"{name} cannot be {fault['input']!r}: {reason}.") from None

    def __setattr__(self, name: str, value: Any) -> None:
        raise SettingError(f"{type(self).__name__} cannot be changed in place. `.changed({name}=...)` gives a new one.")

    def changed(self, /, **changes: Any) -> Self:
        return type(self)(**(dict(self) | changes))

    @classmethod
    def options(cls) -> list[Option]:
        def bound(field: Any, name: str) -> Any:
            return next((getattr(rule, name) for rule in field.metadata if hasattr(rule, name)), None)

        return [
            Option(
                name,
                field.title or name.replace("_", " ").capitalize(),
                field.description or "",
                field.annotation,
                field.default,
                tuple(_choices(field.annotation)),
                bound(field, "ge"),
                bound(field, "le"),
                field.json_schema_extra == RARE,
            )
            for name, field in cls.model_fields.items()
        ]
