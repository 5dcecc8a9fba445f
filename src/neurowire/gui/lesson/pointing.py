"""What a student would use to make each move, for Show me to point at."""

from neurowire.lessons import moves
from neurowire.lessons.moves import Move
from neurowire.lessons.screen import Pointer
from neurowire.network.graph import Network

_POINTER_KINDS = {
    "wire": "wire",
    "weight": "weight",
    "locked": "wire",
    "bias": "bias",
    "silenced": "block",
    "remove": "block",
    "setting": "field",
    "set": "button",
    "press": "button",
    "input": "button",
}
_VALUE_POINTER_KINDS = {
    "selected": "block",
    "opened": "block",
    "page": "block",
    "insert": "wire",
    "tab": "tab",
    "view": "view",
    "stage": "stage",
}
_DEED_POINTERS = {
    "nudge": "panel figure",
    "spike": "panel figure",
    "slide": "tab Try it",
    "draw": "tab Try it",
    "next example": "button Next example",
    "pick cell": "view Confusions",
    "test": "button Score the test rows",
    "blow up": "control train",
    "check data": "button Data check",
    "threshold": "view Yes or no",
    "cross-validate": "view Cross-validation",
    "look at heat": "view Where it looks",
}


def pointer_for(move: Move) -> Pointer | None:
    """At what a student would use to make it."""
    if move.verb in _POINTER_KINDS:
        return Pointer(kind=_POINTER_KINDS[move.verb], about=move.about)
    if move.verb in _VALUE_POINTER_KINDS and move.value:
        return Pointer(kind=_VALUE_POINTER_KINDS[move.verb], about=move.value)
    if move.verb == "did" and move.about in _DEED_POINTERS:
        return Pointer.model_validate(_DEED_POINTERS[move.about])
    if move.verb == "option":
        return Pointer(kind="field", about=move.about.rpartition(".")[2])
    if move.verb == "add":
        return Pointer(kind="palette", about=move.value["type"])
    control = {"train": "train", "untrained": "restart", "command": move.value}.get(move.verb)
    return Pointer(kind="control", about=control) if control in ("train", "step", "restart") else None


def is_made_already(move: Move, network: Network) -> bool:
    """A weight's wire is made first, in case it is missing."""
    return move.verb == "wire" and moves.has_wire(network, move.about) == move.value
