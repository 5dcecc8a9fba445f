"""How Show me does each of the deeds that a step can ask for."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QSlider

from neurowire.errors import DataError
from neurowire.gui import hand_edits
from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.lesson import hands
from neurowire.gui.lesson.watching import Script, caught_up
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.tabs.picture_tab import PictureTab
from neurowire.gui.tabs.sliders_tab import SlidersTab
from neurowire.gui.workspace import Workspace
from neurowire.gui.writing.tab import WritingTab

_SEVEN = [QPointF(250, 50), QPointF(315, 50), QPointF(272, 160)]  # on the pad's sheet
_PATIENCE = 600  # turns of waiting for a deed to be noticed
_WILD_RATES = 10, 1000, 100_000


def _nudge(work: Workspace) -> None:
    if work.figure.content:
        work.figure.content.nudge(1)


def _spike(work: Workspace) -> None:
    before = work.document.deeds["spike"]
    while work.figure.content and work.document.deeds["spike"] == before:
        _nudge(work)


def _push(slider: QSlider) -> None:
    is_high = slider.value() > (slider.minimum() + slider.maximum()) / 2
    slider.setValue(slider.value() + (-2 if is_high else 2) * slider.pageStep())


def _slide(work: Workspace) -> None:
    tab = work.open_tab("Try it")
    data = work.document.data
    if slider := tab.findChild(QSlider):
        _push(slider)
    elif isinstance(tab, SlidersTab) and data:
        tab.editor.edited.emit(data.x[data.split.training[-1]])


def _a_training_example(work: Workspace) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The one in view, if it may be learned from, and its answers."""
    data = work.document.data
    row = work.document.focus.row
    if not data:
        raise DataError("The project does not have its data.")
    if row is None or not data.may_learn_from(row):
        row = int(data.split.training[0])
    return data.x[row], {name: values[row] for name, values in data.targets.items()}


def _teach(work: Workspace) -> None:
    hand_edits.teach(work.document, work, *_a_training_example(work))


def _add_point(work: Workspace) -> None:
    document = work.document
    example, answers = _a_training_example(work)
    assert document.data
    document.change_data("Add a point", document.data.with_example(0.9 * example, answers))
    document.deeds["add point"] += 1


def _draw(work: Workspace) -> None:
    if isinstance(tab := work.open_tab("Try it"), PictureTab):
        tab.pad.write(_SEVEN)


def _write(work: Workspace) -> None:
    if isinstance(tab := work.open_tab("Try it"), WritingTab):
        tab.one.click()


def _cool(work: Workspace) -> None:
    if isinstance(tab := work.open_tab("Try it"), WritingTab):
        tab.temperature.setValue(0)


def _pick_cell(work: Workspace) -> None:
    """That of the commonest mistake."""
    matrix = hands.open_view(work, "Confusions").matrix
    if matrix.counts.size:
        mistakes = matrix.counts * (1 - np.eye(len(matrix.counts)))
        matrix.picked.emit(*divmod(int(mistakes.argmax()), len(mistakes)))


def _cross_validate(work: Workspace) -> None:
    hands.open_view(work, "Cross-validation")
    work.cross_validate()


_AT_ONCE: dict[str, Callable[[Workspace], object]] = {
    "nudge": _nudge,
    "spike": _spike,
    "slide": _slide,
    "teach": _teach,
    "add point": _add_point,
    "draw": _draw,
    "write": _write,
    "cool": _cool,
    "next example": lambda work: work.document.next_example(1),
    "pick cell": _pick_cell,
    "test": Workspace.score_test_rows,
    "threshold": lambda work: _push(hands.open_view(work, "Yes or no").slider),
    "cross-validate": _cross_validate,
    "look at heat": lambda work: hands.open_view(work, "Where it looks"),
    "rewind": lambda work: work.rewinder.step(-len(work.document.status.frames) // 2),
}
_NOTICED_LATER = ("draw", "write", "look at heat")


def _blow_up(window: ProjectWindow) -> Script:
    """At the present learning rate if that is enough."""
    document = window.work.document
    for rate in (document.settings.learning_rate, *_WILD_RATES):
        if document.status.error:
            return
        document.change_settings(learning_rate=rate)
        window.work.train_or_pause()
        yield from caught_up(window)
        for _ in range(_PATIENCE // 10):
            if document.status.running:
                yield
        document.engine.pause()
        yield from caught_up(window)


def _check_data(window: ProjectWindow, pause: Callable[[], Script]) -> Script:
    window.commands["columns"].trigger()
    for _ in range(4):
        yield from pause()
    for dialog in window.findChildren(ReviewDialog):
        if dialog.isVisible():
            dialog.reject()


def do(window: ProjectWindow, deed: str, pause: Callable[[], Script] | None) -> Script:
    """`pause` gives the student time to look. There is none when a step is skipped."""
    yield from caught_up(window)
    done = window.work.document.deeds
    before = done[deed]
    if deed == "blow up":
        yield from _blow_up(window)
    elif deed == "check data" and pause:
        yield from _check_data(window, pause)
    elif deed in _AT_ONCE:
        _AT_ONCE[deed](window.work)
    for _ in range(_PATIENCE if deed in _NOTICED_LATER and pause else 0):
        if done[deed] == before:
            yield
