"""Importing an ONNX file as ordinary blocks."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.external_data_helper import ExternalDataInfo, load_external_data_for_tensor, uses_external_data

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.kinds import ARRAY_KINDS
from neurowire.data.preparation import Preparation
from neurowire.data.scaling import Scaling
from neurowire.data.targets import RawOutput
from neurowire.errors import DataError, NeurowireError, reading
from neurowire.exchange.onnx_in import attention, idioms, operators, specification
from neurowire.exchange.onnx_in.tracing import Misarranged, Traced, Tracer, Unsupported
from neurowire.network import edits
from neurowire.network.assembly import Assembly
from neurowire.network.graph import IMPORTED, MOST_NODES, Network
from neurowire.wording import listed

MOST_BYTES = 2**30
MOST_OPERATORS = 20_000
MOST_INPUT = 2**24
ANY_STEPS = 32  # for a sequence whose length the file leaves open
_STANDARD = "", "ai.onnx"  # the domains of ONNX's own operators
_OTHER_STEPS = 33, 63, 1001  # which strides leave other remainders of


def read(path: Path) -> tuple[Network, Preparation, dict[str, Array]]:
    """Its network, what that takes and gives, and its weights as the blocks' origins."""
    with reading(path):
        model, digest = _load(path)
        graph = model.graph
        if 4 * sum(math.prod(tensor.dims) for tensor in graph.initializer) > MOST_BYTES:
            raise DataError(f"its weights are over {MOST_BYTES // 2**30} GB, which is the limit.")
        constants = {tensor.name: _array(tensor, path.resolve().parent) for tensor in graph.initializer}
        inputs = [one for one in graph.input if one.name not in constants]
        _put_idioms_together(graph, constants, [one.name for one in inputs])
        if len(inputs) != 1 or not graph.output:
            raise DataError(
                f"it has {len(inputs)} inputs and {len(graph.output)} outputs. It needs just one input, and an output."
            )
        _require_decimals(graph, inputs[0])
        shape = _shape(inputs[0])
        faults = []
        looks_first = len(shape) == 4 and not (shape[-1] in (1, 3) and shape[1] not in (1, 3))
        layouts = [looks_first, not looks_first] if len(shape) > 2 else [looks_first]
        for channels_first in layouts:
            try:
                tracer, size = _trace_any_size(model, constants, inputs[0], channels_first)
            except Misarranged as fault:
                faults.append(fault)
            else:
                given = tracer.blocks[0].shape
                target = RawOutput.of_size(size)
                preparation = ARRAY_KINDS[len(given)](
                    rows=64,
                    shape=given,
                    scaling=Scaling.as_is(given[-1]),
                    targets=(target,),
                    channels_first=channels_first,
                )
                network, origins = _network(tracer, digest)
                return network, preparation, origins
        raise max(faults, key=lambda fault: fault.progress)


def _load(path: Path) -> tuple[onnx.ModelProto, str]:
    try:
        if path.stat().st_size > MOST_BYTES or not path.is_file():
            raise DataError(f"it is not a file of up to {MOST_BYTES // 2**30} GB.")
        model = onnx.load_model_from_string(content := path.read_bytes())
    except OSError as error:
        raise DataError(f"it cannot be read: {error.strerror}.") from None
    except NeurowireError:
        raise
    except Exception:  # protobuf's own
        raise DataError("it is damaged, or is not an ONNX file.") from None
    if not 0 < len(model.graph.node) <= MOST_OPERATORS:
        raise DataError(f"it is not an ONNX file of 1 to {MOST_OPERATORS:,} operators.")
    if any(uses_external_data(one.t) for node in model.graph.node for one in node.attribute):
        raise DataError("it keeps a constant in another file, which only its weights may do.")
    return model, hashlib.sha256(content).hexdigest()[:8]


def _array(tensor: onnx.TensorProto, folder: Path) -> Array:
    try:
        if uses_external_data(tensor):
            name = ExternalDataInfo(tensor).location
            outside = DataError("its weights are in a file outside its own folder, which is not read.")
            if ":" in name or name.startswith(("/", "\\")):
                raise outside
            file = (folder / name).resolve()
            if not file.is_relative_to(folder):
                raise outside
            if not file.is_file() or file.stat().st_size > MOST_BYTES:
                raise DataError(
                    f'its weights are in "{name}", which must be beside it, and of up to {MOST_BYTES // 2**30} GB.'
                )
            load_external_data_for_tensor(tensor, str(folder))
        return numpy_helper.to_array(tensor)
    except NeurowireError:
        raise
    except Exception:  # onnx raises many kinds
        raise DataError("its weights are damaged.") from None


def _put_idioms_together(graph: onnx.GraphProto, constants: dict[str, Array], given: Sequence[str]) -> None:
    """In place. Whatever is then left must be an operator that has a rule."""
    unknown = {f"{node.domain}.{node.op_type}" for node in graph.node if node.domain not in _STANDARD}
    try:
        nodes = idioms.put_together(graph, constants, given)
    except Exception:  # a file can hold any nonsense
        raise DataError("its operators are damaged.") from None
    unknown |= {node.op_type for node in nodes if node.domain in _STANDARD} - operators.KNOWN
    if unknown:
        noun = "operators" if len(unknown) > 1 else "operator"
        raise DataError(f"it uses the {noun} {listed(sorted(unknown), 12)}, which Neurowire does not have.")
    together = onnx.GraphProto(node=nodes)
    graph.ClearField("node")
    graph.MergeFrom(together)


