"""The arithmetic of learning. Start with `backprop.py`, or follow one batch through it in `docs/one-batch.md`."""
