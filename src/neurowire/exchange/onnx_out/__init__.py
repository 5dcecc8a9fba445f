"""A trained network as ONNX, with its preparation and its class names inside."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
import onnx
import pyarrow as pa
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.features import CYCLES, LINEAR, Category, Date, Spread
from neurowire.data.preparation import EXAMPLES, LENGTHS, Preparation
from neurowire.data.tables.columns.categories import SPELT_OUT, label_keys
from neurowire.data.tables.spellings import MISSING_ANYWHERE
from neurowire.engine.values import in_order
from neurowire.exchange import descriptions
from neurowire.exchange.onnx_out.primitives import RULES, Graph
from neurowire.model.model import Model
from neurowire.network.builder import Answer


def takes_columns(preparation: Preparation) -> bool:
    return bool(preparation.features or (preparation.columns and len(preparation.shape) == 1))


def build(model: Model, choices: Choices) -> onnx.ModelProto:
    preparation = model.preparation
    answers = model.lowered.answers
    graph = Graph(model.weights, [*preparation.column_names, *(target.name for target in preparation.targets), "x"])
    inputs = _table(graph, preparation, choices) if takes_columns(preparation) else _array(graph, preparation)
    for value in in_order([answer.value for answer in answers]):
        graph.names[value] = RULES[type(value)](graph, value)
    outputs = []
    for answer in answers:
        graph.nodes.append(helper.make_node("Identity", [_decoded(graph, answer)], [answer.target.name]))
        width = len(answer.target.classes) or answer.value.size
        outputs.append(helper.make_tensor_value_info(answer.target.name, TensorProto.FLOAT, ["rows", width]))
    made = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, outputs, graph.constants),
        opset_imports=[
            helper.make_opsetid("", 17),
            *[helper.make_opsetid("ai.onnx.ml", 2)] * any(node.domain for node in graph.nodes),
        ],
        ir_version=8,
        producer_name="Neurowire",
        producer_version=version("neurowire"),
        doc_string="\n".join(
            [
                *_about_inputs(preparation),
                *descriptions.left_outside(preparation, choices),
                *descriptions.of_outputs(model),
            ]
        ),
    )
    classes = {answer.target.name: answer.target.class_names for answer in answers if answer.target.classes}
    decisions = {name: decision.model_dump() for name, decision in model.settings.decisions.items()}
    helper.set_model_props(
        made,
        {"classes": json.dumps(classes, ensure_ascii=False), "decisions": json.dumps(decisions, ensure_ascii=False)},
    )
    return made


def _about_inputs(preparation: Preparation) -> list[str]:
    if not takes_columns(preparation):
        return [f"The input is {descriptions.of_the_array(preparation)}."]
    kinds = {one.kind for one in preparation.features}
    return [
        "There is an input for each column, of shape (rows, 1). Numbers are floats, with NaN for missing.",
        *(
            ['Categories are strings, with "" for missing. They must be spelt as in training.']
            if "category" in kinds
            else []
        ),
        *(
            ["Dates must be parsed first: give them as days since 1970-01-01, in doubles, with NaN for missing."]
            if "date" in kinds
            else []
        ),
    ]


def _array(graph: Graph, preparation: Preparation) -> list[onnx.ValueInfoProto]:
    shape = preparation.shape
    axes = len(preparation.shape)
    name = "x" if all(target.name != "x" for target in preparation.targets) else "input"
    x = graph.op("Transpose", name, perm=[0, *range(2, axes + 1), 1]) if preparation.channels_first else name
    if scaling := preparation.scaling:
        x = graph.op(
            "Div",
            graph.op("Sub", graph.op("Cast", x, to=TensorProto.DOUBLE), np.array(scaling.centre)),
            np.array(scaling.scale),
        )
        x = graph.op("Cast", x, to=TensorProto.FLOAT)
    else:
        x = graph.op("Div", graph.op("Cast", x, to=TensorProto.FLOAT), 255.0)
    if preparation.ragged:
        is_padding = graph.op("IsNaN", x)
        padding = graph.op("ReduceMin", graph.op("Cast", is_padding, to=TensorProto.FLOAT), axes=[2], keepdims=0)
        graph.sources[LENGTHS] = graph.op("ReduceSum", graph.op("Sub", 1.0, padding), np.array([1]))
        x = graph.op("Where", is_padding, 0.0, x)
    graph.sources[EXAMPLES] = graph.channels_first(x, axes)
    given = (shape[-1], *shape[:-1]) if preparation.channels_first else shape
    return [helper.make_tensor_value_info(name, TensorProto.FLOAT if scaling else TensorProto.UINT8, ["rows", *given])]


def _table(graph: Graph, preparation: Preparation, choices: Choices) -> list[onnx.ValueInfoProto]:
    kinds = {
        one.name: {"number": TensorProto.FLOAT, "date": TensorProto.DOUBLE, "category": TensorProto.STRING}[one.kind]
        for one in preparation.features
    }
    kinds = kinds or dict.fromkeys(preparation.columns, TensorProto.FLOAT)
    numbers = {}
    parts = []
    for name in (name for name, kind in kinds.items() if kind != TensorProto.STRING):
        numbers[name] = graph.op("Cast", name, to=TensorProto.DOUBLE)
        for code in choices.column(name).missing_codes or ():
            stored = np.array(code, np.float32 if kinds[name] == TensorProto.FLOAT else float)
            numbers[name] = graph.op("Where", graph.op("Equal", name, stored), np.array(np.nan), numbers[name])
    if scaling := preparation.scaling:
        parts = [
            _scaled(graph, numbers[name], *pair)
            for name, *pair in zip(kinds, scaling.centre, scaling.scale, strict=True)
        ]
    for feature in preparation.features:
        if isinstance(feature, Category):
            absent = len(feature.values)
            spellings = _spellings(feature, choices)
            place = graph.op(
                "LabelEncoder",
                feature.name,
                domain="ai.onnx.ml",
                keys_strings=list(spellings),
                values_int64s=list(spellings.values()),
                default_int64=-1,
            )
            parts.append(
                graph.op(
                    "Cast", graph.op("Equal", place, np.arange(absent + feature.marks_missing)), to=TensorProto.FLOAT
                )
            )
            continue
        x = numbers[feature.name]
        if isinstance(feature, Date):
            parts.append(
                _softened(
                    graph,
                    graph.op(
                        "Where",
                        graph.op("IsNaN", x),
                        x,
                        graph.op("Clip", x, np.array(feature.low), np.array(feature.high)),
                    ),
                    feature.spread,
                )
            )
            for cycle in feature.cycles:
                turn = graph.op(
                    "Mul", graph.op("Mod", x, np.array(CYCLES[cycle]), fmod=1), np.array(2 * np.pi / CYCLES[cycle])
                )
                parts += [
                    _or_zero(graph, graph.op(wave, graph.op("Cast", turn, to=TensorProto.FLOAT)))
                    for wave in ("Sin", "Cos")
                ]
            if feature.since is not None:
                parts.append(
                    _softened(graph, graph.op("Sub", x, numbers[preparation.features[feature.since].name]), feature.gap)
                )
        else:
            parts.append(_softened(graph, x, feature.spread))
        if feature.marks_missing:
            parts.append(graph.op("Cast", graph.op("IsNaN", x), to=TensorProto.FLOAT))
    graph.sources[EXAMPLES] = graph.op("Concat", *parts, axis=1)
    return [helper.make_tensor_value_info(name, kind, ["rows", 1]) for name, kind in kinds.items()]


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


def _scaled(graph: Graph, x: str, centre: float, scale: float) -> str:
    return graph.op(
        "Cast", graph.op("Div", graph.op("Sub", x, np.array(centre)), np.array(scale)), to=TensorProto.FLOAT
    )


def _or_zero(graph: Graph, x: str) -> str:
    return graph.op("Where", graph.op("IsNaN", x), 0.0, x)


def _softened(graph: Graph, x: str, spread: Spread) -> str:
    scaled = _or_zero(graph, _scaled(graph, x, spread.centre, spread.scale))
    held = graph.op("Clip", scaled, -float(LINEAR), float(LINEAR))
    beyond = graph.op("Log", graph.op("Add", graph.op("Abs", graph.op("Sub", scaled, held)), 1.0))
    return graph.op("Add", held, graph.op("Mul", graph.op("Sign", scaled), beyond))


def _decoded(graph: Graph, answer: Answer) -> str:
    """As `Answer.decode` does."""
    y = graph.names[answer.value]
    if scaling := answer.target.scaling:
        return graph.op(
            "Add", graph.op("Mul", y, np.array(scaling.scale, np.float32)), np.array(scaling.centre, np.float32)
        )
    if answer.loss.name == "categorical_crossentropy":
        return y
    if answer.value.size == 1:
        return graph.op("Concat", graph.op("Sub", 1.0, yes := graph.op("Clip", y, 0.0, 1.0)), yes, axis=1)
    hopeless = graph.op("LessOrEqual", graph.op("ReduceMax", y, axes=[1]), 0.0)
    strengths = graph.op(
        "Max", graph.op("Where", hopeless, graph.op("Sub", y, graph.op("ReduceMin", y, axes=[1])), y), 1e-30
    )
    return graph.op("Div", strengths, graph.op("ReduceSum", strengths, np.array([1])))


def feeds(preparation: Preparation, x: Array) -> dict[str, Array]:
    """Some of a project's examples, as its exported model takes them."""
    if not takes_columns(preparation):
        shaped = x.reshape(len(x), *preparation.shape).astype(np.float32 if preparation.scaling else np.uint8)
        name = "x" if all(target.name != "x" for target in preparation.targets) else "input"
        return {name: np.moveaxis(shaped, -1, 1) if preparation.channels_first else shaped}
    columns: dict[str, Any] = {
        name: x[:, [place]].astype(np.float32) for place, name in enumerate(preparation.column_names)
    }
    for place, feature in enumerate(preparation.features):
        if feature.kind != "number":
            columns[feature.name] = (
                x[:, [place]]
                if feature.kind == "date"
                else np.array([descriptions.cells(feature, x[:, place])], object).T
            )
    return columns


def run(made: onnx.ModelProto, inputs: dict[str, Array]) -> dict[str, Array]:
    """By ONNX's own reference implementation."""
    with np.errstate(all="ignore"):
        return dict(
            zip((one.name for one in made.graph.output), ReferenceEvaluator(made).run(None, inputs), strict=True)
        )
