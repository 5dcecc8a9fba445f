"""The one scale by which a project's deep pictures, of more than 8 bits or of real numbers, become bytes."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat, model_validator

from neurowire.data.record import Record

Span = tuple[float, float]
_HOT_PIXELS, _HOT_SHARE = 10, 0.0001  # so many at each end of a picture's values do not count, whichever is more
_ODD_PICTURES, _ODD_SHARE = 2, 0.02  # the same, of a set's pictures
_FEWEST_DEEP = 5  # among 8-bit pictures, to fit a scale on
_NO_VALUE = 1e30  # programs mark a pixel that was not measured with NaN, or with the largest float


class Levels(NamedTuple):
    """How bright one deep picture is, in its own units."""

    low: float
    tenth: float  # a tenth of its pixels are below this
    median: float
    ninth_tenth: float
    high: float
    window: Span | None  # the values that its header asks to have shown as black and as white

    @classmethod
    def of(cls, values: NDArray[Any], window: Span | None = None) -> Self:
        if values.dtype.kind == "f":
            values = values[np.abs(values) < np.float64(_NO_VALUE)]
        if not (count := values.size):
            return cls(0, 0, 0, 0, 0, window)
        ordered = np.sort(values, axis=None)
        hot = min(max(_HOT_PIXELS, int(count * _HOT_SHARE)), count // 20)
        if ordered[hot] == ordered[-1 - hot]:  # those few pixels are all that it shows
            hot = 0
        low, tenth, median, ninth_tenth, high = map(
            float, ordered[[hot, count // 10, count // 2, -1 - count // 10, -1 - hot]]
        )
        return cls(low, tenth, median, ninth_tenth, high, window)


class Brightness(Record):
    span: tuple[FiniteFloat, FiniteFloat] | None = None  # black and white, or None if it met no deep picture
    least_contrast: FiniteFloat = Field(0, ge=0)  # from dark to bright, in the flattest of the usual pictures
    # If most pictures have a DICOM window, each is shown through its own, and `span` is the usual one.
    windows: Literal["unused", "alike", "varied"] = "varied"
    has_bytes: bool = True  # whether 8-bit pictures were usual too

    @model_validator(mode="after")
    def _black_is_below_white(self) -> Self:
        if self.span and self.span[0] >= self.span[1]:
            raise ValueError("black must be below white")
        return self

    @classmethod
    def fit(cls, pictures: Sequence[Levels | None]) -> Self:
        """None stands for an 8-bit picture. Every number is rounded, so that none is one picture's own."""
        deep = [levels for levels in pictures if levels]
        if not deep or len(deep) < min(_FEWEST_DEEP, len(pictures) / 2):
            return cls()
        has_bytes = len(deep) < 0.9 * len(pictures)
        windows = np.array([levels.window for levels in deep if levels.window])
        if len(windows) > len(deep) / 2:
            black, white = np.median(windows, axis=0).tolist()
            span = _rounded_outwards(black, white, steps=32)
            are_alike = np.mean([_is_like(window, span) for window in windows]) >= 0.9
            return cls(span=span, windows="alike" if are_alike else "varied", has_bytes=has_bytes)
        odd = min(max(_ODD_PICTURES, int(len(deep) * _ODD_SHARE)), (len(deep) - 1) // 2)
        black = sorted(levels.low for levels in deep)[odd]
        white = sorted(levels.high for levels in deep)[-1 - odd]
        reach = (white - black) / 4  # those that are only a little darker or brighter are not odd after all
        black = min(levels.low for levels in deep if levels.low >= black - reach)
        white = max(levels.high for levels in deep if levels.high <= white + reach)
        contrast = sorted(levels.high - levels.low for levels in deep)[odd]
        return cls(
            span=_rounded_outwards(black, white, steps=8),
            least_contrast=2 ** math.floor(math.log2(contrast)) if contrast else 0,
            windows="unused",
            has_bytes=has_bytes,
        )

    def gives_the_same_bytes_as(self, other: "Brightness") -> bool:
        return self.span == other.span and (self.windows == "unused") == (other.windows == "unused")

    def describe(self) -> str:
        """How deep pictures become bytes. It is empty if there were none."""
        if not self.span:
            return ""
        scale = "{:.15g} is black and {:.15g} is white".format(*self.span)
        if self.windows == "unused":
            return f"Pictures of more than 8 bits share one brightness scale, on which {scale}."
        return f"Each DICOM picture is shown through its own window. In a deep picture that has none, {scale}."

    def uses_the_window_of(self, levels: Levels) -> bool:
        """A window is also the best guide to a picture that is in other units than the scale."""
        return levels.window is not None and (self.windows != "unused" or self._is_beyond(levels))

    def note(self, levels: Levels | None) -> str:
        """Why a picture is plainly on another scale, if it is."""
        if levels is None:
            return "" if self.has_bytes else "it is an 8-bit picture, and the network learned from deeper ones"
        if self.span is None:
            own = "it has more than 8 bits and the network learned from 8-bit pictures, so its brightness is a guess"
            return "" if levels.window else own
        trained = "{:g} to {:g}".format(*self.span)
        if self.windows != "unused":
            if levels.window is None:
                return f"it has no window, so it was given the training pictures’ usual one, {trained}"
            if self.windows == "alike" and not _is_like(levels.window, self.span):
                return f"its window is unlike the training pictures’, which is about {trained}"
            return ""
        if self._is_beyond(levels):
            return f"much of it is outside the training pictures’ brightness scale, {trained}"
        if levels.high - levels.low < self.least_contrast / 4:
            return f"it is nearly one shade on the training pictures’ brightness scale, {trained}"
        return ""

    def _is_beyond(self, levels: Levels) -> bool:
        """Whether most of a picture is outside the span, or a tenth of it is far outside."""
        assert self.span
        black, white = self.span
        width = white - black
        is_mostly_outside = not black - width / 20 <= levels.median <= white + width / 20
        return is_mostly_outside or levels.tenth < black - width or levels.ninth_tenth > white + width


def _is_like(window: Span, usual: Span) -> bool:
    return max(abs(window[0] - usual[0]), abs(window[1] - usual[1])) <= (usual[1] - usual[0]) / 4


def _rounded_outwards(low: float, high: float, steps: int) -> Span:
    """To multiples of a power of two, with at most about so many steps between them."""
    step = 2.0 ** math.ceil(math.log2((high - low or abs(high) or 1) / steps))
    black = math.floor(low / step) * step
    return black, max(math.ceil(high / step) * step, black + step)
