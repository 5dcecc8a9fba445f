"""What each picture is, and which part of the split it is in: from its folders, or from a table of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import LABEL
from neurowire.data.findings import Finding
from neurowire.data.pictures import NO_CLASS
from neurowire.data.pictures.files import FileSet, composed, printable
from neurowire.errors import DataError, reading

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.tables.files.layout import Cells

TABLES = ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"
_PARTS = [
    re.compile(rf"(seg)?({words})(set|data|images)?")
    for words in ("train|training", "val|valid|validation|dev", "test|testing")
]
_ANSWERS = re.compile(r"label|class|truth|annot|target|outcome|diagnos|finding|categor|grade|result|train", re.I)


@dataclass(frozen=True, eq=False)
class Labels:
    targets: dict[str, Array]
    labelled: Array
    parts: Array  # 0 to train, 1 to validate and 2 to test, or −1 if it does not say
    subjects: Array | None = None
    origin: str = "folders"
    columns: Sequence[str] = ()  # of a table, that could be predicted
    remarks: list[Finding] = field(default_factory=list)


class _LabelTable(NamedTuple):
    file: str
    cells: "Cells"
    key: str  # the column of the pictures' names
    pictures: Array  # the place of each row's picture, or −1


def part_named(name: str) -> int:
    return next((part for part, words in enumerate(_PARTS) if words.fullmatch(plain(name).replace("-", ""))), -1)


def _starts(path: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(path[: end + 1]) for end in range(len(path))]


def _sides(folders: Sequence[Sequence[str]]) -> dict[tuple[str, ...], int]:
    """The folders that are parts of the split. Beside "bus" and "car", "train" is a class."""
    siblings: dict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for *parent, name in {start for path in set(map(tuple, folders)) for start in _starts(path)}:
        if plain(name) not in NO_CLASS:
            siblings[tuple(parent)][name] = part_named(name)
    return {
        (*parent, name): part
        for parent, parts in siblings.items()
        if -1 not in parts.values() or len(set(parts.values())) > 2
        for name, part in parts.items()
        if part >= 0
    }


def of_folders(names: Sequence[str]) -> Labels:
    """A picture's class is the first of its folders that they do not all share. Any below that is its subject's."""
    folders = [name.split("/")[:-1] for name in names]
    sides = _sides(folders)
    parts = np.array([max((sides.get(start, -1) for start in _starts(path)), default=-1) for path in folders], int)
    paths = [
        [] if NO_CLASS & set(map(plain, path)) else [start[-1] for start in _starts(path) if start not in sides]
        for path in folders
    ]
    while len({plain(path[0]) for path in paths if path}) == 1 and any(len(path) > 1 for path in paths):
        paths = [path[1:] for path in paths]
    found = of_classes([path[0] if path else None for path in paths], parts)
    below = [path[1] if len(path) > 1 else "" for path in paths]
    has_subjects = len(set(below)) > max(4, len(np.unique(found.targets[LABEL])))
    return replace(found, subjects=np.array(below)) if has_subjects else found


def of_classes(given: Sequence[str | None], parts: Array) -> Labels:
    """Each class is spelt in the way that is commonest for it."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for name in filter(None, given):
        spellings[plain(name)][printable(name.strip())] += 1
    best = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    classes = np.array([best[plain(name)] if name else next(iter(best.values()), "") for name in given])
    if best and all(re.fullmatch(r"0|[1-9]\d{0,8}", name) for name in best.values()):
        classes = classes.astype(int)
    return Labels({LABEL: classes}, np.array([bool(name) for name in given]), parts)


