"""A trained network as a Python program: in NumPy alone, or as a person would write it in PyTorch.

The user's names reach the code only as identifiers of plain letters, or as literals made by `ascii`.
"""

import ast
import functools
import pprint
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2
import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.kinded import look_up
from neurowire.data.scaling import Scaling
from neurowire.data.tables.spellings import MISSING_ANYWHERE, MISSING_NUMBER
from neurowire.exchange import descriptions
from neurowire.exchange.code.in_numpy import InNumpy
from neurowire.exchange.code.in_pytorch import InPytorch
from neurowire.exchange.code.kinds import BY_DATA, BY_TARGET
from neurowire.exchange.known_kinds import rule_for_target
from neurowire.model.model import Model

DIALECTS = {"numpy": InNumpy, "pytorch": InPytorch}
_FOLDER = files("neurowire_resources") / "exported"


@dataclass(frozen=True)
class Program:
    text: str
    weights: dict[str, Array]  # for a file beside it, named as it is with "_weights.npz"


def program(model: Model, choices: Choices, dialect: str, remarks: Sequence[str] = ()) -> Program:
    """The `remarks` go at its top, after what it takes and gives."""
    preparation = model.preparation
    writer, *others = (DIALECTS[dialect](model, _parts()) for _ in model.showing_each())
    for number, other in enumerate(others, 2):
        differing = {name: array for name, array in other.weights.items() if (array != writer.weights[name]).any()}
        writer.weights |= {f"member {number}/{name}": array for name, array in differing.items()}
    inputs = look_up(BY_DATA, preparation)(preparation, choices)
    writer.weights |= inputs.arrays
    if inputs.scaling:
        writer.weights |= _constants("input", inputs.scaling)
    targets = [rule_for_target(BY_TARGET, answer.target)(answer.target, model) for answer in model.lowered.answers]
    for place, target in enumerate(targets):
        if scaling := target.pop("scaling", None):
            writer.weights |= _constants(f"target{place}", scaling)
    takes = "a CSV file's name, or a dict of columns" if inputs.columns else preparation.describe_array()
    about = [f"`predict` takes {takes}.", *preparation.what_comes_first(choices), *descriptions.of_outputs(model)]
    about += remarks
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
        "inputs": inputs,
        "has_columns": bool(inputs.columns),
        "columns": inputs.columns,
        "targets": targets,
    }
    facts["missing"] = sorted(MISSING_ANYWHERE), sorted(MISSING_NUMBER - MISSING_ANYWHERE)
    facts["about"] = [line for paragraph in about for line in textwrap.wrap(paragraph, 116, max_lines=6)]
    lines = own.render(**facts, shared=shared.make_module(facts)).split("\n")
    lines[lines.index("# PARTS")] = "".join(f"{source}\n\n\n" for source in _used_by(lines)).removesuffix("\n")
    needed = [
        name for name in ("csv", "math", "re", "sys", "unicodedata") if re.search(rf"\b{name}\.", "\n".join(lines))
    ]
    lines[lines.index("# IMPORTS")] = "\n".join([*(f"import {name}" for name in needed), "from pathlib import Path"])
    return Program("\n".join(lines), writer.weights)


def _constants(name: str, scaling: Scaling) -> dict[str, Array]:
    powers = {f"{name}.power": np.array(scaling.powers)} if scaling.powers else {}
    return {f"{name}.centre": np.array(scaling.centre), f"{name}.scale": np.array(scaling.scale)} | powers


@functools.cache
def _parts() -> dict[str, str]:
    """The functions that a program may need, by name."""
    source = (_FOLDER / "parts.py").read_text("utf-8")
    lines = source.split("\n")
    return {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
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
