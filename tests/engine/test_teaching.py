"""What the engine's pages and formulas say is true."""

import ast
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import numpy as np
import pytest

import neurowire as nw
from neurowire.engine import ops
from neurowire.engine.ops.losses import Loss
from neurowire.engine.ops.sources import Source, Watched
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights, Weight

SOURCE = Path(nw.__file__).parent
PAGE = (Path(__file__).parents[2] / "docs/one-batch.md").read_text("utf-8")
NAMED = re.findall(r"`([\w.]+)`\s+in\s+`([\w/]+\.py)`", PAGE)


def defined_in(tree):
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}


def test_the_files_and_functions_that_the_page_names_exist():
    assert len(NAMED) > 20
    assert all((SOURCE / file).is_file() for file in re.findall(r"`([\w/]+\.py)`", PAGE))
    for name, file in NAMED:
        found = ast.parse((SOURCE / file).read_text("utf-8"))
        for part in name.split("."):
            assert part in defined_in(found), f"{file} has no {name}"
            found = defined_in(found)[part]


def test_the_pages_network_is_lowered_to_the_chain_that_it_shows():
    project = nw.Project.from_arrays(np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) % 3, [nw.Dense(8)])
    (answer,) = project.model.lowered.answers
    chain = [(type(value).__name__, str(value.size)) for value in [*in_order([answer.value]), answer.loss]]
    assert chain == re.findall(r"(?m)^\| `(\w+)` \|.*\| (\d+) × 32 \|", PAGE)


@pytest.mark.parametrize("module", [one.name for one in pkgutil.iter_modules(ops.__path__)])
def test_each_operation_with_a_gradient_begins_with_both_formulas(module):
    for _, kind in inspect.getmembers(importlib.import_module(f"{ops.__name__}.{module}"), inspect.isclass):
        if issubclass(kind, Value) and kind.backward is not Value.backward:
            assert re.search(r"forward: .*backward: ", kind.__doc__, re.DOTALL), kind


def test_the_weighted_sums_formulas_give_the_engines_numbers():
    random = np.random.default_rng(0)
    x = Watched("x", (4,))
    w = Weight("w", (4, 3))
    b = Weight("b", (3,))
    y = WeightedSum([(x, w)], b)
    weights = FlatWeights([w, b], np.float64)
    weights.vector[:] = random.normal(size=weights.vector.shape)
    data = {"x": random.normal(size=(5, 4)), "target": random.normal(size=(5, 3))}
    names = {"x": data["x"].T, "w": weights[w].copy(), "b": weights[b][:, None].copy()}
    loss = Loss("mean_squared_error", y, Source("target", (3,)))
    step = Recording([loss], weights, data, 5, optimizer=Optimizer("sgd", weights, 0), readable=[x, y])
    step.run(np.arange(5), rates=np.ones(1))

    formulas = re.findall(r"(?m)^ +(?:\w+ward:)? +(\w+ = .*)$", WeightedSum.__doc__)
    names["dy"] = step.read_gradient(y)
    exec("\n".join(formulas), names)
    np.testing.assert_allclose(step.read(y), names["y"])
    np.testing.assert_allclose(step.read_gradient(x), names["dx"])
    np.testing.assert_allclose(weights[w], names["w"] - names["dw"])
    np.testing.assert_allclose(weights[b], names["b"][:, 0] - names["db"])
    assert all(formula in PAGE for formula in formulas)
