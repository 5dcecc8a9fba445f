"""What an exported program is told of each kind of data and of target. Its templates do the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import (
    CYCLES,
    Category,
    Date,
    Feature,
    FreeText,
    Limit,
    Number,
    TickedOption,
    by_source,
    source_kind,
)
from neurowire.data.kinds import Pictures, ScaledArrays, TableRows, Vectors
from neurowire.data.preparation import DataKind
from neurowire.data.scaling import Scaling
from neurowire.data.tables.columns import months
from neurowire.data.targets import Classes, NextToken, Numbers, RawOutput, TargetKind, TimeToEvent
from neurowire.data.words import terms
from neurowire.model.model import Model

Facts = dict[str, Any]


@dataclass(frozen=True)
class ProgramInputs:
    columns: list[Facts] = field(default_factory=list)  # if it takes them by name
    features: tuple[Feature, ...] = ()  # if each column is prepared in its own way
    scaling: Scaling | None = None  # with neither this nor features, it takes bytes
    arrays: dict[str, Array] = field(default_factory=dict)  # the terms of each text, for the file of weights


def _of_a_table(preparation: TableRows, choices: Choices) -> ProgramInputs:
    features = preparation.features
    columns = [_column(parts, features, choices) for parts in by_source(features).values()]
    spellings = {
        f"terms{place}": np.frombuffer("\n".join(feature.terms.spellings).encode(), np.uint8)
        for place, feature in enumerate(features)
        if isinstance(feature, FreeText)
    }
    return ProgramInputs(columns, features, arrays=spellings)


def _of_vectors(preparation: Vectors, choices: Choices) -> ProgramInputs:
    return ProgramInputs([{"name": name, "decimal": "."} for name in preparation.columns], (), preparation.scaling)


def _column(parts: list[Feature], features: tuple[Feature, ...], choices: Choices) -> dict[str, Any]:
    """`parts` are all that are made from one of the file's columns."""
    feature = parts[0]
    way = choices.column(feature.source)
    found: dict[str, Any] = {"name": feature.source, "kind": source_kind(feature)}
    if isinstance(feature, Category):
        found |= {"values": list(feature.values), "missing": list(way.missing_labels), "exact": way.exact or None}
    elif isinstance(feature, TickedOption):
        found |= {
            "options": [one.option for one in parts if isinstance(one, TickedOption)],
            "separators": feature.separators,
        }
    elif isinstance(feature, FreeText):
        found |= {"room": feature.room, "terms": f"terms{features.index(feature)}"}
        found |= {"slots": feature.terms.slots, "word": terms.word_pattern().pattern, "pieces": terms.PIECE_SIZES}
    elif found["kind"] == "pair":
        found |= {"spreads": [(one.spread.centre, one.spread.scale) for one in parts if isinstance(one, Number)]}
        found |= {"missing": list(way.missing_codes or ())}
    elif isinstance(feature, Number | Date):
        found |= {
            "spread": (feature.spread.centre, feature.spread.scale),
            "missing": list(way.missing_codes or ()),
            "decimal": way.decimal,
            "unit": (feature.unit or None) if isinstance(feature, Number) else None,
            "limits": [one.sign for one in parts if isinstance(one, Limit)],
            "refuses_limits": choices.as_in_format_2 or None,
        }
    if isinstance(feature, Date):
        since = None if feature.since is None else (features[feature.since].name, feature.gap.centre, feature.gap.scale)
        found |= {
            "span": (feature.low, feature.high),
            "cycles": [CYCLES[cycle] for cycle in feature.cycles],
            "since": since,
            "day_first": way.day_first,
            "latest_year": way.latest_year,
            "months": months.names_in(feature.language) if feature.language else None,
        }
    found |= {"instead": {} if way.by_words else dict(way.instead), "marks_missing": feature.marks_missing or None}
    return {key: value for key, value in found.items() if value not in (None, [], {})}


def _of_classes(target: Classes, model: Model) -> Facts:
    cut = model.settings.cut(target)
    return {"name": target.name, "classes": list(target.classes)} | ({"cut": cut} if cut else {})


def _of_numbers(target: Numbers, model: Model) -> Facts:
    facts: Facts = {"name": target.name, "scaling": target.scaling}
    lowest, highest = target.bounds
    if lowest is not None:
        facts["lowest"] = lowest
    if highest is not None:
        facts["highest"] = highest
    return facts


def _of_an_event(target: TimeToEvent, model: Model) -> Facts:
    baseline = {"times": list(target.times), "hazards": list(target.hazards), "tick": target.tick}
    return {"name": target.name, "horizon": target.horizon} | baseline


BY_DATA: dict[DataKind, Callable[[Any, Choices], ProgramInputs]] = {
    TableRows: _of_a_table,
    Vectors: _of_vectors,
    ScaledArrays: lambda preparation, choices: ProgramInputs(scaling=preparation.scaling),
    Pictures: lambda preparation, choices: ProgramInputs(),
}
BY_TARGET: dict[TargetKind, Callable[[Any, Model], Facts]] = {
    Classes: _of_classes,
    NextToken: lambda target, model: {"name": target.name, "classes": target.exported_classes},
    Numbers: _of_numbers,
    RawOutput: lambda target, model: _of_numbers(target, model) | {"has_no_target": True},
    TimeToEvent: _of_an_event,
}
