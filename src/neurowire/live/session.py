"""Training while someone watches: the pace, and what they can do meanwhile.

One thread drives a LiveSession. Any thread may read its `status` and `snapshot`, which are replaced and never changed.
"""

import contextlib
import functools
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.errors import NeurowireError
from neurowire.evaluation.assessment import Assessment
from neurowire.explain.stuck import BetterStart
from neurowire.live.rewinding import Past
from neurowire.live.snapshot_taker import SnapshotTaker
from neurowire.live.snapshots import Focus, Snapshot
from neurowire.live.stuck_watch import StuckWatch
from neurowire.model.model import Model
from neurowire.model.named_weights import set_weights
from neurowire.model.settings import Settings
from neurowire.network.graph import IMPORTED, Network
from neurowire.network.parameters import Owner
from neurowire.network.regrouping import Regrouping
from neurowire.project.project import Project
from neurowire.sweeps.plans import Sweep
from neurowire.training.checkpoints import KeptRun
from neurowire.training.curves import Curves
from neurowire.training.dry_run import learn_one_case
from neurowire.training.frames import Frame, Frames
from neurowire.training.progress import Progress
from neurowire.training.rate_finder import finding_a_rate

SNAPSHOT_INTERVAL = 0.2  # seconds
FOLLOWED_PACE = 16  # examples a second, up to which the canvas shows the examples being trained on


@dataclass(frozen=True, eq=False)
class FoundRate:
    rate: float


@dataclass(frozen=True, eq=False)
class Status:
    running: bool
    progress: Progress
    epoch_rows: int
    curves: Curves
    share_done: float
    seconds_left: float | None
    batch_place: tuple[int, int] | None  # when following examples: this one's number in its batch, and the batch's size
    revision: int  # goes up whenever the weights change other than by an edit
    seconds_trained: float  # since the last save
    examples_trained: int  # since it was opened, whatever was started over
    unsaved_weights: bool  # whether any have been learned or set since the last save
    finding_rate: bool
    share_frozen: float | None
    found_rate: FoundRate | None
    error: NeurowireError | None
    runs: tuple[KeptRun, ...]
    current_run: int | None
    sweep: Sweep | None
    frames: Frames
    rewound: Frame | None  # the moment that the snapshot shows, if it is not now
    edited_by_hand: bool  # whether the current run was made by changing another's weights
    better_start: BetterStart | None  # if it is stuck


@dataclass(frozen=True)
class TestResult:
    assessment: Assessment
    revision: int
    generation: int
    settings: Settings  # when it was scored

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        return self.assessment.with_settings(self.settings).summary()

    def summary_with(self, settings: Settings) -> dict[str, Any]:
        """With thresholds that may have been changed since."""
        if settings == self.settings:
            return self.summary
        return self.assessment.with_settings(settings).summary()


@dataclass(frozen=True, eq=False)
class _Rewound:
    present: object  # the model, data and revision that it was rewound from
    past: Past
    frame: Frame


def is_the_users_own(project: Project) -> bool:
    """Whether its data or its network came from the user, and not from one of the examples."""
    if any(node.origin.startswith(IMPORTED) for node in project.network.nodes):
        return True
    if project.source:
        reference = project.source.reference
        return not (reference.is_shipped or reference.about)  # only an example says what its data is about
    return not (project.wanted_example or (project.data and project.data.bundled))