def _require_decimals(graph: onnx.GraphProto, given: onnx.ValueInfoProto) -> None:
    """Bytes will do if they are cast before any arithmetic, which would wrap around."""
    kind = given.type.tensor_type.elem_type
    if kind in (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16):
        return
    uncast = {given.name}
    readers = set()
    for node in graph.node:
        if uncast.intersection(node.input):
            readers.add(node.op_type)
            uncast.update(node.output if node.op_type in operators.REARRANGING else ())
    if kind != onnx.TensorProto.UINT8 or not readers <= {"Cast", "Shape", *operators.REARRANGING}:
        raise DataError("its input is not numbers with decimals, or bytes that it turns into those.")


def _shape(given: onnx.ValueInfoProto) -> tuple[int, ...]:
    kind = given.type.tensor_type
    batch, *sizes = [one.dim_value for one in kind.shape.dim] or [0]
    if len(sizes) == 2 and sum(size <= 0 for size in sizes) == 1:
        sizes = [size if size > 0 else ANY_STEPS for size in sizes]
    if not 1 <= len(sizes) <= 3 or min(sizes) <= 0:
        raise DataError("its input must be a batch of rows, sequences or pictures, of a stated size.")
    if np.prod([max(2, batch), *sizes], dtype=float) > MOST_INPUT or batch >= 2**15:
        raise DataError(f"its input has more than {MOST_INPUT:,} numbers, which is the limit.")
    return batch if batch > 0 else 2, *sizes


def _trace_any_size(
    model: onnx.ModelProto, constants: dict[str, Array], given: onnx.ValueInfoProto, channels_first: bool
) -> tuple[Tracer, int]:
    """Where the file leaves a size open, one is assumed. Tracing again with others shows whether that mattered."""

    def trace(shape: Sequence[int], fixes_length: bool = False) -> tuple[Tracer, int]:
        tracer = Tracer(tuple(shape), channels_first, fixes_length)
        return tracer, _trace(tracer, model, constants | {given.name: tracer.start})

    def is_the_same_with(axis: int, size: int) -> bool:
        try:
            return trace([*shape[:axis], size, *shape[axis + 1 :]])[0].computes_like(tracer)
        except DataError:
            return False

    shape = _shape(given)
    is_open = [one.dim_value <= 0 for one in given.type.tensor_type.shape.dim]
    tracer, count = trace(shape)
    if is_open[0] and not is_the_same_with(0, shape[0] + 1):
        raise DataError("its answer for one example depends on how many others come with it.")
    steps = 2 if channels_first else 1
    if len(shape) == 3 and is_open[steps] and not all(is_the_same_with(steps, size) for size in _OTHER_STEPS):
        return trace(shape, fixes_length=True)
    return tracer, count


def _trace(tracer: Tracer, model: onnx.ModelProto, values: dict[str, Array | Traced]) -> int:
    """Gives how many numbers come out."""
    graph = model.graph
    version = next((one.version for one in model.opset_import if one.domain in _STANDARD), 13)
    uses = Counter(
        [
            *(name for node in graph.node if node.op_type != "Shape" for name in node.input),
            *(one.name for one in graph.output),
        ]
    )
    read = {*uses, *(name for node in graph.node for name in node.input)}
    for place, node in enumerate(waiting.each(graph.node)):
        try:
            given = [values[name] if name else None for name in node.input]
            is_private = all(
                uses[name] == 1 for name, value in zip(node.input, given, strict=True) if isinstance(value, Traced)
            )
            made = operators.apply(tracer, node, given, version, is_private)
            specification.require_outputs(node, made, [name in read for name in node.output], version)
            values |= zip(node.output, made, strict=False)
        except Misarranged:
            raise Misarranged(
                f'its "{node.op_type}" takes numbers in an arrangement that Neurowire cannot follow.', place
            ) from None
        except Unsupported as what:
            raise DataError(f'it uses "{node.op_type}" {what}, which Neurowire does not have.') from None
        except waiting.Cancelled:
            raise
        except Exception as error:  # a file can hold any nonsense
            detail = f" {error}" if isinstance(error, NeurowireError) else ""
            raise DataError(f'its "{node.op_type}" is damaged, or is beyond what Neurowire can do.{detail}') from None
    outputs = [value for one in graph.output if isinstance(value := values.get(one.name), Traced)]
    if len(outputs) < len(graph.output):
        raise DataError("its output does not depend on its input.")
    return tracer.finish(outputs)


def _network(tracer: Tracer, digest: str) -> tuple[Network, dict[str, Array]]:
    assembly = Assembly(Network())
    ids: dict[int, int] = {}
    origins: dict[str, Array] = {}
    if len(needed := tracer.needed()) > MOST_NODES:
        raise DataError(f"it would make more than {MOST_NODES:,} blocks, which is the limit.")
    for number in needed:
        block = tracer.blocks[number]
        if attention.awaits_mixing(block):
            raise DataError("its attention is not followed by a Dense layer as wide as the sequence that it reads.")
        origin = f"{IMPORTED}{digest} {number}" if block.weights else ""
        ids[number] = assembly.add(block.layer, origin=origin)
        origins |= {
            f"{origin}/{name}": np.ascontiguousarray(array, np.float32) for name, array in block.weights.items()
        }
        for source in block.sources:
            assembly.connect(ids[source], ids[number])
    if not all(np.isfinite(array).all() for array in origins.values()):
        raise DataError("some of its weights are not finite numbers.")
    return edits.tidy(assembly.network()), origins
