"""The network as people draw it: blocks and wires, edits to them, and what they mean to the engine."""
