"""The data sets that ship with the app."""

import functools
from collections.abc import Callable
from importlib.resources import files

import numpy as np

from neurowire.arrays import Array
from neurowire.data.builtin import synthetic, tiny_pictures, tiny_texts, worked
from neurowire.data.dataset import LABEL, Dataset
from neurowire.data.idx import read_idx
from neurowire.data.splits import Split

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


@functools.cache
def sweater() -> Dataset:
    x = np.loadtxt((_FOLDER / "greensboro_noon.csv").read_text("utf-8").splitlines(), delimiter=",", skiprows=1)
    feels = x @ [1, 0.04, -0.9, -0.03]
    units = {"Temperature": "°C", "Humidity": "%", "Wind speed": "m/s", "Cloud cover": "%"}
    about = (
        "Real weather at noon in Greensboro, North Carolina. The labels come from a rule, not from people: yes if "
        "temperature + 0.04 × humidity − 0.9 × wind speed − 0.03 × cloud cover is below 15."
    )
    return synthetic.table("sweater", "Weather", "day", x, units, {"Sweater": synthetic.yes_or_no(feels < 15)}, about)


@functools.cache
def zeros() -> Dataset:
    """It trains on MNIST's zeros. Among those that are held out, one in six is another digit."""
    whole = mnist()
    is_zero = whole.targets[LABEL] == 0
    parts = [
        np.sort(np.append(rows[is_zero[rows]], rows[~is_zero[rows]][: is_zero[rows].sum() // 5 * (name != "training")]))
        for name, rows in whole.split.parts.items()
    ]
    rows = np.concatenate(parts)
    split = Split(*np.split(np.arange(len(rows)), np.cumsum([len(part) for part in parts[:2]])))
    about = "MNIST’s zeros stand for what is normal. Other digits are mixed into the held-out ones, to be spotted."
    return Dataset(whole.x[rows], {}, split, "MNIST zeros", "digit", "zeros", about=about).rebuilding(~is_zero[rows])


@functools.cache
def digits_to_rebuild() -> Dataset:
    """MNIST's first 24,000 digits: enough to learn their shapes, and few enough to take only seconds."""
    whole = mnist()
    count = 24_000
    split = Split(*np.split(np.arange(count), [20_000, 22_000]))
    about = "Some of MNIST’s digits. The network is never told which digit each is. That only colours its map."
    classes = whole.targets[LABEL][:count]
    data = Dataset(
        whole.x[:count], {}, split, "MNIST", "digit", "digits-to-rebuild", about=about, known_classes=classes
    )
    return data.rebuilding()


def credits() -> str:
    return (_FOLDER / "CREDITS.txt").read_text("utf-8")


BUNDLED: dict[str, Callable[[], Dataset]] = {
    "mnist": mnist,
    "zeros": zeros,
    "digits-to-rebuild": digits_to_rebuild,
    "sweater": sweater,
    "shapes": tiny_pictures.shapes,
    **synthetic.MADE_UP,
    **worked.WORKED,
    **tiny_texts.TINY_TEXTS,
}
