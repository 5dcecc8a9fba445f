"""Holding each use of an operator to ONNX's specification of it.

An attribute or an optional input is refused unless it is listed here or has its default value. So whatever a later
version of ONNX adds is refused too, until someone has looked at it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx.defs import OpSchema

from neurowire.exchange.onnx_in.tracing import Traced, Unsupported

_WINDOW = "auto_pad dilations kernel_shape pads strides"
_RECURRENT = "B activations direction hidden_size initial_h sequence_lens"

# What each operator's rule imports rightly, or else refuses in words of its own.
_FOLLOWED = {
    "AveragePool": f"{_WINDOW} ceil_mode count_include_pad",
    "BatchNormalization": "epsilon",
    "Cast": "to",
    "Clip": "max min",
    "Concat": "axis",
    "Constant": "value value_float value_floats value_int value_ints",
    "ConstantOfShape": "value",
    "Conv": f"{_WINDOW} B group",
    "ConvTranspose": "B dilations kernel_shape output_padding pads strides",
    "Flatten": "axis",
    "GRU": f"{_RECURRENT} linear_before_reset",
    "Gather": "axis",
    "Gelu": "approximate",
    "Gemm": "C alpha beta transA transB",
    "LSTM": f"{_RECURRENT} P initial_c",
    "LayerNormalization": "B axis epsilon",
    "LeakyRelu": "alpha",
    "LogSoftmax": "axis",
    "MaxPool": f"{_WINDOW} ceil_mode",
    "Mod": "fmod",
    "Pad": "axes constant_value pads value",
    "RNN": _RECURRENT,
    "ReduceMax": "axes keepdims noop_with_empty_axes",
    "ReduceMean": "axes keepdims noop_with_empty_axes",
    "ReduceProd": "axes keepdims noop_with_empty_axes",
    "Reshape": "allowzero",
    "Resize": "axes coordinate_transformation_mode nearest_mode scales sizes",
    "Shape": "end start",
    "Slice": "axes ends starts steps",
    "Softmax": "axis",
    "Split": "axis num_outputs split",
    "Squeeze": "axes",
    "Transpose": "perm",
    "Trilu": "k upper",
    "Unsqueeze": "axes",
    "Upsample": "scales",
}
# What changes no answer, in the uses that are imported.
_HARMLESS = {
    "activation_alpha",  # sigmoid and tanh take neither of these
    "activation_beta",
    "antialias",  # these five are for other ways of resizing than repeating each pixel
    "cubic_coeff_a",
    "exclude_outside",
    "extrapolation_value",
    "roi",
    "broadcast",  # with no axis, it is as NumPy does it
    "consumed_inputs",  # a hint about memory
    "momentum",  # these three are for training
    "ratio",
    "seed",
    "output_sequence",  # whether an output may be left out
    "round_mode",  # these two are for casting to eight bits
    "saturate",
    "storage_order",  # of MaxPool's second output
}


def require_followed(node: onnx.NodeProto, inputs: Sequence[Any], version: int) -> None:
    """Raises Unsupported, with the name of the first thing about this use that would be ignored."""
    schema = _schema(node.op_type, version)
    options = options_of(node)
    if len(node.input) > schema.max_input or len(node.output) > schema.max_output:
        raise Unsupported("with more inputs or outputs than ONNX gives it")
    if _is_training(node, schema, options, inputs):
        raise Unsupported("in training mode")
    allowed = {*_FOLLOWED.get(node.op_type, "").split(), *_HARMLESS, "is_test", "training_mode"}
    for name, value in options.items():
        if name not in schema.attributes or not (name in allowed or _is_default(schema.attributes[name], value)):
            raise Unsupported(f"with {_setting(name, value)}")
    for formal, given in zip(schema.inputs, inputs, strict=False):
        is_optional = formal.option == OpSchema.FormalParameterOption.Optional
        if is_optional and given is not None and formal.name not in allowed:
            raise Unsupported(f'with the input "{formal.name}"')


def require_outputs(node: onnx.NodeProto, made: Sequence[Any], is_read: Sequence[bool], version: int) -> None:
    """Nothing may read an output that is None among those `made`, or that comes after them."""
    for place, name in enumerate(node.output):
        if name and is_read[place] and (place >= len(made) or made[place] is None):
            formals = _schema(node.op_type, version).outputs
            formal = formals[min(place, len(formals) - 1)]
            raise Unsupported(f'for its output "{formal.name}"')


def options_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {one.name: onnx.helper.get_attribute_value(one) for one in node.attribute}


def _schema(kind: str, version: int) -> OpSchema:
    """ONNX Runtime's optimiser writes LayerNormalization into files of versions that did not yet have it."""
    return onnx.defs.get_schema(kind, version) if onnx.defs.has(kind, version) else onnx.defs.get_schema(kind)


def _is_training(node: onnx.NodeProto, schema: OpSchema, options: dict[str, Any], inputs: Sequence[Any]) -> bool:
    """Over the versions, ONNX has had four ways to say so."""
    if "is_test" in schema.attributes:
        return not options.get("is_test")
    if "training_mode" in schema.attributes:
        return bool(options.get("training_mode"))
    if node.op_type == "BatchNormalization":
        return any(node.output[1:])
    switch = dict(zip((formal.name for formal in schema.inputs), inputs, strict=False)).get("training_mode")
    return isinstance(switch, Traced) or bool(np.any(switch))


def _is_default(attribute: OpSchema.Attribute, value: object) -> bool:
    default = attribute.default_value
    return bool(default.name) and onnx.helper.get_attribute_value(default) == value


def _setting(name: str, value: object) -> str:
    """Both come from the file, so they are cut short and their odd letters are spelt out."""
    shown = value.decode(errors="replace") if isinstance(value, bytes) else value
    words = ascii(name[:40])[1:-1]
    return f"{words} = {ascii(shown)[:40]}" if isinstance(shown, str | int | float | list) else words
