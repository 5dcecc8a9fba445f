from typing import Literal

from pydantic import Field

from neurowire.data.preparation import Preparation, Target
from neurowire.data.wording import counted
from neurowire.engine.ops.activation import Activation, activate
from neurowire.engine.ops.arranging import Reshaped
from neurowire.engine.ops.losses import LossName
from neurowire.engine.ops.masking import last_step, real_steps
from neurowire.engine.values import Value
from neurowire.network.builder import Builder
from neurowire.network.initializers import Initializer
from neurowire.network.layer import TRAINABLE, Layer
from neurowire.network.layers.dense import STARTING_WEIGHTS
from neurowire.network.options import RARE, choice_label

_PAIRED: dict[Activation, LossName] = {
    "softmax": "categorical_crossentropy",
    "sigmoid": "binary_crossentropy",
    "step": "perceptron",
}
_NEEDS = {loss: activation for activation, loss in _PAIRED.items()}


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

    def chosen_activation(self, target: Target) -> Activation:
        if self.activation != "auto":
            return self.activation
        if target.scaling or self.loss == "auto" or self.loss not in _NEEDS:
            return "linear" if target.scaling else "sigmoid" if len(target.classes) == 2 else "softmax"
        return _NEEDS[self.loss]

    def neuron_count(self, preparation: Preparation) -> int:
        if not (target := preparation.find_target(self.target)):
            return 0
        if len(target.classes) == 2 and self.chosen_activation(target) != "softmax":
            return 1  # how strongly it says yes
        return len(target.scaling.scale) if target.scaling else len(target.classes)

    def summary(self, net: Builder) -> str:
        if not (target := net.preparation.find_target(self.target)):
            return "No target"
        if target.role != "answer":
            return (
                "Rebuilds the input"
                if target.role == "input"
                else f"{counted(self.neuron_count(net.preparation), 'number')}, no target"
            )
        what = counted(len(target.scaling.scale), "number") if target.scaling else counted(len(target.classes), "class")
        return f"{what}, {choice_label(self.chosen_activation(target))}"

    def build(self, net: Builder) -> Value:
        if not (target := net.preparation.find_target(self.target)):
            raise net.problem(
                f'"{net.name}" predicts "{self.target}", which the data does not have.',
                {f'Predict "{other.name}"': {"target": other.name} for other in net.preparation.targets[:3]},
            )
        activation = self.chosen_activation(target)
        loss = _PAIRED.get(activation, "mean_squared_error") if self.loss == "auto" else self.loss
        if target.role != "answer" and (self.loss == "auto" or loss not in _NEEDS):
            loss = "mean_squared_error" if self.loss == "auto" else loss
        elif target.scaling and (loss in _NEEDS or activation != "linear"):
            trouble = f'"{net.name}" predicts a number, which can be of any size and either side of its average.'
            fix = {"Use linear and squared error": {"activation": "auto", "loss": "auto"}}
            if self.loss in _NEEDS or activation in ("softmax", "step"):
                raise net.problem(f"{trouble} This activation or loss is for classes.", fix)
            net.warn(f"{trouble} {choice_label(activation)} cannot reach them all.", fix)
            loss = "mean_squared_error" if loss in _NEEDS else loss
        elif (needed := _NEEDS.get(loss, activation)) != activation:
            raise net.problem(
                f'{choice_label(loss)} needs a {needed}, but "{net.name}" has {choice_label(activation)}.',
                {f"Use a {needed}": {"activation": needed}, "Use the loss that suits": {"loss": "auto"}},
            )
        elif activation == "step" and loss != "perceptron":
            fixes = {"Use the perceptron rule": {"loss": "auto"}, "Use a sigmoid": {"activation": "sigmoid"}}
            net.warn("A step has no slope, so with this loss nothing can learn.", fixes)
        neurons = self.neuron_count(net.preparation)
        if self.pass_through:
            return net.answer(activate(self._as_it_is(net, neurons), activation), target, loss)
        last_steps = [last_step(x, length) for x, length in zip(net.inputs, net.lengths, strict=True)]
        return net.answer(net.neurons(last_steps, neurons, activation, self.kernel_initializer), target, loss)

    def _as_it_is(self, net: Builder, size: int) -> Value:
        x = net.joined()
        x = real_steps(x, net.length) if x.size == size else last_step(x, net.length)
        if x.size != size:
            words = f'"{net.name}" has no weights, so it needs {counted(size, "number")}, and gets {x.size:,}.'
            raise net.problem(words, {"Give it weights": {"pass_through": False}})
        return Reshaped(x, (size,))
