"""What the data check says about starting from a pretrained model."""

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, refusal, setting
from neurowire.data.published.models import DINOV2, MODELS, RESNET

FEW_PHOTOGRAPHS = 5_000
_PATCH = 14  # the side of the squares that DINOv2 cuts a picture into
_FROM_NOTHING = {"Start from nothing": setting(pretrained=False, size=None)}


def with_a_word_on_pretraining(findings: list[Finding], x: Array, choices: Choices) -> list[Finding]:
    if choices.pretrained:
        return [*findings, _of_the_chosen_model(choices)]
    are_in_colour = x.dtype == "uint8" and x.shape[3:] == (3,)
    if not (are_in_colour and len(x) <= FEW_PHOTOGRAPHS and choices.normal is None):
        return findings
    words = (
        "With so few pictures, a network that has already learned from photographs often does better, if yours are "
        "at all like those. Try both ways, and compare."
    )
    fixes = {"Start from a pretrained network": setting(pretrained=True, size=None)}
    return [Finding("pretrained", None, words, fixes, "--pretrained"), *findings]


def _of_the_chosen_model(choices: Choices) -> Finding:
    model = MODELS[choices.pretrained_model]
    if model is DINOV2:
        other = RESNET
        contrast = "is several times quicker, but usually makes more mistakes"
    else:
        other = DINOV2
        contrast = "is several times slower, but usually makes fewer mistakes"
    start = f"It starts from {model.title} ({model.size_text}), which has learned from photographs."
    words = f"{start} {other.title} {contrast}."
    switch = {f"Use {other.title}": setting(pretrained_model=other.name, size=None)}
    return Finding(
        "pretrained", None, words, switch | _FROM_NOTHING, f"--pretrained-model {other.name}", is_handled=True
    )


def refusal_of_pretraining(x: Array, choices: Choices) -> Finding | None:
    if not choices.pretrained:
        return None
    if choices.normal is not None:
        return refusal("A pretrained network cannot rebuild pictures.", fixes=_FROM_NOTHING)
    if choices.pretrained_model == DINOV2.name and min(x.shape[1:3]) < _PATCH:
        words = f"{DINOV2.title} needs pictures of at least {_PATCH} × {_PATCH} pixels. Choose a larger --size."
        return refusal(words, fixes={"Use its usual size": setting(size=None)})
    return None
