"""Project: the interface that the window, the command line and Python all call."""

import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.choices import Choices, choices_from
from neurowire.data.dataset import INPUT, Dataset
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.data.review import Review
from neurowire.data.wording import counted
from neurowire.errors import DataError, DataWarning, SettingError, reading
from neurowire.model.model import Model
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits, regrouping
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import Output
from neurowire.network.problems import Problem
from neurowire.network.regrouping import Regrouping
from neurowire.project import create, defaults, examples, intake, pretrained
from neurowire.project.defaults import Suggestion
from neurowire.project.evaluator import Evaluator
from neurowire.project.file import checkpoint_arrays, nwire
from neurowire.project.file.overwriting import Destination
from neurowire.project.file.rescuing import rescue
from neurowire.project.file.writing import Guard, Unwritable
from neurowire.project.outputs.sheets import Sheet, notes_of, with_gaps
from neurowire.project.runs import Runs
from neurowire.sweeps import plans
from neurowire.training.checkpoints import Checkpoint
from neurowire.training.curves import Curves, losses
from neurowire.training.dry_run import learn_one_case
from neurowire.training.history import Frame, Frames
from neurowire.training.interrupts import ending_tidily, held_back
from neurowire.training.loop import Epoch, Trainer, answers_for, prepared
from neurowire.training.progress import Progress
from neurowire.training.rate_finder import finding_a_rate

PathLike = str | os.PathLike[str]


