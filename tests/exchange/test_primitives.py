"""Export falls back on a rule for each of the engine's primitives."""

import importlib
import pkgutil

import numpy as np
import pytest
from exports import NETWORKS, assert_same_answers, of_kind, run_from_primitives, run_program
from graphs import projects
from hypothesis import given, settings
from layers_of_our_own import unusual_project
from samples import CASES, small_project

import neurowire as nw
from neurowire.engine import ops
from neurowire.engine.values import Value, in_order
from neurowire.exchange.code import DIALECTS
from neurowire.exchange.onnx_out.primitives import RULES

# These are never part of a prediction, or are only the base of others.
NOT_EXPORTED = {"Loss", "NextTokenLoss", "Score", "ClassLabels", "Fixed", "Jitter", "Watched", "Winograd", "Recurrent"}
NOT_EXPORTED |= {"ScoreAtEveryStep", "HazardLoss", "RiskScore"}
# The engine swaps these in as it records a prediction, so they are not in the graph that is exported.
NOT_EXPORTED |= {
    "ScaledSource",
    "ChannelsAsExamples",
    "Turned",
    "TurnedBack",
    "TurnedConvolution",
    "TurnedScaleAndShift",
}
NOT_EXPORTED |= {"WordSums"}  # ONNX refuses text, and programs have a rule for the Words block


def primitives():
    modules = [importlib.import_module(f"{ops.__name__}.{one.name}") for one in pkgutil.iter_modules(ops.__path__)]
    classes = {one for module in modules for one in vars(module).values() if isinstance(one, type)}
    return {one for one in classes - {Value} if issubclass(one, Value) and one.__name__ not in NOT_EXPORTED}


def test_every_primitive_has_a_rule_in_onnx_and_in_each_dialect():
    assert set(RULES) == primitives()
    computed = {one for one in primitives() if one.__name__ != "Source"}  # a program is handed its input
    for dialect in DIALECTS.values():
        assert set(dialect.PRIMITIVES.RULES) == computed


def test_the_cases_use_every_primitive():
    models = [of_kind(name)[0].model for name in (*CASES, "uneven", "silenced")]
    assert {type(value) for model in models for value in in_order([model.lowered.answers[0].value])} == primitives()


@pytest.mark.parametrize("name", NETWORKS)
def test_every_layer_written_from_its_primitives_answers_as_the_app_does(name, tmp_path):
    project, x = of_kind(name)
    assert_same_answers(project, x, run_from_primitives(project, tmp_path, "numpy")["predict"](x))


@settings(max_examples=15)
@given(projects())
def test_so_do_random_graphs(tmp_path_factory, made):
    program = run_from_primitives(made[0], tmp_path_factory.mktemp("graph"), "numpy")
    assert_same_answers(made[0], made[1], program["predict"](made[1]))


def test_new_layers_are_exported_among_the_built_in_ones(tmp_path):
    with unusual_project() as (project, x):
        project.train(2)
        assert_same_answers(project, x, run_program(project, tmp_path, "numpy")["predict"](x))
        assert project.export(tmp_path / "network.onnx") < 1e-4


def test_a_longer_sequence_is_refused_rather_than_cut_short(tmp_path):
    project, x = of_kind("sequence")
    program = run_from_primitives(project, tmp_path, "numpy")
    with pytest.raises(ValueError, match="as long as those that it was trained on"):
        program["predict"](np.concatenate([x, x], axis=1))


def test_a_primitive_with_no_rule_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(DIALECTS["pytorch"].PRIMITIVES, "RULES", {})
    monkeypatch.delitem(DIALECTS["pytorch"].RULES, nw.Dropout)
    with pytest.raises(nw.NetworkError, match='"Dropout" uses the operation InvertedDropout'):
        small_project([nw.Dropout()]).export(tmp_path / "network.py", "pytorch")
