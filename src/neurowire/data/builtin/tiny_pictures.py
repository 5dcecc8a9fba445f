"""Pictures so small and plain that a convolution of them can be checked by hand."""

import numpy as np

from neurowire.data.dataset import LABEL, Dataset
from neurowire.data.splits import Split

_SIDE = 8
_INK = 255
# Each has ink in one box of rows and columns.
_SHAPES = [
    ("square", np.s_[2:6, 2:6]),
    ("square", np.s_[2:6, 4:8]),
    ("stripe", np.s_[3:5, :]),
    ("stripe", np.s_[:, 3:5]),
]


def shapes() -> Dataset:
    pictures = np.zeros((len(_SHAPES), _SIDE, _SIDE), np.uint8)
    for picture, (_, box) in zip(pictures, _SHAPES, strict=True):
        picture[box] = _INK
    names = np.array([name for name, _ in _SHAPES])
    return Dataset(
        pictures,
        {LABEL: names},
        Split(*[np.arange(len(pictures))] * 3),
        "Shapes",
        "picture",
        "shapes",
        about="Made up for a lesson: squares and stripes of ink. None is held out.",
        whole=f"all {len(pictures)} pictures",
    )
