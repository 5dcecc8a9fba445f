"""Compiles a kernel with Numba. This is imported only when a kernel is not in the cache."""

import re
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from neurowire.engine.kernels.grid import Grid, reshaped
from neurowire.engine.kernels.machine.loading import MachineCode
from neurowire.engine.kernels.machine.operands import GRID_PARTS, WORD, ArrayKind, OperandKind
from neurowire.errors import SettingError

# Of fastmath, only fused multiply-add: the rest would let NaN vanish and reorder sums.
_OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_CALL_INTO_NUMBA = re.compile(r"call [^@\n]*@((?:numba_|NRT_|_?Py)\w+)\(")
_PLAIN = {"void": types.none, "i1": types.boolean, "i64": types.int64, "float": types.float32}


class _Register(types.Type):  # type: ignore[misc]
    """One of LLVM's types that Numba lacks, such as a vector."""

    def __init__(self, llvm_type: Any) -> None:
        super().__init__("".join(filter(str.isalnum, f"Register{llvm_type}")))
        self.llvm_type = llvm_type


extending.register_model(_Register)(lambda models, kind: extending.models.PrimitiveModel(models, kind, kind.llvm_type))


def _type_of_value(llvm_type: Any) -> Any:
    return _PLAIN.get(str(llvm_type)) or _Register(llvm_type)


def _type_of_operand(kind: OperandKind) -> Any:
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.axes, "C")
    if kind is Grid:
        return types.NamedTuple([_type_of_operand(part) for part in GRID_PARTS], Grid)
    return types.int64 if kind is int else types.float32


_GRID = _type_of_operand(Grid)


@extending.type_callable(reshaped)  # type: ignore[untyped-decorator]
def _type_of_reshaped(context: Any) -> Any:
    return lambda array, shape: array.copy(ndim=len(shape)) if array.layout == "C" else None


@extending.lower_builtin(reshaped, types.Array, types.UniTuple)  # type: ignore[untyped-decorator]
def _reshaped(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return _array(context, builder, signature.return_type, data, cgutils.unpack_tuple(builder, values[1]))


def inline(function: Callable[..., Any], body: Callable[..., Any]) -> None:
    """Compile calls to `function` as `body`."""
    options = _OPTIONS | {"forceinline": True}
    extending.overload(function, jit_options=options, strict=False)(lambda *arguments, **keywords: body)


def add_native(function: Callable[..., Any], result: Any, generate: Callable[..., Any]) -> None:
    """See `compiler.native`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unpack(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if kind == _GRID:
                return Grid(*(unpack(part, builder.extract_value(value, i)) for i, part in enumerate(kind)))
            return value

        made = generate(builder, *map(unpack, signature.args, values))
        return context.get_dummy_value() if signature.return_type is types.none else made

    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        returned = arguments[0] if result is None else _type_of_value(result)
        return templates.signature(returned, *map(types.unliteral, arguments))

    template = type(function.__name__, (templates.AbstractTemplate,), {"key": function, "generic": generic})
    templates.infer_global(function, types.Function(template))
    extending.lower_builtin(function, types.VarArg(types.Any))(lower)


def add_operator(operation: Any, result: Any, pairs: Sequence[Sequence[Any]], generate: Callable[..., Any]) -> None:
    """See `compiler.native_operator`."""
    cases = [templates.signature(_type_of_value(result), *map(_type_of_value, pair)) for pair in pairs]
    templates.infer_global(operation)(type(operation.__name__, (templates.ConcreteTemplate,), {"cases": cases}))
    for case in cases:
        extending.lower_builtin(operation, *case.args)(lambda _, builder, __, values: generate(builder, *values))


def compiled(name: str, function: Callable[..., None], takes_step: bool, kinds: Sequence[OperandKind]) -> MachineCode:
    """Code that reads the function's operands from a row of the tape. `compiler.emit_run` says how it is called."""
    if numba.config.DISABLE_JIT:
        raise SettingError("Neurowire cannot compile its kernels while NUMBA_DISABLE_JIT is set. Remove that variable.")
    operand_types = [types.int64] * takes_step + [_type_of_operand(kind) for kind in kinds]

    def read(typing_context: Any, row: Any, step: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            words = _row_words(builder, values[0], [values[1]] * takes_step)
            operands = [_read(context, builder, kind, words) for kind in operand_types]
            return context.make_tuple(builder, signature.return_type, operands)

        return types.Tuple(operand_types)(row, step), generate

    inline(function, function)
    entry = FunctionType(_entry.__code__, globals() | {"_body": function, "_operands": extending.intrinsic(read)})
    entry.__qualname__ = name
    dispatcher = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(entry)
    result = dispatcher.get_compile_result(types.void(types.CPointer(types.int64), types.int64))
    if call := _CALL_INTO_NUMBA.search(result.library.get_llvm_str()):
        raise TypeError(f"{name} calls {call[1]}, which is missing when the kernel is loaded without Numba")
    _, _, (object_file, _) = result.library.serialize_using_object_code()
    return MachineCode(result.fndesc.llvm_func_name, object_file)


_body: Any
_operands: Any


def _entry(row: Any, step: int) -> None:
    _body(*_operands(row, step))  # noqa: F821 (each kernel supplies both)


def _row_words(builder: Any, row: Any, first: list[Any]) -> Iterator[Any]:
    yield from first
    while True:
        yield builder.load(row)
        row = builder.gep(row, [WORD(1)])


def _read(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """The compiled inverse of `operands.words`."""
    if kind == _GRID:
        return context.make_tuple(builder, kind, [_read(context, builder, part, words) for part in kind])
    if kind is types.int64:
        return next(words)
    if kind is types.float32:
        return builder.bitcast(builder.trunc(next(words), ir.IntType(32)), ir.FloatType())
    data = builder.inttoptr(next(words), context.get_data_type(kind.dtype).as_pointer())
    return _array(context, builder, kind, data, [next(words) for _ in range(kind.ndim)])


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    array = context.make_array(kind)(context, builder)
    strides = [WORD(kind.dtype.bitwidth // 8)]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
