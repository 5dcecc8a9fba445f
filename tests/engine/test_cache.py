import numpy as np
import pytest

from neurowire import folders
from neurowire.engine.kernels.compiler import Floats, Kernel
from neurowire.engine.tape import Tape, replayer


def double(x: Floats) -> None:
    for i in range(len(x)):
        x[i] += x[i]


def run():
    """Gives whether it came from the cache."""
    kernel, x = Kernel(double, "n"), np.arange(3, dtype=np.float32)
    Tape([[[kernel(x)]]]).replay(1)
    assert x.tolist() == [0, 2, 4]
    return bool(kernel.compiled.cache_hits)


@pytest.fixture
def places(tmp_path, monkeypatch):
    replayer()
    monkeypatch.setattr(folders, "caches", lambda: [tmp_path / "first", tmp_path / "second"])
    return folders.caches()


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[:900] + b"damage" + b[906:]])
def test_a_damaged_entry_is_compiled_again_and_mended(places, damage):
    assert [run(), run()] == [False, True]
    (entry,) = places[0].rglob("*.nbc")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [False, True]


def test_an_unwritable_cache_moves_and_with_nowhere_to_go_it_still_runs(places):
    for place in places:
        place.touch()  # a file where its folder should be stops even root
    assert [run(), run()] == [False, False]
    places[1].unlink()
    assert [run(), run()] == [False, True]
