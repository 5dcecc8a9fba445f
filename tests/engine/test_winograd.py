from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import Descent

import neurowire as nw
from neurowire.engine.kernels import windows
from neurowire.engine.ops import winograd


def gradient(project, dtype, batch, mixes):
    def repays(plain, batch):
        return mixes and plain.window.size != (1, 1) and plain.window.places[0] >= 4

    with mock.patch.object(winograd, "repays", repays):
        descent = Descent(project, dtype, batch)
    return descent.loss(), descent.gradient()


def project_of(shape, layers):
    x = np.random.default_rng(0).normal(size=(20, *shape))
    return nw.Project.from_arrays(x, np.arange(20) % 2, layers, validation=0, test=0)


@settings(max_examples=25)
@given(
    sides=st.tuples(st.integers(6, 13), st.integers(6, 8)),
    kernel=st.sampled_from([3, 5]),
    filters=st.sampled_from([(1, 2), (3, 2), (16, 33)]),
    padding=st.sampled_from(["same", "valid"]),
    borders=st.none() | st.tuples(*[st.integers(0, 3)] * 4),
    pooled=st.booleans(),
    frozen=st.booleans(),
    batch=st.sampled_from([1, 3, 19]),
)
def test_it_gives_the_loss_and_gradient_of_the_plain_way(
    sides, kernel, filters, padding, borders, pooled, frozen, batch
):
    layers = [
        nw.Conv2D(filters[0], 1, activation="tanh"),
        *([nw.ZeroPadding2D(borders)] if borders and any(borders) else []),
        nw.Conv2D(filters[1], kernel, padding, "tanh", trainable=not frozen),
        *([nw.MaxPool2D()] if pooled else []),
    ]
    project = project_of((*sides, 2), layers)
    loss, expected = gradient(project, np.float32, batch, mixes=False)
    for dtype in (np.float32, np.float64)[: 1 + (filters[0] * batch < 10)]:
        mixed_loss, mixed = gradient(project, dtype, batch, mixes=True)
        np.testing.assert_allclose(mixed_loss, loss, rtol=1e-5)
        np.testing.assert_allclose(mixed, expected, rtol=1e-4, atol=1e-5)


def test_wide_layers_use_it_to_learn_and_never_to_predict():
    project = project_of((8, 8, 16), [nw.Conv2D(16, 3, "same")])
    with mock.patch.object(windows, "mix", wraps=windows.mix) as mix:
        project.predict(project.data.x)
        assert not mix.called
        project.train(1, batch_size=16)
        assert mix.called
