"""The inputs of an exported model, and the nodes that prepare them as the app does. Each kind of data has its own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx
import pyarrow as pa
from onnx import TensorProto, helper

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import CYCLES, Category, Date, Flag, Number, Spread, by_source, source_kind
from neurowire.data.kinded import look_up
from neurowire.data.kinds import Pictures, ScaledArrays, TableRows, TextRows, Vectors
from neurowire.data.preparation import EXAMPLES, LENGTHS, DataKind, Preparation
from neurowire.data.scaling import LINEAR
from neurowire.data.tables.columns.categories import SPELT_OUT, label_keys
from neurowire.data.tables.spellings import MISSING_ANYWHERE
from neurowire.errors import NetworkError
from neurowire.exchange import descriptions
from neurowire.exchange.onnx_out.graph import Graph
from neurowire.exchange.onnx_out.powers import raised
from neurowire.wording import listed

Declared = list[onnx.ValueInfoProto]
_TYPES = {"number": TensorProto.FLOAT, "date": TensorProto.DOUBLE, "category": TensorProto.STRING}


class InputRule(NamedTuple):
    build: Callable[[Graph, Any, Choices], Declared]  # adds the nodes, and gives the model's inputs
    feeds: Callable[[Any, Array], dict[str, Array]]  # some of a project's examples, as the model takes them
    describe: Callable[[Any], list[str]]


def _array_name(preparation: Preparation) -> str:
    return "x" if all(target.name != "x" for target in preparation.targets) else "input"


def _array(graph: Graph, preparation: Preparation, scale: Callable[[str], str], kind: int) -> Declared:
    shape = preparation.shape
    axes = len(shape)
    name = _array_name(preparation)
    x = scale(graph.op("Transpose", name, perm=[0, *range(2, axes + 1), 1]) if preparation.channels_first else name)
    if preparation.has_lengths:
        is_padding = graph.op("IsNaN", x)
        padding = graph.op("ReduceMin", graph.op("Cast", is_padding, to=TensorProto.FLOAT), axes=[2], keepdims=0)
        graph.sources[LENGTHS] = graph.op("ReduceSum", graph.op("Sub", 1.0, padding), np.array([1]))
        x = graph.op("Where", is_padding, 0.0, x)
    graph.sources[EXAMPLES] = graph.channels_first(x, axes)
    given = (shape[-1], *shape[:-1]) if preparation.channels_first else shape
    return [helper.make_tensor_value_info(name, kind, ["rows", *given])]


def _bytes(graph: Graph, preparation: Pictures, choices: Choices) -> Declared:
    def scale(x: str) -> str:
        return graph.op("Div", graph.op("Cast", x, to=TensorProto.FLOAT), 255.0)

    return _array(graph, preparation, scale, TensorProto.UINT8)


def _floats(graph: Graph, preparation: ScaledArrays, choices: Choices) -> Declared:
    def scale(x: str) -> str:
        scaling = preparation.scaling
        x = graph.op("Cast", x, to=TensorProto.DOUBLE)
        x = raised(graph, x, np.array(scaling.powers)) if scaling.powers else x
        scaled = _scaled(graph, x, scaling.centre, scaling.scale)
        return _soften(graph, scaled) if scaling.softens else scaled

    return _array(graph, preparation, scale, TensorProto.FLOAT)


def _number(graph: Graph, name: str, kind: str, choices: Choices) -> str:
    """As a double, with NaN for any code for missing."""
    number = graph.op("Cast", name, to=TensorProto.DOUBLE)
    for code in choices.column(name).missing_codes or ():
        stored = np.array(code, np.float32 if kind == "number" else float)
        number = graph.op("Where", graph.op("Equal", name, stored), np.array(np.nan), number)
    return number


def _kind(preparation: Preparation, place: int) -> str:
    """Of an input. A yes or no that was made from a list or a limit is given as a number."""
    is_a_flag = isinstance(preparation, TableRows) and isinstance(preparation.features[place], Flag)
    return "number" if is_a_flag else preparation.column_kind(place)


def _by_column(graph: Graph, preparation: Preparation, parts: list[str]) -> Declared:
    graph.sources[EXAMPLES] = graph.op("Concat", *parts, axis=1)
    return [
        helper.make_tensor_value_info(name, _TYPES[_kind(preparation, place)], ["rows", 1])
        for place, name in enumerate(preparation.column_names)
    ]


def _named_numbers(graph: Graph, preparation: Vectors, choices: Choices) -> Declared:
    scaling = preparation.scaling
    parts = [
        _scaled(graph, _number(graph, name, "number", choices), centre, scale)
        for name, centre, scale in zip(preparation.columns, scaling.centre, scaling.scale, strict=True)
    ]
    return _by_column(graph, preparation, parts)


def _table(graph: Graph, preparation: TableRows, choices: Choices) -> Declared:
    features = preparation.features
    measures = (one for one in features if isinstance(one, Number | Date))
    numbers = {one.name: _number(graph, one.name, one.kind, choices) for one in measures}
    for name, sides in by_source(features).items():
        for code in choices.column(name).missing_codes or () if source_kind(sides[0]) == "pair" else ():
            is_coded = graph.op("Or", *(graph.op("Equal", one.name, np.array(code, np.float32)) for one in sides))
            numbers |= {one.name: graph.op("Where", is_coded, np.array(np.nan), numbers[one.name]) for one in sides}
    parts = []
    for feature in features:
        if isinstance(feature, Category):
            parts.append(_category(graph, feature, choices))
            continue
        if isinstance(feature, Flag):
            parts.append(graph.op("Cast", graph.op("Greater", feature.name, 0.5), to=TensorProto.FLOAT))
            continue
        x = numbers[feature.name]
        if isinstance(feature, Date):
            parts += _date(graph, feature, x, None if feature.since is None else numbers[features[feature.since].name])
        elif isinstance(feature, Number):
            parts.append(_softened(graph, x, feature.spread))
        if feature.marks_missing:
            parts.append(graph.op("Cast", graph.op("IsNaN", x), to=TensorProto.FLOAT))
    return _by_column(graph, preparation, parts)


def _category(graph: Graph, feature: Category, choices: Choices) -> str:
    spellings = _spellings(feature, choices)
    place = graph.op(
        "LabelEncoder",
        feature.name,
        domain="ai.onnx.ml",
        keys_strings=list(spellings),
        values_int64s=list(spellings.values()),
        default_int64=-1,
    )
    return graph.op("Cast", graph.op("Equal", place, np.arange(len(feature.inputs))), to=TensorProto.FLOAT)


def _date(graph: Graph, feature: Date, days: str, first_date: str | None) -> list[str]:
    held = graph.op("Clip", days, np.array(feature.low), np.array(feature.high))
    parts = [_softened(graph, graph.op("Where", graph.op("IsNaN", days), days, held), feature.spread)]
    for cycle in feature.cycles:
        into_the_cycle = graph.op("Mod", days, np.array(CYCLES[cycle]), fmod=1)
        angle = graph.op("Mul", into_the_cycle, np.array(2 * np.pi / CYCLES[cycle]))
        for wave in ("Sin", "Cos"):
            parts.append(_or_zero(graph, graph.op(wave, graph.op("Cast", angle, to=TensorProto.FLOAT))))
    if first_date:
        parts.append(_softened(graph, graph.op("Sub", days, first_date), feature.gap))
    return parts


def _spellings(feature: Category, choices: Choices) -> dict[str, int]:
    """The place of each way to spell a value. One past the last is missing."""
    way = choices.column(feature.name)
    absent = len(feature.values)
    named = [
        *((text, absent) for text in (*sorted(MISSING_ANYWHERE), *way.missing_labels)),
        *((text, place) for place, text in enumerate(feature.values)),
    ]
    keys = dict(zip(label_keys(pa.array(feature.values)).to_pylist(), range(absent), strict=True))
    short_forms = [(text, keys[long]) for short, long in SPELT_OUT.items() if long in keys for text in (short, long)]
    in_any_case = [(text, absent) for text in sorted(MISSING_ANYWHERE)] if way.exact else [*short_forms, *named]
    found = {
        spelt: place
        for text, place in in_any_case
        for spelt in (text.lower(), text.upper(), text.title(), text.capitalize())
    } | dict(named)
    return found | {
        text: found.get(label if isinstance(label, str) else f"{label:g}", -1) for text, label in way.instead.items()
    }


def _scaled(graph: Graph, x: str, centre: float | tuple[float, ...], scale: float | tuple[float, ...]) -> str:
    return graph.op(
        "Cast", graph.op("Div", graph.op("Sub", x, np.array(centre)), np.array(scale)), to=TensorProto.FLOAT
    )


def _or_zero(graph: Graph, x: str) -> str:
    return graph.op("Where", graph.op("IsNaN", x), 0.0, x)


def _softened(graph: Graph, x: str, spread: Spread) -> str:
    return _soften(graph, _or_zero(graph, _scaled(graph, x, spread.centre, spread.scale)))


def _soften(graph: Graph, scaled: str) -> str:
    held = graph.op("Clip", scaled, -float(LINEAR), float(LINEAR))
    beyond = graph.op("Log", graph.op("Add", graph.op("Abs", graph.op("Sub", scaled, held)), 1.0))
    return graph.op("Add", held, graph.op("Mul", graph.op("Sign", scaled), beyond))


def _array_feeds(preparation: Preparation, x: Array, kind: type) -> dict[str, Array]:
    shaped: Array = x.reshape(len(x), *preparation.shape).astype(kind)
    return {_array_name(preparation): np.moveaxis(shaped, -1, 1) if preparation.channels_first else shaped}


def _column_feeds(preparation: Preparation, x: Array) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for place, name in enumerate(preparation.column_names):
        kind = _kind(preparation, place)
        if kind == "category":
            columns[name] = np.array([descriptions.cells(preparation, place, x[:, place])], object).T
        else:
            columns[name] = x[:, [place]].astype(np.float32 if kind == "number" else float)
    return columns


def _about_columns(preparation: Preparation) -> list[str]:
    kinds = {_kind(preparation, place) for place in range(len(preparation.column_names))}
    said = ["There is an input for each column, of shape (rows, 1). Numbers are floats, with NaN for missing."]
    if "category" in kinds:
        said.append('Categories are strings, with "" for missing. They must be spelt as in training.')
    if "date" in kinds:
        said.append("Dates must be parsed first: give them as days since 1970-01-01, in doubles, with NaN for missing.")
    if preparation.source_names != preparation.column_names:
        said.append(
            'Lists, pairs and limits must be taken apart first. For "cough;fever", give 1 to the inputs of those '
            'options, and 0 to the others. For 126/83, give 126 as "first" and 83 as "second". For <5, give 5, and '
            'give 1 as "below the limit".'
        )
    return said


def _about_the_array(preparation: Preparation) -> list[str]:
    return [f"The input is {preparation.describe_array()}."]


def _refusing_text(preparation: TextRows) -> InputRule:
    names = listed([text.name for text in preparation.texts.values()])
    raise NetworkError(
        f"ONNX cannot cut the free text in {names} into words and their pieces. Export to numpy or pytorch instead."
    )


_FLOATS = InputRule(_floats, lambda preparation, x: _array_feeds(preparation, x, np.float32), _about_the_array)
_NAMED_NUMBERS = InputRule(_named_numbers, _column_feeds, _about_columns)
BY_DATA: dict[DataKind, Callable[[Any], InputRule]] = {
    TableRows: lambda _: InputRule(_table, _column_feeds, _about_columns),
    TextRows: _refusing_text,
    Vectors: lambda preparation: _NAMED_NUMBERS if preparation.columns else _FLOATS,
    ScaledArrays: lambda _: _FLOATS,
    Pictures: lambda _: InputRule(_bytes, lambda given, x: _array_feeds(given, x, np.uint8), _about_the_array),
}


def rule_for(preparation: Preparation) -> InputRule:
    return look_up(BY_DATA, preparation)(preparation)
