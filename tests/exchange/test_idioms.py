"""Layers that are spelt out as small operators or as a loop agree with ONNX Runtime, or are refused."""

import numpy as np
import onnx
import onnxruntime
import pytest
from exports import onnx_chain
from onnx import numpy_helper, parser
from samples import case

import neurowire as nw
from neurowire.network import memory

RANDOM = np.random.default_rng(0)
CELLS = {
    "SimpleRNN": (1, "sums = Add(from_x, from_h)\n new = Tanh(sums)"),
    "GRU": (
        3,
        """xz, xr, xc = Split<axis=1>(from_x)
        hz, hr, hc = Split<axis=1>(from_h)
        z_sum = Add(xz, hz)
        z = Sigmoid(z_sum)
        r_sum = Add(xr, hr)
        r = Sigmoid(r_sum)
        reset = Mul(r, hc)
        c_sum = Add(xc, reset)
        c = Tanh(c_sum)
        change = Sub(h, c)
        kept = Mul(z, change)
        new = Add(c, kept)""",
    ),
}


def written(folder, shape, body, **constants):
    head = f'<ir_version: 8, opset_import: ["" : 15]> g (float[3, {shape}] x) => (float[3, n] y)'
    model = parser.parse_model(f"{head} {{ {body} }}")
    for name, given in constants.items():
        array = RANDOM.normal(0, 0.5, given) if isinstance(given, tuple) else np.array(given)
        model.graph.initializer.append(
            numpy_helper.from_array(array.astype("f") if array.dtype == float else array, name)
        )
    onnx.save(model, folder / "m.onnx")
    return folder / "m.onnx"


def imported(path, x=None):
    """Its kinds of hidden block, once its answers have been checked."""
    session = onnxruntime.InferenceSession(path)
    given = session.get_inputs()[0]
    x = RANDOM.standard_normal((3, *given.shape[1:]), np.float32) if x is None else x
    project = nw.Project.from_onnx(path)
    theirs = session.run(None, {given.name: x})[0].reshape(len(x), -1)
    np.testing.assert_allclose(np.column_stack(list(project.predict(x).values())), theirs, atol=1e-4)
    return [type(node.layer).__name__ for node in project.network.in_order()[1:-1]]


def loop(folder, gates, cell, turns=5):
    body = f"""steps = Transpose<perm=[1, 0, 2]>(x)
        y, every = Loop(turns, yes, start) <body = turn (int64 t, bool on, float[3, 4] h) => (bool go, float[3, 4] new, float[3, 4] told) {{
            step = Gather(steps, t)
            weighed = MatMul(step, w)
            from_x = Add(weighed, b)
            from_h = MatMul(h, u)
            {cell}
            go = Identity(on)
            told = Identity(new)
        }}>"""  # noqa: E501
    weights = {"w": (4, 4 * gates), "u": (4, 4 * gates), "b": (4 * gates,)}
    return written(folder, "5, 4", body, turns=turns, yes=True, start=np.zeros((3, 4)), **weights)


@pytest.mark.parametrize("kind", CELLS)
def test_a_loop_over_the_steps_becomes_a_recurrent_layer(kind, tmp_path):
    assert imported(loop(tmp_path, *CELLS[kind])) == [kind]


@pytest.mark.parametrize(("activation", "turns"), [("Sigmoid", 5), ("Tanh", 4), ("Tanh", 10**12)])
def test_a_loop_that_is_only_like_one_is_refused(activation, turns, tmp_path):
    with pytest.raises(nw.DataError, match='"Loop" other than as a recurrent layer'):
        nw.Project.from_onnx(loop(tmp_path, 1, CELLS["SimpleRNN"][1].replace("Tanh", activation), turns))


NORM = """mean = ReduceMean<axes=[1]>(x)
    centred = Sub(x, mean)
    squares = Pow(centred, power)
    variance = ReduceMean<axes=[1]>(squares)
    more = Add(epsilon, variance)
    deviation = Sqrt(more)
    inverse = Reciprocal(deviation)
    gain = Mul(inverse, gamma)
    scaled = Mul(x, gain)
    lowered = Mul(mean, gain)
    shift = Sub(beta, lowered)
    y = Add(scaled, shift)"""


def test_a_layer_norm_that_is_spelt_out_becomes_one_block_and_a_lookalike_is_refused(tmp_path):
    constants = {"epsilon": 0.1, "gamma": (6,), "beta": (6,)}
    assert imported(written(tmp_path, 6, NORM, power=2.0, **constants)) == ["LayerNormalization"]
    with pytest.raises(nw.DataError, match="ReduceMean"):
        nw.Project.from_onnx(written(tmp_path, 6, NORM, power=4.0, **constants))


@pytest.mark.parametrize("bounds", [(0, 6), (-0.5, 0.25), (0.5, 3e38), (-3e38, -0.5)])
def test_any_clip_agrees(bounds, tmp_path):
    path = onnx_chain(tmp_path / "m.onnx", (9,), ("Clip", list(np.float32(bounds)), {}))
    blocks = imported(path, 5 * RANDOM.standard_normal((3, 9), np.float32))
    assert blocks.count("Rescaling") == (0 if bounds == (0, 6) else 2)


@pytest.mark.parametrize(
    "name", ["separable, pooled and enlarged", "transposed convolutions", "even kernel, wide pool"]
)
def test_our_own_export_of_a_picture_network_comes_back(name, tmp_path):
    case(name)[0].export(tmp_path / "m.onnx")
    assert imported(tmp_path / "m.onnx")


def test_so_does_one_that_takes_bytes(tmp_path):
    x = RANDOM.integers(0, 256, (30, 6, 6, 3), np.uint8)
    hidden = [nw.Conv2D(4, activation="gelu"), nw.LayerNormalization(), nw.Activation("gelu_tanh")]
    nw.Project.from_arrays(x, np.arange(30) % 3, hidden).export(tmp_path / "m.onnx")
    assert imported(tmp_path / "m.onnx", x) == ["Rescaling", "Conv2D", "LayerNormalization", "Activation"]


def test_bytes_are_refused_if_arithmetic_comes_before_their_cast(tmp_path):
    path = written(tmp_path, 4, "more = Add(x, some)\n y = Cast<to=1>(more)", some=np.uint8(200))
    model = onnx.load(path)
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    onnx.save(model, path)
    with pytest.raises(nw.DataError, match="not numbers with decimals"):
        nw.Project.from_onnx(path)


def test_a_network_that_is_too_large_for_the_usual_batch_gets_a_smaller_one(tmp_path, monkeypatch):
    path = onnx_chain(tmp_path / "m.onnx", (1, 30, 30), ("Conv", [(8, 1, 1, 1)], {}), ("GlobalMaxPool", [], {}))
    monkeypatch.setattr(memory, "BUDGET", 4 * 6 * 7200 * 12)  # about twelve examples' feature maps
    assert nw.Project.from_onnx(path).settings.batch_size == 8
