"""Finding the part of pictures' names that says whom each is of: the one within whose values they are most alike."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.pictures import copies
from neurowire.data.pictures.labels import Labels, part_named

FEWEST_SUBJECTS = 5
_FEWEST_PAIRS = 8
_MOST_PAIRS = 600
_MOST_PARTS = 12
_LEAST_LIKENESS = 0.2
_PART = re.compile(r"[^\W\d_]*[-_ ]?\d+|[^\W\d_]+")  # a word, a number, or a word with its number
_POSITION = re.compile(r"(slice|sl|frame|z|view|tile|patch|im|img|image)[-_ ]?\d+")


def with_subjects(found: Labels, x: Array, names: Sequence[str], patients: Sequence[str]) -> Labels:
    """`patients` are from DICOM headers. The names are searched only if nothing else has told the subjects."""
    subjects = found.subjects
    if len(set(patients) - {""}) > 1:
        subjects = _either(np.array(patients), subjects)
    if subjects is None or not FEWEST_SUBJECTS <= len(np.unique(subjects)) < len(subjects):
        by_name = _in_names(found, x, names)
        subjects = subjects if by_name is None else by_name.astype(str)
    return replace(found, subjects=subjects)


def _either(patients: Array, others: Array | None) -> Array:
    """Pictures are of one subject if either list says so."""
    if others is None:
        return patients
    rows = np.arange(len(patients))
    firsts = [copies.firsts_of(one) for one in (patients, others)]
    whose = likeness.joined(len(rows), np.tile(rows, 2), np.concatenate(firsts))
    return np.where((patients == "") & (others == ""), "", whose.astype(str))


def _in_names(found: Labels, x: Array, names: Sequence[str]) -> Array | None:
    """A number for each picture. Of the parts that make pictures alike, it takes the coarsest that does so well."""
    answers = next(iter(found.targets.values()))
    classes = np.zeros(len(x), int) if answers.dtype.kind == "f" else np.unique(answers, return_inverse=True)[1]
    scored = []
    for keys in _candidates(names):
        if _are_the_classes(keys[found.labelled], classes[found.labelled]):
            continue
        # Neighbours are of the same class, so the class itself makes nothing alike.
        pairs = likeness.pairs_of(classes * len(keys) + keys)
        if len(pairs.first) < _FEWEST_PAIRS:
            pairs = likeness.pairs_of(keys)
        is_fair = classes[pairs.same] == classes[pairs.neighbour]
        if is_fair.any() and (alike := _likeness(x, pairs, is_fair)) >= _LEAST_LIKENESS:
            scored.append((alike, keys))
    if not scored:
        return None
    best = max(alike for alike, _ in scored)
    keys = min((keys for alike, keys in scored if alike >= best / 2), key=lambda keys: int(keys.max()))

    pairs = likeness.pairs_of(keys)
    crosses = found.parts[pairs.first] != found.parts[pairs.same]
    is_numbered_afresh = crosses.sum() >= _FEWEST_PAIRS and _likeness(x, pairs, crosses) < _LEAST_LIKENESS / 2
    return keys * 4 + found.parts + 1 if is_numbered_afresh else keys


def _are_the_classes(keys: Array, classes: Array) -> bool:
    """Whether the pictures of each class all have one key."""
    return len(keys) > 0 and len(np.unique(classes * (keys.max() + 1) + keys)) == len(np.unique(classes))


def _likeness(x: Array, pairs: likeness.Pairs, among: Array) -> float:
    """The intraclass correlation of the pixels, or 0 if chance could have made it."""
    places = np.flatnonzero(among)
    places = places[:: len(places) // _MOST_PAIRS + 1]
    if len(places) < _FEWEST_PAIRS:
        return 0
    step = max(1, min(x.shape[1:3]) // 32)
    first, same, neighbour = (_coarse(x[rows[places], ::step, ::step]) for rows in pairs)
    within = np.square(first - same).mean(axis=1)
    between = np.square(first - neighbour).mean(axis=1)
    gains = between - within
    is_real = gains.mean() > 4 * gains.std() / np.sqrt(len(gains))
    return float(gains.mean() / between.mean()) if is_real else 0


def _coarse(x: Array) -> Array:
    """Averaging hides the noise that differs between two pictures of one subject."""
    return copies.sketches_of(x) if min(x.shape[1:3]) >= 8 else x.reshape(len(x), -1).astype(np.float32)


def _candidates(names: Sequence[str]) -> Iterator[Array]:
    """For each way to take a part of the names, a number for each picture."""
    ways: dict[tuple[str, int], list[str]] = defaultdict(lambda: [""] * len(names))
    for row, name in enumerate(names):
        *folders, file = name.casefold().split("/")
        stem = file.rpartition(".")[0] or file
        for depth, folder in enumerate(reversed(folders)):
            ways["folder", depth][row] = folder if part_named(folder) < 0 else ""
        parts = list(_PART.finditer(stem))[:_MOST_PARTS]
        for place, part in enumerate(parts):
            if not _POSITION.fullmatch(part[0]) or (place == 0 and len(parts) > 1 and part[0].startswith("im")):
                ways["start", place][row] = stem[: part.end()]
                ways["part", place][row] = part[0]
        for place, piece in enumerate(re.split("[_ ]", stem)[:_MOST_PARTS]):  # for codes that mix letters and digits
            ways["piece", place][row] = "" if _POSITION.fullmatch(piece) else piece
        if parts and not _POSITION.fullmatch(parts[-1][0]):
            ways["last", 0][row] = parts[-1][0]
    seen = set()
    for texts in ways.values():
        keys = np.unique(copies.firsts_of(np.array(texts)), return_inverse=True)[1]
        repeats = len(names) - keys.max() - 1
        is_new = keys.tobytes() not in seen
        if is_new and keys.max() + 1 >= FEWEST_SUBJECTS and repeats >= _FEWEST_PAIRS:
            seen.add(keys.tobytes())
            if not _counts_within(texts, names):
                yield keys


def _counts_within(texts: Sequence[str], names: Sequence[str]) -> bool:
    """Whether it is a number that ends each name and counts up from 0 or 1, as slices do."""
    numbers = {text.lstrip("-_ ") for text in texts}
    if not all(number.isdecimal() and len(number) < 9 for number in numbers):
        return False
    are_last = all(name.casefold().rpartition(".")[0].endswith(text) for text, name in zip(texts, names, strict=True))
    return are_last and max(map(int, numbers)) <= len(numbers)
