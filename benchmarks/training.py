"""Time training through the public interface, beside PyTorch: `python dev.py bench training [NAME...|random]`.

Both take float32 Adam steps on shuffled batches of the same data, with every core. They take turns, and each one's
median turn is reported.
"""

import statistics
import sys
import time

import torch
from torch import nn
from workloads import WORKLOADS, drawn

import neurowire as nw

TURNS, TURN_SECONDS = 7, 0.4


def torch_epoch(workload, x, y):
    """PyTorch at its best: data ready as tensors, channels-last, fused Adam."""
    pictures = len(workload.shape) == 3
    inputs = torch.tensor(x.reshape(len(x), *workload.shape)) / (255 if x.dtype.kind == "u" else 1)
    layers, flat = [], not pictures
    for layer in [*workload.hidden, None]:
        if isinstance(layer, nw.Conv2D):
            padding = layer.kernel_size // 2 if layer.padding == "same" else 0
            layers += [nn.LazyConv2d(layer.filters, layer.kernel_size, padding=padding), nn.ReLU(inplace=True)]
        elif isinstance(layer, nw.MaxPool2D):
            layers.insert(-1, nn.MaxPool2d(layer.pool_size))  # before the ReLU, as Neurowire does
        else:
            layers += [] if flat else [nn.Flatten()]
            layers += (
                [nn.LazyLinear(layer.units), nn.ReLU(inplace=True)] if layer else [nn.LazyLinear(workload.classes)]
            )
            flat = True
    model, labels = nn.Sequential(*layers), torch.tensor(y)

    def batch(rows):
        some = inputs.index_select(0, rows)
        return some.permute(0, 3, 1, 2) if pictures else some

    model(batch(torch.arange(2)))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)

    def epoch():
        for rows in torch.randperm(len(x)).split(workload.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(batch(rows)), labels.index_select(0, rows)).backward()
            optimizer.step()

    return lambda epochs: [epoch() for _ in range(epochs)]


def seconds(train, epochs):
    time.sleep(0.05)  # for the other library's threads to stop spinning
    started = time.perf_counter()
    train(epochs)
    return (time.perf_counter() - started) / epochs


def measure(workload):
    """Microseconds a step, for each library."""
    x, y = workload.data()
    project = workload.project(x, y)
    contenders = [
        lambda epochs: project.train(epochs, batch_size=workload.batch, optimizer="adam", learning_rate=1e-3),
        torch_epoch(workload, x, y),
    ]
    epochs = [max(1, round(TURN_SECONDS / min(seconds(train, 1) for _ in range(2)))) for train in contenders]
    turns = [[seconds(*pair) for pair in zip(contenders, epochs, strict=True)] for _ in range(TURNS)]
    return [1e6 * statistics.median(times) / workload.steps for times in zip(*turns, strict=True)]


def main(names):
    torch.set_flush_denormal(True)
    chosen = {name: WORKLOADS[name] for name in names or WORKLOADS if name != "random"}
    for workload in map(drawn, range(10) if "random" in names else ()):
        widths = [getattr(layer, "units", getattr(layer, "filters", "pool")) for layer in workload.hidden]
        chosen["-".join(map(str, ["×".join(map(str, workload.shape)), *widths, workload.classes]))] = workload
    print("| workload | batch | Neurowire, µs a step | PyTorch | times as fast |\n|---|--:|--:|--:|--:|")
    for name, workload in chosen.items():
        ours, theirs = measure(workload)
        print(f"| `{name}` | {workload.batch} | {ours:,.1f} | {theirs:,.0f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
