"""Libraries that every Windows has, and that Wine 10 lacks or gets wrong. They go in Wine's system folder alone."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import foreign

_RETURN_ZERO = ".globl zero\nzero:\n  xor %eax, %eax\n  ret\n"


def install(system: Path, conda: Path, icu_version: int) -> None:
    shutil.copy(conda / "ucrtbase.dll", system)
    _colour_management(system, conda / "Lib/site-packages/PySide6/plugins/platforms/qwindows.dll")
    _unicode_conversion(system, conda / "Library/bin", icu_version)


def _headers(library: Path) -> str:
    return subprocess.check_output(["objdump", "--private-headers", library], text=True)


def _link(library: Path, exports: dict[str, str], code: str = "") -> None:
    """`exports` gives, for each function's name, what is called in its place."""
    with tempfile.TemporaryDirectory() as scratch:
        inputs = [Path(scratch, "exports.def")]
        lines = [f"LIBRARY {library.name}", "EXPORTS", *(f"{name} = {real}" for name, real in exports.items())]
        inputs[0].write_text("\n".join(lines) + "\n")
        if code:
            inputs.append(Path(scratch, "code.o"))
            subprocess.run(["as", "-o", inputs[1]], input=code, text=True, check=True)
            foreign.call("objcopy", "--output-target=pe-x86-64", inputs[1])
        foreign.call("ld", "-m", "i386pep", "--shared", "--entry=0", "-o", library, *inputs)


def _unicode_conversion(system: Path, icu: Path, version: int) -> None:
    """Qt uses Windows' ICU. conda-forge's has the same functions, with its version at the end of each name."""
    for part in ("uc", "dt"):
        shutil.copy(icu / f"icu{part}{version}.dll", system)
    names = set(re.findall(rf"\b(ucnv_\w+)_{version}$", _headers(icu / f"icuuc{version}.dll"), re.M | re.I))
    _link(system / "icuuc.dll", {name: f"icuuc{version}.{name}_{version}" for name in sorted(names)})


def _colour_management(system: Path, user: Path) -> None:
    """Wine ends the program when Qt asks for the screen's colour profile. This says that there is none."""
    imports = re.search(r"DLL Name: mscms\.dll\n.*\n((?:.+\n)+)", _headers(user), re.I)
    names = [line.split()[-1] for line in imports[1].splitlines()] if imports else []
    _link(system / "mscms.dll", dict.fromkeys(names, "zero"), _RETURN_ZERO)
