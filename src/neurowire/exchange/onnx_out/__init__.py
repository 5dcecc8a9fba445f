"""A trained network as ONNX, with its preparation and its class names inside."""

import json
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Classes, NextToken, Numbers, TargetKind, TimeToEvent
from neurowire.engine.values import Value, in_order
from neurowire.exchange import descriptions
from neurowire.exchange.known_kinds import rule_for_target
from neurowire.exchange.onnx_out.graph import Graph
from neurowire.exchange.onnx_out.inputs import rule_for
from neurowire.exchange.onnx_out.powers import raised
from neurowire.exchange.onnx_out.primitives import RULES
from neurowire.model.model import Model
from neurowire.network.builder import Answer


def build(model: Model, choices: Choices, remarks: Sequence[str] = ()) -> onnx.ModelProto:
    """The `remarks` end its description."""
    preparation = model.preparation
    answers = model.lowered.answers
    graph = Graph(model.weights, [*preparation.column_names, *(target.name for target in preparation.targets), "x"])
    rule = rule_for(preparation)
    inputs = rule.build(graph, preparation, choices)
    _add_members(graph, model)
    outputs = []
    for answer in answers:
        decoded = rule_for_target(BY_TARGET, answer.target)(graph, answer, answer.target)
        graph.nodes.append(helper.make_node("Identity", [decoded], [answer.target.name]))
        width = answer.target.count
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
                *rule.describe(preparation),
                *preparation.what_comes_first(choices),
                *descriptions.of_outputs(model),
                *remarks,
            ]
        ),
    )
    classes = {
        answer.target.name: answer.target.class_names for answer in answers if isinstance(answer.target, Classes)
    }
    decisions = {name: decision.model_dump() for name, decision in model.settings.decisions.items()}
    helper.set_model_props(
        made,
        {"classes": json.dumps(classes, ensure_ascii=False), "decisions": json.dumps(decisions, ensure_ascii=False)},
    )
    return made


def _add_members(graph: Graph, model: Model) -> None:
    """Afterwards, each Output's value is the mean of theirs. What has no weights in it is computed once for all."""
    outputs = list(dict.fromkeys(answer.value for answer in model.lowered.answers))
    values = in_order(outputs)
    own = set[Value]()
    for value in values:
        if value.weights or own.intersection(value.inputs):
            own.add(value)
    each_members = []
    for member in model.members:
        graph.weights = member.weights
        for value in values:
            if value in own or value not in graph.names:
                graph.names[value] = RULES[type(value)](graph, value)
        each_members.append([graph.names[value] for value in outputs])
    if model.is_an_ensemble:
        for value, names in zip(outputs, zip(*each_members, strict=True), strict=True):
            graph.names[value] = graph.op("Mean", *names)


def _in_own_units(graph: Graph, answer: Answer, target: Numbers) -> str:
    scale, centre = (np.array(numbers, np.float32) for numbers in (target.scaling.scale, target.scaling.centre))
    numbers = graph.op("Add", graph.op("Mul", graph.names[answer.value], scale), centre)
    powers = target.scaling.powers
    if powers:
        numbers = raised(graph, numbers, 1 / np.array(powers, np.float32))
    lowest, highest = target.bounds
    if highest is not None:
        numbers = graph.op("Min", numbers, np.array([highest], np.float32))
    if lowest:
        return graph.op("Max", numbers, np.array([lowest], np.float32))
    return numbers if lowest is None else graph.op("Relu", numbers)


def _probabilities(graph: Graph, answer: Answer, target: Classes) -> str:
    y = graph.names[answer.value]
    if answer.loss.name == "categorical_crossentropy":
        return y
    if answer.value.size == 1:
        return graph.op("Concat", graph.op("Sub", 1.0, yes := graph.op("Clip", y, 0.0, 1.0)), yes, axis=1)
    hopeless = graph.op("LessOrEqual", graph.op("ReduceMax", y, axes=[1]), 0.0)
    strengths = graph.op(
        "Max", graph.op("Where", hopeless, graph.op("Sub", y, graph.op("ReduceMin", y, axes=[1])), y), 1e-30
    )
    return graph.op("Div", strengths, graph.op("ReduceSum", strengths, np.array([1])))


def _risk(graph: Graph, answer: Answer, target: TimeToEvent) -> str:
    hazard = graph.op("Mul", graph.op("Exp", graph.names[answer.value]), target.hazard_by_horizon)
    return graph.op("Sub", 1.0, graph.op("Exp", graph.op("Neg", hazard)))


# For each kind of target: the nodes that do what its `decode` does.
BY_TARGET: dict[TargetKind, Callable[[Graph, Answer, Any], str]] = {
    Classes: _probabilities,
    NextToken: _probabilities,
    Numbers: _in_own_units,
    TimeToEvent: _risk,
}


def feeds(preparation: Preparation, x: Array) -> dict[str, Array]:
    """Some of a project's examples, as its exported model takes them."""
    return rule_for(preparation).feeds(preparation, x)


def run(made: onnx.ModelProto, inputs: dict[str, Array]) -> dict[str, Array]:
    """By ONNX's own reference implementation."""
    with np.errstate(all="ignore"):
        return dict(
            zip((one.name for one in made.graph.output), ReferenceEvaluator(made).run(None, inputs), strict=True)
        )
