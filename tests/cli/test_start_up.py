"""A command starts quickly, because it leaves alone the libraries that it does not need."""

import json
import subprocess
import sys

import pytest

from neurowire.engine.tape import warm_up

pytestmark = pytest.mark.starts_python


def in_a_new_python(program, folder):
    finished = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout.splitlines()[-1])


COMMANDS_IN_TURN = """
import json, sys
from neurowire.cli.app import main

for line in {lines}:
    sys.argv[1:] = line.split()
    try:
        main()
    except SystemExit as stop:
        assert not stop.code, line
print(json.dumps(list(sys.modules)))
"""


def test_the_common_commands_import_no_heavy_library_once_the_kernels_are_cached(run, tmp_path):
    rows = [f"{dose},{dose % 7},{'yes' if dose % 5 < 2 else 'no'}" for dose in range(80)]
    (tmp_path / "rows.csv").write_text("\n".join(["dose,day,better", *rows]))
    lines = [
        "data rows.csv",
        "new a.nwire --data rows.csv --target better --force",
        "train a.nwire --epochs 1",
        "show a.nwire",
        "predict a.nwire rows.csv",
        "evaluate a.nwire --report a.html --force",
        "runs a.nwire",
        "linear a.nwire",
        "export a.nwire --to numpy -o a.py --force",
    ]
    for line in lines:  # which compiles any kernel that is not yet cached
        run(line)
    imported = set(in_a_new_python(COMMANDS_IN_TURN.format(lines=lines), tmp_path))
    assert "pyarrow" in imported
    assert imported & {"numba", "scipy", "pandas", "onnx", "PySide6", "pyqtgraph", "pydicom", "tokenizers"} == set()


EVERY_KERNEL = """
import json, sys
import neurowire.project.project
from neurowire.engine.tape import warm_up

print(json.dumps([all(list(warm_up())), "numba" in sys.modules]))
"""


def test_every_cached_kernel_loads_without_numba(tmp_path):
    import neurowire.project.project  # noqa: F401 (which declares them all)

    assert all(list(warm_up()))
    assert in_a_new_python(EVERY_KERNEL, tmp_path) == [True, False]


HIDING = """
import gc, importlib.util, json, sys
from neurowire.cli import start_up

usual = gc.get_threshold()
start_up.hasten()
found = [importlib.util.find_spec("pandas") is not None]
import dask
found.append(importlib.util.find_spec("pandas") is not None)
many = [[] for _ in range(300_000)]
print(json.dumps([found, gc.get_threshold() == usual]))
"""


def test_dask_still_finds_pandas_and_garbage_is_soon_collected_as_usual(tmp_path):
    for name in ("pandas", "dask"):
        (tmp_path / f"{name}.py").touch()
    assert in_a_new_python(HIDING, tmp_path) == [[False, True], True]
