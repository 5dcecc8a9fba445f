"""What every kind of block declares."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from neurowire.data.preparation import Preparation, shape_text
from neurowire.engine.values import Shape, Value
from neurowire.errors import NetworkError
from neurowire.network.options import Declared

if TYPE_CHECKING:
    from neurowire.network.builder import Builder, Signal

LAYERS: dict[str, type["Layer"]] = {}


class Layer(Declared):
    """Subclassing this registers a block. The subclass's docstring is its explanation in the window."""

    title: ClassVar[str]
    group: ClassVar[str]  # its heading in the palette
    rank: ClassVar[int]  # its place in the palette
    takes_wires: ClassVar[bool] = True
    gives_wires: ClassVar[bool] = True
    needs_picture: ClassVar[bool] = False
    width_option: ClassVar[str | None] = None  # the option that counts its neurons
    is_round: ClassVar[bool] = False  # it gives a single number, and is drawn as a circle
    merges: ClassVar[bool] = False  # whether like blocks at the same depth are computed as one layer

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        LAYERS[cls.__name__] = cls

    @classmethod
    def explanation(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @property
    def width(self) -> int:
        """How many neurons or filters its options give it; 0 if they give it none."""
        return getattr(self, self.width_option) if self.width_option else 0

    def neuron_count(self, preparation: Preparation) -> int:
        return self.width

    def refusal(self, shape: Shape, source: str) -> str | None:
        """Why it cannot take what the block called `source` gives, if it cannot."""
        if self.needs_picture and len(shape) != 3:
            gives = f"{shape_text(shape)} numbers" if len(shape) == 1 else "a sequence (pictures have a channel axis)"
            return f'{self.title} needs a picture, but "{source}" gives {gives}.'
        return None

    def summary(self, net: "Builder") -> str:
        """A few words for under its name."""
        raise NotImplementedError

    def build(self, net: "Builder") -> "Value | Signal":
        """What it computes from `net.inputs`."""
        raise NotImplementedError


def declared_layer(saved: Mapping[str, Any]) -> Layer:
    """From its `type` and its options."""
    options = dict(saved)
    if (kind := str(options.pop("type", None))) not in LAYERS:
        raise NetworkError(f'There is no block called "{kind}". There are: {", ".join(LAYERS)}.')
    return LAYERS[kind](**options)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
