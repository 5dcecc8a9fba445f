import numpy as np
import onnx
import onnxruntime
import pytest
from exports import onnx_chain, onnx_digit_reader
from hypothesis import given
from hypothesis import strategies as st
from tables import write

import neurowire as nw

RANDOM = np.random.default_rng(0)


def assert_matches(path):
    project, session = nw.Project.from_onnx(path), onnxruntime.InferenceSession(path)
    (given,) = session.get_inputs()
    x = RANDOM.normal(size=(5, *given.shape[1:])).astype(np.float32)
    theirs = np.array([session.run(None, {given.name: one[None]})[0].ravel() for one in x])
    said = project.predict(x)
    assert list(said) == [f"predicted_output_{place}" for place in range(theirs.shape[1])]
    np.testing.assert_allclose(np.column_stack(list(said.values())), theirs, atol=1e-4, rtol=1e-5)
    return project


def kinds(project):
    return [type(node.layer).__name__ for node in project.network.in_order()]


def test_a_digit_reader_is_imported_as_plain_layers_given_mnist_and_trained(run, tmp_path):
    project = assert_matches(onnx_digit_reader(tmp_path / "digits.onnx"))
    assert not {"Reshape", "Flatten", "Rescaling", "Add"} & set(kinds(project))
    run("new a.nwire --onnx digits.onnx")
    assert "no data yet" in run("train a.nwire", 2).err
    run("train a.nwire --data mnist --epochs 1 --learning-rate 0.02")
    assert nw.Project.open("a.nwire").evaluate(baselines=False)["targets"]["label"]["accuracy"] > 0.8


def test_the_terminal_refuses_a_network_with_a_loop_by_name(run, tmp_path):
    onnx_chain(tmp_path / "loop.onnx", (3,), ("Loop", [], {}))
    assert '"Loop"' in run("new a.nwire --onnx loop.onnx", 2).err


def test_a_keras_style_network_has_its_transposes_folded_away(tmp_path):
    project = assert_matches(
        onnx_chain(
            tmp_path / "m.onnx",
            (9, 8, 3),
            ("Transpose", [], {"perm": [0, 3, 1, 2]}),
            ("Conv", [(4, 3, 3, 3), (4,)], {"auto_pad": "SAME_UPPER", "strides": [2, 2]}),
            ("Relu", [], {}),
            ("Mul", [(1, 4, 1, 1)], {}),
            ("Add", [(1, 4, 1, 1)], {}),
            ("MaxPool", [], {"kernel_shape": [2, 2], "strides": [2, 2], "auto_pad": "SAME_UPPER"}),
            ("Transpose", [], {"perm": [0, 2, 3, 1]}),
            ("Reshape", [[-1, 24]], {}),
            ("MatMul", [(24, 3)], {}),
            ("Add", [(3,)], {}),
            ("Softmax", [], {}),
        )
    )
    assert kinds(project) == ["Input", "Conv2D", "Rescaling", "ZeroPadding2D", "MaxPool2D", "Output"]


def test_a_keras_style_conv1d_becomes_one(tmp_path):
    steps = [
        ("Unsqueeze", [[1]], {}),
        ("Transpose", [], {"perm": [0, 3, 1, 2]}),
        ("Conv", [(4, 2, 1, 3)], {}),
        ("Transpose", [], {"perm": [0, 2, 3, 1]}),
        ("Squeeze", [[1]], {}),
    ]
    steps += [
        ("Add", [(4,)], {}),
        ("Tanh", [], {}),
        ("ReduceMean", [], {"axes": [1], "keepdims": 0}),
        ("MatMul", [(4, 2)], {}),
    ]
    assert kinds(assert_matches(onnx_chain(tmp_path / "m.onnx", (10, 2), *steps))) == [
        "Input",
        "Conv1D",
        "GlobalAveragePooling1D",
        "Output",
    ]


def test_a_table_given_to_an_imported_network_reaches_it_in_its_own_units(tmp_path):
    project = nw.Project.from_onnx(
        onnx_chain(tmp_path / "m.onnx", (2,), ("Gemm", [(2, 3), (3,)], {}), ("Tanh", [], {}), ("MatMul", [(3, 1)], {}))
    )
    x = RANDOM.uniform(1, 3, (60, 2)).round(3)
    given = project.with_data(write(tmp_path / "t.csv", {"a": x[:, 0], "b": x[:, 1], "y": x.prod(axis=1)}), "y")
    np.testing.assert_allclose(
        given.predict(tmp_path / "t.csv")["predicted_y"], project.predict(x)["predicted_output_0"], atol=1e-5
    )
    given.save(tmp_path / "p.nwire")
    again = nw.Project.open(tmp_path / "p.nwire")
    loss = again.train(20, learning_rate=0.05).loss
    again.restart()
    assert loss[-1] < loss[0] / 3
    assert np.array_equal(again.get_weights()["Dense.kernel"], project.get_weights()["Dense.kernel"])


