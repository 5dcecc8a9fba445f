"""Time training through the public interface, beside PyTorch and JAX.

    python dev.py bench training [NAME... | random] [--seed N] [--avx2]

All take float32 Adam steps on shuffled batches of the same data, with every core. `random` draws 40 workloads from the
seed, and leaves out torch.compile, which takes half a minute for each. `--avx2` limits Neurowire and PyTorch to the
vectors that most laptops have, and leaves out JAX.
"""

import argparse
import os
import sys

if "--avx2" in sys.argv:  # each library reads these when it is imported
    os.environ |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
    os.environ |= {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
    os.environ["OPENBLAS_CORETYPE"] = "Haswell"

import in_jax
import in_pytorch
import numpy as np
from workloads import chosen, race

from neurowire.engine.fusing import fused
from neurowire.engine.values import in_order

TITLES = {"ours": "Neurowire", "torch": "PyTorch", "compiled": "compiled", "jit": "JAX, jit", "scan": "JAX, scan"}
SCANNED_PICTURE_STEPS = 2  # in `scan` a convolution is so slow that a whole epoch would take up to a minute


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


def measure(workload, names, turns):
    """Each named program's microseconds for a step, and the operations in a step."""
    x, y = workload.data()
    project = workload.project(x, y)
    steps = dict.fromkeys(names, workload.steps)
    contenders = {
        "ours": lambda epochs: project.train(epochs, batch_size=workload.batch, optimizer="adam", learning_rate=1e-3),
        "torch": in_pytorch.training(workload, x, y, compiled=False),
    }
    if "compiled" in names and len(workload.shape) != 2:  # torch.compile does not trace recurrent layers
        contenders["compiled"] = in_pytorch.training(workload, x, y, compiled=True)
    if "jit" in names:
        contenders["jit"] = in_jax.training(workload, x, y, scanned=False)
    if "scan" in names:
        if len(workload.shape) == 3:
            steps["scan"] = SCANNED_PICTURE_STEPS
        rows = steps["scan"] * workload.batch
        contenders["scan"] = in_jax.training(workload, x[:rows], y[:rows], scanned=True)
    times = race(contenders, turns)
    return {name: 1e6 * seconds / steps[name] for name, seconds in times.items()}, workload.batch * operations(project)


def programs(options):
    if options.avx2:
        return ["ours", "torch"]
    return [name for name in TITLES if name != "compiled" or "random" not in options.names]


def main(options):
    peak = sgemm_peak()
    names = programs(options)
    print(f"SGEMM peak on {os.cpu_count()} cores: {peak:.0f} GFLOP/s. Times are µs a step.\n")
    print(f"| workload | batch | {' | '.join(map(TITLES.get, names))} | × faster rival | × scan | of peak |")
    print("|---|" + "--:|" * (len(names) + 4))
    leads = []
    misses = []
    for name, workload in chosen(options.names, options.seed).items():
        times, work = measure(workload, names, turns=3 if "random" in options.names else 5)
        lead = min(times.get(rival, np.inf) for rival in ("torch", "compiled", "jit")) / times["ours"]
        over_scan = times.get("scan", np.inf) / times["ours"]
        share = work / times["ours"] / 1e3 / peak
        leads.append(lead)
        if (lead < 2 or over_scan < 1.25) and share < 0.8:
            misses.append(f"`{name}`")
        cells = [f"{times[one]:,.{int(times[one] < 100)}f}" if one in times else "" for one in names]
        cells += [f"{lead:.1f}", f"{over_scan:.1f}" if "scan" in times else "", f"{share:.0%}"]
        print(f"| `{name}` | {workload.batch} | {' | '.join(cells)} |", flush=True)
    print(f"\nTimes the faster rival: median {np.median(leads):.1f}, least {min(leads):.1f}, most {max(leads):.1f}.")
    print(f"Under 2× that rival or 1.25× scan, and under 80% of the peak: {', '.join(misses) or 'none'}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--avx2", action="store_true")
    main(parser.parse_args())