class LiveSession:
    def __init__(self, project: Project, unsaved: bool = False) -> None:
        self.project = project
        self._snapshot_taker = SnapshotTaker(project)
        self._stuck_watch = StuckWatch(project)
        self._focus = Focus()
        self._pace = math.inf
        self._running = False
        self._generation = 0
        self._revision = 0
        self._error: NeurowireError | None = None
        self._seconds_trained = self._speed = self._credit = 0.0
        self._ticked = self._snapshot_due = 0.0
        self._examples_trained = 0
        self._keeps_the_run = False
        self._finding: Iterator[float | None] | None = None
        self._found: FoundRate | None = None
        self._stale = True
        self._unsaved_weights = unsaved and project.model.has_learned
        self._past: _Rewound | None = None
        self.snapshot = Snapshot()
        self._publish()

    def edit(self, network: Network, settings: Settings, generation: int) -> None:
        self._stale |= network != self.project.network or not self._running or settings.jitters
        before = self.project.model
        self.project.change(network, settings)
        if self._finding and self.project.model is not before:
            self.find_rate()
        if self._running and not self.project.model.lowered.blocker and self.project.progress.epoch < settings.epochs:
            self._running = self._begin()  # which finds whatever the edit has made impossible
        self._generation = generation

    def regroup(self, change: Regrouping) -> None:
        self.project.regroup(change)
        self._stale = True
        self._finding = None

    def use_data(self, data: Dataset) -> None:
        self.project.use_data(data)
        self._credit = 0
        self._finding = None
        self._changed()

    def must_ask_before_a_change(self) -> bool:
        """Whether changing a weight by hand would turn a model of the user's own into another."""
        project = self.project
        is_at_stake = self._running or (project.model.has_learned and not project.runs.takes_changes_by_hand)
        return is_at_stake and is_the_users_own(project)

    @contextlib.contextmanager
    def _changing_by_hand(self) -> Iterator[None]:
        """The examples are for playing with, and their changes make no runs. Nor do those in the midst of training."""
        project = self.project
        trail = self._snapshot_taker.trail  # a new one starts from the weights before the change
        makes_a_run = is_the_users_own(project) and not self._running
        with project.runs.changing_by_hand() if makes_a_run else contextlib.nullcontext():
            yield
            project.learner.weights_changed()
        if makes_a_run and project.data and not project.model.lowered.blocker:
            project.trainer.validator.start()
            self._keeps_the_run = True  # once the check is done, which gives the run its score
        trail.mark()
        self._stuck_watch.forget()
        self._unsaved_weights = True
        self._changed()

    def weight_in_each_member(self, owner: Owner, place: int) -> list[float] | None:
        model = self.project.model
        parameter = model.lowered.owned.get(owner)
        if not parameter or place >= parameter.size:
            return None
        return [float(parameter.within(member.weights).flat[place]) for member in model.members]

    def set_weight(self, owner: Owner, place: int, value: float | list[float]) -> None:
        """In every member: to one value, or to a value each."""
        model = self.project.model
        if self.weight_in_each_member(owner, place):
            with self._changing_by_hand():
                for member, own in zip(model.members, np.resize(value, len(model.members)), strict=True):
                    model.lowered.owned[owner].within(member.weights).flat[place] = own

    def set_weights(self, arrays: Mapping[str, Any]) -> None:
        with self._changing_by_hand():
            set_weights(self.project.model, arrays)

    def teach(self, example: Array, answers: Mapping[str, Any]) -> Callable[[], None]:
        """Gives a function that takes the lesson back, unless the weights have moved on since."""
        self._error = None
        before = self.project.get_weights()
        try:
            with self._changing_by_hand():
                learn_one_case(self.project.model, example, answers)
        except NeurowireError as error:
            self._error = error
        after = self.project.get_weights()

        def take_back() -> None:
            now = self.project.get_weights()
            if now.keys() == after.keys() and all(np.array_equal(now[name], after[name]) for name in now):
                with self._changing_by_hand():
                    set_weights(self.project.model, before)

        return take_back

    def find_rate(self) -> None:
        """In the background. The status gets the rate, or the reason that there is none."""
        self.pause()
        try:
            self._finding = finding_a_rate(self.project.trainer)
            self._error = None
        except NeurowireError as error:
            self._error = error

    def _go_on_finding(self, finding: Iterator[float | None]) -> None:
        try:
            if rate := next(finding):
                self._found = FoundRate(rate)
                self._finding = None
        except NeurowireError as error:
            self._error = error
            self._finding = None

    def _changed(self) -> None:
        self._revision += 1
        self._stale = True

    def look(self, focus: Focus) -> None:
        self._focus = focus
        self._stale = True

    def set_pace(self, examples_per_second: float) -> None:
        self._pace = examples_per_second
        self._speed = 0
        self._credit = 0

    def train_or_pause(self) -> None:
        if self._running:
            self.pause()
        elif self._begin():
            self._finding = None
            self._running = True
            self._ticked = time.perf_counter()

    def pause(self) -> None:
        self._running = False
        self._stale = True
        self._finding = None
        self.project.learner.halt[0] = 0
        self._keeps_the_run = True

    def step(self) -> None:
        self.pause()
        if self._begin():
            self.project.trainer.drop_check()
            self._advance(1)

    def restart(self) -> None:
        self.pause()
        self.project.restart()
        self._error = None
        self._seconds_trained = 0
        self._credit = 0
        self._unsaved_weights = False
        self._revision += 1

    @property
    def _present(self) -> object:
        return self.project.model, self.project.data, self._revision

    @property
    def _rewound(self) -> _Rewound | None:
        """Any change to the network, its data or its weights brings it back to the present."""
        if self._past and self._past.present != self._present:
            self._past = None
        return self._past

    def rewind(self, frame: Frame | None) -> None:
        """Show the network as it was then, or with None, as it is."""
        self.pause()
        if frame and frame in self.project.frames and not self.project.model.lowered.blocker:
            rewound = self._rewound
            past = rewound.past if rewound else Past(self.project)
            self._past = _Rewound(self._present, past, frame)
        else:
            self._past = None

    def shown_weights(self) -> tuple[Model, object]:
        """The model as it is now, or as it was when rewound, and something that differs whenever its weights do."""
        if rewound := self._rewound:
            return rewound.past.model_at(rewound.frame), rewound.frame
        return self.project.model, self._revision

    def train_from_here(self) -> None:
        if rewound := self._rewound:
            self.project.go_back_to(rewound.frame)
            self._stuck_watch.forget()
            self._changed()
            self.train_or_pause()

    def go_over(self, change: Callable[[Project], object], generation: int) -> tuple[Network, Settings]:
        """To another run or trial, whose network and settings it gives."""
        self.pause()
        change(self.project)
        self._unsaved_weights = self.project.model.has_learned
        self._error = None
        self._generation = generation
        self._changed()
        return self.project.network, self.project.settings

    def halt(self) -> None:
        """After an unexpected error: stop, without trying to take a snapshot again."""
        self._running = self._stale = False
        self._stuck_watch.forget()
        self._publish()

    def save(self, path: Path) -> int:
        """Gives the revision that was saved."""
        self.project.save(path, self.project.file.holds_data, overwrite=True)  # the window has asked
        self._seconds_trained = 0
        self._unsaved_weights = False
        return self._revision

    def test(self) -> TestResult:
        self.rewind(None)  # which also pauses, or the score would be out of date at once
        return TestResult(
            self.project.evaluator.on_test_rows(), self._revision, self._generation, self.project.settings
        )

    def worst_mistake(self) -> int | None:
        """The row with the highest loss, of the thousand training rows after the one being looked at."""
        data = self.project.data
        if not data or self.project.model.lowered.blocker:
            return None
        rows = data.split.training
        rows = np.roll(rows, -int(np.searchsorted(rows, self._focus.row or 0, "right")))[:1000]
        return int(rows[self.project.trainer.validator.losses_at(rows).argmax()])

    def tick(self) -> float | None:
        """Do a slice of work. Gives the seconds until there is more to do, or None if only a command can make more."""
        wait = self._train_a_little() if self._running and not self.project.model.lowered.blocker else None
        if wait is None:
            self._ticked = time.perf_counter()
            if self._finding:
                self._go_on_finding(self._finding)
            elif self._is_checking:
                settings = self.project.settings
                if self.project.trainer.go_on_checking() and (settings.patience or settings.match_totals):
                    self._changed()  # the best weights may have come back, or a bias been shifted
                self._stale |= not self._is_checking
        if self._keeps_the_run and not (self._running or self._is_checking):
            self._keeps_the_run = False
            self.project.runs.keep()
        if self._stale:
            self._publish()  # the snapshot may take a while
        if self._stale or (wait is not None and time.perf_counter() > self._snapshot_due):
            self._take_snapshot()
        self._stuck_watch.work()
        self._publish()
        return 0 if self._finding or self._is_checking or self._stuck_watch.is_busy else wait

    @property
    def _is_checking(self) -> bool:
        return (
            bool(self.project.data)
            and not self.project.model.lowered.blocker
            and self.project.trainer.validator.is_checking
        )

    def _begin(self) -> bool:
        self._error = self._past = None
        try:
            if not self.project.progress.unfinished:
                self.project.runs.keep()
            self.project.trainer.begin()
        except NeurowireError as error:
            self._error = error
        return self._error is None

    def _train_a_little(self) -> float:
        now = time.perf_counter()
        trainer = self.project.trainer
        elapsed = now - self._ticked
        self._ticked = now
        self._seconds_trained += elapsed
        if trainer.state.progress.epoch >= self.project.settings.epochs or not trainer.state.progress.unfinished:
            trainer.end_run()  # the epochs were lowered to what is already done
            self._changed()
            self.pause()
            return 0
        if self._pace == float("inf"):
            examples = self._advance(None)
            speed = examples / (time.perf_counter() - now)
            if examples:
                smoothing = 0.1 if speed < 3 * self._speed else 1  # a leap is believed at once
                self._speed += smoothing * (speed - self._speed)
            return 0
        # The pace earns examples, and a step is taken when a whole batch of them has gone by.
        self._credit = min(self._credit + elapsed * self._pace, trainer.batches.next_size + self._pace / 4)
        if steps := int(self._credit // trainer.batches.next_size):
            self._credit -= self._advance(steps)
        self._speed = self._pace
        self._stale |= self._pace <= 1 / SNAPSHOT_INTERVAL and self._followed() != self.snapshot.row
        return 0 if self._credit >= trainer.batches.next_size else 0.02

    def _advance(self, steps: int | None) -> int:
        trainer = self.project.trainer
        before = trainer.state.progress.examples
        trail = self._snapshot_taker.trail
        self._revision += 1
        self._unsaved_weights = True
        try:
            trainer.advance(steps)
        except NeurowireError as error:
            self._error = error
        if self._error or not trainer.state.progress.unfinished:
            self.pause()
        trail.mark()
        examples = max(0, trainer.state.progress.examples - before)
        self._examples_trained += examples
        return examples

    def _followed(self) -> int | None:
        """The row being trained on, at a pace slow enough to follow."""
        if (
            not self._running
            or self._pace > FOLLOWED_PACE
            or "walk" in self._focus.wants
            or self.project.model.lowered.blocker
        ):
            return None
        trainer = self.project.trainer
        place = trainer.state.progress.row + min(int(self._credit), trainer.batches.next_size - 1)
        return int(trainer.batches.order(self.project.model.shown)[place])

    def _publish(self) -> None:
        project = self.project
        progress = self.project.progress
        rows = project.epoch_rows
        share = progress.share_done(rows, project.settings.epochs)
        if progress.best_epoch and not progress.unfinished:  # it stopped early, and has nothing left to do
            share = 1
        left = (1 - share) * rows * project.settings.epochs / self._speed if self._running and self._speed else None
        rewound = self._rewound
        place = None
        if self._followed() is not None:
            place = min(int(self._credit) + 1, project.trainer.batches.next_size), project.trainer.batches.next_size
        self.status = Status(
            self._running,
            progress,
            rows,
            project.curves,
            share,
            left,
            place,
            self._revision,
            self._seconds_trained,
            self._examples_trained,
            self._unsaved_weights,
            self._finding is not None,
            project.trainer.share_frozen if self._running and not project.model.lowered.blocker else None,
            self._found,
            self._error,
            project.runs.all,
            project.runs.current,
            project.runs.last_sweep,
            project.frames,
            rewound.frame if rewound else None,
            project.runs.is_edited_by_hand,
            self._stuck_watch.offer,
        )

    @np.errstate(over="ignore", invalid="ignore")  # weights may be set to anything
    def _take_snapshot(self) -> None:
        started = time.perf_counter()
        if rewound := self._rewound:
            self.snapshot = rewound.past.snapshot(rewound.frame, self._focus, self._generation)
        else:
            self.snapshot = self._snapshot_taker.snapshot(
                self._focus, self._followed(), self._generation, self._revision, self._running
            )
        self._stale = False
        took = time.perf_counter() - started
        longest_gap = 1 if self._pace == math.inf else SNAPSHOT_INTERVAL
        self._snapshot_due = started + took + min(max(SNAPSHOT_INTERVAL, 15 * took), longest_gap)
