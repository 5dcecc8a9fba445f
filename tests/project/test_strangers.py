"""Project files that were made to do harm, or that went wrong in ways that a checksum cannot see."""

import copy
import io
import json
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import small_project

import neurowire as nw
from neurowire.network import memory

SAVED = sorted((Path(__file__).parent / "saved").glob("*.nwire"))
ODD = [
    None,
    True,
    "",
    "<b>x",
    "\ud800",
    -1,
    0,
    1,
    2,
    3,
    0.5,
    60_000,
    2**31,
    10**30,
    1e308,
    float("nan"),
    [],
    {},
    [1, 1],
]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def is_refused_or_works(path):
    try:
        project = nw.Project.open(path)
    except nw.FileError:
        return True
    for use in (
        lambda: project.save(path.with_name("again.nwire"), project.file.holds_data),
        project.evaluate,
        lambda: _step(project),
    ):
        try:
            use()
        except nw.NeurowireError as error:
            assert str(error)  # noqa: PT017
    return nw.Project.open(path.with_name("again.nwire")).network == project.network


def _step(project):
    project.trainer.begin()
    project.trainer.advance(1)


@settings(max_examples=250)
@given(st.sampled_from(SAVED), st.randoms(use_true_random=True))
def test_any_value_in_the_manifest_may_be_altered(tmp_path, monkeypatch, source, random):
    monkeypatch.setattr(memory, "BUDGET", 2**27)
    members = members_of(source)
    manifest = json.loads(members["project.json"])
    for _ in range(random.choice([1, 1, 2])):
        holder, key = random.choice(list(places(manifest)))
        if random.random() < 0.1:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(random.choice(ODD))
    assert is_refused_or_works(write(tmp_path / "a.nwire", members | {"project.json": json.dumps(manifest)}))


@settings(max_examples=150)
@given(st.sampled_from(SAVED), st.randoms(use_true_random=True))
def test_any_array_may_be_altered(tmp_path, source, random):
    members = members_of(source)
    name = random.choice([name for name in members if name.endswith(".npy")])
    array = np.load(io.BytesIO(members[name]))
    changes = [
        lambda: array[:0],
        lambda: array[1:],
        lambda: array[..., :1],
        lambda: array[None],
        lambda: np.array(1.0),
        lambda: array.astype(str),
        lambda: np.zeros_like(array),
        lambda: np.full(array.shape, np.nan),
        lambda: np.full(array.shape, 77),
        lambda: np.zeros(array.shape, "M8[s]"),
        lambda: np.asfortranarray(array),
        lambda: array.astype(array.dtype.newbyteorder()),
    ]
    assert is_refused_or_works(write(tmp_path / "a.nwire", members | {name: npy(random.choice(changes)())}))


def _declaring_a_gigabyte():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (2**28,)})
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "method"),
    [
        (_declaring_a_gigabyte, zipfile.ZIP_STORED),
        (lambda: npy(np.zeros(2**26, np.uint8)), zipfile.ZIP_DEFLATED),
        (lambda: npy(np.zeros(2)), zipfile.ZIP_BZIP2),
    ],
)
def test_declared_sizes_are_checked_before_memory_is_taken(tmp_path, content, method):
    path = write(tmp_path / "a.nwire", members_of(SAVED[0]) | {"best.npy": content()}, method)
    tracemalloc.start()
    with pytest.raises(nw.FileError, match="damaged"):
        nw.Project.open(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**23


def test_a_pickle_is_never_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path = write(tmp_path / "a.nwire", members_of(SAVED[0]) | {"best.npy": npy(np.array([Trap()]))})
    with pytest.raises(nw.FileError, match="not safe"):
        nw.Project.open(path)
    assert not (tmp_path / "ran").exists()


def test_a_file_says_nothing_of_where_it_was_made(tmp_path):
    (folder := tmp_path / "home-of-someone").mkdir()
    small_project().save(folder / "a.nwire", include_data=True)
    nw.Project.open(folder / "a.nwire").save(folder / "b.nwire", include_data=True)
    assert b"someone" not in (folder / "b.nwire").read_bytes()
    assert (folder / "a.nwire").read_bytes() == (folder / "b.nwire").read_bytes()


def test_opening_training_and_saving_in_the_window_touch_no_socket(tmp_path):
    script = """
import sys
reaching_out = "socket.connect", "socket.send", "socket.getaddrinfo", "socket.getnameinfo", "socket.gethostby"
sys.addaudithook(lambda event, _: event.startswith(reaching_out) and print(event))
from pathlib import Path
from PySide6.QtWidgets import QApplication
from neurowire.gui.window import MainWindow
from neurowire.live.session import LiveSession
app, window = QApplication([]), MainWindow()
window.begin(sys.argv[1])
window.work.document.engine.ask(LiveSession.step)
window.work.document.save(Path("a.nwire"))
window.shut_down()
print("PySide6.QtNetwork" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, SAVED[1]], cwd=tmp_path, text=True) == "False\n"
