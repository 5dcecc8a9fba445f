"""How to train."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictInt, field_validator

from neurowire.data.targets import Target
from neurowire.data.targets.target import Cut
from neurowire.engine.optimizers import OptimizerName
from neurowire.model.decisions import Decision
from neurowire.network.options import RARE, Declared

USUAL_RATES = {"adam": 0.003, "adamw": 0.003, "rmsprop": 0.001, "sgd": 0.05}
MOST_MEMBERS = 16
USUAL_DECAY = 0.01  # for AdamW, which without any is just Adam


def _rare(default: Any, description: str, **rules: Any) -> Any:
    return Field(default, description=description, json_schema_extra=RARE, **rules)


class Settings(Declared):
    epochs: int = Field(10, ge=1, le=1_000_000, description="How many times to go through the training examples.")
    learning_rate: float = Field(
        USUAL_RATES["adam"],
        ge=0,
        le=1_000_000,
        description="How far each step moves the weights. Too low is slow; too high overshoots.",
    )
    batch_size: int = Field(64, ge=1, le=1_000_000, description="How many examples each step learns from.")
    optimizer: OptimizerName = Field(
        "adam",
        title="Optimiser",
        description="The rule that turns blame into a step. Changing it sets the learning rate that usually suits it.",
    )
    seed: int = _rare(
        0, "Fixes the starting weights and all else that is random, so that a run repeats.", ge=0, le=2**31 - 1
    )
    schedule: Literal["cosine", "constant", "one_cycle"] = _rare(
        "cosine",
        "A rate that falls to 0 lets the weights settle. One cycle first warms up, which suits deep networks.",
        title="Rate over time",
    )
    momentum: float = _rare(0.9, "For SGD: how much of the last step carries into the next.", ge=0, le=0.999)
    shuffle: bool = _rare(True, "Take the examples in a new order each epoch.")
    patience: int = _rare(
        0,
        "Stop after this many epochs with no better validation loss, and keep the best weights. 0 is off.",
        ge=0,
        le=10_000,
        title="Stop early after",
    )
    weight_decay: float = _rare(0, "Pulls every weight a little towards 0, against overfitting.", ge=0, le=10)
    l1: float = _rare(
        0, "Pulls weights very close to 0, so that unneeded inputs are ignored.", ge=0, le=10, title="L1 penalty"
    )
    input_penalty: float = _rare(
        0,
        "Pulls all the weights from each input to 0 together. It fades over the run, so the inputs that matter most "
        "are learned first. Use it with stopping early.",
        ge=0,
        le=10,
        title="Input penalty",
    )
    use_ema: bool = _rare(
        False, "Use a running average of the last two epochs' weights, which is steadier.", title="Average weights"
    )
    match_totals: bool = _rare(
        False,
        "When a run ends, shift the predicted numbers so that they add up to the real total of the training rows.",
        title="Match totals",
    )
    members: int = _rare(
        1,
        "How many copies of the network learn, each from most of the rows. Their answers are averaged. Changing it "
        "starts the weights afresh.",
        ge=1,
        le=MOST_MEMBERS,
        title="Ensemble size",
    )
    global_clipnorm: float = _rare(
        0, "Scales down any gradient longer than this. 0 is off.", ge=0, le=1e6, title="Clip gradient at"
    )
    class_weight: (
        Literal["equal", "balanced"] | dict[StrictBool | StrictInt | str, Annotated[float, Field(ge=0, le=1e6)]]
    ) = _rare(
        "equal",
        "Balanced makes a rare class count as much as a common one. Its chances stay true risks.",
        title="Class weights",
    )
    shift: float = _rare(
        0, "Moves each training picture at random, by up to this share of its size.", ge=0, le=0.5, title="Random shift"
    )
    rotation: float = _rare(
        0, "Turns each training picture at random, by up to this many degrees.", ge=0, le=180, title="Random turn"
    )
    flip: Literal["none", "horizontal", "both"] = _rare(
        "none", "Mirrors half of the training pictures. Not for text or digits.", title="Random flip"
    )

    decisions: dict[str, Decision] = _rare({}, "For each yes-or-no target: its positive class, and its threshold.")

    def cut(self, target: Target) -> Cut | None:
        decision = self.decisions.get(target.name)
        if decision:
            return target.cut_at(decision.positive, decision.threshold)
        return target.cut_for_weights(self.class_weight)

    @field_validator("class_weight")
    @classmethod
    def _by_name(cls, weights: Any) -> Any:
        return {str(label): weight for label, weight in weights.items()} if isinstance(weights, dict) else weights

    def changed(self, /, **changes: Any) -> Self:
        settings = super().changed(**changes)
        if settings.optimizer == self.optimizer:
            return settings
        usual = {"learning_rate": USUAL_RATES[settings.optimizer]}
        if "adamw" in (settings.optimizer, self.optimizer):  # its decay is on another scale
            usual["weight_decay"] = USUAL_DECAY * (settings.optimizer == "adamw")
        return super().changed(**usual | changes)

    @property
    def jitters(self) -> bool:
        return bool(self.shift or self.rotation or self.flip != "none")
