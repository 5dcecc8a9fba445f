"""All of a table's fields together: the typical case that they make, and what is unusual about another."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import Category, Date, Feature, FreeText, Limit, Number, TickedOption, text_spans
from neurowire.data.kinded import look_up
from neurowire.data.kinds import TableRows, Vectors
from neurowire.data.preparation import Preparation
from neurowire.exchange.form.fields import (
    MISSING,
    AmountField,
    ChoiceField,
    DateField,
    FormField,
    PairField,
    TextField,
    TicksField,
)
from neurowire.wording import listed

NEVER_MISSING = "Left missing here, but never in training: {}."
DO_NOT_TRUST = "So do not trust this answer."


@dataclass(frozen=True, eq=False)
class CaseForm:
    features: Sequence[Feature]
    fields: Sequence[FormField]

    @functools.cached_property
    def typical(self) -> Array:
        """An example with each number's median and each category's commonest value. It has no ticks, and no text."""
        example = np.empty(sum(len(field.places) for field in self.fields))
        for field in self.fields:
            example[field.places] = field.typical
        return example

    def words(self, field: FormField, example: Array) -> str:
        values = example[field.places]
        return MISSING if np.isnan(values[0]) else field.words(values)

    def warnings(self, example: Array) -> list[str]:
        said = []
        never_missing = []
        for field in self.fields:
            values = example[field.places]
            if np.isnan(values[0]):
                if not field.may_be_missing:
                    never_missing.append(field.name)
            elif warning := field.warning(values):
                said.append(f'"{field.name}" {warning}.')
        if never_missing:
            said.append(NEVER_MISSING.format(listed(never_missing)))
        return [*said, DO_NOT_TRUST] if said else []


def _numbers_of(preparation: Vectors) -> list[Feature]:
    return [preparation.number_at(column) for column in range(preparation.shape[0])]


# For each kind of data: its columns, if a form can hold one of its examples.
BY_DATA = {Preparation: lambda preparation: (), TableRows: lambda table: table.features, Vectors: _numbers_of}


def form_of(preparation: Preparation, choices: Choices | None = None) -> CaseForm | None:
    """None unless an example is one row. `choices` are how the training file was read."""
    features = look_up(BY_DATA, preparation)(preparation)
    sources: dict[str, list[int]] = {}
    for place, feature in enumerate(features):
        sources.setdefault(feature.source, []).append(place)
    fields = [_field(features, places, choices or Choices()) for places in sources.values()]
    return CaseForm(features, fields) if fields else None


def _field(features: Sequence[Feature], places: list[int], choices: Choices) -> FormField:
    """For one of the file's columns, which makes the features at these places."""
    parts = [features[place] for place in places]
    name = parts[0].source
    way = choices.column(name)
    match parts:
        case [Category() as category]:
            return ChoiceField.of_a_category(places[0], category, way)
        case [Date() as date]:
            return DateField(name, places, date, way.day_first)
        case [FreeText() as text]:
            span = text_spans(features)[places[0]]
            return TextField(name, [*places, *range(span.start, span.stop)], text)
        case [Number(is_0_or_1=True) as number]:
            return ChoiceField.of_0_or_1(places[0], number, way)
        case [Number() as first, Number() as second]:
            return PairField(name, places, (first, second), way)
        case [Number() as number, *marks]:
            return AmountField(name, places, number, [mark for mark in marks if isinstance(mark, Limit)], way)
    return TicksField(name, places, [part for part in parts if isinstance(part, TickedOption)])
