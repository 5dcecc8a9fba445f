"""Project: the interface that the window, the command line and Python all call."""

import functools
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.builtin.recipes import DrawnPoint, Recipe, checked_recipe
from neurowire.data.choices import Choices, choices_from
from neurowire.data.dataset import INPUT, Dataset
from neurowire.data.examples import Examples
from neurowire.data.kinds import fit_arrays
from neurowire.data.kinds.token_ids import checked_ids
from neurowire.data.review import Review
from neurowire.errors import DataError, DataWarning, SettingError, reading
from neurowire.explain import stuck
from neurowire.model import generation, named_weights
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges
from neurowire.model.settings import Settings
from neurowire.model.weight_store import WeightStore
from neurowire.network import edits, regrouping, widths
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import Output
from neurowire.network.problems import Problem
from neurowire.network.regrouping import Regrouping
from neurowire.project import create, defaults, examples, intake, pretrained, sweeping, transfer
from neurowire.project.defaults.suggestion import Suggestion
from neurowire.project.evaluator import Evaluator
from neurowire.project.file import nwire
from neurowire.project.file.project_file import ProjectFile
from neurowire.project.file.sources import DataSource
from neurowire.project.linear import adopting, coefficients
from neurowire.project.monitoring import checking
from neurowire.project.monitoring.track_record import TrackRecord
from neurowire.project.outputs import forecasting, predicting
from neurowire.project.outputs.sheets import Sheet
from neurowire.project.project_data import ProjectData
from neurowire.project.runs import Runs
from neurowire.project.switching import catalogue, switch
from neurowire.sweeps import plans
from neurowire.training.curves import Curves
from neurowire.training.dry_run import learn_one_case
from neurowire.training.frames import Frame, Frames
from neurowire.training.interrupts import ending_tidily, held_back
from neurowire.training.learner import Learner, Run, Watch
from neurowire.training.loop import Trainer
from neurowire.training.progress import Progress
from neurowire.training.rate_finder import finding_a_rate
from neurowire.training.state import TrainingState

if TYPE_CHECKING:
    from neurowire.project.monitoring.updating import Update
    from neurowire.sweeps.runner import News, SweepRunner

PathLike = str | os.PathLike[str]


