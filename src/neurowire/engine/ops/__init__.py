"""The primitive operations, of which every layer is made. `weighted_sum.py` is the one to read first.

Each class begins with its two formulas, in NumPy's notation. In them, x is the input and y is the result. A "d" in
front of a name means the gradient of the loss with respect to it, so the backward formula works out dx from dy.

The `forward` and `backward` methods record those formulas on the tape, as calls of the loops in `kernels/`. Whatever is
there only for speed comes after them. An array is laid out (channels, ..., batch), so each example is a column.
"""
