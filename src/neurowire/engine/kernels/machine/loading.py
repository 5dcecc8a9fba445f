"""Puts machine code into memory, with LLVM's linker."""

import ctypes
import sys
from typing import NamedTuple

from llvmlite import binding

binding.initialize_native_target()
binding.initialize_native_asmprinter()

if sys.platform == "win32":  # several C libraries may be loaded, and they round differently. This is Python's.
    for _function in ("exp", "log", "log1p", "pow", "sin", "cos", "tanh"):
        for _name in (_function, f"{_function}f"):
            binding.add_symbol(_name, ctypes.cast(getattr(ctypes.cdll.ucrtbase, _name), ctypes.c_void_p).value)


class MachineCode(NamedTuple):
    """An object file, which calls nothing outside itself but the C library, and the name of its function."""

    function: str
    object_file: bytes


def load(code: MachineCode) -> int:
    """Gives the function's address. Each file has a linker to itself, so their names cannot clash."""
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
    linker = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
    linker.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
    linker.finalize_object()
    address = int(linker.get_function_address(code.function))
    linker.detach()  # it owns the code's memory, which a tape may run until the process ends
    return address
