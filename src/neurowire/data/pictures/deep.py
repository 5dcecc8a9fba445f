"""A picture with more than 8 bits, or with real numbers, and the ways in which it can become bytes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from neurowire.arrays import Array
from neurowire.data.pictures.brightness import Brightness, Levels, Span

_HOUNSFIELD_RANGE = -1024, 3071


@dataclass(frozen=True)
class DicomWindow:
    """How a DICOM file asks to be shown."""

    span: Span
    apply: Callable[[Array], Array]  # from values to grey levels, 0 to 255


@dataclass(frozen=True, eq=False)
class DeepPicture:
    values: Array  # (height, width) or (height, width, 3)
    window: DicomWindow | None = None
    mirror: float | None = None  # if high values are dark: the sum of the lowest and highest that there could be
    padding: float | None = None  # the value of pixels that are no part of the picture
    is_ct: bool = False  # if so, its values are in Hounsfield units
    opacity: Array | None = None  # (height, width), in bytes

    @functools.cached_property
    def levels(self) -> Levels:
        """With high values bright, whichever way the file has them."""
        values = self.values if self.padding is None else self.values[self.values != self.padding]
        window = self.window.span if self.window else None
        if self.mirror is None:
            return Levels.of(values, window)
        return Levels.of(self.mirror - values.astype(np.float32), window and self._as_in_the_file(window))

    def on_the_scale(self, brightness: Brightness) -> Image.Image:
        if brightness.uses_the_window_of(self.levels):
            return self.through_its_window()
        return self._between(*self._as_in_the_file(brightness.span or self._own_span()))

    def by_depth(self, depth: int) -> Image.Image:
        """As the network of a project in format 1 or 2 knows it. Such a project has a depth, and no scale."""
        if self.window:
            return self.through_its_window()
        low = float(np.nanmin(self.values))
        high = float(np.nanmax(self.values))
        if low >= 0 and self.values.dtype.kind != "f":
            return self._between(0, 2 ** (depth or max(8, int(high).bit_length())) - 1)
        return self._between(0, 1) if 0 <= low <= high <= 1 else self._between(low, high, unmeasured=0)

    def through_its_window(self) -> Image.Image:
        assert self.window
        return self._picture(self.window.apply(self.values))

    def _own_span(self) -> Span:
        """With no scale to go by. Whole numbers fill as many bits as they need: 12 are often kept in 16."""
        if self.is_ct:
            return _HOUNSFIELD_RANGE
        low, high = self.levels.low, self.levels.high
        starts_at_black = self.mirror is None or low < high / 2  # 12 bits that are inverted in 16 do not
        if low >= 0 and self.values.dtype.kind != "f" and starts_at_black:
            return 0, 2 ** max(8, int(high).bit_length()) - 1
        return (0, 1) if 0 <= low <= high <= 1 else (low, high)

    def _as_in_the_file(self, span: Span) -> Span:
        return span if self.mirror is None else (self.mirror - span[1], self.mirror - span[0])

    def _between(self, low: float, high: float, unmeasured: float | None = None) -> Image.Image:
        """NaN is taken as the value `unmeasured`, or else as the lowest."""
        greys = self.values.astype(np.result_type(self.values, np.float32))
        np.nan_to_num(greys, copy=False, nan=low if unmeasured is None else unmeasured)
        greys.clip(low, high, out=greys)
        greys -= low
        greys *= 255 / (high - low or 1)
        return self._picture(greys)

    def _picture(self, greys: Array) -> Image.Image:
        picture = Image.fromarray(greys.round().clip(0, 255).astype(np.uint8))
        if self.mirror is not None:
            picture = ImageOps.invert(picture)
        if self.opacity is not None:
            picture.putalpha(Image.fromarray(self.opacity))
        return picture
