"""A project's own rows that have no answer."""

import numpy as np

from neurowire.data.dataset import Array
from neurowire.data.examples import Examples
from neurowire.project.project import Project
from neurowire.project.sheets import Sheet


def sheet(project: Project) -> Sheet:
    data = project.require_data("score its own rows")
    rows = data.unlabelled
    if data.table:
        return project.sheet(data.table.cells.only(rows))
    names = {"name": [data.names[row] for row in rows]} if data.names else {"index": rows.tolist()}
    examples = Examples(data.x[rows], np.ones(len(rows), bool), {}, names)
    return Sheet.of_predictions(examples, project.model.checked_columns(examples.x), project.inputs())


def least_sure(project: Project) -> Array:
    """Those first whose label would teach it most."""
    data, model = project.require_data("order its rows"), project.model
    target = model.preparation.targets[0]
    if not (target.classes and len(data.unlabelled) and model.has_learned) or model.lowered.blocker:
        return data.unlabelled
    chances = model.predict(data.x[data.unlabelled]).get(target.name)
    return data.unlabelled if chances is None else data.unlabelled[np.argsort(chances.max(axis=1), kind="stable")]
