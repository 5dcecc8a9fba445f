"""Time `Project.predict` beside ONNX Runtime: `python dev.py bench prediction [NAME...]`.

ONNX Runtime is given scaled float32 examples, and gives probabilities. Neurowire also checks and scales the examples,
and names the classes.
"""

import io
import sys
import warnings

import in_pytorch
import onnxruntime
import torch
from workloads import as_floats, chosen, race


def session(workload):
    model, file = torch.nn.Sequential(in_pytorch.model_of(workload), torch.nn.Softmax(1)).eval(), io.BytesIO()
    example = in_pytorch.channels_first(torch.zeros(1, *workload.shape))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, example, file, input_names=["x"], dynamic_axes={"x": [0]}, dynamo=False)
    return onnxruntime.InferenceSession(file.getvalue())


def measure(project, runtime, x):
    """ONNX Runtime gets many rows whole or in batches of 256, whichever is faster."""
    ready = in_pytorch.channels_first(torch.tensor(as_floats(x))).contiguous().numpy()
    feeds = {size: [{"x": ready[start : start + size]} for start in range(0, len(x), size)] for size in {len(x), 256}}

    def ours(count):
        for _ in range(count):
            project.predict(x)

    def theirs(batches):
        return lambda count: [runtime.run(None, feed) and None for _ in range(count) for feed in batches]

    times = race(
        {"ours": ours} | {size: theirs(batches) for size, batches in feeds.items()}, turns=4, turn_seconds=0.15
    )
    return 1e6 * times.pop("ours"), 1e6 * min(times.values())


if __name__ == "__main__":
    print("| workload | one example, µs | ONNX Runtime | × | 10,000, ms | ONNX Runtime | × |\n|---|" + "--:|" * 6)
    for name, workload in chosen(sys.argv[1:]).items():
        x, y = workload.data(10_000)
        project, runtime = workload.project(x, y), session(workload)
        (one, their_one), (many, their_many) = (measure(project, runtime, some) for some in (x[:1], x))
        cells = f"{one:,.1f} | {their_one:,.1f} | {their_one / one:.1f} | {many / 1e3:,.2f} | {their_many / 1e3:,.2f}"
        print(f"| `{name}` | {cells} | {their_many / many:.1f} |", flush=True)