class Project:
    """A network, its data, its settings and what it has learned. Use it from one thread at a time.

    It is a front for six parts: `rows`, `learner`, `runs`, `evaluator`, `record` and `file`. Its own job is to call
    them in the right order, and above all to keep the present run before anything replaces it.
    """

    def __init__(self, contents: nwire.Contents, path: Path | None = None, fingerprint: str | None = None) -> None:
        self.title = contents.title
        self.purpose = contents.purpose
        self.pace = math.inf  # examples a second, for the window to open at
        self.view = ""  # of the results, for it to open at
        source = contents.source
        self.rows = ProjectData(contents.state.model.preparation, contents.data, source, contents.wanted_example)
        self.learner = Learner(contents.state, functools.partial(self.rows.require, "train"))
        self.record = TrackRecord(lambda: self.model, contents.history, contents.final)
        self.evaluator = Evaluator(self, contents.looks, self.record)
        self.runs = Runs(
            self.learner,
            self.rows,
            lambda: len(self.evaluator.looks),
            contents.runs,
            contents.current_run,
            contents.sweep,
        )
        holds_data = source.included is not None if source else bool(path and contents.data)
        self.file = ProjectFile(self._contents, path, fingerprint, holds_data)
        self.file.holds_weights = contents.holds_weights
        if path:
            self.evaluator.recall_a_look()

    # Making and opening

    @classmethod
    def from_example(
        cls, name: str, data: PathLike | None = None, download: bool = False, weights: PathLike | None = None
    ) -> Self:
        """Agree to `download` what does not ship. Or give the X-rays as `data`, or GPT-2's folder as `weights`."""
        with pretrained.allowing(weights, download):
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
        return cls(create.untrained(create.UNTITLED, data, fit_arrays(data), Suggestion(Network(), Settings())))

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
        are_ids = defaults.takes_ids(hidden)
        x = checked_ids(x) if are_ids else x
        data = Dataset.from_arrays(x, None if output and output.target == INPUT else y, validation, test)
        preparation = fit_arrays(data, are_ids)
        network = defaults.network(preparation, hidden, output or Output())
        return cls(create.untrained(create.UNTITLED, data, preparation, Suggestion(network, defaults.settings(data))))

    @classmethod
    def from_data(
        cls, path: PathLike, target: str | Sequence[str] = (), weights: PathLike | None = None, **options: Any
    ) -> Self:
        """From a table, pictures or arrays, with a network and settings that suit them.

        `options` are the command line's data options. `pretrained=True` downloads a model, unless its `weights`
        are given.
        """
        options = pretrained.with_weights(options, weights)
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
            made.purpose = like.purpose
            made.file.holds_data = like.file.holds_data
            if not len(like.runs):  # which saving over its file would lose
                made.file.take_over(like.file)
            if like.source and made.data:
                labels, _ = like.source.labels_for(review)
                if labels:
                    made.use_data(made.data.with_labels(labels))
        return made

    @classmethod
    def from_onnx(cls, path: PathLike) -> Self:
        """A network that was trained elsewhere. It can predict at once, and `with_data` lets it train."""
        from neurowire.exchange.onnx_in import read

        network, preparation, origins = read(Path(path))
        settings = transfer.within_memory(Settings(), network, preparation)
        model = Model(network, preparation, settings, WeightStore(True, origins))
        with reading(path):
            if problem := model.lowered.blocker:
                raise DataError(f"it cannot be imported. {problem.message}")
            if node := model.keeper.unlike_its_origin():
                block = network[node].name
                raise DataError(f'it cannot be imported. The weights of "{block}" do not fit that block.')
        return cls(create.of_a_model(Path(path).stem.encode(errors="replace").decode(), model, None))

    @classmethod
    def open(cls, path: PathLike, weights: PathLike | None = None, download: bool = False) -> Self:
        """If it left its pretrained weights out, and they cannot be found: give their folder, or agree to download."""
        with pretrained.allowing(weights, download):
            contents, fingerprint = nwire.read(Path(path))
        return cls(contents, Path(path), fingerprint)

    @classmethod
    def named(cls, name: str) -> Self:
        """The file of this name or, if there is none, the example."""
        examples.require_file_or_example(name)
        return cls.open(name) if Path(name).is_file() else cls.from_example(name)

    # Its file

    @property
    def path(self) -> Path | None:
        return self.file.path

    @property
    def changed_elsewhere(self) -> bool:
        return self.file.changed_elsewhere

    def save(
        self,
        path: PathLike,
        include_data: bool | None = None,
        *,
        overwrite: bool = False,
        include_weights: bool | None = None,
    ) -> None:
        """Your rows stay out of the file, unless `include_data` is true or it is the file that already holds them."""
        if include_weights is not None:
            self.file.holds_weights = include_weights
        self.settle()
        self.evaluator.prepare_to_save()
        has_trained = bool(self.progress.steps or self.runs.last_sweep)
        self.file.save(Path(path), include_data, self.rows.files, overwrite, has_trained)

    def _contents(self, include_data: bool) -> nwire.Contents:
        self.runs.keep()
        if self.model.has_learned:
            self.fit_ranges()
        data, source = self.rows.for_saving(include_data)
        return nwire.Contents(
            self.title,
            self.learner.state,
            data,
            source,
            self.evaluator.looks,
            self.wanted_example,
            self.runs.all,
            self.runs.current,
            self.runs.last_sweep,
            purpose=self.purpose,
            history=self.record.history,
            final=self.record.kept_final,
        )

    def inputs(self, scored: object = None) -> list[Path | None]:
        """What its predictions, reports and exports must never replace. `scored` counts if it names a file."""
        return [self.path, *self.rows.files, Path(scored) if isinstance(scored, str | os.PathLike) else None]

    # Its data

    @property
    def data(self) -> Dataset | None:
        return self.rows.get()

    def require_data(self, verb: str) -> Dataset:
        return self.rows.require(verb)

    @property
    def source(self) -> DataSource | None:
        return self.rows.source

    @property
    def wanted_example(self) -> str:
        return self.rows.wanted_example

    @property
    def awaits_data(self) -> bool:
        return self.rows.awaits_data

    @property
    def epoch_rows(self) -> int:
        return len(self.data.split.training) if self.data else self.model.preparation.rows

    def use_data(self, data: Dataset) -> None:
        """The same data with other examples of the user's own. The preparation stays as it was fitted."""
        self.runs.keep()
        before = self.rows.loaded
        self.learner.data_changed(data, only_its_labels=before is not None and data.x is before.x)
        self.rows.use(data)

    def find_data(self, path: PathLike) -> None:
        """Say where the data's file is now. It must hold the same rows."""
        self.use_data(self.rows.find(Path(path)))

    def with_new_data(self, path: PathLike, drop_labels: bool = False) -> Self:
        """An untrained project with this one's network, settings and choices, for a file with other rows."""
        if not self.source:
            return self.with_data(path)
        review = self.rows.review_other_rows(Path(path), drop_labels)
        with reading(path):
            return self.from_review(review, Path(path).name, Path(path), like=self)

    def with_data(self, data: PathLike, target: str | Sequence[str] = (), **options: Any) -> Self:
        """A project with this one's network and weights, and data for it: a file, a folder, or "mnist"."""
        if not self.awaits_data:
            raise DataError("This project was not made from a file of data, and cannot be given one.")
        made = type(self)(create.given_data(self, data, choices_from(target, **options)))
        made.file.take_over(self.file)
        made.view = self.view
        made.purpose = self.purpose
        return made

    def with_dataset(
        self,
        name: str,
        *,
        rows: int | None = None,
        noise: float | None = None,
        points: Iterable[DrawnPoint] = (),
        keep_settings: bool | None = None,
    ) -> Self:
        """An untrained project with this one's network, and a built-in data set. This one is not changed.

        Generated data takes `rows` and `noise`, and "drawn" takes `points`: each an x, a y and a class. Unless you
        say, the training settings are kept for data like the old, and are otherwise chosen to suit.
        """
        return self.switched(checked_recipe(catalogue.entry(name).name, rows, noise, points), keep_settings)

    def switched(self, recipe: Recipe, keep_settings: bool | None) -> Self:
        made = type(self)(switch.switched(self, recipe, keep_settings))
        made.pace = catalogue.entry(recipe.name).regimen.pace
        if not switch.left_behind(self, len(self.runs), recipe):  # or saving over its file would lose that
            made.file.take_over(self.file)
        return made

    # Its network, settings and weights

    @property
    def model(self) -> Model:
        return self.learner.state.model

    @property
    def predictor(self) -> Model:
        """The final model, if there is one for the present weights, and otherwise `model`."""
        return self.record.final or self.model

    @property
    def network(self) -> Network:
        return self.model.network

    @network.setter
    def network(self, network: Network) -> None:
        with pretrained.allowing(None, download=pretrained.is_added(self.network, network)):
            pretrained.supply(self.model.store, network)
        if not network.computes_like(self.network):
            network = widths.refitted(network, self.model.preparation, self.model.lowered.shapes)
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

    def _use(self, model: Model) -> None:
        if model is not self.model:
            self.runs.keep()
            self.learner.use_model(model)

    def split(self, block: edits.Ref) -> None:
        """Turn a Dense layer into single neurons. No prediction changes."""
        self.regroup(regrouping.split(self.network, block, self.model.lowered.signals))

    def group(self, neurons: Iterable[edits.Ref]) -> None:
        """Turn single neurons into a Dense layer. No prediction changes."""
        self.regroup(regrouping.group(self.network, neurons, self.model.lowered.signals))

    def regroup(self, change: Regrouping) -> None:
        self._use(self.model.regrouped(change.network, change.moves))

    def get_weights(self) -> dict[str, Array]:
        """Copies, named `BLOCK.kernel` and `BLOCK.bias`, and shaped as in Keras."""
        return named_weights.get_weights(self.model)

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Any of the arrays that `get_weights` gives."""
        named_weights.set_weights(self.model, weights)
        self.learner.weights_changed()

    def teach(self, example: Array, answers: Mapping[str, Any]) -> None:
        """Learn from one case. The model as it was stays in the runs."""
        with self.runs.changing_by_hand():
            learn_one_case(self.model, example, answers)
            self.learner.weights_changed()

    # Training

    @property
    def trainer(self) -> Trainer:
        return self.learner.trainer

    @property
    def progress(self) -> Progress:
        return self.learner.state.progress

    @property
    def curves(self) -> Curves:
        return self.learner.state.curves

    @property
    def frames(self) -> Frames:
        return self.learner.state.frames

    def settle(self) -> None:
        self.learner.settle()

    def train(self, epochs: int | None = None, *, watch: Watch | None = None, **settings: Any) -> Run:
        """Train for `epochs` more or, without it, finish an interrupted run or start one as long as the settings say.

        Settings that are given stay with the project. `watch` is called many times a second.
        """
        self.runs.keep()
        given = {name: value for name, value in (settings | {"epochs": epochs}).items() if value is not None}
        self.settings = self.settings.changed(**given)
        self.trainer.begin(anew=epochs is not None)
        with held_back(pass_on=True) as interrupted:
            run = self.learner.train(interrupted, watch)
            self.runs.keep()
        return run

    def restart(self, seed: int | None = None) -> None:
        """Forget all that has been learned. Locked and frozen weights stay. A new `seed` gives the rest a new start."""
        self.runs.keep(even_if_only_edited=self.learner.was_set_by_hand)
        if seed is not None:
            self.settings = self.settings.changed(seed=seed)
        self.learner.restart()
        self.runs.current = None

    def find_better_start(self) -> stuck.BetterStart | None:
        """If a small network is stuck: a `seed` from which it does far better, to pass to `restart`."""
        if not (self.data and stuck.may_be_stuck(self.learner.state)):
            return None
        return next(filter(None, stuck.finding_a_better_start(self.trainer, self.data)), None)

    def rewind(self, epoch: float) -> None:
        """Go back to the kept moment that is nearest to this many epochs of training. Training on makes a new run."""
        if not self.frames:
            raise SettingError("There is nothing to rewind: it has not trained since its network was last edited.")
        self.go_back_to(min(self.frames, key=lambda frame: abs(frame.examples - epoch * self.epoch_rows)))

    def go_back_to(self, frame: Frame) -> None:
        self.runs.keep(even_if_only_edited=True)
        self.learner.rewind(frame)
        self.runs.current = None

    def find_learning_rate(self) -> float:
        """From a short trial on a copy. It changes nothing: pass the result to `train`."""
        *_, rate = finding_a_rate(self.trainer)
        assert rate
        return rate

    # Sweeps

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

        def receive(news: "News") -> None:
            sweeping.receive(self.runs, news)
            if watch:
                watch(news[0].summary())

        if vary is None:
            plan = plans.improvement(self.network, self.settings, 60 if seconds is None else seconds)
        else:
            plan = plans.plan(self.network, self.settings, vary, trials, seconds)
        runner = self.begin_sweep(plan, scheduler)
        runner.stop = stop or runner.stop
        with ending_tidily():
            runner.run(receive)
        return runner.sweep.summary()

    def begin_sweep(self, sweep: plans.Sweep, scheduler: str = "") -> "SweepRunner":
        """Pass the runner's news to `sweeping.receive`."""
        from neurowire.sweeps.runner import SweepRunner  # multiprocessing takes a while to import
        from neurowire.sweeps.trials import Shared

        self.model.lowered.require_ready()
        shared = Shared.of(self.model, self.require_data("try other settings"))
        return SweepRunner(sweeping.begin(self.runs, sweep), shared, scheduler)

    def adopt(self, trial: int | None = None) -> None:
        """Take the network, settings and weights of the last sweep's best trial, or of another by its number."""
        if not self.go_to_trial(trial):
            self.train()

    def go_to_trial(self, number: int | None) -> bool:
        """Take its network and settings, by default the best's. Gives whether its weights came too."""
        sweep, trial = sweeping.find_trial(self.runs.last_sweep, number)
        if run := sweeping.run_of(self.runs, sweep, trial):
            self.runs.restore(run)
            return True
        design = sweep.design(trial)
        self.runs.keep(even_if_only_edited=True)
        self.change(*design)
        self.restart()
        return False

    # The linear model

    def adopt_linear(self) -> None:
        """Make the linear or logistic model that `evaluate` compares with the network. The old one stays a run."""
        self.model.lowered.require_ready()
        model = adopting.untrained_copy(self.model, self.evaluator.baselines(self.require_data("be refitted")))
        self.runs.keep(even_if_only_edited=True)
        self.learner.use_state(TrainingState.afresh(model))
        self.runs.current = None
        self.train()
        self.runs.rename(self.runs.all[-1], model.preparation.targets[0].baseline_headings["linear"])

    @property
    def is_a_regression(self) -> bool:
        """Whether it has no hidden layer, and so has `coefficients`."""
        return coefficients.is_a_regression(self.network, self.model.preparation, self.settings.members)

    def coefficients(self) -> dict[str, list[dict[str, Any]]]:
        """For each target, the effect of each column in its own units: a coefficient, and for classes an odds ratio."""
        return coefficients.coefficients(self.model)

    # Predicting, judging and exporting

    def take(self, given: Any, asked: Choices, with_answers: bool = False) -> Examples:
        trained = self.source.reference.choices if self.source else Choices()
        return intake.take(given, self.predictor, trained, asked, with_answers)

    def fit_ranges(self) -> Ranges:
        """The 90% ranges of the present weights. They are fitted when first needed after the weights change."""
        return self.runs.fit_ranges()

    def predict(self, x: Any, **options: Any) -> dict[str, Array]:
        """`predicted_TARGET` for each target, and `probability_TARGET_CLASS` for each of its classes.

        A number has a 90% range, from `low_TARGET` to `high_TARGET`. From a file or from columns by name there is a
        `note` too, and `options` say how to read the file.
        """
        self.fit_ranges()
        if not intake.is_named(x, self.model.preparation):
            return self.predictor.columns(x)
        return predicting.as_columns(self.predictor, self.take(x, choices_from(**options)))

    def sheet(self, x: Any, asked: Choices | None = None, **options: Any) -> Sheet:
        """The predictions as a spreadsheet, in which a row that cannot be scored says why. See its `check` too."""
        return checking.checked_sheet(self, x, asked or choices_from(**options), self.inputs(x))

    def forecast(self, ahead: int | None = None, data: Any = None, **options: Any) -> dict[str, Array]:
        """A row for each series and step after the project's data, or other `data`: a file, or columns by name."""
        return forecasting.forecast(self, ahead, data, choices_from(**options)).with_warnings().columns()

    def generate(
        self,
        prompt: str = "",
        length: int = generation.USUAL_LENGTH,
        temperature: float = generation.USUAL_TEMPERATURE,
        seed: int | None = None,
    ) -> str:
        """The prompt, and `length` more tokens. A lower `temperature` takes fewer risks, and a `seed` repeats."""
        writer = generation.TextWriter(self.predictor)
        written = writer.write(prompt, length, temperature, seed)
        if remark := writer.preparation.remark_on(prompt):
            warnings.warn(remark, DataWarning, stacklevel=2)
        return prompt + written

    def evaluate(
        self, x: Any = None, y: Any = None, *, by: str | None = None, baselines: bool = True, **options: Any
    ) -> dict[str, Any]:
        """Scores on the test rows, or on `x` and its right answers: `y`, or else the file's own.

        `by` names a column, to score the test rows of each of its values or, for a number, each of its bands.
        """
        if x is None and y is not None:
            raise DataError("y was given without its examples, x.")
        if by and x is not None:
            raise DataError("Subgroups are scored on the project's own test rows.")
        if x is not None:
            return self.evaluator.summary_of(x, y, choices_from(**options), baselines)
        found = self.evaluator.on_test_rows(baselines, choices_from(horizon=options.get("horizon")).horizon)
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

    def update(self, path: PathLike, asked: Choices | None = None, **options: Any) -> "Update[Self]":
        """Train a new project on a longer file or a second file, and compare the two. This one is not changed."""
        from neurowire.project.monitoring import updating  # Arrow takes a while to import

        return updating.update(self, Path(path), asked or choices_from(**options))

    def train_final(self) -> None:
        """Test the model, and then train a copy of it on all of the rows. From then on that copy predicts."""
        self.settle()
        self.evaluator.train_final()

    def state_purpose(self, use: str | None = None, population: str | None = None, outcome: str | None = None) -> None:
        """Say what the model is for, whom its rows describe, and how the outcome is defined. Reports quote these."""
        self.purpose = self.purpose.changed(use=use, population=population, outcome=outcome)

    def report(self, path: PathLike, include_rows: bool = False, *, by: str = "", overwrite: bool = False) -> None:
        """Write one HTML file about the data, the network and its results on the test rows."""
        from neurowire.project.outputs import reporting

        destination = reporting.destination(Path(path), self.inputs(), overwrite)
        groupings = [self.evaluator.grouping_named(by)] if by else []
        made = reporting.gather(self, self.evaluator.on_test_rows(), include_rows, by=groupings)
        destination.write(made.html().encode())

    def export(self, path: PathLike, to: str = "onnx", *, overwrite: bool = False) -> float | None:
        """To "onnx", "numpy", "pytorch" or "html". For the first two, it gives their largest gap from the app."""
        from neurowire.project.outputs import exporting

        return exporting.export(self, Path(path), to, overwrite).difference
