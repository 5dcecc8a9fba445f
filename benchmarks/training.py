"""Time training through the public interface, beside PyTorch and JAX.

    python dev.py bench training [NAME... | random] [--eager]

All take float32 Adam steps on shuffled batches of the same data, with every core. `--eager` leaves out torch.compile
and JAX's scan, which take minutes to compile and run.
"""

import os
import sys

import in_jax
import in_pytorch
import numpy as np
from workloads import chosen, race

from neurowire.engine.fusing import fused
from neurowire.engine.values import in_order


def sgemm_peak():
    """GFLOP/s on every core: the best of NumPy's BLAS and PyTorch's, on large square matrices."""
    a = np.ones((1536, 1536), np.float32)
    b = in_pytorch.torch.tensor(a)
    times = race(
        {"numpy": lambda count: [a @ a for _ in range(count)], "torch": lambda count: [b @ b for _ in range(count)]}
    )
    return 2 * len(a) ** 3 / min(times.values()) / 1e9


def operations(project):
    """In one example's products: forward, for the weights' gradient, and for the inputs' where that is needed."""
    loss = [project.model.lowered.answers[0].loss]
    products = [value for value in in_order(loss, instead=fused(loss, {})) if value.work > value.size]
    back = [v.work if v.inputs[0].learns else v.count * v.u.size if hasattr(v, "u") else 0 for v in products]
    return 2 * (2 * sum(value.work for value in products) + sum(back))


def measure(workload, eager):
    x, y = workload.data()
    project = workload.project(x, y)
    contenders = {
        "ours": lambda epochs: project.train(epochs, batch_size=workload.batch, optimizer="adam", learning_rate=1e-3),
        "torch": in_pytorch.training(workload, x, y, compiled=False),
        "jit": in_jax.training(workload, x, y, scanned=False),
    }
    if not eager:
        contenders["scan"] = in_jax.training(workload, x, y, scanned=True)
        if len(workload.shape) != 2:  # torch.compile does not trace recurrent layers
            contenders["compiled"] = in_pytorch.training(workload, x, y, compiled=True)
    return {name: 1e6 * seconds / workload.steps for name, seconds in race(contenders).items()}, operations(project)


def main(arguments):
    peak = sgemm_peak()
    print(f"SGEMM peak on {os.cpu_count()} cores: {peak:.0f} GFLOP/s. Times are µs a step.\n")
    print(
        "| workload | batch | Neurowire | PyTorch | compiled | JAX, jit | JAX, scan "
        "| × faster rival | × scan | of peak |"
    )
    print("|---|" + "--:|" * 9)
    for name, workload in chosen([word for word in arguments if word != "--eager"]).items():
        times, work = measure(workload, "--eager" in arguments)
        ours, rival = times["ours"], min(times.get(name, np.inf) for name in ("torch", "compiled", "jit"))
        cells = [
            f"{times[n]:,.{int(times[n] < 100)}f}" if n in times else ""
            for n in ("ours", "torch", "compiled", "jit", "scan")
        ]
        scan = f"{times['scan'] / ours:.1f}" if "scan" in times else ""
        share = work * workload.batch / ours / 1e3 / peak
        print(
            f"| `{name}` | {workload.batch} | {' | '.join(cells)} | {rival / ours:.1f} | {scan} | {share:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
