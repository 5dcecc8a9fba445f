"""The processor that kernels are compiled for. Numba's environment variables can name another, and the threads."""

import os

import psutil
from llvmlite import binding

_MOST_THREADS = 16  # unless more are asked for


def _features() -> list[str]:
    if (chosen := os.environ.get("NUMBA_CPU_FEATURES")) is not None:
        return chosen.split(",")
    if os.environ.get("NUMBA_CPU_NAME") == "generic":  # LLVM also says this of a processor that is new to it
        return []
    try:
        return str(binding.get_host_cpu_features().flatten()).split(",")
    except RuntimeError:  # LLVM cannot tell on some systems
        return []


def _threads() -> int:
    """One for each core. A core's second hardware thread adds no arithmetic, and its waiting slows the first."""
    chosen = os.environ.get("NUMBA_NUM_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if allowed <= 2:
        return allowed
    return min(allowed, psutil.cpu_count(logical=False) or allowed, _MOST_THREADS)


NAME: str = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
FEATURES = _features()
THREADS = _threads()
DESCRIPTION = f"{binding.get_process_triple()} {NAME} {','.join(FEATURES)}"
