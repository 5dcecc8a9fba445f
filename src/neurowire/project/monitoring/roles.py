"""What checking and updating need to know of the Project, which imports them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, Self

from neurowire.data.review import Review
from neurowire.project.evaluator import Evaluator
from neurowire.project.file.project_file import ProjectFile
from neurowire.project.monitoring.track_record import TrackRecord
from neurowire.project.roles import Evaluable
from neurowire.project.runs import Runs


class Monitored(Evaluable, Protocol):
    evaluator: Evaluator
    record: TrackRecord
    runs: Runs
    file: ProjectFile

    def from_review(self, review: Review, name: str, file: Path | None, like: Any) -> Self: ...
    def train(self, epochs: int | None = None, *, watch: Callable[[Any, Any], None] | None = None) -> object: ...
