"""Changing weights by hand: setting one, locking some, and learning from a single case. Each is one undo step."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.document import Document
from neurowire.gui.undo import UndoStep
from neurowire.live.session import LiveSession
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.parameters import Owner

_NEW_RUN = (
    "{} changes this trained model, and can change its answer for every other case too. Any scores or predictions that "
    "you already have would not hold for the changed model.\n\n"
    "The changed model will be a new run. This one stays in the Runs tab, where you can restore it."
)


def must_ask(document: Document) -> bool:
    return not document.is_for_practice and bool(document.engine.ask(LiveSession.must_ask_before_a_change))


def _may_change_weights(document: Document, asker: QWidget, deed: str) -> bool:
    """A trained model of the user's own is changed by hand only if they agree."""
    if not must_ask(document):
        return True
    if not choose(asker, _NEW_RUN.format(deed), ["Start a new run"]):
        return False
    document.engine.pause()
    return True


def weight_now(document: Document, owner: Owner, place: int) -> list[float] | None:
    """In each member, so that it can be brought back."""
    values: list[float] | None = document.engine.ask(lambda live: live.weight_in_each_member(owner, place))
    return values


def preview_weight(document: Document, owner: Owner, place: int, value: float | list[float]) -> None:
    """Set a weight without making an undo step, as during a drag."""
    document.engine.tell(lambda live: live.set_weight(owner, place, value))


def is_refused_in_the_past(document: Document) -> bool:
    """If the view is rewound, it says so."""
    if document.status.rewound:
        document.complained.emit("The past cannot be changed. Go back to now, or train from here.")
    return bool(document.status.rewound)


def set_weight(
    document: Document, asker: QWidget, owner: Owner, place: int, value: float, before: list[float] | None = None
) -> bool:
    """Gives whether it was set. `before` is what undoing it brings back, if a preview has changed that."""
    if is_refused_in_the_past(document):
        return False
    if not _may_change_weights(document, asker, "Setting a weight"):
        return False
    if before is None:
        before = weight_now(document, owner, place)
    if before is None:
        return False
    document.push("Set a weight", functools.partial(preview_weight, document, owner, place), before, [value])
    return True


class WeightDrag:
    """One weight, from the press of the button to its release. The whole drag is one undo step."""

    def __init__(self, document: Document, owner: Owner, place: int) -> None:
        self._document = document
        self._owner = owner
        self._place = place
        self._before = weight_now(document, owner, place)
        # The past cannot be changed, and a model of the user's own is not changed until they agree.
        self._previews = not document.status.rewound and not must_ask(document)
        self.value: float | None = None  # once it has moved

    def move_by(self, change: float) -> None:
        """From where it was at the press, in the member that is shown."""
        if not self._before:
            return
        member = min(self._document.focus.member, len(self._before) - 1)
        self.value = round(self._before[member] + change, 2)
        if self._previews:
            preview_weight(self._document, self._owner, self._place, self.value)

    def finish(self, asker: QWidget) -> None:
        if self.value is not None:
            set_weight(self._document, asker, self._owner, self._place, self.value, self._before)

    def abandon(self) -> None:
        if self.value is not None and self._previews and self._before:
            preview_weight(self._document, self._owner, self._place, self._before)


def lock(document: Document, owners: Iterable[Owner], locked: bool) -> None:
    def change(network: Network) -> Network:
        for node, wire in owners:
            source = network.wire_by_id[wire].source if isinstance(wire, int) else None
            network = edits.lock(network, source, node, locked)
        return network

    document.edit("Lock" if locked else "Unlock", change)


def teach(document: Document, asker: QWidget, example: Array, answers: Mapping[str, Any], keep: bool = False) -> None:
    """Learn from one case and, to `keep` it, add it to the examples."""
    if not _may_change_weights(document, asker, "Learning from this one case"):
        return
    take_back: list[Callable[[], None]] = []  # only the engine's thread touches it

    def learn() -> None:
        document.engine.tell(lambda live: take_back.append(live.teach(example, answers)))

    def unlearn() -> None:
        document.engine.tell(lambda _: take_back.pop()())

    document.undo_stack.beginMacro("Teach")
    document.undo_stack.push(UndoStep("", learn, unlearn))
    if keep and document.data and document.data.takes_examples:
        document.change_data("", document.data.with_example(example, answers))
    document.undo_stack.endMacro()
    document.deeds["teach"] += 1