def test_an_unknown_operator_is_named(tmp_path):
    with pytest.raises(nw.DataError, match=r'm\.onnx: it uses the operator "Softplus"'):
        nw.Project.from_onnx(onnx_chain(tmp_path / "m.onnx", (2,), ("Softplus", [], {})))


@pytest.mark.parametrize("place", ["weights.bin", "../weights.bin", "link.bin", "{}/weights.bin"])
def test_weights_are_read_from_its_own_folder_alone(place, tmp_path, symlink):
    (folder := tmp_path / "model").mkdir()
    model = onnx.load(path := onnx_chain(folder / "m.onnx", (2,), ("MatMul", [(2, 2)], {})))
    for home in (tmp_path, folder):
        (home / "weights.bin").write_bytes(model.graph.initializer[0].raw_data)
    if place == "link.bin":
        symlink(tmp_path / "weights.bin", folder / place)
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], place.format(tmp_path))
    model.graph.initializer[0].ClearField("raw_data")
    path.write_bytes(model.SerializeToString())
    if place == "weights.bin":
        assert_matches(path)
    else:
        with pytest.raises(nw.DataError, match="outside its own folder"):
            nw.Project.from_onnx(path)


@given(st.data())
def test_a_damaged_file_is_refused_clearly_or_predicts(tmp_path_factory, data):
    steps = (
        ("Conv", [(2, 1, 2, 2)], {"pads": [1] * 4}),
        ("MaxPool", [], {"kernel_shape": [2, 2]}),
        ("Reshape", [[-1, 32]], {}),
        ("MatMul", [(32, 1)], {}),
    )
    content = bytearray(
        (path := onnx_chain(tmp_path_factory.mktemp("onnx") / "m.onnx", (1, 4, 4), *steps)).read_bytes()
    )
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path.write_bytes(content[: data.draw(st.sampled_from([None, None, None, 90]))])
    try:
        project = nw.Project.from_onnx(path)
    except nw.DataError as error:
        assert "m.onnx" in str(error)  # noqa: PT017
    else:
        assert project.model.predict(np.zeros((1, *project.model.preparation.shape)))["output"].ndim == 2


def test_an_imported_regressor_stays_right_in_folds_and_with_other_rows(tmp_path):
    def table(name):
        a, b = RANDOM.normal(50, 10, (2, 200)).round(3)
        return write(tmp_path / name, {"a": a, "b": b, "y": 2 * a + 3 * b + 100 + RANDOM.normal(0, 9, 200)})

    path = onnx_chain(tmp_path / "m.onnx", (2,), ("Gemm", [np.float32([[2], [3]]), np.float32([100])], {}))
    project = nw.Project.from_onnx(path).with_data(table("a.csv"), "y")
    assert project.cross_validate(3)["targets"]["y"]["r2"] > 0.85
    other = project.with_new_data(table("b.csv"))
    assert other.predict({"a": 50, "b": 50})["predicted_y"] == pytest.approx([350], abs=0.01)


@given(st.data())
def test_any_small_convolutional_network_matches(tmp_path_factory, data):
    """Down to a single place, channel or neuron."""
    sides = data.draw(st.lists(st.integers(1, 5), min_size=1, max_size=2))
    kernel = [data.draw(st.integers(1, side)) for side in sides]
    channels, filters, units = (data.draw(st.integers(1, 3)) for _ in range(3))
    size = filters * np.prod(np.subtract(sides, kernel) + 1)
    middle = data.draw(
        st.sampled_from(
            [[], [("Relu", [], {})], [("GlobalAveragePool", [], {})], [("Mul", [(filters, *[1] * len(sides))], {})]]
        )
    )
    size = filters if middle and middle[0][0] == "GlobalAveragePool" else size
    steps = ("Conv", [(filters, channels, *kernel)], {}), *middle, ("Flatten", [], {}), ("Gemm", [(size, units)], {})
    assert_matches(onnx_chain(tmp_path_factory.mktemp("onnx") / "m.onnx", (channels, *sides), *steps))
