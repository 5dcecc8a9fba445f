# PyInstaller's recipe: `python dev.py package` builds dist/neurowire/, one folder that needs no Python.
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

analysis = Analysis(
    ["../src/neurowire/__main__.py"],
    pathex=["../src", "../resources"],
    hiddenimports=[*collect_submodules("neurowire"), "neurowire_resources"],
    datas=[*collect_data_files("neurowire_resources"), *copy_metadata("neurowire")],
    # Numba names and places its cache by the kernels' source files, so they must stay files.
    module_collection_mode={"neurowire.engine": "py"},
    # Installed for tests and benchmarks, and imported optionally by the app's libraries.
    excludes=["hypothesis", "jax", "mypy", "openpyxl", "pytest", "scipy", "sklearn", "tkinter", "torch"],
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="neurowire")
COLLECT(program, analysis.binaries, analysis.datas, name="neurowire")
