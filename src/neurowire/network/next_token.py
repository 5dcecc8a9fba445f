"""The two things that an Output can do where it predicts the token that follows a sequence of tokens."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.targets import NextToken, Target
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.convolution import at_every_step
from neurowire.engine.ops.embedding import LookUp, TiedSums
from neurowire.engine.ops.losses import LossName, NextTokenLoss, ScoreAtEveryStep
from neurowire.engine.ops.masking import last_step
from neurowire.engine.ops.sources import ClassLabels
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.values import Value, in_order
from neurowire.errors import DataError
from neurowire.network.builder import Answer, Builder


def tied_sums(net: Builder, target: Target, loss: LossName) -> Value:
    """After the last step, by the weights of the Embedding that feeds it."""
    untie = {"Give it weights of its own": {"tied": False}}
    x = net.joined()
    tables = [value.table for value in in_order([x]) if isinstance(value, LookUp)]
    if not tables:
        raise net.problem(f'"{net.name}" shares the weights of an Embedding, but none comes before it.', untie)
    tokens, channels = tables[0].shape
    if target.count != tokens or not np.array_equal(_classes_of(tokens, target, loss), np.arange(tokens)):
        words = f'To share the Embedding\'s weights, "{net.name}" needs a softmax over the same {tokens:,} tokens.'
        raise net.problem(words, untie)
    if x.shape[-1] != channels or len(x.shape) > 2:
        words = f'To share the Embedding\'s weights, "{net.name}" needs {channels:,} channels, not {x.shape[-1]:,}.'
        raise net.problem(words, untie)
    return TiedSums(last_step(x, net.length), tables[0], net.weight("bias", (tokens,)))


def learn_at_every_step(net: Builder) -> None:
    """The answer stays as it is. The loss becomes that of the same neurons at every step, as does a text's score."""
    answer = net.answered
    assert answer
    only_last = {"Learn only at the last step": {"every_step": False}}
    places = _classes_of(net.preparation.token_count, answer.target, answer.loss.name)
    if not (places >= 0).any():
        words = f'To learn at every step, "{net.name}" needs a softmax over the tokens that the sequence is made of.'
        raise net.problem(words, only_last)
    steps = net.examples.shape[:1]
    if any(x.shape[:-1] != steps for x in net.inputs):
        words = f'To learn at every step, "{net.name}" needs all {steps[0]:,} steps from each block that feeds it.'
        raise net.problem(f'{words} A recurrent block gives them if you tick its "Every step".', only_last)
    if _sees_ahead(net.inputs):
        net.warn(
            f'A block before "{net.name}" lets each step see the next token, so it can copy that and learn nothing. '
            'Each Attention needs "Only looks back", and no recurrent block may read both ways. A convolution needs '
            "all its padding at the start.",
            only_last,
        )
    last = answer.loss.sums
    assert isinstance(answer.truth, ClassLabels)
    if isinstance(last, TiedSums):
        chances = Activate(TiedSums(net.joined(), last.table, last.bias), "softmax")
    else:
        assert isinstance(last, WeightedSum)
        sums = at_every_step([(x, w) for x, (_, w) in zip(net.inputs, last.terms, strict=True)], last.bias)
        chances = Activate(sums, "softmax")
        net.made[answer.node] = dataclasses.replace(
            net.made[answer.node], sums=sums, values=chances
        )  # where blame goes
    loss = NextTokenLoss(answer.value, answer.truth, chances, net.examples, net.length, places)
    score = ScoreAtEveryStep(loss) if isinstance(answer.target, NextToken) else answer.score
    net.answered = dataclasses.replace(answer, loss=loss, score=score)


def honest_chances(answer: Answer) -> Value | None:
    """Those that an Output gives after every step, if it has them and no step can see the next."""
    if isinstance(answer.loss, NextTokenLoss) and not _sees_ahead([answer.loss.chances]):
        return answer.loss.chances
    return None


def _sees_ahead(values: Sequence[Value]) -> bool:
    """Whether a step of any of these depends on a later step of the example."""
    leads: dict[Value, float] = {}  # how many steps past its own number a step of each may depend on
    for value in in_order(values):
        leads[value] = value.reach + max((leads[x] for x in value.inputs if len(x.shape) > 1), default=0)
    return any(leads[value] > 0 for value in values)


def _classes_of(tokens: int, target: Target, loss: LossName) -> Array:
    """For each id, its place among the classes, or −1."""
    if loss != "categorical_crossentropy":
        return np.full(tokens, -1)
    try:
        return target.encode(np.arange(tokens))
    except DataError:
        return np.full(tokens, -1)
