"""What every kind of block declares."""

import inspect
from typing import TYPE_CHECKING, Any, ClassVar

from neurowire.data.preparation import shape_text
from neurowire.engine.values import Shape, Value
from neurowire.network.options import Declared

if TYPE_CHECKING:
    from neurowire.network.builder import Builder

LAYERS: dict[str, type["Layer"]] = {}


class Layer(Declared):
    """Subclassing this registers a block. The subclass's docstring is its explanation in the window."""

    title: ClassVar[str]
    group: ClassVar[str]  # its heading in the palette
    rank: ClassVar[int]  # its place in the palette
    takes_wires: ClassVar[bool] = True
    gives_wires: ClassVar[bool] = True
    needs_picture: ClassVar[bool] = False
    width_option: ClassVar[str | None] = None  # the option to lower when it is too large

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        LAYERS[cls.__name__] = cls

    @classmethod
    def explanation(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    def refusal(self, shape: Shape, source: str) -> str | None:
        """Why it cannot take what the block called `source` gives, if it cannot."""
        if self.needs_picture and len(shape) != 3:
            return f'{self.title} needs a picture, but "{source}" gives {shape_text(shape)} numbers.'
        return None

    def summary(self, net: "Builder") -> str:
        """A few words for under its name."""
        raise NotImplementedError

    def build(self, net: "Builder") -> Value:
        """What it computes from `net.inputs`."""
        raise NotImplementedError


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
