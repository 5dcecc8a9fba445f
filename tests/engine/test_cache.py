from unittest import mock

import numpy as np
import pytest

from neurowire import folders
from neurowire.engine.kernels.compiler import Floats, Kernel
from neurowire.engine.kernels.replay import replay
from neurowire.engine.tape import Tape


def double(x: Floats) -> None:
    for i in range(len(x)):
        x[i] += x[i]


def run():
    """Gives whether it came from the cache."""
    kernel, x = Kernel(double, "n"), np.arange(3, dtype=np.float32)
    with mock.patch.object(kernel, "_compile", wraps=kernel._compile) as compiling:
        Tape([[[kernel(x)]]]).replay(1)
    assert x.tolist() == [0, 2, 4]
    return not compiling.called


@pytest.fixture
def places(tmp_path, monkeypatch):
    assert replay.address  # so that it is not among the entries
    monkeypatch.setattr(folders, "caches", lambda: [tmp_path / "first", tmp_path / "second"])
    return folders.caches()


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-99], lambda b: b[:500] + b"damage" + b[506:]])
def test_a_damaged_entry_is_compiled_again_and_mended(places, damage):
    assert [run(), run()] == [False, True]
    (entry,) = places[0].rglob("*.nbc")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [False, True]


def halve_in_pairs(x: Floats) -> None:
    x.reshape((len(x) // 2, 2))[0, 0] /= 2


def test_a_kernel_that_could_not_be_loaded_without_numba_is_refused(places):
    with pytest.raises(TypeError, match="numba_attempt_nocopy_reshape"):
        Kernel(halve_in_pairs, "n")(np.ones(4, np.float32)).row()


def test_an_unwritable_cache_moves_and_with_nowhere_to_go_it_still_runs(places):
    for place in places:
        place.touch()  # a file where its folder should be stops even root
    assert [run(), run()] == [False, False]
    places[1].unlink()
    assert [run(), run()] == [False, True]
