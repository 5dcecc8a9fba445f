"""Examples that come without columns: pictures from files, or arrays."""

import hashlib
import io
import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import arrays
from neurowire.data.choices import Choices
from neurowire.data.dataset import LABEL, checked_inputs, checked_target, require_finite
from neurowire.data.pictures import PICTURE_SUFFIXES, decoding, labels
from neurowire.data.pictures.brightness import Brightness, Levels
from neurowire.data.pictures.files import FileSet, each_read, files_in, is_hidden, printable
from neurowire.data.pictures.labels import Labels
from neurowire.data.pictures.subjects import with_subjects
from neurowire.errors import DataError
from neurowire.wording import counted, shape_text

USUAL_SIDE = 64  # the most that pictures are given by default, for a network that starts from nothing
PRETRAINED_SIDES = 128, 160  # for small pictures and large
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
    with files_in(path) as files:
        return _of_files(files, choices)


def _shape(sample: Sequence[tuple[tuple[int, int], bool]], choices: Choices) -> tuple[int, int, int]:
    """From some pictures' widths and heights, and whether each has colour."""
    width, height = np.median([size for size, _ in sample], axis=0)
    has_colour = np.mean([coloured for _, coloured in sample]) > 0.1 if choices.colour is None else choices.colour
    if choices.pretrained:
        width = height = PRETRAINED_SIDES[int(max(width, height) > PRETRAINED_SIDES[0])]
    elif (shrink := USUAL_SIDE / math.sqrt(width * height)) < 1:
        width, height = (min(512, max(8, round(side * shrink / 8) * 8)) for side in (width, height))
    return *(choices.size or (min(512, max(4, int(height))), min(512, max(4, int(width))))), 3 if has_colour else 1


def _glance(place: int, content: bytes) -> tuple[tuple[int, int], bool, Levels | None]:
    opened = decoding.open_picture(content, (2 * PRETRAINED_SIDES[0],) * 2)
    has_colour = bool(np.ptp(decoding.fitted(opened.picture, (16, 16, 3)), axis=2).mean() > 3)
    return opened.picture.size, has_colour, opened.levels


def _require_room(count: int, shape: tuple[int, ...]) -> None:
    if count * math.prod(shape) > arrays.MOST_BYTES:
        raise DataError(
            f"{counted(count, 'picture')} of {shape_text(shape)} need more than {arrays.MOST_BYTES // 2**30} GB, "
            f"which is the limit. Choose a smaller --size."
        )


def _of_files(files: FileSet, choices: Choices) -> Collection:
    likely = [
        name for name in files.names if name.lower().endswith(PICTURE_SUFFIXES) and not is_hidden(name)
    ] or files.names
    has_a_scale = choices.brightness is not None or choices.depth is not None
    if choices.size and choices.colour is not None and has_a_scale:
        shape = (*choices.size, 3 if choices.colour else 1)
    else:
        with waiting.stage(0, 0.05):
            glances = each_read(files, likely[:: len(likely) // _SAMPLE + 1], _glance)
        if not (sample := [one[0] for one in glances if isinstance(one, tuple)]):
            raise DataError(
                f"it holds no picture that can be read. For {printable(likely[0])}, {glances[0]}"
                if likely
                else "it is empty."
            )
        shape = _shape([one[:2] for one in sample], choices)
        if not has_a_scale:  # a first guess, until it is known which pictures train
            choices = choices.changed(brightness=Brightness.fit([one[2] for one in sample]))
    _require_room(len(files.names), shape)
    x = np.empty((len(files.names), *shape), np.uint8)
    hashes = np.empty((len(files.names), 32), np.uint8)

    def place_it(place: int, content: bytes) -> tuple[str, Levels | None]:
        opened = decoding.open_picture(content, shape[:2], choices)
        x[place] = decoding.fitted(opened.picture, shape)
        hashes[place] = _hash(content)
        return opened.subject, opened.levels

    with waiting.stage(0.05, 0.97):
        results = each_read(files, files.names, place_it)
    if not (good := {place: one for place, one in enumerate(results) if isinstance(one, tuple)}):
        raise DataError("it holds no picture that can be read.")
    for row, place in enumerate(good):  # closing the gaps in place, as a copy would double the memory
        x[row] = x[place]
    names = [files.names[place] for place in good]
    found = labels.of_a_table(files, names, choices) or labels.of_folders(names)
    if found.origin == "folders" and choices.targets not in ((), (LABEL,)):
        raise DataError(f'it has no table of labels in which to find "{choices.targets[0]}".')
    found = with_subjects(found, x[: len(good)], names, [subject for (subject, _), _ in good.values()])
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
        levels=[levels for (_, levels), _ in good.values()],
        hashes=hashes[list(good)],
    )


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
