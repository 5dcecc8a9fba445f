"""What every kind of block declares."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from neurowire.data.preparation import Preparation
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape
from neurowire.errors import NetworkError
from neurowire.network.builder import Builder, Signal
from neurowire.network.options import Declared
from neurowire.wording import counted

LAYERS: dict[str, type["Layer"]] = {}
Parts = tuple[dict[str, "Layer"], list[tuple[str, str]]]  # blocks by name, and the wires between them
TRAINABLE: Any = Field(True, title="Learns", description="Untick to freeze it: training then leaves its weights alone.")


class Layer(Declared):
    """A public subclass is registered as a block. The subclass's docstring is its explanation in the window."""

    title: ClassVar[str]
    group: ClassVar[str]  # its heading in the palette; with none, it comes only with a network from elsewhere
    rank: ClassVar[int]  # its place in the palette
    takes_wires: ClassVar[bool] = True
    gives_wires: ClassVar[bool] = True
    needs: ClassVar[Literal["picture", "sequence"] | None] = None
    joins: ClassVar[bool] = True  # whether several wires make it wider, if it has no neurons to set its width
    width_option: ClassVar[str | None] = None  # the option that counts its neurons
    weighs_each_wire: ClassVar[bool] = False  # whether it keeps a block of weights for each, rather than joining them
    is_round: ClassVar[bool] = False  # it gives a single number, and is drawn as a circle
    merges: ClassVar[bool] = False  # whether like blocks at the same depth are computed as one layer
    gates: ClassVar[tuple[str, ...]] = ()  # where each neuron has several sets of weights

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        super().__pydantic_init_subclass__(**keywords)
        name = cls.__name__
        if name.startswith("_"):
            return
        if name in LAYERS:
            raise NetworkError(
                f'Two layers are called "{name}": one in {LAYERS[name].__module__}, and one in {cls.__module__}. '
                "A saved project knows a layer by that name alone, so give the new one another."
            )
        LAYERS[name] = cls

    @classmethod
    def explanation(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @property
    def width(self) -> int:
        """How many neurons or filters its options give it; 0 if they give it none."""
        return getattr(self, self.width_option) if self.width_option else 0

    @property
    def can_freeze(self) -> bool:
        return hasattr(self, "trainable")

    @property
    def is_frozen(self) -> bool:
        return not getattr(self, "trainable", True)

    def neuron_count(self, preparation: Preparation) -> int:
        return self.width

    def refusal(self, shape: Shape, source: str) -> str | None:
        """Why it cannot take what the block called `source` gives, if it cannot."""
        kind = {1: "row", 2: "sequence", 3: "picture"}[len(shape)]
        if self.needs in (None, kind):
            return None
        gives = {
            "row": counted(shape[0], "number"),
            "sequence": "a sequence (pictures have a channel axis)",
            "picture": "a picture",
        }
        remedy = " A Reshape to two sizes makes one." if self.needs == "sequence" else ""
        return f'{self.title} needs a {self.needs}, but "{source}" gives {gives[kind]}.{remedy}'

    def sides(self, side: int) -> str:
        return f"{side}×{side}" if self.needs == "picture" else f"{side}-step"

    def parts(self) -> Parts | None:
        """If it is really a group of other blocks: those. It is added as such, and is never built itself."""
        return None

    def origins(self) -> Mapping[str, str]:
        """For those of its parts that start from trained weights: the name of those weights."""
        return {}

    def summary(self, net: Builder) -> str:
        """A few words for under its name."""
        raise NotImplementedError

    def build(self, net: Builder) -> Value | Signal:
        """What it computes from `net.inputs`."""
        raise NotImplementedError


class UnknownLayerError(NetworkError):
    """No layer of this name has been registered."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def declared_layer(saved: Mapping[str, Any]) -> Layer:
    """From its `type` and its options."""
    options = dict(saved)
    name = options.pop("type", None)
    if not isinstance(name, str) or not name.isidentifier():
        raise NetworkError(f"A block needs a type, which is one of: {', '.join(LAYERS)}.")
    if name not in LAYERS:
        raise UnknownLayerError(f'There is no block called "{name}". There are: {", ".join(LAYERS)}.', name)
    return LAYERS[name](**options)
