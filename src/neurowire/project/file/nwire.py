"""The .nwire file: a zip of versioned JSON and NumPy arrays. `docs/file-format.md` describes it."""

import hashlib
import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pydantic_core
from pydantic import Field, ValidationError

from neurowire.arrays import Array
from neurowire.data.arrays import DAMAGE, METHODS, open_member, read_member
from neurowire.data.builtin import recipes
from neurowire.data.builtin.bundled import BUNDLED
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset, checked_inputs, checked_target, require_finite
from neurowire.data.kinds import SavedPreparation
from neurowire.data.record import Record
from neurowire.data.splits import Split
from neurowire.errors import FileError, NeurowireError
from neurowire.model.model import Model
from neurowire.network import memory
from neurowire.network.layer import UnknownLayerError
from neurowire.project import examples
from neurowire.project.file import checkpoint_arrays, left_out
from neurowire.project.file.checkpoint_arrays import require
from neurowire.project.file.migrations import migrated
from neurowire.project.file.sources import DataSource, Reference
from neurowire.project.file.writing import Guard, replacing
from neurowire.project.monitoring.history import ModelHistory
from neurowire.project.purpose import Purpose
from neurowire.sweeps.plans import Sweep
from neurowire.training.checkpoints import Checkpoint, KeptRun, Label, SavedState
from neurowire.training.state import TrainingState

FORMAT = "neurowire"
VERSION = 3
_MANIFEST = "project.json"
_TABLE = "data/table.csv"
_COLLECTION = "data/collection.npz"
_TEXT = "data/text.txt"
_MOST_MANIFEST = 32 * 2**20  # bytes
_MOST_INFLATION = 100  # how many times its own size a file may unpack to
_PARTS = [part.name for part in fields(Split)]


@dataclass(frozen=True)
class Contents:
    title: str
    state: TrainingState
    data: Dataset | None  # its rows are written unless it ships with the app or has a source
    source: DataSource | None = None
    looks: tuple[str, ...] = ()
    wanted_example: str = ""  # whose data it is waiting for
    runs: Sequence[KeptRun] = ()
    current_run: int | None = None
    sweep: Sweep | None = None
    holds_weights: bool = True  # whether the user wants unchanged pretrained weights in the file
    purpose: Purpose = field(default_factory=Purpose)
    history: ModelHistory = field(default_factory=ModelHistory)
    final: Model | None = None  # that was trained on all of the rows


class _SavedRun(Record):
    label: Label
    state: SavedState


class _Manifest(SavedState):
    format: str
    version: int
    title: str
    purpose: Purpose = Purpose()
    preparation: SavedPreparation
    bundled_data: str | None
    recipe: recipes.Recipe | None = None  # for bundled data of a chosen size and noise, or that was drawn
    only_added: bool = False
    source: Reference | None = None
    looks: tuple[str, ...] = ()
    wanted_example: str = ""
    origins: tuple[str, ...] = ()
    holds_weights: bool = True
    left_out: dict[str, float] = Field(default_factory=dict)  # origins that are not written, with their checksums
    runs: tuple[_SavedRun, ...] = Field((), max_length=10_000)
    current_run: int | None = None
    sweep: Sweep | None = None
    history: ModelHistory = ModelHistory()
    final: SavedState | None = None
    same: dict[str, str] = Field(default_factory=dict)  # arrays that are left out, for being the same as another


def write(path: Path, contents: Contents, guard: Guard | None = None, is_light: bool = False) -> str:
    """Gives the file's fingerprint. One that `is_light` leaves pretrained weights out, whatever the user has chosen."""
    model = contents.state.model
    source = contents.source
    data = None if source else contents.data
    present = Checkpoint.of(contents.state)
    final = contents.final and Checkpoint.of(TrainingState.afresh(contents.final))
    checkpoints = [present, *(run.checkpoint for run in contents.runs), *([final] if final else [])]
    origins = model.store.origins_of([checkpoint.network for checkpoint in checkpoints])
    manifest = _Manifest(
        format=FORMAT,
        version=VERSION,
        title=contents.title,
        purpose=contents.purpose,
        preparation=model.preparation,
        **dict(present.record),
        bundled_data=data.bundled if data else None,
        recipe=data.recipe if isinstance(data, recipes.MadeToOrder) else None,
        only_added=bool(data and data.only_added),
        looks=contents.looks,
        wanted_example=contents.wanted_example,
        origins=tuple(origins),
        holds_weights=contents.holds_weights,
        left_out=left_out.checksums(origins) if is_light or not contents.holds_weights else {},
        source=source and source.seen_from(path),
        runs=tuple(_SavedRun(label=run.label, state=run.checkpoint.record) for run in contents.runs),
        current_run=contents.current_run,
        sweep=contents.sweep,
        history=contents.history,
        final=final.record if final else None,
    )
    # Origins come first, so that it is the weights that are noted as their copies.
    arrays = {f"origins/{place}": array[None] for place, array in enumerate(origins.values())}
    arrays |= checkpoint_arrays.arrays_of(present, "")
    for run in contents.runs:
        arrays |= checkpoint_arrays.arrays_of(run.checkpoint, f"runs/{run.label.id}/")
    if final:
        arrays |= checkpoint_arrays.arrays_of(final, "final/")
    if source:
        arrays["data/parts"] = source.parts
    if source and source.keys is not None:
        arrays["data/keys"] = source.keys
    if data and not data.bundled:
        original = data.original or data
        arrays |= _members("data", original.x, original.targets if model.preparation.has_answers else {})
        arrays |= {f"data/{part}": rows for part, rows in original.split.parts.items()}
    if data and data.original:
        arrays |= _members("added", *data.added)
    manifest = manifest.model_copy(update={"same": (same := _copies(arrays))})
    unwritten = same.keys() | _members_left_out(manifest).keys()
    with replacing(path, guard) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest.model_dump_json(indent=None if contents.runs else 1))
        if source and source.included is not None:
            archive.writestr(zipfile.ZipInfo(_included(source.reference)), source.included)
        for name, array in ((name, array) for name, array in arrays.items() if name not in unwritten):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        return _fingerprint(archive)


