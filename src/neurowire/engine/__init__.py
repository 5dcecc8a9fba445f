"""The arithmetic of learning. Read `primitives.py` for backpropagation and `recording.py` for a whole step."""
