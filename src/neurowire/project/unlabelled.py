"""A project's own rows that have no answer."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.examples import Examples
from neurowire.project.outputs.sheets import Sheet
from neurowire.project.project import Project


def sheet(project: Project, asked: Choices | None = None) -> Sheet:
    data = project.require_data("score its own rows")
    rows = data.unlabelled
    if data.table:  # whose cells go beside the predictions
        return project.sheet(data.table.cells.only(rows), asked)
    names = {"name": [data.names[row] for row in rows]} if data.names else {"index": rows.tolist()}
    examples = Examples(data.x[rows], np.ones(len(rows), bool), _notes(project, data), names)
    project.fit_ranges()
    return Sheet.of_predictions(examples, project.predictor.checked_columns(examples.x), project.inputs())


def _notes(project: Project, data: Dataset) -> dict[int, list[str]]:
    from neurowire.data.pictures.collection import Collection  # Pillow takes a while to import

    if not (project.source and isinstance(data.raw, Collection)):
        return {}
    notes = data.raw.notes(project.source.reference.choices.brightness)
    return {place: [notes[row]] for place, row in enumerate(data.unlabelled.tolist()) if row in notes}


def least_sure(project: Project) -> Array:
    """Those first whose label would teach it most."""
    data = project.require_data("order its rows")
    model = project.model
    target = model.preparation.targets[0]
    if not (len(data.unlabelled) and model.has_learned) or model.lowered.blocker:
        return data.unlabelled
    said = model.predict(data.x[data.unlabelled]).get(target.name)
    doubts = None if said is None else target.doubts(said, None)
    return data.unlabelled if doubts is None else data.unlabelled[np.argsort(-doubts, kind="stable")]
