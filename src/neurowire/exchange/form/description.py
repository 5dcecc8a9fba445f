"""A model with its form as plain values, which is all that the page's scripts are given."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from neurowire.charts.svg import Axis
from neurowire.data import features, scaling
from neurowire.data.kinded import overrides
from neurowire.data.kinds import TableRows, TextRows, Vectors
from neurowire.data.kinds.text_rows import terms_of
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Classes, Numbers, Target, TargetKind, TimeToEvent, YesOrNo
from neurowire.data.targets.target import Cut
from neurowire.errors import NetworkError
from neurowire.exchange.form import answers, pushes, reading
from neurowire.exchange.form.fields import MISSING, FormField
from neurowire.exchange.form.form import DO_NOT_TRUST, NEVER_MISSING, CaseForm
from neurowire.exchange.form.program import program_of, require_runnable
from neurowire.exchange.known_kinds import rule_for_target
from neurowire.explain.attribution import MOST_BARS
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges

Plain = dict[str, Any]
_ENCODED_BY = {"kind", "marks_missing", "spread", "low", "high", "cycles", "since", "gap", "values"}  # of a feature


def _numbers(target: Numbers, cut: Cut | None, ranges: Ranges) -> Plain:
    (own,) = ranges.numbers.get(target.name, [None])
    lowest, highest = target.bounds
    return {
        "kind": "numbers",
        "unit": target.unit,
        "centre": target.scaling.centre[0],
        "scale": target.scaling.scale[0],
        "lowest": lowest,
        "highest": highest,
        "range": own and own.model_dump(),
        "note": answers.RANGE if own else "",
        "remarks": " ".join(ranges.remarks),
    }


def _classes(target: Classes, cut: Cut | None, ranges: Ranges) -> Plain:
    return {"kind": "classes", "classes": target.class_names}


def _yes_or_no(target: YesOrNo, cut: Cut, ranges: Ranges) -> Plain:
    names = target.class_names
    return {
        "kind": "yesOrNo",
        "classes": names,
        "cut": cut,
        "detail": f"chance that {target.case_words(names[cut[0]])}",
        "notes": [answers.threshold_note(target, cut, guess) for guess in names],
    }


def _event(target: TimeToEvent, cut: Cut | None, ranges: Ranges) -> Plain:
    return {
        "kind": "event",
        "detail": target.risk_words,
        "horizon": target.horizon,
        "hazardByHorizon": target.hazard_by_horizon,
        "times": target.times,
        "hazards": target.hazards,
        "overall": target.overall,
        "across": target.time_label,
        "ticks": list(Axis(0, target.times[-1], 0, 1).ticks(apart=0.15).items()),
    }


# For each kind of target: what its entry in answers.js needs.
BY_TARGET: dict[TargetKind, Callable[[Any, Any, Ranges], Plain]] = {
    Numbers: _numbers,
    Classes: _classes,
    YesOrNo: _yes_or_no,
    TimeToEvent: _event,
}


def require_describable(model: Model) -> None:
    """Raises NetworkError, and names what the page could not run."""
    preparation = model.preparation
    known = dict.fromkeys((Preparation, TableRows, TextRows, Vectors))
    if not isinstance(preparation, TableRows | Vectors) or overrides(preparation, known, ["encode"]):
        raise NetworkError(
            f'A form is for a network on a table, and this one takes data of the kind "{preparation.kind}".'
        )
    for answer in model.lowered.answers:
        target = answer.target
        if not target.is_in_the_data or (target.count > 1 and not target.is_one_value):
            raise NetworkError(f'A form gives one answer for each target, and "{target.name}" is not a single value.')
        rule_for_target(BY_TARGET, target)
    require_runnable(model)


def description_of(form: CaseForm, model: Model, cuts: Mapping[str, Cut | None]) -> Plain:
    preparation = model.preparation
    ranges = model.ranges or Ranges()
    typical = model.predict(form.typical[None])
    targets = [preparation.target(name) for name in typical]
    is_softened = not isinstance(preparation, Vectors) or preparation.scaling.softens
    return {
        "fields": [_of_a_field(field) for field in form.fields],
        "needsEveryValue": not preparation.needs_names,
        "rules": {
            "months": list(reading.MONTHS.items()),
            "patterns": reading.PATTERNS,
            "messages": reading.MESSAGES,
            "largest": reading.LARGEST,
        },
        "encoding": {
            "features": [
                feature.model_dump(include=_ENCODED_BY) | {"source": terms_of(place)}
                for place, feature in enumerate(form.features)
            ],
            "linear": scaling.LINEAR if is_softened else None,
            "cycles": features.CYCLES,
        },
        "program": program_of(model),
        "targets": [
            _of_a_target(target, cuts[target.name], ranges) | {"typical": typical[target.name][0].tolist()}
            for target in targets
        ],
        "orders": pushes.orders_for(form, model),
        "mostBars": MOST_BARS,
        "words": {
            "missing": MISSING,
            "neverMissing": NEVER_MISSING,
            "doNotTrust": DO_NOT_TRUST,
            "pushes": pushes.CAPTION,
            "isTypical": pushes.IS_TYPICAL,
        },
    }


def _of_a_field(field: FormField) -> Plain:
    return {
        "kind": field.kind,
        "name": field.name,
        "typical": [None if math.isnan(value) else float(value) for value in field.typical],
        "typicalTyped": field.typical_typed,
        "mayBeMissing": field.may_be_missing,
    } | field.for_the_page()


def _of_a_target(target: Target, cut: Cut | None, ranges: Ranges) -> Plain:
    axes = [target.axis(place) for place in range(target.count)]
    return {
        "name": target.name,
        "axes": [f"Change in {label}" for label, _ in axes],
        "factor": axes[0][1],
        "usualDifference": float(np.max(target.said_scale)),
    } | rule_for_target(BY_TARGET, target)(target, cut, ranges)
