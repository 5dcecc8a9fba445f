"""The training runs that a project keeps."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from neurowire.errors import SettingError
from neurowire.model.settings import Settings
from neurowire.network.graph import LONGEST_NAME
from neurowire.training.checkpoints import Checkpoint, KeptRun, Label, present_result, validation_result
from neurowire.training.differences import differences
from neurowire.training.progress import Progress

if TYPE_CHECKING:
    from neurowire.project.project import Project

BUDGET = 128 * 2**20  # bytes
MOST_RUNS = 200  # past either, the oldest give way
Ref = KeptRun | int | str  # a run, its id or its name


@dataclass(frozen=True)
class _HandEdit:
    """A run that was made by changing another's weights by hand."""

    run: int
    original: int | None
    progress: Progress
    looks: int  # how often the test rows had been scored by then


class Runs:
    """`all` is replaced and never changed, so any thread may read it."""

    def __init__(self, project: "Project", kept: Sequence[KeptRun], current: int | None) -> None:
        self._project = project
        self.all = tuple(kept)
        self.current = current  # the id of the run that the weights came from
        self._hand_edit: _HandEdit | None = None

    def __iter__(self) -> Iterator[KeptRun]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, run: Ref) -> KeptRun:
        wanted = run.label.id if isinstance(run, KeptRun) else run
        if found := [one for one in self.all if wanted in (one.label.id, one.name, str(one.label.id))]:
            return found[-1]
        raise SettingError(
            f"There is no run {wanted!r}. There are: {', '.join(one.name for one in self.all) or 'none'}."
        )

    def keep(self, even_if_only_edited: bool = False) -> None:
        """Bring the current run up to date with the project, or add a new one."""
        project = self._project
        project.settle()
        model = project.model
        done = project.progress
        last = self._current_run
        is_alike = bool(last and last.checkpoint.network.computes_like(model.network))
        if not model.has_learned:
            is_new = not any(one.checkpoint.network.computes_like(model.network) for one in self.all)
            if even_if_only_edited and is_new and model.network.nodes:
                self.add(project.checkpoint(), None, None, "Untrained")
            return
        if done.steps > done.began and not (last and last.checkpoint.progress == done) and not model.lowered.blocker:
            carries_on = last if last and is_alike and _goes_on(last, project.settings, done) else None
            score, loss = validation_result(project.trainer) if project.data else (None, None)
            self.current = self.add(project.checkpoint(), score, loss, replacing=carries_on).label.id
        elif even_if_only_edited and not (last and is_alike and _same_weights(last.checkpoint, project.checkpoint())):
            name = _edited_name(last) if last else "Before training"
            self.current = self.add(project.checkpoint(), None, None, name).label.id
        elif last and is_alike:
            settings = last.checkpoint.settings.changed(decisions=model.settings.decisions)
            self._put(replace(last, checkpoint=replace(last.checkpoint, network=model.network, settings=settings)))
            self._score_the_hand_edit()

    @property
    def _current_run(self) -> KeptRun | None:
        return next((one for one in self.all if one.label.id == self.current), None)

    @property
    def is_edited_by_hand(self) -> bool:
        """Whether the weights were last changed by hand, and not by training."""
        edit = self._hand_edit
        return edit is not None and edit.run == self.current and edit.progress == self._project.progress

    @property
    def takes_changes_by_hand(self) -> bool:
        """Whether another change by hand goes into the current run. One that is tested or pinned stays as it is."""
        if not (self.is_edited_by_hand and self._hand_edit):
            return False
        is_tested = len(self._project.evaluator.looks) > self._hand_edit.looks
        return not is_tested and not self[self._hand_edit.run].label.pinned

    @contextlib.contextmanager
    def changing_by_hand(self) -> Iterator[None]:
        """Around a change to the weights that is not training. The old weights stay a run, and the new become one."""
        project = self._project
        going_on = self._hand_edit if self.takes_changes_by_hand else None
        if not going_on:
            self.keep(even_if_only_edited=project.model.has_learned)
        yield
        checkpoint = project.checkpoint()
        if same := next((one for one in self.all if _is_the_same_model(one.checkpoint, checkpoint)), None):
            self.current = same.label.id  # as after an undo
            if going_on and going_on.run != self.current:
                self.delete(going_on.run)
            return
        original = going_on.original if going_on else self.current
        if going_on:
            run = self.add(checkpoint, None, None, replacing=self[going_on.run], sparing=original)
        else:
            name = "Set by hand" if original is None else _edited_name(self[original])
            run = self.add(checkpoint, None, None, name, sparing=original)
        self.current = run.label.id
        self._hand_edit = _HandEdit(run.label.id, original, project.progress, len(project.evaluator.looks))

    def _score_the_hand_edit(self) -> None:
        """This is left until the run is next kept, so that a string of changes is not scored after each one."""
        project = self._project
        run = self._current_run
        is_due = run and run.score is None and self.is_edited_by_hand
        can_score = is_due and project.data and not project.model.lowered.blocker
        if run and can_score and _same_weights(run.checkpoint, project.checkpoint()):
            score, loss = present_result(project.trainer)
            self._put(run.relabelled(score=score, loss=loss))

    def add(
        self,
        checkpoint: Checkpoint,
        score: float | None,
        loss: float | None,
        name: str = "",
        replacing: KeptRun | None = None,
        sparing: int | None = None,
    ) -> KeptRun:
        """`sparing` is the id of a run that must not give way to it."""
        number = max((one.label.id for one in self.all), default=0) + 1
        run = KeptRun(
            replacing.label if replacing else Label(id=number, name=f"Run {number}"),
            checkpoint.copied(self._project.model.origins),
        )
        self._put(run := run.relabelled(score=score, loss=loss, name=name or run.name))
        self._make_room({run.label.id, self.current, sparing})
        return run

    def _put(self, run: KeptRun) -> None:
        self.all = tuple(({one.label.id: one for one in self.all} | {run.label.id: run}).values())

    def _make_room(self, needed: Collection[int | None]) -> None:
        """The oldest lose their rewinding first, and then go. The best goes last, and a pinned or current one never."""
        best = max(self.all, key=lambda one: -np.inf if one.score is None else one.score)
        spare = sorted(
            (one for one in self.all if not one.label.pinned and one.label.id not in needed),
            key=lambda one: one is best,
        )
        excess = sum(one.checkpoint.size for one in self.all) - BUDGET
        for place, run in enumerate(spare):
            if excess > 0 and run.checkpoint.frames:
                self._put(lighter := replace(run, checkpoint=replace(run.checkpoint, frames=())))
                spare[place] = lighter
                excess = excess - run.checkpoint.size + lighter.checkpoint.size
        for run in spare:
            if excess > 0 or len(self.all) > MOST_RUNS:
                self.delete(run)
                excess -= run.checkpoint.size

    def restore(self, run: Ref) -> None:
        """Go back to its network, settings and weights. What the project has now is kept as a run first."""
        self.keep()
        chosen = self[run]
        self.keep(even_if_only_edited=True)
        self._put(chosen)
        self._project.become(chosen.checkpoint)
        self.current = chosen.label.id
        self._hand_edit = None

    def rename(self, run: Ref, name: str) -> None:
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise SettingError(f"A run's name needs 1 to {LONGEST_NAME} characters.")
        self._put(self[run].relabelled(name=name))

    def pin(self, run: Ref, pinned: bool = True) -> None:
        """A pinned run is never dropped to make room."""
        self._put(self[run].relabelled(pinned=pinned))

    def delete(self, run: Ref) -> None:
        if (gone := self[run].label.id) == self.current:
            raise SettingError(
                "That is the run that the project has now. Restore another, or start over, to delete it."
            )
        self.all = tuple(one for one in self.all if one.label.id != gone)
        if self._hand_edit and self._hand_edit.run == gone:
            self._hand_edit = None
        if (sweep := self._project.last_sweep) and sweep.best_run and sweep.best_run[1] == gone:  # its id may be reused
            self._project.last_sweep = sweep.model_copy(update={"best_run": None})

    def differences(self, before: Ref, after: Ref) -> list[str]:
        return between(self[before], self[after])


def between(before: KeptRun, after: KeptRun) -> list[str]:
    a, b = before.checkpoint, after.checkpoint
    said = differences(a.network, a.settings, b.network, b.settings)
    if said:
        return said
    if a.progress.steps != b.progress.steps:
        return [f"Steps trained: {a.progress.steps:,} → {b.progress.steps:,}"]
    return [] if _same_weights(a, b) else ["The weights differ"]


def _edited_name(original: KeptRun) -> str:
    return f"{original.name[:80]}, edited"


def _goes_on(run: KeptRun, settings: Settings, done: Progress) -> bool:
    """Whether training has only gone further. If not, the run stays as it is, and another is added."""
    is_same = run.checkpoint.settings.changed(epochs=settings.epochs, decisions=settings.decisions) == settings
    return is_same and run.checkpoint.progress.began == done.began and not run.label.pinned


def _is_the_same_model(a: Checkpoint, b: Checkpoint) -> bool:
    return a.progress == b.progress and a.network.computes_like(b.network) and _same_weights(a, b)


def _same_weights(a: Checkpoint, b: Checkpoint) -> bool:
    return a.weights.keys() == b.weights.keys() and all(
        np.array_equal(entry[0], b.weights[key][0]) for key, entry in a.weights.items()
    )
