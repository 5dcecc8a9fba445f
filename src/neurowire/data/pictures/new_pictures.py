"""New pictures for a trained network: one file, a folder or a zip."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import LABEL
from neurowire.data.examples import Examples
from neurowire.data.pictures import copies, decoding, labels, name_labels
from neurowire.data.pictures.deep import DeepPicture
from neurowire.data.pictures.files import (
    FileSet,
    each_read,
    files_in,
    is_named_as_a_picture,
    nothing_readable,
    printable,
)
from neurowire.data.pictures.masks import masks_among, shading_of
from neurowire.data.pictures.subjects import with_subjects
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import counted

Fit = Callable[[Image.Image], Array]


def new_pictures(path: Path, shape: tuple[int, ...], targets: Sequence[Target], trained: Choices, fit: Fit) -> Examples:
    """With the answers for any `targets`. A picture that cannot be read keeps its row; another file is remarked on."""
    with files_in(path) as files:
        x = np.zeros((len(files.names), *shape), np.uint8)
        patients = [""] * len(files.names)
        shadings = {}

        def place_it(place: int, content: bytes) -> str:
            opened = decoding.open_picture(content, (max(64, *shape),) * 2, trained)
            x[place] = fit(opened.picture).reshape(shape)
            patients[place] = opened.subject
            shadings[place] = shading_of(opened.picture)
            return opened.note

        results = each_read(files, files.names, place_it)
        is_good = np.array([isinstance(one, tuple) for one in results], bool)
        if not is_good.any():
            is_one_file = len(results) == 1 and not path.is_dir()
            raise DataError(str(results[0])) if is_one_file else nothing_readable(files.names, results)
        masks = set() if trained.keep_masks else set(masks_among(files.names, dict(sorted(shadings.items())), x))
        kept = [
            place
            for place, name in enumerate(files.names)
            if place not in masks and (is_good[place] or is_named_as_a_picture(name))
        ]
        names = [files.names[place] for place in kept]
        answers = {}
        answered = groups = None
        if targets:
            found = _labels(files, names, targets[0], trained)
            answered = found.labelled
            subjects = with_subjects(found, x[kept], names, [patients[place] for place in kept]).subjects
            groups = None if subjects is None else copies.firsts_of(subjects)
            for target, values in zip(targets, found.targets.values(), strict=False):
                answers[target.name] = target.respelt(values)
    notes = {}
    for row, result in enumerate(results[place] for place in kept):
        if isinstance(result, DataError):
            notes[row] = [f"not scored: {str(result).rstrip('.')}"]
        elif result[0]:
            notes[row] = [result[0]]
    others = len(results) - len(kept) - len(masks)
    remarks = [f"It passed over {counted(others, 'file')} that could not be a picture."] if others else []
    if masks:
        remarks.append(f"It passed over {counted(len(masks), 'mask')}, such as {printable(files.names[min(masks)])}.")
    remarks += _of_other_scales(sum(bool(is_good[kept[row]]) for row in notes))
    return Examples(
        x[kept] if others or masks else x,
        is_good[kept],
        notes,
        {"file": list(map(printable, names))},
        answers,
        answered,
        remarks,
        groups=groups,
    )


def _labels(files: FileSet, names: Sequence[str], target: Target, trained: Choices) -> labels.Labels:
    """From where the training pictures had theirs, or else from the folders."""
    if trained.labels_in == "names":
        known = [str(name) for name in target.answer_choices]
        found = name_labels.of_names(names, known)
        if np.isin(found.targets[LABEL][found.labelled].astype(str), known).any():
            return found
    asked = Choices(targets=trained.targets, labels_in=trained.labels_in)
    return labels.of_a_table(files, names, asked) or labels.of_folders(names)


def of_deep_arrays(x: Array, shape: tuple[int, ...], trained: Choices) -> tuple[Array, dict[int, list[str]], list[str]]:
    """Pictures in their own units, as the bytes that their files would give; with their notes, and any remark."""
    if x.shape[3:] not in ((), (1,), (3,)):
        raise DataError(f"its pictures have {x.shape[3]} channels, and this network takes grey or colour ones.")
    pictures = np.empty((len(x), *shape), np.uint8)
    notes = {}
    for row in waiting.each(range(len(x))):
        opened = decoding.on_the_scale(DeepPicture(x[row, ..., 0] if x.shape[3:] == (1,) else x[row]), trained)
        pictures[row] = decoding.fitted(opened.picture, shape)
        if opened.note:
            notes[row] = [opened.note]
    return pictures, notes, _of_other_scales(len(notes))


def _of_other_scales(count: int) -> list[str]:
    told = (
        f"{counted(count, 'picture')} {'is' if count == 1 else 'are'} not on the training pictures’ brightness scale."
    )
    return [told] if count else []
