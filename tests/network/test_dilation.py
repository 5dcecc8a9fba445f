"""Convolutions with gaps, and the poolings that go with them."""

import numpy as np
import onnxruntime
import pytest
from exports import onnx_chain

import neurowire as nw
from neurowire.model.forward import Forward


def answers(layers, x, weights):
    """What the layers give for sequences of one channel, whose scaling is undone first."""
    x = [np.reshape(steps, (-1, 1)).astype(float) for steps in x]
    hidden = [nw.Rescaling(), *layers]
    project = nw.Project.from_arrays(x * 8, np.linspace(0.1, 0.9, len(x) * 8), hidden, validation=0, test=0)
    scaling = project.model.preparation.scaling
    project.set_weights({"Rescaling.scale": scaling.scale, "Rescaling.offset": scaling.centre} | weights)
    (wire,) = project.network.wires_into(project.network["Output"].id)
    wanted = project.model.lowered.signals[wire.source].value
    arrays = project.model.preparation.for_the_engine(project.data.x[: len(x)])
    return Forward([wanted], project.model.weights)(arrays)[0]


def test_a_dilated_kernel_skips_steps_and_sees_zeros_past_a_short_sequence():
    kernel = {"Convolution 1D.kernel": np.reshape([1, 10, 100], (3, 1, 1))}
    layer = nw.Conv1D(1, 3, "same", "linear", dilation_rate=2)
    long, short = answers([layer], [[1, 2, 3, 4, 5], [1, 2, 3]], kernel)[..., 0]
    np.testing.assert_allclose(long, [310, 420, 531, 42, 53], atol=1e-3)
    np.testing.assert_allclose(short[:3], [310, 20, 31], atol=1e-3)


def test_shares_count_only_real_steps_and_half_of_one_that_is_on_the_level():
    weights = {"Global share 1D.levels": [[-5, 2, 3.5]], "Global share 1D.sharpness": [[10, 10, 10]]}
    said = answers([nw.GlobalSharePooling1D(3)], [[1, 2, 3, 4, 5], [1, 4]], weights)
    np.testing.assert_allclose(said, [[1, 0.7, 0.4], [1, 0.5, 0.5]], atol=1e-4)


def test_an_outline_has_the_same_parts_for_any_length():
    said = answers([nw.AdaptiveAveragePooling1D(2)], [[1, 2, 3, 4, 5], [1, 4], [7]], {})
    np.testing.assert_allclose(said[..., 0], [[2, 4], [1, 4], [7, 7]], atol=1e-4)


def test_a_kernel_that_is_spread_too_wide_says_so_and_offers_a_dilation_that_fits():
    x = np.random.default_rng(0).normal(size=(20, 20, 1))
    project = nw.Project.from_arrays(x, np.arange(20) % 2, [nw.Conv1D(32, 9)])
    project.network = nw.edits.configure(project.network, "Convolution 1D", dilation_rate=4)
    (problem,) = project.model.lowered.problems
    assert "9-step kernel that its dilation spreads over 33" in problem.message
    assert "Use a dilation of 2" in repr(problem.fixes)


@pytest.mark.parametrize(
    ("shape", "kernel", "dilations", "expected"),
    [((2, 200), (9,), [20], (9, 20)), ((2, 9, 9), (3, 2), [2, 4], (3, 2)), ((2, 9, 9), (1, 3), [5, 3], (3, 3))],
)
def test_an_imported_kernel_keeps_its_dilation(tmp_path, shape, kernel, dilations, expected):
    steps = ("Conv", [(3, 2, *kernel)], {"dilations": dilations}), ("GlobalMaxPool", [], {}), ("Flatten", [], {})
    path = onnx_chain(tmp_path / "m.onnx", shape, *steps)
    project = nw.Project.from_onnx(path)
    (layer,) = (node.layer for node in project.network.nodes if isinstance(node.layer, nw.Conv1D | nw.Conv2D))
    assert (layer.kernel_size, layer.dilation_rate) == expected
    x = np.random.default_rng(0).normal(size=(4, *shape)).astype(np.float32)
    (ours,) = project.model.predict(np.moveaxis(x, 1, -1)).values()
    np.testing.assert_allclose(ours, onnxruntime.InferenceSession(path).run(None, {"v0": x})[0], atol=1e-4)
