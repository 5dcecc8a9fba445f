"""Project: the interface that the window, the command line and Python all call."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from neurowire.analysis.scores import score
from neurowire.data.bundled import BUNDLED
from neurowire.data.dataset import Array, Dataset, checked_inputs, checked_target, require_finite
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError
from neurowire.network import edits
from neurowire.network.graph import Network
from neurowire.network.layer import Layer
from neurowire.network.layers import Output
from neurowire.network.problems import Problem
from neurowire.project import examples, nwire, suggestions
from neurowire.training.curves import Curves, losses
from neurowire.training.loop import Epoch, Trainer, prepared
from neurowire.training.model import Model
from neurowire.training.progress import Progress
from neurowire.training.settings import Settings

PathLike = str | os.PathLike[str]


@dataclass
class Run:
    """What one call of `train` did, epoch by epoch."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)  # empty without validation rows


class Project:
    """A network, its data, its settings and what it has learned. Use it from one thread at a time."""

    def __init__(self, contents: nwire.Contents, path: Path | None = None) -> None:
        self.title, self.model, self.data, self.path = contents.title, contents.model, contents.data, path
        self._progress, self._curves = contents.progress, contents.curves
        self._include_data = path is not None  # rows that came from the file go back into it
        self._trainer: Trainer | None = None
        self._arrays: dict[str, Array] | None = None

    @classmethod
    def _new(cls, title: str, data: Dataset, preparation: Preparation, network: Network, settings: Settings) -> Self:
        model = Model(network, preparation, settings)
        return cls(nwire.Contents(title, model, Progress(), Curves.empty(len(preparation.targets)), data))

    @classmethod
    def from_example(cls, name: str) -> Self:
        example = examples.example(name)
        data, network = BUNDLED[example.data](), edits.tidy(Network(**example.network))
        return cls._new(example.title, data, Preparation.fit(data), network, Settings(**example.settings))

    @classmethod
    def blank(cls) -> Self:
        """An empty canvas, with MNIST to train on."""
        data = BUNDLED["mnist"]()
        return cls._new("Untitled", data, Preparation.fit(data), Network(), Settings())

    @classmethod
    def from_arrays(
        cls,
        x: ArrayLike,
        y: ArrayLike | Mapping[str, ArrayLike],
        hidden: Sequence[Layer] | None = None,
        validation: float = 0.1,
        test: float = 0.2,
        output: Output | None = None,
    ) -> Self:
        """`hidden` is wired in a row between an Input and an Output for each target; None picks a network."""
        data = Dataset.from_arrays(x, y, validation, test)
        preparation = Preparation.fit(data)
        network = suggestions.network(preparation, hidden, output or Output())
        return cls._new("Untitled", data, preparation, network, suggestions.settings(data))

    @classmethod
    def open(cls, path: PathLike) -> Self:
        return cls(nwire.read(Path(path)), Path(path))

    @classmethod
    def named(cls, name: str) -> Self:
        """The file of this name or, if there is none, the example."""
        examples.require_file_or_example(name)
        return cls.open(name) if Path(name).is_file() else cls.from_example(name)

    def save(self, path: PathLike, include_data: bool | None = None) -> None:
        """Your rows stay out of the file, unless `include_data` is true or they came from a project file."""
        include = self._include_data if include_data is None else include_data
        data = self.data if self.data and (include or self.data.bundled) else None
        nwire.write(Path(path), nwire.Contents(self.title, self.model, self.progress, self.curves, data))
        self.path = Path(path)

    @property
    def network(self) -> Network:
        return self.model.network

    @network.setter
    def network(self, network: Network) -> None:
        self.change(network, self.settings)

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.change(self.network, settings)

    def change(self, network: Network, settings: Settings) -> None:
        """Weights that still fit are kept."""
        self._use(self.model.changed(network, settings))

    @property
    def problems(self) -> list[Problem]:
        return self.model.lowered.problems

    @property
    def progress(self) -> Progress:
        return self._trainer.progress if self._trainer else self._progress

    @property
    def curves(self) -> Curves:
        return self._trainer.curves if self._trainer else self._curves

    @property
    def trainer(self) -> Trainer:
        """For training a slice at a time. Ask for it again after any change to the network or the settings."""
        if self._trainer is None:
            data = self._require_data("train")
            self._arrays = self._arrays or prepared(data, self.model)
            self._trainer = Trainer(self.model, data, self._arrays, self._progress, self._curves)
        return self._trainer

    def _use(self, model: Model) -> None:
        if model is not self.model:
            self._progress, self._curves = self.progress, self.curves
            self.model, self._trainer = model, None

    def restart(self) -> None:
        """Forget all that has been learned."""
        self._use(Model(self.network, self.model.preparation, self.settings))
        self._progress, self._curves = Progress(), Curves.empty(len(self.model.preparation.targets))

    def train(
        self,
        epochs: int | None = None,
        *,
        watch: Callable[[Trainer, Epoch | None], bool] | None = None,
        **settings: Any,
    ) -> Run:
        """Train for `epochs` more or, without it, finish an interrupted run or start one as long as the settings say.

        Settings that are given stay with the project. `watch` is called many times a second, and returns true to stop.
        """
        given = {name: value for name, value in (settings | {"epochs": epochs}).items() if value is not None}
        self.settings = self.settings.changed(**given)
        trainer, run = self.trainer, Run()
        trainer.begin(anew=epochs is not None)
        while trainer.progress.unfinished:
            if epoch := trainer.advance():
                run.loss.append(epoch.loss)
                if epoch.check:
                    run.validation_loss.append(float(losses(epoch.check.point)))
            if watch and watch(trainer, epoch):
                break
        return run

    def predict(self, x: ArrayLike) -> dict[str, Array]:
        """`predicted_TARGET` for each target, and `probability_TARGET_CLASS` for each of its classes."""
        examples = checked_inputs(x)
        require_finite(examples, "x")
        predicted: dict[str, Array] = {}
        probabilities: dict[str, Array] = {}
        for name, values in self.model.predict(examples).items():
            target = self.model.preparation.target(name)
            if target.scaling:
                predicted[f"predicted_{name}"] = values[:, 0] if values.shape[1] == 1 else values
            else:
                predicted[f"predicted_{name}"] = np.array(target.classes)[values.argmax(axis=1)]
                probabilities |= {f"probability_{name}_{c}": values[:, i] for i, c in enumerate(target.class_names)}
        return predicted | probabilities

    def evaluate(
        self, x: ArrayLike | None = None, y: ArrayLike | Mapping[str, ArrayLike] | None = None
    ) -> dict[str, Any]:
        """Scores on the test rows, or on `x` and its right answers `y`."""
        preparation = self.model.preparation
        if x is None:
            data = self._require_data("evaluate")
            if not len(rows := data.split.test):
                raise DataError("This project has no test rows. Give it other data to be scored on.")
            x, y = data.x[rows], {name: values[rows] for name, values in data.targets.items()}
        examples = checked_inputs(x)
        require_finite(examples, "x")
        answers = y if isinstance(y, Mapping) else {preparation.targets[0].name: y}
        targets = {}
        for name, predicted in self.model.predict(examples).items():
            if (truth := answers.get(name)) is None:
                raise DataError(f'There are no right answers (y) for "{name}" to compare the predictions with.')
            targets[name] = score(preparation.target(name), predicted, checked_target(truth, len(examples)))
        return {"rows": len(examples), "targets": targets}

    def get_weights(self) -> dict[str, Array]:
        """Copies, named `BLOCK.kernel` and `BLOCK.bias`, and shaped as in Keras."""
        return self.model.get_weights()

    def set_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Any of the arrays that `get_weights` gives."""
        self.model.set_weights(weights)

    def _require_data(self, verb: str) -> Dataset:
        if self.data is None:
            raise DataError(
                f"This project was saved without its data, so it can predict but not {verb} by itself. "
                "Save it with include_data=True to keep the rows in it."
            )
        return self.data
