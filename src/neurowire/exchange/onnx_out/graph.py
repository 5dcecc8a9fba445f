"""An ONNX graph, while it is being written."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights


class Graph:
    def __init__(self, weights: FlatWeights, taken: Sequence[str]) -> None:
        self.weights = weights
        self.names = dict[Value, str]()
        self.sources = dict[str, str]()
        self.nodes = list[onnx.NodeProto]()
        self.constants = list[onnx.TensorProto]()
        self._prefix = "_" * (1 + max(len(name) - len(name.lstrip("_")) for name in taken))  # unlike the user's names

    def op(self, kind: str, *inputs: Any, **options: Any) -> str:
        """An input is a name, a value, an array or a float."""
        name = f"{self._prefix}{kind.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, [self._name(one) for one in inputs], [name], **options))
        return name

    def _name(self, given: Any) -> str:
        if isinstance(given, str | Value):
            return given if isinstance(given, str) else self.names[given]
        array = np.array(given, np.float32) if isinstance(given, float) else np.array(given, order="C")
        self.constants.append(numpy_helper.from_array(array, f"{self._prefix}constant{len(self.constants)}"))
        return self.constants[-1].name

    def channels_first(self, x: str, axes: int) -> str:
        return self.op("Transpose", x, perm=[0, axes, *range(1, axes)]) if axes > 1 else x

    def row(self, x: Value) -> str:
        if (axes := len(x.shape)) == 1:
            return self.names[x]
        return self.op("Flatten", self.op("Transpose", x, perm=[0, *range(2, axes + 1), 1]))

    def total(self, terms: Sequence[Any]) -> str:
        return str(functools.reduce(functools.partial(self.op, "Add"), terms))