@dataclass
class Run:
    """What one call of `train` did, epoch by epoch."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)  # empty without validation rows


class Project:
    """A network, its data, its settings and what it has learned. Use it from one thread at a time."""

    def __init__(self, contents: nwire.Contents, path: Path | None = None, fingerprint: str | None = None) -> None:
        self.title = contents.title
        self.model = contents.model
        self._data = contents.data
        self.path = path
        self.source = contents.source
        self.wanted_example = contents.wanted_example  # whose data it is waiting for
        self.data_trouble: DataError | None = None  # why the source's rows could not be loaded
        self.fingerprint = fingerprint  # of its file, when that was last opened or saved here
        self._progress = contents.progress
        self._curves = contents.curves
        self._frames = contents.frames
        self.runs = Runs(self, contents.runs, contents.current_run)
        self.last_sweep = contents.sweep
        # Whether the user has chosen to keep their rows in its file.
        self.holds_data = self.source.included is not None if self.source else bool(path and self._data)
        self._data_file = path.resolve() if path and self.holds_data else None
        self._trainer: Trainer | None = None
        self.pace = math.inf  # examples a second, for the window to open at
        self.view = ""  # of the results, for it to open at
        self.halt = np.zeros(1, np.int64)  # any thread may set this, to make the trainer abandon its step at once
        self._arrays: dict[str, Array] | None = None
        self._was_set_by_hand = False
        self.evaluator = Evaluator(self, contents.looks)
        if path:
            self.evaluator.recall_a_look()

    @classmethod
    def from_example(cls, name: str, data: PathLike | None = None, download: bool = False) -> Self:
        """The X-rays do not ship with the app. Give their file as `data`, or agree to `download` it."""
        return cls.from_recipe(examples.example(name), Path(data) if data else None, download)

    @classmethod
    def from_recipe(cls, example: examples.Example, data: Path | None = None, download: bool = False) -> Self:
        project = cls(create.of_a_recipe(example, data, download))
        project.pace = example.pace
        project.view = example.view
        return project

    @classmethod
    def blank(cls) -> Self:
        """An empty canvas, with MNIST to train on."""
        data = BUNDLED["mnist"]()
        return cls(create.untrained("Untitled", data, Preparation.fit(data), Suggestion(Network(), Settings())))

    @classmethod
    def from_arrays(
        cls,
        x: ArrayLike,
        y: ArrayLike | Mapping[str, ArrayLike] | None,
        hidden: Sequence[Layer] | None = None,
        validation: float = 0.1,
        test: float = 0.2,
        output: Output | None = None,
    ) -> Self:
        """`hidden` is wired in a row between an Input and an Output for each target; None picks a network.

        With None for `y`, it learns to rebuild `x`.
        """
        data = Dataset.from_arrays(x, None if output and output.target == INPUT else y, validation, test)
        preparation = Preparation.fit(data)
        network = defaults.network(preparation, hidden, output or Output())
        return cls(create.untrained("Untitled", data, preparation, Suggestion(network, defaults.settings(data))))

    @classmethod
    def from_data(
        cls, path: PathLike, target: str | Sequence[str] = (), weights: PathLike | None = None, **options: Any
    ) -> Self:
        """From a table, pictures or arrays, with a network and settings that suit them.

        `options` are the command line's data options. `pretrained=True` downloads ResNet-18, unless its `weights`
        are given.
        """
        options |= {"pretrained": True} if weights else {}
        review = create.review(Path(path), choices_from(target, **options))
        with reading(path):
            return cls.from_review(
                review, Path(path).resolve().name, Path(path), weights=Path(weights) if weights else None
            )

    @classmethod
    def from_review(
        cls, review: Review, name: str, file: Path | None, like: "Project | None" = None, weights: Path | None = None
    ) -> Self:
        """`like` is a project that it replaces. Its network and settings carry over, untrained, where they suit."""
        made = cls(create.of_a_review(review, name, file, like, weights))
        if like:
            made.holds_data = like.holds_data
            if not len(like.runs):  # which saving over its file would lose
                made.path = like.path
                made.fingerprint = like.fingerprint
            if like.source and made.data and (labels := like.source.labels_for(review)[0]):
                made.use_data(made.data.with_labels(labels))
        return made

    @classmethod
    def from_onnx(cls, path: PathLike) -> Self:
        """A network that was trained elsewhere. It can predict at once, and `with_data` lets it train."""
        from neurowire.exchange.onnx_in import read

        network, preparation, origins = read(Path(path))
        model = Model(network, preparation, Settings(), WeightStore(True, origins))
        with reading(path):
            if problem := model.lowered.blocker:
                raise DataError(f"it cannot be imported. {problem.message}")
            if block := model.unlike_its_origin():
                raise DataError(f'it cannot be imported. The weights of "{block}" do not fit that block.')
        return cls(create.of_a_model(Path(path).stem.encode(errors="replace").decode(), model, None))

    @classmethod
    def open(cls, path: PathLike) -> Self:
        contents, fingerprint = nwire.read(Path(path))
        return cls(contents, Path(path), fingerprint)

    @classmethod
    def named(cls, name: str) -> Self:
        """The file of this name or, if there is none, the example."""
        examples.require_file_or_example(name)
        return cls.open(name) if Path(name).is_file() else cls.from_example(name)

    def save(self, path: PathLike, include_data: bool | None = None, *, overwrite: bool = False) -> None:
        """Your rows stay out of the file, unless `include_data` is true or it is the file that already holds them."""
        include = Path(path).resolve() == self._data_file if include_data is None else include_data
        try:
            destination = Destination([Path(path)], "project", self.data_files, overwrite)
            self.fingerprint = self.write_copy(Path(path), include, destination.guard)
        except Unwritable as error:
            if not (self.progress.steps or self.last_sweep):
                raise
            raise Unwritable(f"{error} {rescue(Path(path), lambda copy: self.write_copy(copy, include))}") from None
        self.path = Path(path)
        if include or self.path.resolve() == self._data_file:
            self._data_file = self.path.resolve() if include else None
        self.holds_data = include

    def write_copy(self, path: Path, include_data: bool, guard: Guard | None = None) -> str:
        """Save without making `path` the project's file. Gives its fingerprint."""
        self.runs.keep()
        data = self._data if self._data and (include_data or self._data.bundled) else None
        source = self.source
        if source and include_data and source.included is None:
            data = self.require_data("include its data")
            source = self.source = (self.source or source).including(data)
        source = source and replace(source, included=source.included if include_data else None)
        kept = self.frames, self.runs.all, self.runs.current, self.last_sweep
        contents = nwire.Contents(
            self.title,
            self.model,
            self.progress,
            self.curves,
            data,
            source,
            self.evaluator.looks,
            self.wanted_example,
            *kept,
        )
        return nwire.write(path, contents, guard)

    @property
    def data(self) -> Dataset | None:
        """A source's rows are read when they are first needed, which for predicting is never."""
        if self._data is None and self.source and not self.data_trouble:
            try:
                self.source, self._data = self.source.load(self.model.preparation)
            except DataError as error:
                self.data_trouble = error
        return self._data

    @property
    def data_files(self) -> list[Path]:
        """The files or folders where its data may be."""
        return list(self.source.places()) if self.source else []

    def inputs(self, scored: object = None) -> list[Path | None]:
        """What its predictions, reports and exports must never replace. `scored` counts if it names a file."""
        return [self.path, *self.data_files, Path(scored) if isinstance(scored, str | os.PathLike) else None]

    def find_data(self, path: PathLike) -> None:
        """Say where the data's file is now. It must hold the same rows."""
        if not self.source:
            raise DataError("This project was not made from a file of data.")
        self.source, data = self.source.at(Path(path), self.model.preparation)
        self.data_trouble = None
        self.use_data(data)

    def with_new_data(self, path: PathLike, drop_labels: bool = False) -> Self:
        """An untrained project with this one's network, settings and choices, for a file with other rows."""
        if not self.source:
            return self.with_data(path)
        review = create.review(Path(path), self.source.reference.choices.for_other_rows)
        if self.source.reference.labels and self.data:  # reading the old rows makes the keys that its labels need
            self.source = self.source.with_labels(self.data)
        with reading(path):
            if (lost := self.source.labels_for(review)[1]) and not drop_labels and not review.blocker:
                raise DataError(
                    f"{counted(lost, 'label')} given in the app would fit no unlabelled row. "
                    f"To go on without, add --force."
                )
            return self.from_review(review, Path(path).name, Path(path), like=self)

    @property
    def awaits_data(self) -> bool:
        """Whether it has never had any: an imported network, or an example whose data is a download."""
        return bool(self.wanted_example) or self.model.preparation.role == "absent"

    def with_data(self, data: PathLike, target: str | Sequence[str] = (), **options: Any) -> Self:
        """A project with this one's network and weights, and data for it: a file, a folder, or "mnist"."""
        if not self.awaits_data:
            raise DataError("This project was not made from a file of data, and cannot be given one.")
        made = type(self)(create.given_data(self, data, choices_from(target, **options)))
        made.path = self.path
        made.fingerprint = self.fingerprint
        made.view = self.view
        return made

    @property
    def changed_elsewhere(self) -> bool:
        """Whether another window or program has saved over its file since it was opened or saved here."""
        return self.path is not None and nwire.fingerprint(self.path) not in (None, self.fingerprint)

    @property
    def network(self) -> Network:
        return self.model.network

    @network.setter
    def network(self, network: Network) -> None:
        if pretrained.is_used_by(network) and self.model.lacks_origins(network):
            self.model.add_origins(pretrained.weights())
        self.change(network, self.settings)

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.change(self.network, settings)

    def change(self, network: Network, settings: Settings) -> None:
        """Weights that still fit are kept."""
        self.settle()
        self._use(self.model.changed(network, settings))

    @property
    def problems(self) -> list[Problem]:
        return self.model.lowered.problems

    @property
    def progress(self) -> Progress:
        return self._trainer.progress if self._trainer else self._progress

    @property
    def epoch_rows(self) -> int:
        return len(self.data.split.training) if self.data else self.model.preparation.rows

    @property
    def curves(self) -> Curves:
        return self._trainer.curves if self._trainer else self._curves

    @property
    def frames(self) -> Frames:
        """The weights at moments during training, since the network was last edited."""
        return self._trainer.frames or () if self._trainer else self._frames

    @property
    def trainer(self) -> Trainer:
        """For training a slice at a time. Ask for it again after any change to the network or the settings."""
        if self._trainer is None:
            data = self.require_data("train")
            self._arrays = self._arrays or prepared(data.x, data.targets, self.model)
            self._trainer = Trainer(self.model, data, self._arrays, self._progress, self._curves, self.halt)
            self._trainer.frames = self._frames
        return self._trainer

    def share_arrays(self, other: "Project") -> None:
        """With a project of the same rows and preparation."""
        self._arrays = other._arrays

    def settle(self) -> None:
        if self._trainer:
            self._trainer.settle()

    def _use(self, model: Model) -> None:
        if model is not self.model:
            self.runs.keep()
            frames = self.frames if model.network.computes_like(self.network) else ()
            self._progress, self._curves, self._frames = self.progress, self.curves, frames
            self.model = model
            self._trainer = None

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.of(self.model, self.progress, self.curves, self.frames)

    def become(self, checkpoint: Checkpoint) -> None:
        """Take a run's network, settings, weights and progress."""
        network = checkpoint.network.changed(next_id=max(checkpoint.network.next_id, self.network.next_id))
        self.model, self._frames = checkpoint_arrays.revived(
            replace(checkpoint, network=network), self.model.preparation, self.model.origins
        )
        self._progress = checkpoint.progress
        self._curves = checkpoint.curves
        self._trainer = None
        if self.data and self._progress.row >= len(self.data.split.training):
            self._progress = replace(self._progress, row=0, epoch_loss=0)

    def rewind(self, epoch: float) -> None:
        """Go back to the kept moment that is nearest to this many epochs of training. Training on makes a new run."""
        if not self.frames:
            raise SettingError("There is nothing to rewind: it has not trained since its network was last edited.")
        self.go_back_to(min(self.frames, key=lambda frame: abs(frame.examples - epoch * self.epoch_rows)))

    def go_back_to(self, frame: Frame) -> None:
        self.runs.keep(even_if_only_edited=True)
        done = Progress(frame.steps, frame.examples, self.progress.shuffles + 1, began=frame.steps)
        self._curves = self.curves.until(frame.steps, frame.examples)
        self._progress = done
        self._frames = tuple(one for one in self.frames if one.steps <= frame.steps)
        self._trainer = None
        self.model.weights.vector[self.model.moving] = frame.weights
        self.model.optimizer.state[1:, self.model.moving] = self.model.optimizer.updates[0] = 0
        self.model.best = self.runs.current = None

    def split(self, block: edits.Ref) -> None:
        """Turn a Dense layer into single neurons. No prediction changes."""
        self.regroup(regrouping.split(self.network, block, self.model.lowered.signals))

    def group(self, neurons: Iterable[edits.Ref]) -> None:
        """Turn single neurons into a Dense layer. No prediction changes."""
        self.regroup(regrouping.group(self.network, neurons, self.model.lowered.signals))

    def regroup(self, change: Regrouping) -> None:
        self._use(self.model.regrouped(change.network, change.moves))

    def use_data(self, data: Dataset) -> None:
        """The same data with other examples of the user's own. The preparation stays as it was fitted."""
        self.runs.keep()
        done, self._curves, self._frames = self.progress, self.curves, self.frames
        self._progress = done if done.row < len(data.split.training) else replace(done, row=0, epoch_loss=0)
        if (
            self._arrays and self._data and data.x is self._data.x
        ):  # only labels differ, and frozen layers need not repeat
            self._arrays = self._arrays | answers_for(data.targets, self.model)
        else:
            self._arrays = None
        self._data = data
        self._trainer = None
        self.source = self.source and self.source.with_labels(data)

    def weights_changed(self) -> None:
        """Call this after writing to the model's weights."""
        self.model.keep_weights()
        self.model.best = None
        self._was_set_by_hand = True
        if self._trainer:
            self._trainer.weights_changed()

    def teach(self, example: Array, answers: Mapping[str, Any]) -> None:
        """Learn from one case. The model as it was stays in the runs."""
        with self.runs.changing_by_hand():
            learn_one_case(self.model, example, answers)
            self.weights_changed()

    def restart(self) -> None:
        """Forget all that has been learned. Locked and frozen weights stay."""
        self.runs.keep(even_if_only_edited=self._was_set_by_hand)
        self._was_set_by_hand = False
        self._use(self.model.restarted())
        self._progress, self._curves = Progress(), Curves.empty(len(self.model.preparation.targets))
        self._frames = ()
        self.runs.current = None

    def train(
        self,
        epochs: int | None = None,
        *,
        watch: Callable[[Trainer, Epoch | None], None] | None = None,
        **settings: Any,
    ) -> Run:
        """Train for `epochs` more or, without it, finish an interrupted run or start one as long as the settings say.

        Settings that are given stay with the project. `watch` is called many times a second.
        """
        self.runs.keep()
        given = {name: value for name, value in (settings | {"epochs": epochs}).items() if value is not None}
        self.settings = self.settings.changed(**given)
        trainer = self.trainer
        run = Run()
        trainer.begin(anew=epochs is not None)
        with held_back(pass_on=True) as interrupted:
            while (trainer.progress.unfinished or trainer.is_checking) and not interrupted.is_set():
                if epoch := trainer.advance():
                    run.loss.append(epoch.loss)
                    if epoch.check:
                        run.validation_loss.append(float(losses(epoch.check.point)))
                if watch:
                    watch(trainer, epoch)
            self.runs.keep()
        return run

    def sweep(
        self,
        vary: Mapping[str, Iterable[Any] | str] | None = None,
        *,
        trials: int | None = None,
        seconds: float | None = None,
        scheduler: str = "",
        watch: Callable[[list[dict[str, Any]]], object] | None = None,
        stop: threading.Event | None = None,
    ) -> list[dict[str, Any]]:
        """Train afresh with each combination of values, or with so many `trials` of them at random.

        With nothing to `vary`, it searches round the present settings. It gives the trials, the best first.
        """
        from neurowire.project import sweeping

        def receive(news: sweeping.News) -> None:
            sweeping.receive(self, news)
            if watch:
                watch(news[0].summary())

        design = self.network, self.settings
        plan = (
            plans.improvement(*design, 60 if seconds is None else seconds)
            if vary is None
            else plans.plan(*design, vary, trials, seconds)
        )
        runner = sweeping.begin(self, plan, scheduler)
        runner.stop = stop or runner.stop
        with ending_tidily():
            runner.run(receive)
        return runner.sweep.summary()

    def adopt(self, trial: int | None = None) -> None:
        """Take the network, settings and weights of the last sweep's best trial, or of another by its number."""
        from neurowire.project import sweeping

        if not sweeping.adopt(self, trial):
            self.train()

    def find_learning_rate(self) -> float:
        """From a short trial on a copy. It changes nothing: pass the result to `train`."""
        *_, rate = finding_a_rate(self.trainer)
        assert rate
        return rate

    def take(self, given: Any, asked: Choices, with_answers: bool = False) -> Examples:
        trained = self.source.reference.choices if self.source else Choices()
        return intake.take(given, self.model, trained, asked, with_answers)

    def predict(self, x: Any, **options: Any) -> dict[str, Array]:
        """`predicted_TARGET` for each target, and `probability_TARGET_CLASS` for each of its classes.

        From a file or from columns by name there is a `note` too, and `options` say how to read the file.
        """
        if not intake.is_named(x, self.model.preparation):
            return self.model.columns(x)
        examples = self._usable(self.take(x, choices_from(**options)))
        for remark in examples.remarks:
            warnings.warn(remark, DataWarning, stacklevel=2)
        said = self.model.checked_columns(examples.x[examples.usable])
        said = {name: with_gaps(values, examples.usable) for name, values in said.items()}
        said["note"] = notes_of(examples).astype(str)
        if list(examples.carried) == ["file"] and not self.model.preparation.column_names:
            said["file"] = np.array(examples.carried["file"])
        return said if examples.homes is None else {name: values[examples.homes] for name, values in said.items()}

    def sheet(self, x: Any, asked: Choices | None = None, **options: Any) -> Sheet:
        """The predictions as a spreadsheet, in which a row that cannot be scored says why."""
        examples = self._usable(self.take(x, asked or choices_from(**options)))
        return Sheet.of_predictions(examples, self.model.checked_columns(examples.x[examples.usable]), self.inputs(x))

    @staticmethod
    def _usable(examples: Examples) -> Examples:
        if not examples.usable.any():
            raise DataError(f"No row could be scored. The first was {examples.notes[0][0]}.")
        return examples

    def evaluate(
        self, x: Any = None, y: Any = None, *, by: str | None = None, baselines: bool = True, **options: Any
    ) -> dict[str, Any]:
        """Scores on the test rows, or on `x` and its right answers: `y`, or else the file's own.

        `by` names a category column, to score each of its values' test rows too.
        """
        if x is None and y is not None:
            raise DataError("y was given without its examples, x.")
        if by and x is not None:
            raise DataError("Subgroups are scored on the project's own test rows.")
        found = (
            self.evaluator.on_test_rows(baselines)
            if x is None
            else self.evaluator.on_other_rows(x, y, choices_from(**options), baselines)
        )
        return found.summary(self.evaluator.by_subgroup(found, by) if by else None)

    def cross_validate(self, folds: int = 5) -> dict[str, Any]:
        """Train afresh on all but one fold of the training and validation rows, for each fold. It changes nothing."""
        parts, pooled = self.evaluator.cross_validate(folds)
        return pooled.summary() | {"folds": [part.summary() for part in parts]}

    def decide(
        self,
        positive: object = None,
        threshold: float | None = None,
        *,
        sensitivity: float | None = None,
        target: str = "",
    ) -> float:
        """Choose a yes-or-no target's positive class, and the probability above which `predict` answers with it.

        Or give the `sensitivity` to reach on the validation rows. It gives the threshold.
        """
        return self.evaluator.decide(positive, threshold, sensitivity, target)[1].threshold

    def report(self, path: PathLike, include_rows: bool = False, *, overwrite: bool = False) -> None:
        """Write one HTML file about the data, the network and its results on the test rows."""
        from neurowire.project.outputs import reporting

        destination = reporting.destination(Path(path), self.inputs(), overwrite)
        destination.write(reporting.gather(self, self.evaluator.on_test_rows(), include_rows).html().encode())

    def export(self, path: PathLike, to: str = "onnx", *, overwrite: bool = False) -> float | None:
        """To "onnx", "numpy" or "pytorch". For the first two, it gives their largest difference from the app."""
        from neurowire.project.outputs import exporting

        return exporting.export(self, Path(path), to, overwrite).difference

    def get_weights(self) -> dict[str, Array]:
        """Copies, named `BLOCK.kernel` and `BLOCK.bias`, and shaped as in Keras."""
        return self.model.get_weights()

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Any of the arrays that `get_weights` gives."""
        self.model.set_weights(weights)
        self.weights_changed()

    def require_data(self, verb: str) -> Dataset:
        if self.data is None:
            raise DataError(create.why_no_data(self, verb))
        return self.data
