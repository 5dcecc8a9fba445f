"""Uses of ONNX's operators either agree with ONNX Runtime, or are refused by name."""

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

import neurowire as nw
from neurowire.exchange.onnx_in import operators, specification
from neurowire.exchange.onnx_in.tracing import Unsupported

RANDOM = np.random.default_rng(0)
PICTURE = (2, 5, 5)
NORM = [np.float32([1, 2])] * 4
LSTM = [RANDOM.normal(size=(1, 4, side)).astype(np.float32) for side in (2, 1)]


def step(kind, *inputs, outputs=("y",), **options):
    """An input is a value's name or a constant. The model's input is x, and its output is y."""
    return kind, inputs, outputs, options


def saved(folder, shape, *steps, opset=19):
    nodes, constants = [], []
    for kind, inputs, outputs, options in steps:
        names = []
        for one in inputs:
            if not isinstance(one, str):
                constants.append(numpy_helper.from_array(np.asarray(one), f"c{len(constants)}"))
            names.append(one if isinstance(one, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, outputs, **options))
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", *shape])
    graph = helper.make_graph(nodes, "g", [x], [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)], constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9), folder / "m.onnx")
    return folder / "m.onnx"


def assert_agrees(path, shape):
    x = RANDOM.normal(size=(3, *shape)).astype(np.float32)
    ours = np.column_stack(list(nw.Project.from_onnx(path).predict(x).values()))
    (theirs,) = onnxruntime.InferenceSession(path).run(None, {"x": x})
    np.testing.assert_allclose(ours, theirs.reshape(3, -1), atol=1e-4)


@pytest.mark.parametrize(
    ("use", "opset", "words"),
    [
        (step("MaxPool", "x", kernel_shape=[3, 3], dilations=[2, 2]), 19, "with dilations"),
        (step("AveragePool", "x", kernel_shape=[3, 3], dilations=[2, 2]), 19, "with dilations"),
        (step("AveragePool", "x", kernel_shape=[1, 1], strides=[5, 5], auto_pad="SAME_UPPER"), 19, "with auto_pad"),
        (step("MaxPool", "x", kernel_shape=[1, 1], outputs=["a", "y"]), 19, 'for its output "Indices"'),
        (step("BatchNormalization", "x", *NORM, training_mode=1), 19, "in training mode"),
        (step("BatchNormalization", "x", *NORM, outputs=["y", "a", "b", "c", "d"]), 9, "in training mode"),
        (step("BatchNormalization", "x", *NORM, is_test=0), 6, "in training mode"),
        (step("BatchNormalization", "x", *NORM, spatial=0), 7, "with spatial = 0"),
        (step("Dropout", "x", np.float32(0.5), True), 19, "in training mode"),
        (step("Add", "x", np.float32([1] * 5), axis=2, broadcast=1), 6, "with axis = 2"),
        (step("Pad", "x", [0, 0, 1, 1] * 2, mode="edge"), 19, "with mode = 'edge'"),
        (step("Resize", "x", "", "", [9, 10], axes=[2, 3], keep_aspect_ratio_policy="not_larger"), 19, "with keep_"),
        (step("Relu", "x", **{"leak\x1b": 1}), 19, r"with leak\\x1b = 1"),
    ],
)
def test_what_would_be_ignored_is_refused_by_name(tmp_path, use, opset, words):
    with pytest.raises(nw.DataError, match=f'"{use[0]}" {words}'):
        nw.Project.from_onnx(saved(tmp_path, PICTURE, use, opset=opset))


@pytest.mark.parametrize(
    ("use", "opset"),
    [
        (step("Resize", "x", "", np.float32([1, 2, 2, 1]), axes=[0, 2, 3, 1]), 19),
        (step("Resize", "x", "", "", [10, 10], axes=[-1, 2]), 19),
        (step("Pad", "x", [1, 0, 2, 1], np.float32(3), [-1, 2]), 19),
        (step("Sum", np.float32(2), "x", "x"), 19),
        (step("Dropout", "x", np.float32(0.5), False, outputs=["y", "mask"]), 19),
        (step("BatchNormalization", "x", *NORM, training_mode=0, momentum=0.5), 19),
        (step("Unsqueeze", "x", axes=[5, 1]), 11),
        (step("LayerNormalization", "x", np.float32([1, 2, 3, 4, 5])), 13),
    ],
)
def test_what_is_followed_agrees_with_onnx_runtime(tmp_path, use, opset):
    assert_agrees(saved(tmp_path, PICTURE, use, opset=opset), PICTURE)


