"""A moment in a project's life that can be gone back to, whatever has been done to it since."""

from dataclasses import dataclass

from neurowire.data.dataset import Dataset
from neurowire.project.project import Project
from neurowire.training.checkpoints import Checkpoint


@dataclass(frozen=True)
class Bookmark:
    checkpoint: Checkpoint
    data: Dataset | None  # which may have gained examples since

    @classmethod
    def of(cls, project: Project) -> "Bookmark":
        project.settle()
        return cls(Checkpoint.of(project.learner.state).copied(project.model.origins), project.data)

    def restore(self, project: Project) -> None:
        if self.data and self.data is not project.data:
            project.use_data(self.data)
        project.runs.go_back_to(self.checkpoint)
