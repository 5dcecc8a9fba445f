"""What every kind of block declares."""

import inspect
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from neurowire.data.preparation import Preparation
from neurowire.engine.values import Shape, Value
from neurowire.errors import NetworkError
from neurowire.network.options import Declared
from neurowire.wording import shape_text

if TYPE_CHECKING:
    from neurowire.network.builder import Builder, Signal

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

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if not cls.__name__.startswith("_"):
            LAYERS[cls.__name__] = cls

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
        if self.needs and self.needs != (kind := {1: "", 2: "sequence", 3: "picture"}[len(shape)]):
            hint = " (pictures have a channel axis)" if kind == "sequence" else ""
            gives = f"a {kind}{hint}" if kind else f"{shape_text(shape)} numbers"
            remedy = " A Reshape to two sizes makes one." if self.needs == "sequence" else ""
            return f'{self.title} needs a {self.needs}, but "{source}" gives {gives}.{remedy}'
        return None

    def sides(self, side: int) -> str:
        return f"{side}×{side}" if self.needs == "picture" else f"{side}-step"

    def parts(self) -> Parts | None:
        """If it is really a group of other blocks: those. It is added as such, and is never built itself."""
        return None

    def origins(self) -> Mapping[str, str]:
        """For those of its parts that start from trained weights: the name of those weights."""
        return {}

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
