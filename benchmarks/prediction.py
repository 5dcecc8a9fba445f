"""Time `Project.predict` beside ONNX Runtime: `python dev.py bench prediction [NAME... | random]`.

Both take the raw examples, and give each one's class and probabilities. Only Neurowire checks the examples.
ONNX Runtime's time is the best of all its ways: with Neurowire's export or with PyTorch's, on one thread or on all,
and with many rows whole or in batches.
"""

import io
import itertools
import sys
import tempfile
import warnings
from pathlib import Path

import in_pytorch
import numpy as np
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from workloads import chosen, race

from neurowire.engine.tape import THREADS

ROWS = 10_000
BATCHES = 64, 256, ROWS


def own_export(project):
    with tempfile.TemporaryDirectory() as folder:
        project.export(Path(folder, "model.onnx"))
        return onnx.load(Path(folder, "model.onnx"))


class Prepared(torch.nn.Module):
    """The same network with other weights. It scales in float32, which is cheaper than Neurowire's float64."""

    def __init__(self, workload, scales):
        super().__init__()
        self.network = in_pytorch.model_of(workload)
        self.scales = scales
        self.centre, self.factor = torch.rand(2, workload.shape[-1])

    def forward(self, x):
        if self.scales:
            x = (x - self.centre) * self.factor
        return self.network(in_pytorch.channels_first(x)).softmax(1)


def pytorchs_export(workload, x):
    takes_bytes = x.dtype == np.uint8
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        prepared = Prepared(workload, scales=not takes_bytes).eval()
        name = "pixels" if takes_bytes else "x"
        example = torch.zeros(1, *workload.shape)
        torch.onnx.export(prepared, example, file, input_names=[name], dynamic_axes={name: [0]}, dynamo=False)
    model = onnx.load_from_string(file.getvalue())
    if takes_bytes:  # this is several times as fast as a cast and a division
        graph = model.graph
        graph.initializer.append(numpy_helper.from_array(np.array(1 / 255, np.float32), "per byte"))
        graph.node.insert(0, helper.make_node("DequantizeLinear", ["x", "per byte"], [name]))
        graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.UINT8, ["rows", *workload.shape]))
    return model


def session(model, threads):
    """It also gives each example's class, which here is its place among the probabilities."""
    model = onnx.load_from_string(model.SerializeToString())
    model.graph.node.append(helper.make_node("ArgMax", [model.graph.output[0].name], ["class"], axis=1, keepdims=0))
    model.graph.output.append(helper.make_tensor_value_info("class", TensorProto.INT64, ["rows"]))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def require_the_same_answers(project, runtime, x):
    _, *probabilities = project.predict(x).values()
    np.testing.assert_allclose(runtime.run(None, {"x": x})[0], np.transpose(probabilities), atol=1e-4)


def measure(project, runtimes, x):
    """Microseconds for Neurowire, and for ONNX Runtime."""

    def ours(count):
        for _ in range(count):
            project.predict(x)

    def theirs(runtime, size):
        feeds = [{"x": x[start : start + size]} for start in range(0, len(x), size)]

        def job(count):
            for _ in range(count):
                for feed in feeds:
                    runtime.run(None, feed)

        return job

    sizes = {min(len(x), size) for size in BATCHES}
    ways = dict(enumerate(itertools.starmap(theirs, itertools.product(runtimes, sizes))))
    heats = race(ways, turns=1, turn_seconds=0.05)
    finalists = {way: ways[way] for way in sorted(heats, key=heats.get)[:2]}
    times = race({"ours": ours} | finalists, turns=5, turn_seconds=0.15)
    return 1e6 * times.pop("ours"), 1e6 * min(times.values())


if __name__ == "__main__":
    print("| workload | one example, µs | ONNX Runtime | × | 10,000, ms | ONNX Runtime | × |\n|---|" + "--:|" * 6)
    for name, workload in chosen(sys.argv[1:]).items():
        x, y = workload.data(ROWS)
        project = workload.project(x, y)
        exports = own_export(project), pytorchs_export(workload, x)
        runtimes = [session(model, threads) for model in exports for threads in {1, THREADS}]
        require_the_same_answers(project, runtimes[0], x[:100])
        (one, their_one), (many, their_many) = (measure(project, runtimes, some) for some in (x[:1], x))
        cells = f"{one:,.1f} | {their_one:,.1f} | {their_one / one:.2f} | {many / 1e3:,.2f} | {their_many / 1e3:,.2f}"
        print(f"| `{name}` | {cells} | {their_many / many:.2f} |", flush=True)