def test_an_lstms_cell_state_is_refused_only_if_it_is_read(tmp_path):
    turn = step("Transpose", "x", perm=[1, 0, 2], outputs=["t"])
    lstm = step("LSTM", "t", *LSTM, hidden_size=1, outputs=["all", "last", "cell"])
    assert_agrees(saved(tmp_path, (4, 2), turn, lstm, step("Squeeze", "last", [0])), (4, 2))
    with pytest.raises(nw.DataError, match='"Y_c"'):
        nw.Project.from_onnx(saved(tmp_path, (4, 2), turn, lstm, step("Squeeze", "cell", [0])))


def test_a_layer_norm_with_a_scale_for_each_step_is_refused(tmp_path):
    scale = RANDOM.normal(size=(3, 4)).astype(np.float32)
    with pytest.raises(nw.DataError, match="a scale for each place"):
        nw.Project.from_onnx(saved(tmp_path, (3, 4), step("LayerNormalization", "x", scale)))


def test_every_attribute_that_is_not_known_to_be_followed_is_refused():
    for schema in onnx.defs.get_all_schemas_with_history():
        if not schema.domain and schema.name in operators.KNOWN:
            node = helper.make_node(schema.name, [], ["y"], from_a_later_version=1)
            node.attribute.extend([helper.make_attribute("is_test", 1)] if "is_test" in schema.attributes else [])
            with pytest.raises(Unsupported, match="from_a_later_version"):
                specification.require_followed(node, [], schema.since_version)


def test_an_open_length_is_fixed_where_the_blocks_would_depend_on_it(tmp_path):
    kernel = RANDOM.normal(size=(3, 2, 3)).astype(np.float32)
    assert_agrees(saved(tmp_path, (2, "steps"), step("Conv", "x", kernel, pads=[1, 1], strides=[2])), (2, 32))
    pooled = step("GlobalAveragePool", "a")
    plain = step("Conv", "x", kernel, pads=[1, 1], outputs=["a"])
    assert_agrees(saved(tmp_path, (2, "steps"), plain, pooled), (2, 35))
    strided = step("Conv", "x", kernel, auto_pad="SAME_UPPER", strides=[2], outputs=["a"])
    assert_agrees(path := saved(tmp_path, (2, "steps"), strided, pooled), (2, 32))
    with pytest.raises(nw.DataError, match="32 steps, not 35"):
        assert_agrees(path, (2, 35))


def test_an_answer_that_depends_on_the_batch_is_refused(tmp_path):
    count = step("Shape", "x", end=1, outputs=["n"]), step("Cast", "n", to=TensorProto.FLOAT, outputs=["f"])
    with pytest.raises(nw.DataError, match="how many others"):
        nw.Project.from_onnx(saved(tmp_path, (4,), *count, step("Div", "x", "f")))


@given(st.data())
def test_any_pooling_agrees_or_is_refused(tmp_path_factory, data):
    kernel, gap, stride = (data.draw(st.integers(1, 3)) for _ in range(3))
    shape = (2, *[(kernel - 1) * gap + 1 + data.draw(st.integers(0, 2))] * 2)
    options = {"kernel_shape": [kernel] * 2, "dilations": [gap] * 2, "strides": [stride] * 2}
    options["ceil_mode"] = data.draw(st.integers(0, 1))
    use = step(data.draw(st.sampled_from(["MaxPool", "AveragePool"])), "x", **options)
    try:
        assert_agrees(saved(tmp_path_factory.mktemp("onnx"), shape, use), shape)
    except nw.DataError as error:
        assert f'it uses "{use[0]}" with' in str(error)  # noqa: PT017
