import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from neurowire.engine.kernels import activations, chance, losses, moving, pooling, products
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.tape import Tape

RANDOM = np.random.default_rng(0)
FENCE = 12345.0


def run(*instructions):
    Tape([[instructions]]).replay(1)


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


def fenced(*shape):
    """An array with known numbers on either side, to show that a kernel stays inside it."""
    memory = np.full(int(np.prod(shape)) + 128, FENCE, np.float32)
    return memory[64:-64].reshape(shape), lambda: (memory[:64] == FENCE).all() and (memory[-64:] == FENCE).all()


@given(st.integers(1, 20), st.integers(1, 300), st.integers(1, 200), st.booleans())
def test_multiply_is_the_matrix_product(m, k, n, add):
    a, b, start, (out, intact) = normal(k, m), normal(k, n), normal(m), fenced(m, n)
    out[:] = before = normal(m, n)
    run(products.multiply(Grid.of(out), Grid.of(a).transposed(), Grid.of(b), start, add))
    np.testing.assert_allclose(out, a.T.astype(float) @ b + (before if add else start[:, None]), atol=1e-4)
    assert intact()


@given(st.integers(1, 15), st.integers(1, 15), st.integers(1, 3), st.sampled_from([1, 7, 16, 50, 3000]))
def test_add_dots_is_the_product_with_a_transpose(i, j, columns, n):
    a, b, (out, intact) = normal(i, columns, n), normal(j, columns, n), fenced(i, j)
    out[:] = 1
    run(products.add_dots_of(Grid.of(out), Grid.of(a), Grid.of(b)))
    np.testing.assert_allclose(out, 1 + np.einsum("icn,jcn->ij", a.astype(float), b), atol=2e-3)
    assert intact()


@given(st.integers(1, 50), st.integers(1, 50))
def test_transpose_and_row_sums(m, n):
    x, sums, (out, intact) = normal(m, n), normal(m), fenced(n, m)
    run(moving.transpose(out, x), products.sum_rows(sums, x))
    np.testing.assert_array_equal(out, x.T)
    np.testing.assert_allclose(sums, x.sum(axis=1), atol=1e-5)
    assert intact()


@given(st.integers(1, 4), st.integers(4, 9), st.integers(1, 35))
def test_max_pool_keeps_each_squares_largest(size, side, batch):
    x, fits = normal(2, side, side + 1, batch), (side // size, (side + 1) // size)
    y, intact = fenced(2, *fits, batch)
    run(pooling.max_pool(y, np.empty_like(y), x, size, size, size, size))
    squares = x[:, : fits[0] * size, : fits[1] * size].reshape(2, fits[0], size, fits[1], size, batch)
    np.testing.assert_array_equal(y, squares.max(axis=(2, 4)))
    assert intact()


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [(activations.sigmoid, special.expit), (activations.tanh, np.tanh), (activations.relu, lambda x: np.maximum(x, 0))],
)
def test_activations_are_right_everywhere_and_let_nan_through(kernel, reference):
    x = np.concatenate([np.linspace(-30, 30, 5001), [-1e30, 1e30, np.inf, -np.inf, np.nan]]).astype(np.float32)
    y = np.empty_like(x)
    run(kernel(y, x))
    np.testing.assert_allclose(y, reference(x.astype(float)), atol=3e-7)


def test_gelu_is_x_times_the_normal_distributions_share():
    x = np.linspace(-8, 8, 2001, dtype=np.float32)
    y = np.empty_like(x)
    run(activations.gelu(y, x))
    np.testing.assert_allclose(y, x * special.ndtr(x.astype(float)), atol=1e-6)


def test_cross_entropies_stay_exact_when_the_answer_is_certain_and_wrong():
    x = np.float32([[500, 1], [-500, 2], [0, 3]])
    target, y, loss, binary = np.float32([[0, 0], [1, 0], [0, 1]]), np.empty_like(x), normal(2), normal(2)
    run(
        activations.softmax(y, x),
        losses.categorical_crossentropy(loss, x, y, target),
        losses.binary_crossentropy(binary, x, target),
    )
    np.testing.assert_allclose(loss, -(target * special.log_softmax(x, axis=0)).sum(axis=0), rtol=1e-6)
    np.testing.assert_allclose(binary, -special.log_expit(np.where(target, x, -x)).mean(axis=0), rtol=1e-6)


def test_dropout_drops_its_share_and_other_places_at_each_step():
    masks = np.empty((2, 100_000), np.float32)
    for step, mask in enumerate(masks):
        run(chance.drop(mask, np.ones_like(mask), 0.25, np.array([step, 7]), 3, 0))
    assert set(masks.ravel()) == {0, np.float32(1 / 0.75)}
    assert (masks == 0).mean() == pytest.approx(0.25, abs=0.005)
    assert abs(np.corrcoef(masks)[0, 1]) < 0.01
    assert abs(np.corrcoef(masks[0, 1:], masks[0, :-1])[0, 1]) < 0.01


def test_operands_that_do_not_fit_are_refused_before_they_reach_a_kernel():
    with pytest.raises(ValueError, match="both 3 and 4"):
        activations.relu(normal(3), normal(4))
    with pytest.raises(TypeError):
        run(activations.relu(normal(3), np.zeros(3)))
    with pytest.raises(TypeError):
        run(activations.relu(normal(3), normal(6)[::2]))
    with pytest.raises(ValueError, match="not a grid"):
        Grid.of(normal(2, 3), normal(2, 3))


@pytest.mark.starts_python
@pytest.mark.parametrize(("lanes", "processor", "features"), [(4, "generic", ""), (8, "haswell", "+avx,+avx2,+fma")])
def test_the_kernels_are_also_right_with_narrower_vectors(tmp_path, lanes, processor, features):
    if lanes >= LANES:
        pytest.skip("The other tests cover this processor's widest vectors.")
    narrower = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "product or transpose or pool or everywhere"]
    result = subprocess.run(command, env=os.environ | narrower, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
