"""The loops that do the arithmetic. Each is plain Python, which Numba compiles once for every shape."""
