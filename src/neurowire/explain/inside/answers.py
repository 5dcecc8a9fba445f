"""The network's answer for one example, beside what it would be if no head were silenced."""

from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.targets.next_token import NextToken
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.elementwise import ChannelMask
from neurowire.engine.ops.embedding import TiedSums
from neurowire.engine.ops.losses import NextTokenLoss
from neurowire.engine.values import Value, in_order
from neurowire.explain.inside.probe import BlockProbe
from neurowire.model import generation
from neurowire.model.forward import Forward
from neurowire.network.builder import Answer


@dataclass(frozen=True, eq=False)
class ComparedAnswer:
    names: tuple[str, ...]
    said: Array  # a chance for each class, or numbers in their own units
    unsilenced: Array | None  # the same with every head heard, if any is silenced
    is_chances: bool
    tokens: tuple[int, ...]  # the id of each class, if the answer is the token that comes next

    def tempered(self, temperature: float) -> "ComparedAnswer":
        """As if every sum were divided by the temperature before the softmax."""
        unsilenced = None if self.unsilenced is None else generation.tempered(self.unsilenced, temperature)
        return replace(self, said=generation.tempered(self.said, temperature), unsilenced=unsilenced)

    def listed(self, most: int) -> list[int]:
        """The likeliest classes, among them any that was so before the silencing. Numbers keep their order."""
        if not self.is_chances:
            return list(range(len(self.said)))[:most]
        best = self.said if self.unsilenced is None else np.maximum(self.said, self.unsilenced)
        places = np.argpartition(-best, most)[:most] if most < len(best) else np.arange(len(best))
        return sorted(places.tolist(), key=lambda place: (-self.said[place], place))

    def drawn_token(self, temperature: float, random: np.random.Generator) -> int | None:
        """None if the network's numbers have blown up."""
        is_sound = np.isfinite(self.said).all() and self.said.any()
        return self.tokens[generation.drawn(self.said, temperature, random)] if is_sound else None


def answer_after(probe: BlockProbe) -> Answer | None:
    """The first that the block leads to. A rebuilt example is too many numbers to list."""
    later = probe.model.network.downstream([probe.node])
    return next((one for one in probe.lowered.answers if one.node in later and one.target.is_in_the_data), None)


def compare(probe: BlockProbe, answer: Answer, example: Array, neurons: Array) -> ComparedAnswer:
    """`neurons` are the Output's, for that example."""
    names, tokens = probe.keep("classes", lambda: _classes_of(probe, answer))
    unsilenced = None
    if forward := probe.keep("every head", lambda: _with_every_head(probe, answer)):
        (heard,) = forward(probe.for_the_engine(example))
        unsilenced = answer.decode(heard).ravel()
    said = answer.decode(neurons[None]).ravel()
    return ComparedAnswer(names, said, unsilenced, answer.target.encodes_as_labels, tokens)


def _with_every_head(probe: BlockProbe, answer: Answer) -> Forward | None:
    unmasked: dict[Value, Value] = {
        value: value.x
        for value in in_order([answer.value])
        if isinstance(value, ChannelMask) and isinstance(value.x, Attention)
    }
    return Forward([answer.value], probe.model.weights, unmasked) if unmasked else None


def _classes_of(probe: BlockProbe, answer: Answer) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Their names and, if they are tokens, their ids."""
    target = answer.target
    names = (target.name,) if target.count == 1 else tuple(target.said_names)
    is_built_for_tokens = isinstance(answer.loss, NextTokenLoss) or isinstance(answer.loss.sums, TiedSums)
    known = probe.model.preparation.token_count
    are_tokens = (isinstance(target, NextToken) or is_built_for_tokens) and all(
        isinstance(label, int) and 0 <= label < known for label in target.answer_choices
    )
    return names, target.answer_choices if are_tokens else ()
