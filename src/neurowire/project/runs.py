"""The training runs that a project keeps."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurowire.errors import SettingError
from neurowire.model.ranges import Ranges
from neurowire.model.settings import Settings
from neurowire.network.graph import LONGEST_NAME
from neurowire.project.project_data import ProjectData
from neurowire.sweeps.plans import Sweep
from neurowire.training.checkpoints import BUDGET, Checkpoint, KeptRun, Label
from neurowire.training.differences import differences
from neurowire.training.learner import Learner
from neurowire.training.progress import Progress
from neurowire.training.ranges.fitting import ranged_targets

MOST_RUNS = 200  # past this or the BUDGET, the oldest give way
Ref = KeptRun | int | str  # a run, its id or its name
_WITHOUT_DATA = "There is no 90% range, because none was saved for these weights, and measuring one needs the data."


@dataclass(frozen=True)
class _HandEdit:
    """A run that was made by changing another's weights by hand."""

    run: int
    original: int | None
    progress: Progress
    looks: int  # how often the test rows had been scored by then


class Runs:
    """`all` is replaced and never changed, so any thread may read it."""

    def __init__(
        self,
        learner: Learner,
        rows: ProjectData,
        count_looks: Callable[[], int],
        kept: Sequence[KeptRun],
        current: int | None,
        last_sweep: Sweep | None,
    ) -> None:
        """`count_looks` says how often the test rows have been scored."""
        self._learner = learner
        self._rows = rows
        self._count_looks = count_looks
        self.all = tuple(kept)
        self.current = current  # the id of the run that the weights came from
        self.last_sweep = last_sweep  # whose best trial is one of the runs
        self._hand_edit: _HandEdit | None = None

    def __iter__(self) -> Iterator[KeptRun]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, run: Ref) -> KeptRun:
        wanted = run.label.id if isinstance(run, KeptRun) else run
        if found := [one for one in self.all if wanted in (one.label.id, one.name, str(one.label.id))]:
            return found[-1]
        names = ", ".join(one.name for one in self.all) or "none"
        raise SettingError(f"There is no run {wanted!r}. There are: {names}.")

    def with_id(self, run_id: int | None) -> KeptRun | None:
        return next((one for one in self.all if one.label.id == run_id), None)

    def keep(self, even_if_only_edited: bool = False) -> None:
        """Bring the current run up to date with the project, or add a new one."""
        self._learner.settle()
        model = self._learner.state.model
        done = self._learner.state.progress
        if not model.has_learned:
            is_new = not any(one.checkpoint.network.computes_like(model.network) for one in self.all)
            if even_if_only_edited and is_new and model.network.nodes:
                self.add(self._present(), None, None, "Untrained")
            return
        last = self.with_id(self.current)
        alike = last if last and last.checkpoint.network.computes_like(model.network) else None
        has_trained_since = done.steps > done.began and not (last and last.checkpoint.progress == done)
        if has_trained_since and not model.lowered.blocker:
            carries_on = alike if alike and _goes_on(alike, model.settings, done) else None
            score, loss = self._learner.trainer.validator.result_of_the_run() if self._rows.get() else (None, None)
            self.fit_ranges()
            self.current = self.add(self._present(), score, loss, replacing=carries_on).label.id
        elif even_if_only_edited and not (alike and _same_weights(alike.checkpoint, self._present())):
            name = _edited_name(last) if last else "Before training"
            self.current = self.add(self._present(), None, None, name).label.id
        elif alike:
            settings = alike.checkpoint.settings.changed(decisions=model.settings.decisions)
            checkpoint = replace(alike.checkpoint, network=model.network, settings=settings)
            has_new_ranges = model.ranges and model.ranges.exist and model.ranges is not checkpoint.ranges
            if has_new_ranges and _same_weights(checkpoint, self._present()):
                checkpoint = replace(checkpoint, ranges=model.ranges)
            self._put(replace(alike, checkpoint=checkpoint))
            self._score_the_hand_edit()

    def fit_ranges(self) -> Ranges:
        """Give the model the ranges of its present weights. Without the data, only a run with those can have them."""
        model = self._learner.state.model
        if model.ranges is None and not (model.lowered.blocker or ranged_targets(model)):
            model.ranges = Ranges()
        if model.ranges or model.lowered.blocker:
            return model.ranges or Ranges()
        if self._rows.get():
            return self._learner.fit_ranges()
        present = self._present()
        learned = (run.checkpoint for run in self.all if run.checkpoint.has_learned)
        same = (one.ranges_for(model) for one in learned if _is_the_same_model(one, present))
        model.ranges = next(filter(None, same), Ranges(why_none=_WITHOUT_DATA))
        return model.ranges

    def _present(self) -> Checkpoint:
        return Checkpoint.of(self._learner.state)

    @property
    def is_edited_by_hand(self) -> bool:
        """Whether the weights were last changed by hand, and not by training."""
        edit = self._hand_edit
        return edit is not None and edit.run == self.current and edit.progress == self._learner.state.progress

    @property
    def takes_changes_by_hand(self) -> bool:
        """Whether another change by hand goes into the current run. One that is tested or pinned stays as it is."""
        if not (self.is_edited_by_hand and self._hand_edit):
            return False
        is_tested = self._count_looks() > self._hand_edit.looks
        return not is_tested and not self[self._hand_edit.run].label.pinned

    @contextlib.contextmanager
    def changing_by_hand(self) -> Iterator[None]:
        """Around a change to the weights that is not training. The old weights stay a run, and the new become one."""
        going_on = self._hand_edit if self.takes_changes_by_hand else None
        if not going_on:
            self.keep(even_if_only_edited=self._learner.state.model.has_learned)
        yield
        checkpoint = self._present()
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
        self._hand_edit = _HandEdit(run.label.id, original, checkpoint.progress, self._count_looks())

    def _score_the_hand_edit(self) -> None:
        """This is left until the run is next kept, so that a string of changes is not scored after each one."""
        run = self.with_id(self.current)
        if not (run and run.score is None and self.is_edited_by_hand):
            return
        can_score = self._rows.get() and not self._learner.state.model.lowered.blocker
        if not (can_score and _same_weights(run.checkpoint, self._present())):
            return
        trainer = self._learner.trainer
        if not trainer.validator.check:
            trainer.check_now()
        if check := trainer.validator.check:
            score, loss = trainer.validator.result_at(check.point)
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
        label = replacing.label if replacing else Label(id=number, name=f"Run {number}")
        run = KeptRun(label, checkpoint.copied(self._learner.state.model.origins))
        run = run.relabelled(score=score, loss=loss, name=name or run.name)
        self._put(run)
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
                lighter = replace(run, checkpoint=replace(run.checkpoint, frames=()))
                self._put(lighter)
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
        self._revive(chosen.checkpoint)
        self.current = chosen.label.id
        self._hand_edit = None

    def go_back_to(self, checkpoint: Checkpoint) -> None:
        """To a moment that is not one of the runs."""
        self.keep()
        self._revive(checkpoint)
        self.current = next((one.label.id for one in self.all if _is_the_same_model(one.checkpoint, checkpoint)), None)
        self._hand_edit = None

    def _revive(self, checkpoint: Checkpoint) -> None:
        model = self._learner.state.model
        next_id = max(checkpoint.network.next_id, model.network.next_id)  # so that no block's id is used twice
        checkpoint = replace(checkpoint, network=checkpoint.network.changed(next_id=next_id))
        state = checkpoint.revived(model.preparation, model.origins)
        if data := self._rows.get():
            state.fit_to_rows(len(data.split.training))
        self._learner.use_state(state)

    def rename(self, run: Ref, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise SettingError(f"A run's name needs 1 to {LONGEST_NAME} characters.")
        self._put(self[run].relabelled(name=name))

    def pin(self, run: Ref, pinned: bool = True) -> None:
        """A pinned run is never dropped to make room."""
        self._put(self[run].relabelled(pinned=pinned))

    def delete(self, run: Ref) -> None:
        gone = self[run].label.id
        if gone == self.current:
            raise SettingError(
                "That is the run that the project has now. Restore another, or start over, to delete it."
            )
        self.all = tuple(one for one in self.all if one.label.id != gone)
        if self._hand_edit and self._hand_edit.run == gone:
            self._hand_edit = None
        sweep = self.last_sweep
        if sweep and sweep.best_run and sweep.best_run[1] == gone:  # its id may be used again
            self.last_sweep = sweep.model_copy(update={"best_run": None})

    def differences(self, before: Ref, after: Ref) -> list[str]:
        return between(self[before], self[after])


def between(before: KeptRun, after: KeptRun) -> list[str]:
    a = before.checkpoint
    b = after.checkpoint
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
