"""Examples that come without columns: pictures from files, or arrays."""

import hashlib
import io
import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import arrays
from neurowire.data.choices import Choices
from neurowire.data.dataset import LABEL, checked_inputs, checked_target, require_finite
from neurowire.data.pictures import PICTURE_SUFFIXES, decoding, labels, name_labels
from neurowire.data.pictures.brightness import Brightness, Levels
from neurowire.data.pictures.files import FileSet, each_read, files_in, nothing_readable, printable
from neurowire.data.pictures.labels import Labels
from neurowire.data.pictures.masks import Shading, masks_among, shading_of
from neurowire.data.pictures.subjects import with_subjects
from neurowire.errors import DataError
from neurowire.wording import counted, shape_text

USUAL_SIDE = 64  # the most that pictures are given by default, for a network that starts from nothing
PRETRAINED_SIDES = {"resnet18": (128, 160), "dinov2": (168, 168)}  # for small pictures and large
_GLANCE = 256, 256  # a JPEG need not be decoded at more than this, to tell its size and colour
_SAMPLE = 48


@dataclass(frozen=True, eq=False)
class Collection:
    x: Array
    labels: Labels
    digest: str
    names: Sequence[str] | None = None  # of the files
    skipped: Sequence[tuple[str, str]] = field(default_factory=list)  # files, and why
    brightness: Brightness | None = None  # by which its files became bytes, unless a project's old depth was used
    levels: Sequence[Levels | None] = ()  # of each file, to fit a scale on
    hashes: Array | None = None  # (pictures, 32): the SHA-256 of each as it came, unless `x` holds it so
    channels_first: bool = False  # in its file
    masks: Sequence[str] = ()  # the files that are other pictures' masks, whether or not they were kept
    rules: int = 1  # by which its files were found, as in `Choices.picture_rules`

    def notes(self, brightness: Brightness | None) -> dict[int, str]:
        """For each picture that is plainly on another scale, why."""
        if not brightness:
            return {}
        return {row: note for row, levels in enumerate(self.levels) if (note := brightness.note(levels))}

    def key(self, row: int) -> str:
        """Knows a picture by all that is in it, whatever it is called, and whatever size and scale it is brought to."""
        return (_hash(self.x[row].tobytes()) if self.hashes is None else self.hashes[row]).tobytes().hex()


def _hash(content: bytes) -> Array:
    return np.frombuffer(hashlib.sha256(content).digest(), np.uint8)


def read(path: Path, choices: Choices) -> Collection:
    if idx := arrays.first_idx(path):
        path = idx
    if not path.is_dir() and arrays.holds_arrays(path):
        return _of_arrays(path, choices)
    with files_in(path, choices.picture_rules == 1) as files:
        return _of_files(files, choices)


def _shape(sample: Sequence[tuple[tuple[int, int], bool]], choices: Choices) -> tuple[int, int, int]:
    """From some pictures' widths and heights, and whether each has colour."""
    width, height = np.median([size for size, _ in sample], axis=0)
    has_colour = np.mean([coloured for _, coloured in sample]) > 0.1 if choices.colour is None else choices.colour
    if choices.pretrained:
        small, large = PRETRAINED_SIDES[choices.pretrained_model]
        width = height = large if max(width, height) > small else small
    elif (shrink := USUAL_SIDE / math.sqrt(width * height)) < 1:
        width, height = (min(512, max(8, round(side * shrink / 8) * 8)) for side in (width, height))
    return *(choices.size or (min(512, max(4, int(height))), min(512, max(4, int(width))))), 3 if has_colour else 1


def _glance(place: int, content: bytes) -> tuple[tuple[int, int], bool, Levels | None]:
    opened = decoding.open_picture(content, _GLANCE)
    has_colour = bool(np.ptp(decoding.fitted(opened.picture, (16, 16, 3)), axis=2).mean() > 3)
    return opened.picture.size, has_colour, opened.levels


def _require_room(count: int, shape: tuple[int, ...]) -> None:
    if count * math.prod(shape) > arrays.MOST_BYTES:
        raise DataError(
            f"{counted(count, 'picture')} of {shape_text(shape)} need more than {arrays.MOST_BYTES // 2**30} GB, "
            f"which is the limit. Choose a smaller --size."
        )


