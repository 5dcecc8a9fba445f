"""Projects of every kind, with examples as a user would hand them to an export."""

import runpy
from unittest import mock

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from samples import CASES, case
from tables import patients, write

import neurowire as nw
from neurowire.exchange import descriptions
from neurowire.exchange.code import DIALECTS
from neurowire.project import examples

NETWORKS = [*CASES, "uneven", "uneven loops", "ragged tokens", "silenced"]
KINDS = [*NETWORKS, *(example.name for example in examples.examples() if not example.pretrained)]
KINDS.remove("messages")  # ONNX cannot read text, and test_words.py tries its programs


def of_kind(name):
    random = np.random.default_rng(0)
    if name in CASES:
        return case(name)[:2]
    if name.startswith("uneven"):
        walks = [random.normal(size=(length, 2)) for length in random.integers(2, 14, 30)]
        hidden = [
            nw.Conv1D(3, 3, "same", dilation_rate=2),
            nw.BatchNormalization(),
            nw.MaxPool1D(),
            nw.UpSampling1D(),
            nw.ZeroPadding1D((1, 2)),
            nw.LSTM(3, True),
            nw.Conv1D(3, 2, strides=2),
            nw.Dense(3, "tanh"),
        ]
        project = nw.Project.from_arrays(walks, np.arange(30) % 3, hidden)
        summaries = [nw.GlobalAveragePooling1D(), nw.GlobalMaxPooling1D(), nw.GRU(2), nw.Flatten()]
        for layer in (*summaries, nw.GlobalSharePooling1D(2), nw.AdaptiveAveragePooling1D(3)):
            network = nw.edits.add(project.network, layer, layer.title)
            project.network = nw.edits.connect(nw.edits.connect(network, "Dense", layer.title), layer.title, "Output")
        if name == "uneven loops":
            project.network = nw.edits.connect(project.network, "Dense", "Dense")
        project.train(1)
        return project, project.data.x
    if name == "ragged tokens":
        texts = [random.integers(9, size=length) for length in random.integers(1, 40, 20)]
        hidden = [
            nw.Embedding(output_dim=6),
            nw.MultiHeadAttention(2),
            nw.LSTM(2, True, bidirectional=True),
            nw.MultiHeadAttention(2, causal=True),
            nw.GRU(2, bidirectional=True),
        ]
        project = nw.Project.from_arrays(texts, np.arange(20) % 3, hidden)
        return project, project.data.x
    if name == "silenced":
        project, x, _ = case("single neurons")
        project.network = nw.edits.silence(nw.edits.silence(project.network, "q"), "b")
        return project, x
    project = nw.Project.from_example(name)
    if not project.data:
        return project, random.integers(0, 256, (4, 28, 28), np.uint8)
    for _ in range(3):
        project.trainer.begin()
        project.trainer.advance(4)
    x = project.data.x[:12]
    return project, x if x.dtype == np.uint8 else x.astype(np.float32).astype(float)  # as ONNX's inputs hold them


def as_given(project, x):
    """For a table, columns of cells."""
    preparation = project.model.preparation
    if preparation.needs_names:
        names = enumerate(preparation.column_names)
        return {name: descriptions.cells(preparation, place, x[:, place]) for place, name in names}
    return x


def messy_project(folder):
    """With gaps, dates, a code for missing and two targets. It also gives new rows, with troubles of their own."""
    columns = patients()
    columns |= {
        "left": columns["seen"] + np.arange(300) % 9,
        "cost": (columns["glucose"] * 100 + np.arange(300) % 47).round(),
    }
    columns = {name: values.astype(str).astype(object) for name, values in columns.items()}
    columns["glucose"][::11], columns["ward"][::13], columns["seen"][::17], columns["age"][::19] = "", "NA", "", "-999"
    project = nw.Project.from_data(write(folder / "train.csv", columns), ["ill", "cost"], use=["glucose"])
    project.train(3)
    project.decide(threshold=0.3)
    new = {name: values[:40].copy() for name, values in columns.items()}
    new["ward"][1:4], new["age"][5:7], new["seen"][8] = ["West", "EAST", ""], ["580", ""], "2031-05-06 13:45"
    return project, new


def run_program(project, folder, to):
    project.export(folder / "exported.py", to)
    return runpy.run_path(str(folder / "exported.py"))


def run_from_primitives(project, folder, to):
    """As if every layer were new, and so had no rule of its own."""
    with mock.patch.dict(DIALECTS[to].RULES, clear=True):
        return run_program(project, folder, to)


def assert_same_answers(project, x, said):
    """`x` is as the project holds its examples."""
    for name, ours in project.model.predict(x).items():
        target = project.model.preparation.target(name)
        classes = getattr(target, "exported_classes", getattr(target, "class_names", []))
        names = [f"probability_{name}_{one}" for one in classes] or [
            one for one in said if one.startswith(f"predicted_{name}")
        ]
        theirs = said[name] if name in said else np.column_stack([said[one] for one in names])
        np.testing.assert_allclose(theirs, ours, atol=1e-4, rtol=1e-5 if classes else 2e-5)


def onnx_chain(path, shape, *steps):
    """Each step is an operator, its constant inputs (or their shapes) and its attributes."""
    nodes, constants, random = [], [], np.random.default_rng(0)
    for number, (kind, arrays, options) in enumerate(steps):
        arrays = [
            random.normal(0, 0.4, one).astype(np.float32) if isinstance(one, tuple) else np.array(one) for one in arrays
        ]
        constants += [numpy_helper.from_array(one, f"c{number}_{place}") for place, one in enumerate(arrays)]
        nodes.append(
            helper.make_node(
                kind,
                [f"v{number}", *(f"c{number}_{place}" for place in range(len(arrays)))],
                [f"v{number + 1}"],
                **options,
            )
        )
    ends = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, size)
        for name, size in (("v0", ["n", *shape]), (f"v{len(steps)}", None))
    ]
    onnx.save(
        helper.make_model(
            helper.make_graph(nodes, "g", ends[:1], ends[1:], constants),
            opset_imports=[helper.make_opsetid("", 17)],
            ir_version=8,
        ),
        path,
    )
    return path


def onnx_digit_reader(path):
    """Untrained, and laid out as the ONNX model zoo's is: each bias is added by an operator of its own."""
    return onnx_chain(
        path,
        (1, 28, 28),
        ("Conv", [(8, 1, 5, 5)], {"auto_pad": "SAME_UPPER", "strides": [2, 2]}),
        ("Add", [(8, 1, 1)], {}),
        ("Relu", [], {}),
        ("MaxPool", [], {"kernel_shape": [3, 3], "strides": [3, 3]}),
        ("Reshape", [[-1, 128]], {}),
        ("MatMul", [(128, 10)], {}),
        ("Add", [(1, 10)], {}),
    )
