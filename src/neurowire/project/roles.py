"""What each of a project's parts needs to know of the Project, which imports them and so cannot be imported by them."""

from pathlib import Path
from typing import Any, Protocol

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.examples import Examples
from neurowire.errors import DataError
from neurowire.evaluation.monitoring.profiles import TableProfile
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges
from neurowire.model.settings import Settings
from neurowire.network.graph import Network
from neurowire.project.file.sources import DataSource
from neurowire.project.monitoring.known_rows import KnownRows
from neurowire.project.monitoring.track_record import TrackRecord
from neurowire.project.purpose import Purpose
from neurowire.training.curves import Curves
from neurowire.training.loop import Trainer
from neurowire.training.progress import Progress


class OwnRows(Protocol):
    loaded: Dataset | None
    source: DataSource | None

    def known_rows(self, may_load: bool) -> KnownRows | None: ...
    def profile(self) -> TableProfile | None: ...
    def prepare_to_save(self) -> None: ...


class ModelWithData(Protocol):
    @property
    def model(self) -> Model: ...
    @property
    def predictor(self) -> Model: ...
    @property
    def data(self) -> Dataset | None: ...
    @property
    def source(self) -> DataSource | None: ...
    def require_data(self, verb: str) -> Dataset: ...


class Evaluable(ModelWithData, Protocol):
    @property
    def rows(self) -> OwnRows: ...
    @property
    def settings(self) -> Settings: ...
    @settings.setter
    def settings(self, settings: Settings) -> None: ...
    @property
    def path(self) -> Path | None: ...
    @property
    def trainer(self) -> Trainer: ...
    def fit_ranges(self) -> Ranges: ...
    @property
    def progress(self) -> Progress: ...
    def take(self, given: Any, asked: Choices, with_answers: bool = False) -> Examples: ...


class Exportable(ModelWithData, Protocol):
    def inputs(self) -> list[Path | None]: ...
    def settle(self) -> None: ...


class Reportable(ModelWithData, Protocol):
    title: str
    purpose: Purpose
    record: TrackRecord

    @property
    def progress(self) -> Progress: ...
    @property
    def curves(self) -> Curves: ...


class Predecessor(ModelWithData, Protocol):
    """A project that a new one replaces, and takes its network from."""

    title: str

    @property
    def network(self) -> Network: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def wanted_example(self) -> str: ...
    @property
    def awaits_data(self) -> bool: ...


class MissingData(Protocol):
    wanted_example: str
    data_trouble: DataError | None

    @property
    def awaits_data(self) -> bool: ...
