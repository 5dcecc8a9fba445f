import gzip
import hashlib
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import neurowire as nw
from neurowire.data.arrays import read_arrays
from neurowire.data.builtin.bundled import mnist
from neurowire.data.digits.mnist_style import like_mnist
from neurowire.data.splits import split_rows

MNIST = files("neurowire_resources") / "data" / "mnist"


def test_all_of_mnist_ships():
    data = mnist()
    assert [len(rows) for rows in data.split.parts.values()] == [54_000, 6_000, 10_000]
    counts = np.bincount(data.targets["label"][data.split.test])
    assert counts.tolist() == [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]
    unpacked = gzip.decompress((MNIST / "train-images-idx3-ubyte.gz").read_bytes())
    assert hashlib.md5(unpacked).hexdigest() == "6bbc9ace898e44ae57da46a324031adb"


@given(st.lists(st.integers(0, 5), min_size=1, max_size=300), st.floats(0, 0.4), st.floats(0, 0.4))
def test_a_split_uses_each_row_once_and_trains_on_every_class(labels, validation, test):
    labels = np.array(labels)
    split = split_rows(len(labels), labels, validation, test)
    assert sorted(np.concatenate(list(split.parts.values()))) == list(range(len(labels)))
    assert set(labels[split.training]) == set(labels)
    if len(labels) > 100:
        assert np.abs(np.bincount(labels[split.test], minlength=6) - test * np.bincount(labels, minlength=6)).max() < 3


@pytest.mark.parametrize("names", [("x", "y"), ("X", "Y"), ("x_test", "y_test"), ("test_images", "test_labels")])
def test_an_npz_is_read_under_any_of_its_usual_names(names, tmp_path):
    np.savez_compressed(tmp_path / "a.npz", x_train=[9], **dict(zip(names, ([[1, 2]], [3]), strict=True)))
    np.testing.assert_equal(read_arrays(tmp_path / "a.npz"), ([[1, 2]], [3]))


def test_an_idx_file_finds_its_labels_beside_it():
    x, y = read_arrays(MNIST / "t10k-images-idx3-ubyte.gz")
    assert x.shape == (10_000, 28, 28)
    assert y[:5].tolist() == [7, 2, 1, 0, 4]


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.array([{"a": 1}]))
    with pytest.raises(nw.DataError, match="cannot be read"):
        read_arrays(tmp_path / "a.npz")


@pytest.fixture(scope="module")
def reader():
    project = nw.Project.from_example("mnist-dense")
    project.train(3)
    return project


@pytest.mark.parametrize(("zoom", "corner"), [(1.5, (0, 0)), (2, (140, 3)), (7, (2, 2))])
def test_digits_of_any_size_and_place_are_centred_and_still_read(reader, zoom, corner):
    digits, labels = mnist().x[60_000:60_200], mnist().targets["label"][60_000:60_200]
    prepared = []
    for digit in digits:
        large, sheet = ndimage.zoom(digit, zoom, order=1), np.zeros((200, 200), np.uint8)
        sheet[corner[0] :, corner[1] :][: len(large), : len(large)] = large
        prepared.append(like_mnist(sheet))
    centres = np.array([ndimage.center_of_mass(one) for one in prepared])
    assert np.median(np.abs(centres - 14)) < 0.5
    assert np.mean(reader.predict(np.array(prepared))["predicted_label"] == labels) > 0.93


def test_an_empty_pad_and_a_single_dot_are_harmless():
    sheet = np.zeros((200, 200), np.uint8)
    assert not like_mnist(sheet).any()
    sheet[0, 199] = 255
    assert like_mnist(sheet).max() == 255
