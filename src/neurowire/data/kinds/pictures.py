"""Pictures of bytes, which the engine reads as 0 to 1. They come from files, from arrays, or from a table of pixels."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, checked_inputs
from neurowire.data.digits.mnist_style import is_like_mnist
from neurowire.data.examples import Examples
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.preparation import Request
from neurowire.data.scaling import Scaling
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import shape_text

if TYPE_CHECKING:  # Arrow and Pillow take a while to import, so each method imports what it needs
    from PIL.Image import Image

    from neurowire.data.tables.arranging import Arranged
    from neurowire.data.tables.files.layout import Cells
    from neurowire.data.tables.table import Table

_SAMPLE = 200  # pictures, to tell whether they are like MNIST's


class Pictures(FromTables):
    kind: str = "pictures"
    is_mnist: bool = False  # whether a new picture is first cropped, scaled and centred as MNIST's digits were
    stretches: bool = False  # whether it learned from whole pictures, stretched. If not, a new one's middle is taken

    axes = "height", "width", "channels"
    values_are = "bytes from 0 to 255"
    can_be_jittered = True
    has_wild_values = False
    read_as = "pictures"
    noun = "picture"

    @classmethod
    def fit(cls, data: Dataset, targets: tuple[Target, ...]) -> Self:
        rows = data.split.training
        return cls._like(data.x[rows[:_SAMPLE]], len(rows), targets)

    @classmethod
    def fit_table(cls, table: "Table", choices: Choices, training: Array, targets: tuple[Target, ...]) -> Self:
        from neurowire.data.tables import pixels

        return cls._like(pixels.pictures_in(table, choices, training[:_SAMPLE]), len(training), targets)

    @classmethod
    def _like(cls, some: Array, rows: int, targets: tuple[Target, ...]) -> Self:
        return cls(rows=rows, shape=(*some.shape[1:], 1)[:3], targets=targets, is_mnist=is_like_mnist(some))

    def examples_in(self, table: "Table", choices: Choices, arranged: "Arranged") -> tuple[Array, dict[str, Any]]:
        from neurowire.data.tables import pixels

        return pixels.pictures_in(table, choices), {"names": [f"Line {line:,}" for line in table.cells.lines.tolist()]}

    def refitted(self, data: Dataset, choices: Choices) -> tuple[Dataset, Self]:
        return data, self.model_copy(update={"rows": len(data.split.training)})

    def suits(self, choices: Choices) -> bool:
        return choices.read_as is None or (super().suits(choices) and bool(choices.pixel_range))

    @property
    def input_scaling(self) -> Scaling:
        return Scaling(centre=(0,), scale=(255,))

    def describe_example(self) -> str:
        return f"{shape_text(self.shape)} pixels"

    def what_comes_first(self, choices: Choices) -> list[str]:
        height, width, channels = self.shape
        way = "stretched, uncropped," if self.stretches else "cropped about its middle and scaled"
        how = f"{way} to {width} wide and {height} high (bicubic), in {'RGB' if channels == 3 else 'grey'}"
        if self.is_mnist:
            how = "made like MNIST's: light on black, fitted in 20 pixels, and centred by its mass in 28"
        return [f"A picture's file must first be decoded, turned upright, and {how}.", *_of_brightness(choices)]

    def encode(self, x: Array) -> Array:
        x = self.reshaped(x)
        if x.dtype != np.uint8:
            lowest, highest = x.min(), x.max()
            if lowest < 0 or highest > 255 or 0 < highest <= 1 or (x != x.round()).any():
                raise DataError(
                    f"This network takes pixels as whole numbers from 0 to 255, but these run from {lowest:g} to "
                    f"{highest:g}. Scale and round them, and store them as bytes (uint8)."
                )
        return np.ascontiguousarray(x, np.uint8)

    def undo_encoding(self) -> None:
        return None

    def as_given(self, rebuilt: Array) -> Array:
        """For digits, the faint haze on the ground is cleared."""
        pixels = np.nan_to_num(rebuilt).clip(0, 255).astype(np.uint8)
        return pixels * (pixels > max(16, np.median(pixels))) if self.is_mnist else pixels

    def made_up(self, count: int, random: np.random.Generator) -> Array:
        return random.integers(0, 256, (count, *self.shape), np.uint8)

    def fitter(self) -> Callable[["Image"], Array]:
        """How a picture becomes an example. For a network that learned from MNIST, it is made to look like MNIST."""
        from neurowire.data.digits import segmentation
        from neurowire.data.pictures import decoding

        if self.is_mnist:
            return segmentation.one_digit
        return lambda picture: decoding.fitted(picture, self.shape, crops=not self.stretches)

    def read_pictures(self, path: Path, request: Request) -> Examples:
        from neurowire.data.pictures.new_pictures import new_pictures

        targets = self.targets if request.with_answers and self.has_answers else ()
        asked = request.asked
        trained = request.trained
        ways = trained.changed(
            labels_in=asked.labels_in or trained.labels_in, keep_masks=asked.keep_masks or trained.keep_masks
        )
        return new_pictures(path, self.shape, targets, ways, self.fitter())

    def read_cells(self, cells: "Cells", request: Request) -> Examples:
        from neurowire.data.tables.scoring.new_pixels import new_pixels

        examples = new_pixels(cells, self.targets, request)
        return replace(examples, x=self._resized(examples.x))

    def read_array_file(self, x: Array, y: Array | None, request: Request) -> Examples:
        from neurowire.data.pictures.new_pictures import of_deep_arrays

        trained = request.trained
        if x.ndim > 2 and x.dtype != np.uint8 and trained.brightness and trained.brightness.span:
            x, notes, remarks = of_deep_arrays(self.turned(checked_inputs(x)), self.shape, trained)
            return replace(super().read_array_file(x, y, request), notes=notes, remarks=remarks)
        if x.ndim > 2 and x.dtype == np.uint8 and (trained.size or trained.pretrained):
            x = self._resized(x)
        return super().read_array_file(x, y, request)

    def _resized(self, x: Array) -> Array:
        from PIL import Image

        from neurowire.data.pictures.collection import resized

        if self.is_mnist and x.shape[1:3] != self.shape[:2]:
            fit = self.fitter()
            return np.array([fit(Image.fromarray(x[row])) for row in waiting.each(range(len(x)))])
        return resized(x, self.shape)


def _of_brightness(choices: Choices) -> list[str]:
    if choices.depth:
        scale = (
            f"In a picture of more than 8 bits with no DICOM window, 0 is black and {2**choices.depth - 1} is white."
        )
    elif not (choices.brightness and (scale := choices.brightness.describe())):
        return []
    return [
        f"{scale} Before resizing, make each value a byte: 255 * (value - black) / (white - black), rounded and "
        "clipped to 0 to 255. A DICOM picture's values are those after its rescale, and MONOCHROME1 is inverted."
    ]
