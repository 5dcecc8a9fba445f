"""A trained network as a Python program: in NumPy alone, or as a person would write it in PyTorch.

The user's names reach the code only as identifiers of plain letters, or as literals made by `ascii`.
"""

import ast
import functools
import pprint
import re
import textwrap
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import CYCLES, Category, Date, Feature
from neurowire.data.tables.spellings import MISSING_ANYWHERE, MISSING_NUMBER
from neurowire.exchange import descriptions
from neurowire.exchange.code.in_numpy import InNumpy
from neurowire.exchange.code.in_pytorch import InPytorch
from neurowire.model.model import Model
from neurowire.network.builder import Answer

DIALECTS = {"numpy": InNumpy, "pytorch": InPytorch}
_FOLDER = files("neurowire_resources") / "exported"


@dataclass(frozen=True)
class Program:
    text: str
    weights: dict[str, Array]  # for a file beside it, named as it is with "_weights.npz"


def program(model: Model, choices: Choices, dialect: str) -> Program:
    preparation = model.preparation
    writer = DIALECTS[dialect](model, _parts())
    if scaling := preparation.scaling:
        writer.weights |= {"input.centre": np.array(scaling.centre), "input.scale": np.array(scaling.scale)}
    for place, answer in enumerate(model.lowered.answers):
        if scaling := answer.target.scaling:
            writer.weights |= {
                f"target{place}.centre": np.array(scaling.centre),
                f"target{place}.scale": np.array(scaling.scale),
            }
    has_columns = len(preparation.shape) == 1 and bool(preparation.features or preparation.columns)
    columns = [_column(one, preparation.features, choices) for one in preparation.features] or [
        {"name": name, "decimal": "."} for name in preparation.columns
    ]
    takes = "a CSV file's name, or a dict of columns" if has_columns else descriptions.of_the_array(preparation)
    about = [
        f"`predict` takes {takes}.",
        *descriptions.left_outside(preparation, choices),
        *descriptions.of_outputs(model),
    ]
    environment = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["literal"] = lambda value: (
        pprint.pformat(value, width=116, compact=True, sort_dicts=False).encode("ascii", "backslashreplace").decode()
    )
    shared, own = (
        environment.from_string((_FOLDER / f"{name}.txt").read_text("utf-8")) for name in ("shared", dialect)
    )
    facts = {
        "writer": writer,
        "preparation": preparation,
        "settings": model.settings,
        "has_columns": has_columns,
        "columns": columns,
    }
    facts["targets"] = [_target(model, answer) for answer in model.lowered.answers]
    facts["missing"] = sorted(MISSING_ANYWHERE), sorted(MISSING_NUMBER - MISSING_ANYWHERE)
    facts["about"] = [line for paragraph in about for line in textwrap.wrap(paragraph, 116, max_lines=6)]
    lines = own.render(**facts, shared=shared.make_module(facts)).split("\n")
    lines[lines.index("# PARTS")] = "".join(f"{source}\n\n\n" for source in _used_by(lines)).removesuffix("\n")
    needed = [
        name for name in ("csv", "math", "re", "sys", "unicodedata") if re.search(rf"\b{name}\.", "\n".join(lines))
    ]
    lines[lines.index("# IMPORTS")] = "\n".join([*(f"import {name}" for name in needed), "from pathlib import Path"])
    return Program("\n".join(lines), writer.weights)


def _column(feature: Feature, features: tuple[Feature, ...], choices: Choices) -> dict[str, Any]:
    way = choices.column(feature.name)
    found: dict[str, Any] = {"name": feature.name, "kind": feature.kind}
    if isinstance(feature, Category):
        found |= {"values": list(feature.values), "missing": list(way.missing_labels), "exact": way.exact or None}
    else:
        found |= {
            "spread": (feature.spread.centre, feature.spread.scale),
            "missing": list(way.missing_codes or ()),
            "decimal": way.decimal,
        }
    if isinstance(feature, Date):
        since = None if feature.since is None else (features[feature.since].name, feature.gap.centre, feature.gap.scale)
        found |= {
            "span": (feature.low, feature.high),
            "cycles": [CYCLES[cycle] for cycle in feature.cycles],
            "since": since,
            "day_first": way.day_first,
        }
    found |= {"instead": dict(way.instead), "marks_missing": feature.marks_missing or None}
    return {key: value for key, value in found.items() if value not in (None, [], {})}


def _target(model: Model, answer: Answer) -> dict[str, Any]:
    target = answer.target
    found = {
        "name": target.name,
        "classes": list(target.classes),
        "cut": model.settings.cut(target),
        "has_no_target": target.role == "absent",
    }
    return {key: value for key, value in found.items() if value}


@functools.cache
def _parts() -> dict[str, str]:
    """The functions that a program may need, by name."""
    source = (_FOLDER / "parts.py").read_text("utf-8")
    return {
        node.name: ast.get_source_segment(source, node) or ""
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }


def _used_by(lines: list[str]) -> list[str]:
    found = set[str]()
    text = "\n".join(lines)
    while new := set(re.findall(r"(?<![.\w])(\w+)\(", text)) & _parts().keys() - found:
        found = found | new
        text = "".join(_parts()[name] for name in new)
    return [source for name, source in _parts().items() if name in found]
