"""From a kernel's Python to machine code that is ready to run. Only compiling needs Numba, which is slow to start."""
