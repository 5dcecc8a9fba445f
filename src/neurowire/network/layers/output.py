from collections.abc import Callable
from typing import Literal

from pydantic import Field

from neurowire.data.kinded import look_up
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Classes, Numbers, RawOutput, Reconstruction, Target, TargetKind, TimeToEvent
from neurowire.engine.ops.activation import Activation, activate
from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.losses import LossName
from neurowire.engine.ops.masking import last_step, real_steps
from neurowire.engine.values import Value
from neurowire.network import next_token
from neurowire.network.builder import Builder
from neurowire.network.initializers import Initializer
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.layers.dense import STARTING_WEIGHTS
from neurowire.network.options import RARE, choice_label
from neurowire.wording import counted

_PAIRED: dict[Activation, LossName] = {
    "softmax": "categorical_crossentropy",
    "sigmoid": "binary_crossentropy",
    "step": "perceptron",
}
_NEEDS = {loss: activation for activation, loss in _PAIRED.items()}
_OF_EVENTS: LossName = "proportional_hazards"
ChosenLoss = Literal["auto", LossName]


class Output(Layer):
    """The last layer of neurons, which gives the answer. Its size comes from what it predicts."""

    title = "Output"
    group = "Basics"
    rank = 4
    gives_wires = False
    weighs_each_wire = True

    activation: Literal["auto", Activation] = Field(
        "auto", description="Automatic is softmax for classes, sigmoid for yes or no, and linear for numbers."
    )
    loss: Literal["auto", LossName] = Field(
        "auto", description="How wrongness is measured. Automatic is the loss that suits the activation."
    )
    kernel_initializer: Initializer = STARTING_WEIGHTS
    trainable: bool = TRAINABLE
    target: str = Field("", description="What to predict. Empty means the data's first target.")
    pass_through: bool = Field(
        False,
        title="No weights",
        description="Give what reaches it as the answer. That must already be of the answer's size.",
        json_schema_extra=RARE,
    )
    every_step: bool = Field(
        False,
        title="Learns at every step",
        description="For the token that follows a sequence of tokens: also learn to predict each earlier one.",
        json_schema_extra=RARE,
    )
    tied: bool = Field(
        False,
        title="Shares the Embedding",
        description="For the same: use each token's row of the Embedding as the weights of its neuron.",
        json_schema_extra=RARE,
    )

    def chosen_activation(self, target: Target) -> Activation:
        if self.activation != "auto":
            return self.activation
        if self.loss != "auto" and self.loss in _NEEDS and target.encodes_as_labels:
            return _NEEDS[self.loss]
        return target.usual_activation

    def neuron_count(self, preparation: Preparation) -> int:
        target = preparation.find_target(self.target)
        return target.neuron_count(self.chosen_activation(target)) if target else 0

    def summary(self, net: Builder) -> str:
        target = net.preparation.find_target(self.target)
        return target.describe_output(choice_label(self.chosen_activation(target))) if target else "No target"

    def build(self, net: Builder) -> Value:
        if not (target := net.preparation.find_target(self.target)):
            raise net.problem(f'"{net.name}" predicts "{self.target}", which the data does not have.')
        activation = self.chosen_activation(target)
        loss = look_up(LOSS_RULES, target)(net, activation, self.loss)
        if loss == _OF_EVENTS and look_up(LOSS_RULES, target) is not _loss_for_events:
            words = f'{choice_label(loss)} is for the time to an event, which "{target.name}" is not.'
            raise net.problem(words, {"Use the loss that suits": {"loss": "auto"}})
        neurons = self.neuron_count(net.preparation)
        if self.pass_through:
            return net.answer(activate(self._as_it_is(net, neurons), activation), target, loss)
        if self.tied:
            answer = activate(next_token.tied_sums(net, target, loss), activation)
        else:
            last_steps = [last_step(x, length) for x, length in zip(net.inputs, net.lengths, strict=True)]
            answer = net.neurons(last_steps, neurons, activation, self.kernel_initializer)
        net.answer(answer, target, loss)
        if self.every_step:
            next_token.learn_at_every_step(net)
        return answer

    def _as_it_is(self, net: Builder, size: int) -> Value:
        if self.every_step or self.tied:
            words = f'"{net.name}" has no weights, so it cannot share any, or use them at every step.'
            raise net.problem(words, {"Give it weights": {"pass_through": False}})
        x = net.joined()
        x = real_steps(x, net.length) if x.size == size else last_step(x, net.length)
        if x.size != size:
            words = f'"{net.name}" has no weights, so it needs {counted(size, "number")}, and gets {x.size:,}.'
            raise net.problem(words, {"Give it weights": {"pass_through": False}})
        return Reshaped(x, (size,))


def _loss_for_classes(net: Builder, activation: Activation, chosen: ChosenLoss) -> LossName:
    loss = _PAIRED.get(activation, "mean_squared_error") if chosen == "auto" else chosen
    needed = _NEEDS.get(loss, activation)
    if needed != activation:
        raise net.problem(
            f'{choice_label(loss)} needs a {needed}, but "{net.name}" has {choice_label(activation)}.',
            {f"Use a {needed}": {"activation": needed}, "Use the loss that suits": {"loss": "auto"}},
        )
    if activation == "step" and loss != "perceptron":
        fixes = {"Use the perceptron rule": {"loss": "auto"}, "Use a sigmoid": {"activation": "sigmoid"}}
        net.warn("A step has no slope, so with this loss nothing can learn.", fixes)
    return loss


def _loss_for_numbers(net: Builder, activation: Activation, chosen: ChosenLoss) -> LossName:
    trouble = f'"{net.name}" predicts a number, which can be of any size and either side of its average.'
    fix = {"Use linear and squared error": {"activation": "auto", "loss": "auto"}}
    if chosen in _NEEDS or activation in ("softmax", "step"):
        raise net.problem(f"{trouble} This activation or loss is for classes.", fix)
    if activation != "linear":
        net.warn(f"{trouble} {choice_label(activation)} cannot reach them all.", fix)
    return "mean_squared_error" if chosen == "auto" else chosen


def _loss_for_any_activation(net: Builder, activation: Activation, chosen: ChosenLoss) -> LossName:
    """Rebuilt pixels may end in a sigmoid, and an imported network in anything."""
    if chosen in _NEEDS:
        return _loss_for_numbers(net, activation, chosen)
    return "mean_squared_error" if chosen == "auto" else chosen


def _loss_for_events(net: Builder, activation: Activation, chosen: ChosenLoss) -> LossName:
    if activation != "linear" or chosen not in ("auto", _OF_EVENTS):
        raise net.problem(
            f'"{net.name}" predicts the time to an event. Only a linear neuron with the loss for proportional hazards '
            "can learn from the rows that were censored.",
            {"Use those": {"activation": "auto", "loss": "auto"}},
        )
    return _OF_EVENTS


# For each kind of target: the loss to use, once any problem with the user's choices has been raised.
LOSS_RULES: dict[TargetKind, Callable[[Builder, Activation, ChosenLoss], LossName]] = {
    Classes: _loss_for_classes,
    Numbers: _loss_for_numbers,
    Reconstruction: _loss_for_any_activation,
    RawOutput: _loss_for_any_activation,
    TimeToEvent: _loss_for_events,
}
