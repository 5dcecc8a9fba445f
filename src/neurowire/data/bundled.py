"""The data sets that ship with the app."""

import functools
from collections.abc import Callable
from importlib.resources import files

import numpy as np

from neurowire.data.dataset import LABEL, Array, Dataset, Split
from neurowire.data.idx import read_idx

_FOLDER = files("neurowire_resources") / "data"


@functools.cache
def mnist() -> Dataset:
    """The last 6,000 of the 60,000 training digits are for validation; the 10,000 test digits are the usual ones."""

    def both(part: str) -> Array:
        contents = ((_FOLDER / "mnist" / f"{split}-{part}-ubyte.gz").read_bytes() for split in ("train", "t10k"))
        array = np.concatenate([read_idx(content, 2**26) for content in contents])
        array.flags.writeable = False  # every project shares it
        return array

    split = Split(*np.split(np.arange(70_000), [54_000, 60_000]))
    return Dataset(both("images-idx3"), {LABEL: both("labels-idx1")}, split, "MNIST", "digit", "mnist")


def credits() -> str:
    return (_FOLDER / "CREDITS.txt").read_text("utf-8")


BUNDLED: dict[str, Callable[[], Dataset]] = {"mnist": mnist}
