"""The roots that a series may be learned as."""

from neurowire.arrays import Array
from neurowire.exchange.onnx_out.graph import Graph


def raised(graph: Graph, x: str, powers: Array) -> str:
    """A negative value keeps its sign, as in the app."""
    return graph.op("Mul", graph.op("Sign", x), graph.op("Pow", graph.op("Abs", x), powers))
