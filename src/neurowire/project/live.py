"""Training while someone watches: the pace, and snapshots of what is going on inside.

One thread drives a Live. Any thread may read its `status` and `pictures`, which are replaced and never changed.
"""

import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from neurowire.analysis.mosaics import WeightMap
from neurowire.analysis.predictions import Predictions
from neurowire.analysis.scores import sentence
from neurowire.data.dataset import Array
from neurowire.errors import NeurowireError
from neurowire.network.builder import Answer
from neurowire.network.graph import Network
from neurowire.project.project import Project
from neurowire.training.curves import Curves
from neurowire.training.loop import Check
from neurowire.training.progress import Progress
from neurowire.training.settings import Settings

PICTURE_INTERVAL = 0.2  # seconds
CHECK_SHARE = 0.04  # of the time may go on validating between the loop's own checks
FOLLOWED_PACE = 64  # examples a second, up to which the canvas shows the examples being trained on


@dataclass(frozen=True, eq=False)
class Focus:
    """What the watcher is looking at."""

    row: int | None = None
    drawing: Array | None = None  # goes through the network in place of the row
    node: int | None = None
    page: int = 0  # of that node's neurons


@dataclass(frozen=True, eq=False)
class Status:
    running: bool
    progress: Progress
    curves: Curves
    share_done: float
    seconds_left: float | None
    batch_place: tuple[int, int] | None  # when following examples: this one's number in its batch, and the batch's size
    revision: int  # goes up whenever the weights change by training or starting over
    seconds_trained: float  # since the last save
    error: NeurowireError | None


@dataclass(frozen=True, eq=False)
class Pictures:
    generation: int = -1  # of the network that they show
    row: int | None = None
    insides: dict[int, Array] = field(default_factory=dict)  # for an Output, probabilities or numbers in their units
    drawing: Array | None = None
    answer: Answer | None = None  # the Output that the plots follow
    weights: WeightMap | None = None
    weights_node: int | None = None
    predictions: Predictions | None = None  # on the validation rows


@dataclass(frozen=True)
class TestResult:
    sentence: str
    predictions: Predictions | None
    revision: int
    generation: int


