from unittest import mock

import numpy as np
import pytest

from neurowire import SettingError, folders
from neurowire.engine.kernels.compiler import KERNELS, Floats, Kernel
from neurowire.engine.kernels.machine import cache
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


def test_an_entry_for_another_processor_is_not_run_even_under_this_ones_name(places, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(cache, "_TARGET", "another")
        run()
    (foreign,) = places[0].rglob("*.nbc")
    assert not run()
    (own,) = set(places[0].rglob("*.nbc")) - {foreign}
    foreign.replace(own)
    assert [run(), run()] == [False, True]


def test_no_two_kernels_share_an_entry_and_each_is_in_the_source_that_names_the_cache():
    import neurowire.project.project  # noqa: F401 (which declares them all)

    names = [(kernel.function.__module__, kernel.function.__name__) for kernel in KERNELS]
    assert len(set(names)) == len(names)
    assert {module.rpartition(".")[0] for module, _ in names} == {"neurowire.engine.kernels"}


def test_with_numba_switched_off_the_error_says_so(places, monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)
    with pytest.raises(SettingError, match="NUMBA_DISABLE_JIT"):
        run()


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
