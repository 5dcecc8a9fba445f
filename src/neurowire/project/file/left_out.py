"""Pretrained weights that a project's file leaves out, and finding the very same ones again."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from neurowire.arrays import Array
from neurowire.data.published import finding
from neurowire.data.published.finding import MissingModelError
from neurowire.data.published.models import PublishedModel, model_of
from neurowire.errors import DataError
from neurowire.project import pretrained

_SAMPLE = 1_024  # numbers of each array
_ROUNDING = 1e-6  # a few arrays are computed from the published ones, and computers round differently


def checksums(origins: Mapping[str, Array]) -> dict[str, float]:
    """For those that come from a published model: the mean size of a sample of each one's numbers."""
    return {
        name: float(np.abs(array.flat[:: array.size // _SAMPLE + 1]).mean(dtype=np.float64))
        for name, array in origins.items()
        if model_of(name)
    }


def found_again(wanted: Mapping[str, float], project: Path) -> dict[str, Array]:
    """The arrays that have these checksums."""
    origins: dict[str, Array] = {}
    for model in pretrained.models_among(wanted):
        own = {name: checksum for name, checksum in wanted.items() if name.startswith(model.prefix)}
        origins |= _of_a_model(model, own, project)
    return origins


def can_be_found_again(wanted: Mapping[str, float]) -> bool:
    """On this computer, with no help from the user."""
    try:
        found_again(wanted, Path())
    except MissingModelError:
        return False
    return True


def _of_a_model(model: PublishedModel, wanted: Mapping[str, float], project: Path) -> dict[str, Array]:
    blocks = {name.rpartition("/")[0] for name in wanted}
    chosen = finding.present_supply().chosen
    for file in _places(model):
        try:
            origins = pretrained.read(model, file, blocks)
        except DataError:
            continue
        found = checksums(origins)
        if all(math.isclose(found.get(name, math.nan), wanted[name], rel_tol=_ROUNDING) for name in wanted):
            return {name: origins[name] for name in wanted}
    trouble = f"{project.name} was saved without {model.title}’s weights, and "
    trouble += f"they are not in {chosen}." if chosen else "they are not on this computer."
    with_a_folder = f"run `neurowire weights {project} --weights FOLDER`"
    if finding.cached(model):
        trouble += " They are not the published ones, so it needs the folder that it was made from."
        remedy = f"To say where that is, {with_a_folder}, or open it in Python with weights=FOLDER."
        raise MissingModelError(model, trouble, remedy, download_helps=False)
    remedy = (
        f"To fetch it, run `neurowire weights {project} --download`. If you have its {model.files[0].name}, "
        f"{with_a_folder}. In Python, open it with download=True or weights=FOLDER."
    )
    raise MissingModelError(model, trouble, remedy)


def _places(model: PublishedModel) -> Iterator[Path]:
    """Files that may hold them. A download comes last, and is made only if it is reached."""
    supply = finding.present_supply()
    if supply.chosen:
        yield finding.weights_in(supply.chosen)
    yield from filter(None, [finding.cached(model), finding.remembered(model)])
    if supply.download and not finding.cached(model):
        yield supply.download(model)
