"""A stand-in for a project as it was during training. The project itself is never touched, so nothing can be lost."""

from dataclasses import replace

import numpy as np

from neurowire.live.snapshot_taker import SnapshotTaker
from neurowire.live.snapshots import Focus, Snapshot
from neurowire.model.model import Model
from neurowire.project import create
from neurowire.project.project import Project
from neurowire.training.frames import Frame

_WORK = 6e8  # multiplications that a redraw may take
MOST_ROWS = 2000  # validation rows that it may score


class Past:
    def __init__(self, project: Project) -> None:
        now = project.model
        self._data = project.data
        model = Model(now.network, now.preparation, now.settings, now.keeper.stored())
        data = project.data
        if data:
            count = int(np.clip(_WORK // model.work, 16, MOST_ROWS))
            split = data.split
            if now.is_an_ensemble and data.fold_places is not None:  # its folds are cut from the training rows too
                every = -(-len(split.seen) // count)
                split = replace(split, training=split.training[::every], validation=split.validation[::every])
            data = replace(data, split=replace(split, validation=split.validation[:count]))
        self._project = Project(create.of_a_model(project.title, model, data))
        self._project.learner.share_arrays(project.learner)
        self._snapshot_taker = SnapshotTaker(self._project, notices=False)
        self._shown: Frame | None = None
        self._revision = 0

    def model_at(self, frame: Frame) -> Model:
        project = self._project
        if self._shown is not frame:
            project.model.put_moving_weights(frame.weights)
            project.learner.weights_changed()
            self._revision += 1
            self._shown = frame
            if project.data:
                project.trainer.check_now()
        return project.model

    def snapshot(self, frame: Frame, focus: Focus, generation: int) -> Snapshot:
        self.model_at(frame)
        return replace(
            self._snapshot_taker.snapshot(focus, None, generation, self._revision, False),
            data=self._data,
            steps=frame.steps,
        )
