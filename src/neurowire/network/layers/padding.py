from typing import ClassVar

from pydantic import Field

from neurowire.engine.ops.arranging import Crop, Place
from neurowire.engine.ops.masking import real_steps
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.layer import Layer
from neurowire.network.options import RARE, Sizes

WIDEST = 256


def _borders(sizes: tuple[int, ...], axes: int) -> list[tuple[int, int]]:
    widths = (sizes * 4)[: 2 * axes]
    return list(zip(widths[::2], widths[1::2], strict=True))


class _Padding(Layer):
    axes: ClassVar[int]

    padding: Sizes = Field(
        (1,),
        min_length=1,
        max_length=4,
        title="Border",
        description="One width for every side, or each side's: top, bottom, left, right; or before, after.",
    )
    value: float = Field(0, ge=-1e30, le=1e30, description="What the border holds.", json_schema_extra=RARE)

    @property
    def borders(self) -> list[tuple[int, int]]:
        """Before and after, along each axis."""
        return _borders(self.padding, self.axes)

    def summary(self, net: Builder) -> str:
        return "A border of " + ", ".join(map(str, self.padding))

    def build(self, net: Builder) -> Value:
        if len(self.padding) not in (1, 2 * self.axes) or not 0 <= min(self.padding) <= max(self.padding) <= WIDEST:
            words = f'"{net.name}" needs 1 or {2 * self.axes} widths, each from 0 to {WIDEST}.'
            raise net.problem(words, {"Use a border of 1": {"padding": (1,)}})
        x = real_steps(net.joined(), net.length)
        net.change_length(lost=-sum(self.borders[0]))
        shape = (*(side + sum(border) for side, border in zip(x.shape, self.borders, strict=False)), x.shape[-1])
        return Place(shape, [(x, (*(before for before, _ in self.borders), 0))], self.value)


class ZeroPadding2D(_Padding):
    """Puts a border of zeros round a picture, so that the next layer's kernel can reach its edges."""

    title = "Padding"
    group = "Pictures"
    rank = 18
    needs = "picture"
    axes = 2


class ZeroPadding1D(_Padding):
    """Puts steps of zeros before and after a sequence."""

    title = "Padding 1D"
    group = "Sequences"
    rank = 29
    needs = "sequence"
    axes = 1


class _Cropping(Layer):
    group = ""
    axes: ClassVar[int]

    cropping: Sizes = Field(
        (1,),
        min_length=1,
        max_length=4,
        title="Cut off",
        description="One width for every side, or each side's: top, bottom, left, right; or start, end.",
    )

    def summary(self, net: Builder) -> str:
        return "Cuts off " + ", ".join(map(str, self.cropping))

    def build(self, net: Builder) -> Value:
        nothing = {"Cut nothing off": {"cropping": (0,)}}
        if len(self.cropping) not in (1, 2 * self.axes) or min(self.cropping) < 0:
            raise net.problem(f'"{net.name}" needs 1 or {2 * self.axes} widths, none of them below 0.', nothing)
        x = real_steps(net.joined(), net.length)
        borders = _borders(self.cropping, self.axes)
        places = tuple(side - sum(border) for side, border in zip(x.shape, borders, strict=False))
        if min(places) < 1:
            raise net.problem(f'"{net.name}" would leave nothing, because {net.what_reaches_it()}.', nothing)
        net.change_length(lost=sum(borders[0]))
        return Crop(x, tuple(before for before, _ in borders), places)


class Cropping2D(_Cropping):
    """Cuts the edges off a picture."""

    title = "Cropping"
    rank = 18
    needs = "picture"
    axes = 2


class Cropping1D(_Cropping):
    """Cuts steps off the start and the end of a sequence."""

    title = "Cropping 1D"
    rank = 29
    needs = "sequence"
    axes = 1