def of_a_table(files: FileSet, names: Sequence[str], choices: Choices, first_rules: bool = False) -> Labels | None:
    """From the first table that has a column of these pictures' names, and another."""
    tables = [name for name in files.names if name.lower().endswith(TABLES)][:12]
    if not tables or (choices.labels_in == "folders" and choices.targets in ((), (LABEL,))):
        return None
    from neurowire.data.pictures import one_hot
    from neurowire.data.tables import identifiers
    from neurowire.data.tables.answers import classes_of
    from neurowire.data.tables.checks.targets import with_a_target, with_classes, with_exact_names
    from neurowire.data.tables.table import Readers, read_cells

    places = _by_any_name(names)
    found = []
    for file in tables:
        try:
            cells = read_cells(files.read(file), choices.for_another_file)
        except DataError:
            continue
        if any(name.startswith("predicted_") for name in cells.names):  # our own answers
            continue
        if "submission" in PurePosixPath(file).name.casefold() and not first_rules:  # a contest's made-up answers
            continue
        matches = {
            name: [
                next((places[key] for key in _keys(text, file) if places.get(key, -1) >= 0), -1)
                for text in (texts.to_pylist() if first_rules else map(composed, texts.to_pylist()))
            ]
            for name, texts in zip(cells.names, cells.columns, strict=True)
        }
        key = max(matches, key=lambda name: len(set(matches[name])))
        if len(cells.names) > 1 and len(set(matches[key]) - {-1}) >= max(2, min(len(cells.lines), len(names)) / 2):
            found.append(_LabelTable(file, cells, key, np.array(matches[key])))
    if not found:
        return None
    if not first_rules:
        alike = one_hot.aligned([one.cells for one in found], found[0].key)
        found = [one._replace(cells=cells) for one, cells in zip(found, alike, strict=True)]
    file, cells, key, pictures = found[0]
    parts = of_folders(names).parts
    origins = [file]
    for other, more, _, theirs in found if len(found) > 1 else ():  # such as train.csv and test.csv
        parts[theirs[theirs >= 0]] = np.maximum(
            parts[theirs[theirs >= 0]], part_named(PurePosixPath(other).stem.removesuffix("_labels"))
        )
        if more is not cells and other != file and more.names == cells.names:
            cells = cells.followed_by(more)
            pictures = np.concatenate([pictures, theirs])
            origins.append(other)
    sides = next((name for name in cells.names if plain(name) in ("split", "set", "subset", "partition")), None)
    remarks: list[Finding] = []
    with reading(file):
        asked = with_exact_names(choices.changed(targets=()), cells.names).changed(targets=choices.targets)
        for unused in filter(None, (key, sides)):
            asked = asked.with_column(unused, is_input=False)
        wanted = choices.targets
        if not first_rules:
            cells, wanted, remarks = one_hot.read(cells, key, asked)
        if wanted == (LABEL,) and LABEL not in map(plain, cells.names):
            wanted = ()
            choices = choices.changed(targets=())
        readers = Readers(cells)
        asked = with_exact_names(asked.changed(targets=wanted), cells.names)
        table, asked = with_classes(readers, with_a_target(readers, asked))
        if wrong := [name for name in asked.targets if table.columns[name].kind not in ("number", "category")]:
            raise DataError(f'"{wrong[0]}" is neither numbers nor categories, so it cannot be predicted.')
    in_folders = of_folders(names)
    are_classes = 2 <= len(np.unique(in_folders.targets[LABEL])) <= len(names) / 8
    if are_classes and not choices.targets and not _ANSWERS.search(f"{PurePosixPath(file).name} {asked.targets[0]}"):
        words = "The folders are taken as the classes. To predict a column of {} instead, name it with --target."
        return replace(
            in_folders, columns=[LABEL, *(name for name in cells.names if name != key)], remarks=[_remark(words, file)]
        )
    rows = np.full(len(names), -1)
    rows[pictures[pictures >= 0]] = np.flatnonzero(pictures >= 0)
    targets = {}
    labelled = rows >= 0
    for column in (table.columns[name] for name in asked.targets):
        values = column.values[rows]
        labelled &= ~np.isnan(values)
        said = column.values[pictures >= 0]
        whose = pictures[pictures >= 0]
        if len(clashes := whose[(said != values[whose]) & ~np.isnan(said)]):
            raise DataError(f'{file} gives {printable(names[clashes[0]])} several values of "{column.name}".')
        targets[column.name] = (
            np.nan_to_num(values) if column.kind == "number" else classes_of(column)[np.nan_to_num(values).astype(int)]
        )
    if sides:
        parts = np.where(rows >= 0, [part_named(table.columns[sides].text(max(0, row))) for row in rows], parts)
    others = [one for one in table.columns.values() if one.name not in (key, sides, *asked.targets)]
    subject = identifiers.find_subject(others) if asked.group is None else asked.group
    subjects = (
        np.where((rows < 0) | np.isnan(values := table.columns[subject].values[rows]), "", values.astype(str))
        if subject
        else None
    )
    lost = int((pictures < 0).sum())
    if lost:
        remarks.append(_remark(f"{lost:,} of the rows in {{}} name no picture here.", file))
    return Labels(
        targets,
        labelled,
        parts,
        subjects,
        " and ".join(origins),
        [name for name in cells.names if name != key],
        remarks,
    )


def _remark(words: str, table: str) -> Finding:
    """A table's path may hold a person's name, so a report goes without it."""
    return Finding("skipped-lines", None, words.format(table), discreet=words.format("the table"))


def _keys(name: str, table: str) -> list[str]:
    """Beside the table, in a folder named as it is, or anywhere."""
    path = PurePosixPath(table)
    return [_key(f"{start}/") + _key(name) for start in (path.parent, path.stem.removesuffix("_labels"))] + [_key(name)]


def _key(name: str) -> str:
    return name.strip().replace("\\", "/").removeprefix("./").casefold()


def _by_any_name(names: Sequence[str]) -> dict[str, int]:
    """Each picture's place, by any end of its path, with or without its suffix, unless others share that."""
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        for path in {_key(name), re.sub(r"\.[^./]*$", "", _key(name))}:
            steps = path.split("/")
            for start in range(len(steps)):
                end = "/".join(steps[start:])
                places[end] = place if places.get(end, place) == place else -1
    return places
