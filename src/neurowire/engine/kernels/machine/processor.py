"""The processor that kernels are compiled for. Numba's environment variables can name another, or fewer threads."""

import os

from llvmlite import binding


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
    chosen = os.environ.get("NUMBA_NUM_THREADS", "")
    if chosen.isdecimal():
        return max(1, int(chosen))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


NAME: str = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
FEATURES = _features()
THREADS = _threads()
DESCRIPTION = f"{binding.get_process_triple()} {NAME} {','.join(FEATURES)}"
