"""The kinds of data that a network can learn from. A new kind is one file here, and one line below."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from neurowire.data.builtin.worked import is_worked
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import of_its_own_kind
from neurowire.data.kinds.arrays import NumericPictures, ScaledArrays, Sequences, Vectors
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.kinds.pictures import Pictures
from neurowire.data.kinds.recordings import Recordings
from neurowire.data.kinds.series import TimeSeries
from neurowire.data.kinds.table import TableRows
from neurowire.data.kinds.text import RunningText
from neurowire.data.kinds.text_rows import TextRows
from neurowire.data.kinds.token_ids import TokenIds
from neurowire.data.preparation import DataKind, Preparation
from neurowire.data.targets import Numbers, Reconstruction, Target, target_for
from neurowire.data.text.tokens import WholeWords

__all__ = [
    "DataKind",
    "NumericPictures",
    "Pictures",
    "Recordings",
    "RunningText",
    "ScaledArrays",
    "Sequences",
    "TableRows",
    "TextRows",
    "TimeSeries",
    "TokenIds",
    "Vectors",
]

SavedPreparation = Annotated[
    SerializeAsAny[Preparation], BeforeValidator(lambda saved: of_its_own_kind(Preparation, saved))
]
# What a table's rows can make, by the name that `--as` gives it.
TABLE_KINDS: dict[str, type[FromTables]] = {
    "rows": TableRows,
    "recordings": Recordings,
    "series": TimeSeries,
    "pictures": Pictures,
}
# What an array of numbers is taken as, by the axes of one example.
ARRAY_KINDS: dict[int, type[ScaledArrays]] = {1: Vectors, 2: Sequences, 3: NumericPictures}


def fit_arrays(data: Dataset, are_ids: bool = False) -> Preparation:
    """The kind that suits a data set's arrays, fitted on its training rows."""
    if isinstance(data.raw, str):  # one of the lessons' texts
        return RunningText.of(WholeWords.of(data.raw), data.x.shape[1], len(data.split.training))
    are_pictures = data.x.dtype == np.uint8 and data.x.ndim > 2
    kind = Pictures if are_pictures else ARRAY_KINDS[data.x.ndim - 1]
    if are_ids:
        kind = TokenIds
    rows = data.split.training
    if not data.rebuilds:
        targets = (target_for(name, values[rows], data.units.get(name, "")) for name, values in data.targets.items())
        # Labels from a file are amounts, as a table's are. For arrays, a prediction is just what the network computes.
        if are_pictures and data.raw is not None:
            targets = (_within_its_scale(target, data) for target in targets)
        if is_worked(data):
            targets = (target.as_an_imported_network_gives_it() for target in targets)  # which is unscaled
        return kind.fit(data, tuple(targets))
    fitted = kind.fit(data, (target_for("stand-in", np.zeros(1)),))
    return fitted.model_copy(update={"targets": (Reconstruction.of_inputs(fitted.shape, fitted.input_scaling),)})


def _within_its_scale(target: Target, data: Dataset) -> Target:
    rows = data.split.training
    if not isinstance(target, Numbers):
        return target
    return target.within_its_scale(data.targets[target.name][rows], None if data.groups is None else data.groups[rows])
