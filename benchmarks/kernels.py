"""A training step's time on one core, kernel by kernel: `python dev.py bench kernels [NAME... | random]`."""

import sys
import time
from collections import Counter

import numpy as np
from workloads import chosen

from neurowire.engine.tape import Tape

for name, workload in chosen(sys.argv[1:]).items():
    project = workload.project(*workload.data())
    project.train(1, batch_size=workload.batch, learning_rate=1e-3)
    recording = project.trainer.pipeline.record(project.model, workload.batch, 1)
    instructions = [instruction for piece in recording.tape.pieces for instruction in piece]
    tapes, times = [Tape([[[instruction]]]) for instruction in instructions], []
    for _ in range(9):  # in their real order, so that the cache is as it would be
        marks = [tape.replay(1) and time.perf_counter() for tape in [tapes[0], *tapes]]
        times.append(np.diff(marks))
    spent, work = Counter(), Counter()
    for instruction, seconds in zip(instructions, np.median(times, axis=0) - np.min(times), strict=True):
        kernel, shapes = (
            instruction.kernel.function.__name__,
            [getattr(one, "shape", ()) for one in instruction.operands],
        )
        if kernel in ("multiply_each", "add_dots"):
            operations = (
                2 * np.prod(shapes[0]) * (shapes[1][1] if kernel == "multiply_each" else np.prod(shapes[1][1:]))
            )
            kernel += f" {shapes[0]}, {operations // (2 * np.prod(shapes[0]))} terms"
            work[kernel] += operations
        spent[kernel] += seconds
    print(f"{name}: {1e6 * spent.total():,.0f} µs")
    for kernel, seconds in spent.most_common(14):
        print(
            f"  {seconds / spent.total():4.0%}  {kernel}",
            f"at {work[kernel] / seconds / 1e9:.0f} GFLOP/s" * (kernel in work),
        )