def _members_left_out(manifest: _Manifest) -> dict[str, str]:
    """For each: the name of its origin."""
    return {f"origins/{place}": name for place, name in enumerate(manifest.origins) if name in manifest.left_out}


def _included(reference: Reference) -> str:
    """The member that holds the data, if the file does."""
    if reference.choices.read_as == "text":
        return _TEXT
    return _TABLE if reference.is_a_table else _COLLECTION


def _is_a_weight(name: str) -> bool:
    """Those are shared in memory too. The others are copied at each save, so opening counts them."""
    return "weights/" in name or name.startswith("origins/")


def _copies(arrays: Mapping[str, Array]) -> dict[str, str]:
    """For each large array that repeats an earlier one, as a frozen layer's do in every run: that one's name."""
    seen: dict[tuple[object, ...], str] = {}
    same: dict[str, str] = {}
    for name, array in arrays.items():
        if array.nbytes > 4096:
            first = seen.setdefault((array.shape, array.dtype, array.flat[:: array.size // 64 + 1].tobytes()), name)
            may_repeat = first != name and (_is_a_weight(name) or first not in same.values())
            if may_repeat and _are_equal(array, arrays[first]):
                same[name] = first
    return same


def _are_equal(a: Array, b: Array) -> bool:
    are_one_array = a.ctypes.data == b.ctypes.data and a.flags.c_contiguous and b.flags.c_contiguous
    return are_one_array or np.array_equal(a, b)


def _members(folder: str, x: Array, targets: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{folder}/x": x} | {f"{folder}/y{place}": values for place, values in enumerate(targets.values())}


def _rows(folder: str, manifest: _Manifest, arrays: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    x = checked_inputs(arrays[f"{folder}/x"])
    targets = manifest.preparation.targets
    require_finite(x, "x")
    if not manifest.preparation.has_answers:
        return x, {}
    return x, {t.name: checked_target(arrays[f"{folder}/y{place}"], len(x)) for place, t in enumerate(targets)}


def is_a_project(path: Path) -> bool:
    """Of any version. Raises OSError if the file cannot be opened."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive, open_member(archive, _MANIFEST) as member:
                saved = pydantic_core.from_json(member.read(_MOST_MANIFEST))
        except (*DAMAGE, KeyError):
            return False
    return isinstance(saved, dict) and saved.get("format") == FORMAT


def fingerprint(path: Path) -> str | None:
    """Changes when the contents do, and not when the file is merely touched or copied. None if there is no file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path's may raise)
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            return _fingerprint(archive)
    except (*DAMAGE, OSError):
        return "unreadable"


def _fingerprint(archive: zipfile.ZipFile) -> str:
    return hashlib.sha256(repr([(member.filename, member.CRC) for member in archive.infolist()]).encode()).hexdigest()


def read(path: Path) -> tuple[Contents, str]:
    """Gives the file's fingerprint too."""
    try:
        if path.exists() and not path.is_file():
            raise FileError(f"{path} cannot be opened: it is a folder or a device, not a file.")
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return _read(path, archive), _fingerprint(archive)
            except FileError:
                raise
            except UnknownLayerError as error:
                raise FileError(
                    f'{path} needs a layer called "{error.name}", which this copy of Neurowire does not have. '
                    "Update Neurowire, or open it in the copy that saved it. It has not been changed."
                ) from None
            except ValidationError as error:
                fault = error.errors()[0]
                reason = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
            except (*DAMAGE, KeyError, OSError, MemoryError, NeurowireError) as error:
                reason = str(error).rstrip(".")
    except OSError as error:
        raise FileError(f"{path} cannot be opened: {error.strerror}.") from None
    raise FileError(f"{path} is damaged, or is not a Neurowire project ({reason}). It has not been changed.")


def _read(path: Path, archive: zipfile.ZipFile) -> Contents:
    if (size := sum(member.file_size for member in archive.infolist())) > memory.BUDGET:
        raise FileError(f"{path} holds {memory.gigabytes(size)}, which is more than this computer's memory can spare.")
    require(size <= max(_MOST_MANIFEST, _MOST_INFLATION * path.stat().st_size), "the sizes that it declares")
    require(archive.getinfo(_MANIFEST).file_size <= _MOST_MANIFEST, "the sizes that it declares")
    require(all(member.compress_type in METHODS for member in archive.infolist()), "its compression")
    saved: Any = pydantic_core.from_json(archive.read(_MANIFEST))
    require(isinstance(saved, dict) and saved.get("format") == FORMAT, "its format")
    if isinstance(version := saved.get("version"), int) and version > VERSION:
        raise FileError(
            f"{path} was saved by a newer Neurowire (format {version}; this one reads up to {VERSION}). "
            "Update Neurowire to open it. It has not been changed."
        )
    manifest = _Manifest.model_validate(migrated(saved))
    arrays = {
        name.removesuffix(".npy"): read_member(archive, name)
        for name in archive.namelist()
        if name not in (_MANIFEST, _TABLE, _COLLECTION, _TEXT)
    }
    found = left_out.found_again(manifest.left_out, path)
    arrays |= {member: found[name][None] for member, name in _members_left_out(manifest).items()}
    require(
        sum(arrays[other].nbytes for name, other in manifest.same.items() if not _is_a_weight(name)) <= 2 * size,
        "its copies",
    )
    arrays |= {name: arrays[other] for name, other in manifest.same.items()}

    progress = manifest.progress
    targets = len(manifest.preparation.targets)
    origins = {
        name: checkpoint_arrays.sound(arrays[f"origins/{place}"])[0] for place, name in enumerate(manifest.origins)
    }
    present = checkpoint_arrays.read(manifest, arrays, "", targets)
    state = present.revived(manifest.preparation, origins)
    model = state.model
    runs = [
        KeptRun(run.label, checkpoint_arrays.read(run.state, arrays, f"runs/{run.label.id}/", targets))
        for run in manifest.runs
    ]
    final = checkpoint_arrays.read(manifest.final, arrays, "final/", targets) if manifest.final else None
    require(not manifest.wanted_example or examples.example(manifest.wanted_example).download, "its data")
    contents = Contents(
        manifest.title,
        state,
        None,
        None,
        manifest.looks,
        manifest.wanted_example,
        runs,
        manifest.current_run,
        manifest.sweep,
        manifest.holds_weights,
        purpose=manifest.purpose,
        history=manifest.history,
        final=final.revived(manifest.preparation, origins).model if final else None,
    )
    if manifest.source:
        member = _included(manifest.source)
        included = archive.read(member) if member in archive.namelist() else None
        source = DataSource.saved(manifest.source, arrays["data/parts"], included, path)
        source = replace(source, keys=arrays.get("data/keys"))
        source.require_sound(model.preparation)
        require(progress.row < model.preparation.rows + len(manifest.source.labels), "progress")
        return replace(contents, source=source)
    data = _read_data(manifest, arrays)
    if data:
        is_a_text = isinstance(data.raw, str)  # as a lesson's may be
        require(model.preparation.suits(Choices(read_as="text") if is_a_text else Choices()), "its data")
        require(len(data.split.training) == model.preparation.rows, "the split")
        if "added/x" in arrays:
            data = data.with_added(*_rows("added", manifest, arrays), manifest.only_added)
        model.preparation.encode(data.x[:1])
        require(progress.row < len(data.split.training), "progress")
        require(list(data.targets) == [target.name for target in model.preparation.targets], "targets")
    return replace(contents, data=data)


def _read_data(manifest: _Manifest, arrays: dict[str, Array]) -> Dataset | None:
    if manifest.recipe:
        return recipes.made(manifest.recipe)
    if manifest.bundled_data:
        return BUNDLED[manifest.bundled_data]()
    if "data/x" not in arrays:
        return None
    x, targets = _rows("data", manifest, arrays)
    parts = [arrays[f"data/{part}"] for part in _PARTS]
    require(all(p.dtype == np.int64 and p.ndim == 1 and ((p >= 0) & (p < len(x))).all() for p in parts), "split")
    data = Dataset(x, targets, Split(*parts))
    return data if targets else data.rebuilding()