class _Read(NamedTuple):
    subject: str
    levels: Levels | None
    shading: Shading


def _sample(files: FileSet, names: Sequence[str]) -> list[tuple[tuple[int, int], bool, Levels | None]]:
    likely = [name for name in names if name.lower().endswith(PICTURE_SUFFIXES)] or names
    some = likely[:: len(likely) // _SAMPLE + 1]
    glances = each_read(files, some, _glance)
    if not (sample := [one[0] for one in glances if isinstance(one, tuple)]):
        raise nothing_readable(some, glances)
    return sample


def _of_files(files: FileSet, choices: Choices) -> Collection:
    first_rules = choices.picture_rules == 1
    has_a_scale = choices.brightness is not None or choices.depth is not None
    has_a_shape = choices.size is not None and choices.colour is not None
    if choices.size and has_a_shape and has_a_scale:
        shape = (*choices.size, 3 if choices.colour else 1)
    else:
        with waiting.stage(0, 0.05):
            sample = _sample(files, files.names)
        shape = _shape([one[:2] for one in sample], choices)
        if not has_a_scale:  # a first guess, until it is known which pictures train
            choices = choices.changed(brightness=Brightness.fit([one[2] for one in sample]))
    _require_room(len(files.names), shape)
    x = np.empty((len(files.names), *shape), np.uint8)
    hashes = np.empty((len(files.names), 32), np.uint8)

    def place_it(place: int, content: bytes) -> _Read:
        opened = decoding.open_picture(content, shape[:2], choices, first_rules)
        x[place] = decoding.fitted(opened.picture, shape)
        hashes[place] = _hash(content)
        return _Read(opened.subject, opened.levels, shading_of(opened.picture))

    with waiting.stage(0.05, 0.97):
        results = each_read(files, files.names, place_it)
    if not (good := {place: one for place, one in enumerate(results) if isinstance(one, tuple)}):
        raise nothing_readable(files.names, results)
    shadings = {place: one.shading for place, (one, _) in good.items()}
    mask_places = [] if first_rules else masks_among(files.names, shadings, x)
    if mask_places and not choices.keep_masks:
        for place in mask_places:
            del good[place]
        if not has_a_shape:  # masks have no say in the size or the colour
            with waiting.stage(0.97, 0.97):
                sample = _sample(files, [files.names[place] for place in good])
            if (better := _shape([one[:2] for one in sample], choices)) != shape:
                x = x[:0].copy()  # before as many again are read
                return _of_files(files, choices.changed(size=better[:2], colour=better[2] == 3))
    for row, place in enumerate(good):  # closing the gaps in place, as a copy would double the memory
        x[row] = x[place]
    names = [files.names[place] for place in good]
    found = _labels(files, names, choices)
    found = with_subjects(found, x[: len(good)], names, [one.subject for one, _ in good.values()])
    skipped = [
        (printable(name), str(one).rstrip("."))
        for name, one in zip(files.names, results, strict=True)
        if isinstance(one, DataError) and name not in found.origin.split(" and ")
    ]
    digest = _digest(np.array([checksum for _, checksum in good.values()]), found)
    return Collection(
        x[: len(good)],
        found,
        digest,
        list(map(printable, names)),
        skipped,
        brightness=choices.brightness,
        levels=[one.levels for one, _ in good.values()],
        hashes=hashes[list(good)],
        masks=[printable(files.names[place]) for place in mask_places],
        rules=choices.picture_rules,
    )


def _labels(files: FileSet, names: Sequence[str], choices: Choices) -> Labels:
    names_a_column = choices.targets not in ((), (LABEL,))
    if choices.labels_in == "names" and not names_a_column:
        return name_labels.of_names(names)
    found = labels.of_a_table(files, names, choices, choices.picture_rules == 1) or labels.of_folders(names)
    if found.origin != "folders":
        return found
    if names_a_column:
        raise DataError(f'it has no table of labels in which to find "{choices.targets[0]}".')
    offer = name_labels.offer(list(map(printable, names)), found)
    return replace(found, remarks=[offer, *found.remarks]) if offer else found


def _of_arrays(path: Path, choices: Choices) -> Collection:
    parts = arrays.read_parts(path)
    if len({(x.shape[1:], x.dtype) for x, _ in parts.values()}) > 1:
        raise DataError("its parts hold examples of different shapes or types.")
    x = checked_inputs(np.concatenate([x for x, _ in parts.values()]))
    is_turned = x.ndim > 2 and (
        x.shape[1] == choices.channels_first or (x.ndim == 4 and x.shape[1] in (1, 3) and x.shape[3] > 4)
    )
    x = np.moveaxis(x, 1, -1) if is_turned else x
    require_finite(x, "x")
    answers = [None if y is None else checked_target(y, len(x)) for x, y in parts.values()]
    if (first := next((y for y in answers if y is not None), None)) is None:
        first = np.zeros(1, int)
    sizes = [len(x) for x, _ in parts.values()]
    y = np.concatenate(
        [np.repeat(first[:1], size, axis=0) if y is None else y for y, size in zip(answers, sizes, strict=True)]
    )
    if (names := choices.class_names) and y.dtype.kind in "iu" and 0 <= y.min() <= y.max() < len(names):
        y = np.array(names)[y]
    found = Labels(
        {LABEL: y}, np.repeat([y is not None for y in answers], sizes), np.repeat(list(parts), sizes), origin="arrays"
    )
    digest = _digest(x, found)
    hashes = None
    if x.dtype == np.uint8 and x.ndim > 2 and (choices.size or choices.pretrained):
        shape = _shape([((x.shape[2], x.shape[1]), x.shape[3:] == (3,))], choices)
        hashes = np.array([_hash(one.tobytes()) for one in x])
        x = resized(x, shape)
    elif choices.size or choices.pretrained:
        raise DataError("it does not hold pictures as bytes, which --size and --pretrained are for.")
    return Collection(x, found, digest, hashes=hashes, channels_first=is_turned)


def resized(x: Array, shape: tuple[int, ...]) -> Array:
    """Pictures as bytes."""
    if (*x.shape[1:], 1)[:3] == shape:
        return x
    if x.shape[3:] not in ((), (1,), (3,)):
        raise DataError(f"its pictures have {x.shape[3]} channels, and only grey and colour ones can be resized.")
    _require_room(len(x), shape)
    sized = np.empty((len(x), *shape), np.uint8)
    for row in waiting.each(range(len(x))):
        sized[row] = decoding.fitted(Image.fromarray(x[row, ..., 0] if x.shape[3:] == (1,) else x[row]), shape)
    return sized


def _digest(contents: Array, found: Labels) -> str:
    digest = hashlib.sha256(np.ascontiguousarray(contents).data)
    digest.update(repr([values[found.labelled].tolist() for values in found.targets.values()]).encode())
    return digest.hexdigest()


def pack(collection: Collection) -> bytes:
    """As an .npz, without the files' names or anything from their headers."""
    found = collection.labels
    file = io.BytesIO()
    subjects = (
        np.zeros(0, int)
        if found.subjects is None
        else np.where(found.subjects == "", -1, np.unique(found.subjects, return_inverse=True)[1])
    )
    members = {f"y{place}": values for place, values in enumerate(found.targets.values())}
    if collection.hashes is not None:
        members["hashes"] = collection.hashes
    np.savez(file, x=collection.x, labelled=found.labelled, subjects=subjects, allow_pickle=False, **members)
    return file.getvalue()


def unpack(content: bytes, targets: Sequence[str], digest: str) -> Collection:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > len(content):
                raise ValueError
            x, labelled, subjects, *answers = (
                arrays.read_member(archive, f"{name}.npy")
                for name in ("x", "labelled", "subjects", *(f"y{place}" for place in range(len(targets))))
            )
            hashes = None
            if "hashes.npy" in archive.namelist():
                hashes = arrays.read_member(archive, "hashes.npy").reshape(len(x), 32)
        require_finite(x := checked_inputs(x), "x")
        named = {name: checked_target(values, len(x)) for name, values in zip(targets, answers, strict=True)}
        whose = np.where(subjects < 0, "", subjects.astype(str)).reshape(len(x)) if len(subjects) else None
        found = Labels(named, labelled.astype(bool).reshape(len(x)), np.full(len(x), -1), whose)
        return Collection(x, found, digest, hashes=hashes)
    except (KeyError, *arrays.DAMAGE):
        raise DataError("the data in the project is damaged.") from None