class Live:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._focus, self._pace = Focus(), float("inf")
        self._running, self._generation, self._revision = False, 0, 0
        self._error: NeurowireError | None = None
        self._seconds_trained = self._speed = self._credit = 0.0
        self._ticked = self._pictured = self._checked = 0.0
        self._stale = True
        self._predicted: tuple[Check, str, Predictions] | None = None
        self.pictures = Pictures()
        self._publish()

    def edit(self, network: Network, settings: Settings, generation: int) -> None:
        model = self.project.model
        self.project.change(network, settings)
        self._generation = generation
        self._stale |= model is not self.project.model

    def look(self, focus: Focus) -> None:
        self._focus, self._stale = focus, True

    def set_pace(self, examples_per_second: float) -> None:
        self._pace, self._speed, self._credit = examples_per_second, 0, 0

    def train_or_pause(self) -> None:
        if self._running:
            self.pause()
        elif self._begin():
            self._running, self._ticked = True, time.perf_counter()

    def pause(self) -> None:
        self._running, self._stale = False, True

    def step(self) -> None:
        self.pause()
        if self._begin():
            self._advance(1)

    def restart(self) -> None:
        self.pause()
        self.project.restart()
        self._error, self._seconds_trained, self._credit = None, 0, 0
        self._revision += 1

    def halt(self) -> None:
        """After an unexpected error: stop, without trying to take pictures again."""
        self._running = self._stale = False
        self._publish()

    def save(self, path: Path) -> int:
        """Gives the revision that was saved."""
        self.project.save(path)
        self._seconds_trained = 0
        return self._revision

    def test(self) -> TestResult:
        result, data, answer = self.project.evaluate(), self.project.data, self._answer()
        assert data
        assert answer
        name, rows = answer.target.name, data.split.test
        words = sentence(result["targets"][name], result["rows"], f"test {data.noun}")
        predictions = None
        if answer.target.classes:
            probabilities = self.project.model.predict(data.x[rows])[name]
            predictions = Predictions(rows, answer.target.encode(data.targets[name][rows]), probabilities)
        return TestResult(words, predictions, self._revision, self._generation)

    def tick(self) -> float | None:
        """Do a slice of work. Gives the seconds until there is more to do, or None if only a command can make more."""
        wait = self._train_a_little() if self._running and not self.project.model.lowered.blocker else None
        if wait is None:
            self._ticked = time.perf_counter()
        if self._stale or (wait is not None and time.perf_counter() - self._pictured > PICTURE_INTERVAL):
            self._take_pictures()
        self._publish()
        return wait

    def _begin(self) -> bool:
        self._error = None
        try:
            self.project.trainer.begin()
        except NeurowireError as error:
            self._error = error
        return self._error is None

    def _train_a_little(self) -> float:
        now, trainer = time.perf_counter(), self.project.trainer
        elapsed, self._ticked = now - self._ticked, now
        self._seconds_trained += elapsed
        if trainer.progress.epoch >= self.project.settings.epochs:  # the epochs were lowered to what is already done
            self.pause()
            return 0
        if self._pace == float("inf"):
            examples = self._advance(None)
            speed = examples / (time.perf_counter() - now)
            self._speed += (speed - self._speed) * (0.1 if self._speed else 1)
            return 0
        # The pace earns examples, and a step is taken when a whole batch of them has gone by.
        self._credit = min(self._credit + elapsed * self._pace, trainer.next_batch + self._pace / 4)
        if steps := int(self._credit // trainer.next_batch):
            self._credit -= self._advance(steps)
        self._speed = self._pace
        self._stale |= self._pace <= 1 / PICTURE_INTERVAL and self._followed() != self.pictures.row
        return 0 if self._credit >= trainer.next_batch else 0.02

    def _advance(self, steps: int | None) -> int:
        trainer = self.project.trainer
        before = trainer.progress.examples
        self._revision += 1
        try:
            trainer.advance(steps)
        except NeurowireError as error:
            self._error = error
        if self._error or not trainer.progress.unfinished:
            self.pause()
        return max(0, trainer.progress.examples - before)

    def _followed(self) -> int | None:
        """The row being trained on, at a pace slow enough to follow."""
        if not self._running or self._pace > FOLLOWED_PACE or self.project.model.lowered.blocker:
            return None
        trainer = self.project.trainer
        return int(trainer.order()[trainer.progress.row + min(int(self._credit), trainer.next_batch - 1)])

    def _publish(self) -> None:
        project, progress = self.project, self.project.progress
        rows = project.model.preparation.rows
        share = progress.share_done(rows, project.settings.epochs)
        left = (1 - share) * rows * project.settings.epochs / self._speed if self._running and self._speed else None
        place = None
        if self._followed() is not None:
            place = min(int(self._credit) + 1, project.trainer.next_batch), project.trainer.next_batch
        self.status = Status(
            self._running,
            progress,
            project.curves,
            share,
            left,
            place,
            self._revision,
            self._seconds_trained,
            self._error,
        )

    def _take_pictures(self) -> None:
        model, data, focus = self.project.model, self.project.data, self._focus
        row = None if focus.drawing is not None else focus.row if (followed := self._followed()) is None else followed
        example = data.x[row] if data and row is not None else focus.drawing
        insides = {} if example is None else model.look_inside(example)
        for answer in model.lowered.answers:
            if answer.node in insides:
                insides[answer.node] = answer.target.decode(insides[answer.node][None])[0]
        node, weights = self._weights()
        shown = self._answer()
        self.pictures = Pictures(
            self._generation, row, insides, focus.drawing, shown, weights, node, self._predictions(shown)
        )
        self._pictured, self._stale = time.perf_counter(), False

    def _answer(self) -> Answer | None:
        answers = self.project.model.lowered.answers
        return next((a for a in answers if a.node == self._focus.node), answers[0] if answers else None)

    def _weights(self) -> tuple[int | None, WeightMap | None]:
        """The selected node's first block of weights or, if it has none, the first layer's."""
        model = self.project.model
        owners = [node for node, parameters in model.lowered.parameters.items() if parameters]
        if not owners:
            return None, None
        node = self._focus.node if self._focus.node in owners else owners[0]
        block = model.lowered.parameters[node][0]
        first_layer = block.weight.shape[:-1] == model.preparation.shape
        return node, WeightMap.of(model.weights[block.weight], block.sliding, first_layer, self._focus.page)

    def _predictions(self, answer: Answer | None) -> Predictions | None:
        data = self.project.data
        if not (data and answer) or self.project.model.lowered.blocker:
            return None
        trainer = self.project.trainer
        check = trainer.check
        if check and self._predicted and check is not self._predicted[0]:
            self._checked = time.perf_counter()  # the loop has just made one of its own
        behind = check is None or check.point[0] != trainer.progress.examples
        if behind and (
            not check or not self._running or (time.perf_counter() - self._checked) * CHECK_SHARE > check.seconds
        ):
            check, self._checked = trainer.validate(), time.perf_counter()
        target = answer.target
        if not (check and target.classes):
            return None
        if not self._predicted or self._predicted[0] is not check or self._predicted[1] != target.name:
            rows = data.split.validation
            probabilities = np.nan_to_num(target.decode(check.answers[target.name]))
            self._predicted = check, target.name, Predictions(rows, trainer.truth(target)[rows], probabilities)
        return self._predicted[2]
