"""The file that a project's rows come from. The project keeps a way to find it and to know it, and not its rows."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, FiniteFloat, StrictInt

from neurowire import folders, waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.findings import Unsettled
from neurowire.data.kinds.from_tables import FromTables
from neurowire.data.kinds.text import RunningText
from neurowire.data.preparation import Preparation
from neurowire.data.record import Record
from neurowire.data.review import Review
from neurowire.data.splits import Split
from neurowire.errors import DataError, reading
from neurowire.evaluation.monitoring.profiles import TableProfile
from neurowire.project.file import label_keys
from neurowire.project.file.supplements import Digest, RelativePath, Supplement
from neurowire.project.monitoring.row_keys import RowKey

if TYPE_CHECKING:  # Arrow and Pillow take a while to import, and most launches never need them
    from neurowire.data.pictures.collection import Collection
    from neurowire.data.tables.files.layout import Cells

_SHIPPED = Path(str(files("neurowire_resources") / "data"))
_OTHER_ROWS = "The rows are not those that this project was made from."
_PLACES = "places"  # the folder in which this computer remembers where each file of data was


class Changed(DataError):
    """The file no longer holds the rows that the project was made from."""


class Reference(Record):
    name: str
    path: RelativePath | None = None  # from the project's folder
    is_a_table: bool = True
    is_shipped: bool = False
    is_pasted: bool = False  # so its rows have never had a file
    about: str = ""
    noun: str = ""
    digest: Digest
    choices: Choices
    label_keys: dict[int, str] = Field(default_factory=dict)  # by which to know each labelled row in a changed file
    labels: dict[int, tuple[StrictInt | FiniteFloat | str, ...]] = Field(default_factory=dict)
    supplements: tuple[Supplement, ...] = Field((), max_length=1000)
    profile: TableProfile | None = None
    id_column: str = ""  # that names each row, if one does


@dataclass(frozen=True, eq=False)
class DataSource:
    reference: Reference
    parts: Array  # for each row: 0 to train, 1 to validate, 2 to test, or else 3
    file: Path | None = None  # where it was last seen, or should be
    included: bytes | None = None  # its cells or its pictures, if the project's file held them
    later_files: tuple[Path | None, ...] = ()  # where each supplement was last seen
    keys: Array | None = None  # as `KnownRows` packs them

    @classmethod
    def of(cls, review: Review, name: str, file: Path | None, **about: Any) -> tuple[Self, Dataset, Preparation]:
        if review.blocker or not review.split:
            raise Unsettled(review.blocker) if review.blocker else DataError("Choose a column to predict.")
        data, preparation = review.examples()
        parts = np.full(len(data.x), 3, np.uint8)
        for part, rows in enumerate(data.split.parts.values()):
            parts[rows] = part
        is_a_table = review.choices.read_as not in (None, "text")
        about |= {"is_a_table": is_a_table, "is_pasted": file is None}
        source = cls(Reference(name=name, digest=review.digest, choices=review.choices, **about), parts)
        return source._seen_at(file), source._described(data), preparation

    @classmethod
    def saved(cls, reference: Reference, parts: Array, included: bytes | None, project: Path) -> Self:
        def beside(path: str | None) -> Path | None:
            return project.resolve().parent / path if path else None

        file = shipped(reference.name) if reference.is_shipped else beside(reference.path)
        return cls(reference, parts, file, included, tuple(beside(one.path) for one in reference.supplements))

    def _described(self, data: Dataset) -> Dataset:
        return replace(
            data, title=self.reference.name, about=self.reference.about, noun=self.reference.noun or data.noun
        )

    def including(self, data: Dataset) -> "DataSource":
        from neurowire.data.pictures import collection
        from neurowire.data.tables import table

        if isinstance(data.raw, str):
            return replace(self, included=data.raw.encode())
        return replace(self, included=(table.pack if self.reference.is_a_table else collection.pack)(data.raw))  # type: ignore[arg-type]

    def seen_from(self, project: Path) -> Reference:
        path = None if self.reference.is_shipped else _path_to(self.file, project)
        supplements = tuple(
            one.model_copy(update={"path": _path_to(file, project)}) for one, file in self._supplements_with_files
        )
        return self.reference.model_copy(update={"path": path, "supplements": supplements})

    @property
    def _supplements_with_files(self) -> list[tuple[Supplement, Path | None]]:
        return list(zip(self.reference.supplements, self.later_files, strict=True))

    def _with_supplements(self, each: Sequence[tuple[Supplement, Path | None]]) -> Self:
        reference = self.reference.model_copy(update={"supplements": tuple(one for one, _ in each)})
        return replace(self, reference=reference, later_files=tuple(file for _, file in each))

    def with_supplement(self, supplement: Supplement, file: Path) -> Self:
        folders.remember_place(_PLACES, supplement.digest, file)
        return self._with_supplements([*self._supplements_with_files, (supplement, file.absolute())])

    def with_supplements_of(self, other: "DataSource | None") -> Self:
        return self._with_supplements(other._supplements_with_files if other else [])

    def with_labels(self, data: Dataset) -> "DataSource":
        keys = label_keys.of_labels(data, np.flatnonzero(self.parts == 3), self.reference.digest)
        return replace(
            self, reference=self.reference.model_copy(update={"labels": dict(data.labels), "label_keys": keys})
        )

    @property
    def is_a_folder(self) -> bool:
        return not self.reference.is_a_table and "." not in self.reference.name

    @property
    def has_a_file(self) -> bool:
        return any(map(_is_there, self.places()))

    def _seen_at(self, file: Path | None) -> Self:
        if file and not self.reference.is_shipped:
            folders.remember_place(_PLACES, self.reference.digest, file)
        reference = self.reference.model_copy(update={"is_pasted": False}) if file else self.reference
        return replace(self, reference=reference, file=file and file.absolute())

    def labels_for(self, review: Review) -> tuple[dict[int, tuple[Any, ...]], int]:
        """The labels given in the app that suit a table's rows with none, and how many others would be lost."""
        old = self.reference
        carried = {}
        given = {
            key: dict(zip(old.choices.targets, old.labels[row], strict=True))
            for row, key in old.label_keys.items()
            if row in old.labels
        }
        if given and review.split and not review.blocker:
            data, preparation = review.examples()
            for row, key in label_keys.of_unlabelled_rows(data, old.digest).items():
                answers = tuple(given.get(key, {}).get(target.name) for target in preparation.targets)
                if _are_answers(answers, preparation):
                    carried[row] = answers
        return carried, len(old.labels) - len(carried)

    def places(self) -> Iterator[Path]:
        """Where its first file may be."""
        return _places(self.file, self.reference.digest)

    def every_place(self) -> Iterator[Path]:
        yield from self.places()
        for supplement, file in self._supplements_with_files:
            yield from _places(file, supplement.digest)

    def load(self, preparation: Preparation) -> tuple["DataSource", Dataset]:
        source, data = self._found(preparation)
        return source.with_labels(data), data

    def _found(self, preparation: Preparation) -> tuple["DataSource", Dataset]:
        if self.included is not None and isinstance(preparation, RunningText):
            return self, self._of_a_text(self.included.decode(errors="replace"), preparation)
        if self.included is not None and self.reference.is_a_table:
            from neurowire.data.tables.table import unpack

            return self._of_cells(unpack(self.included), preparation)
        if self.included is not None:
            from neurowire.data.pictures import collection

            return self, self._of_a_collection(
                collection.unpack(self.included, self.reference.choices.targets, self.reference.digest), preparation
            )
        trouble = None
        for place in filter(_is_there, self.places()):
            try:
                return self.at(place, preparation)
            except DataError as error:
                trouble = trouble or error
        where = f"is no longer at {os.path.normpath(self.file)}" if self.file else "was not saved with it"
        raise trouble or DataError(f'This project\'s data, "{self.reference.name}", {where}.')

    def at(self, file: Path, preparation: Preparation) -> tuple["DataSource", Dataset]:
        """It may have been saved again in another way, so long as it holds the same rows."""
        with contextlib.suppress(Changed):
            if isinstance(preparation, RunningText):
                data = self._text_at(file, preparation)
                return self._seen_at(file), data
            if not self.reference.is_a_table:
                data = self._collection_at(file, preparation)
                return self._seen_at(file), data
            if found := self._as_a_supplement(file, preparation):
                return found
            source, data = self._table_at(file, preparation)
            return source._seen_at(file), data
        raise Changed(
            f"{os.path.normpath(file)} has changed: it does not hold the rows that this project was made from."
        )

    def _table_at(self, file: Path, preparation: Preparation) -> tuple["DataSource", Dataset]:
        from neurowire.data.tables.files.joining import joined_like
        from neurowire.data.tables.table import read_bytes, read_cells

        with reading(file):
            content = read_bytes(file)
            saved = self.reference.choices
        for choices in (saved, saved.for_another_file):
            with contextlib.suppress(DataError):
                with waiting.stage(0, 0.5):
                    cells = joined_like(read_cells(content, choices, saved.used, file), saved)
                with waiting.stage(0.5, 1):
                    return self._of_a_first_file(cells, file, preparation, is_resaved=choices is not saved)
        for supplement, place in self._supplements_with_files:
            if not _first_there(supplement, place, file):
                raise DataError(f'"{supplement.name}", which an update added to this project’s data, cannot be found.')
        raise Changed(_OTHER_ROWS)

    def _of_a_first_file(
        self, cells: "Cells", file: Path, preparation: Preparation, is_resaved: bool
    ) -> tuple["DataSource", Dataset]:
        """With its supplements' rows, unless the user has since put those into it."""
        if not self.reference.supplements:
            return self._of_cells(cells, preparation, is_resaved)
        with contextlib.suppress(DataError):
            together = cells
            source = self._with_supplements([])
            for supplement, place in self._supplements_with_files:
                if not (found := _first_there(supplement, place, file)):
                    raise Changed(_OTHER_ROWS)
                together = supplement.added_to(together, supplement.cells_in(found))
                source = source.with_supplement(supplement, found)
            return source._of_cells(together, preparation, is_resaved)
        return self._with_supplements([])._of_cells(cells, preparation, is_resaved)

    def _as_a_supplement(self, file: Path, preparation: Preparation) -> tuple["DataSource", Dataset] | None:
        """The rows, if this file is a supplement that has been lost."""
        each = self._supplements_with_files
        first = next(filter(_is_there, self.places()), None)
        for number, (supplement, place) in enumerate(each):
            if first and first != file and not _first_there(supplement, place, first):
                tried = self._with_supplements([*each[:number], (supplement, file), *each[number + 1 :]])
                with contextlib.suppress(DataError):
                    return tried._table_at(first, preparation)
        return None

    def at_the_start_of(self, cells: "Cells", preparation: Preparation) -> Dataset | None:
        """Its rows, if a longer table begins with exactly those."""
        if len(cells.lines) > len(self.parts):
            with contextlib.suppress(DataError):
                return self._of_cells(cells.keeping(np.arange(len(self.parts))), preparation, is_resaved=True)[1]
        return None

    def _text_at(self, file: Path, preparation: RunningText) -> Dataset:
        from neurowire.data.text.reading import read_text

        with contextlib.suppress(DataError):
            return self._of_a_text(read_text(file, self.reference.choices.encoding)[0], preparation)
        with reading(file):
            text, _ = read_text(file, None)
        return self._of_a_text(text, preparation)

    def _of_a_text(self, text: str, preparation: RunningText) -> Dataset:
        from neurowire.data.text.review import digest_of

        if digest_of(text) != self.reference.digest:
            raise Changed(_OTHER_ROWS)
        return self._checked(preparation.dataset(text, self._split), preparation)

    def _collection_at(self, file: Path, preparation: Preparation) -> Dataset:
        from neurowire.data.pictures import collection

        with reading(file):
            found = collection.read(file, self.reference.choices)
        return self._of_a_collection(found, preparation)

    @property
    def _split(self) -> Split:
        return Split(*(np.flatnonzero(self.parts == part) for part in range(3)))

    def _of_cells(
        self, cells: "Cells", preparation: Preparation, is_resaved: bool = False
    ) -> tuple["DataSource", Dataset]:
        """The rough digest that format 2 kept gives way here to the exact one."""
        from neurowire.data.tables.table import Readers

        choices = self.reference.choices
        saved = self.reference.digest
        if not set(choices.used) <= set(cells.names):
            raise Changed(_OTHER_ROWS)
        table, _ = Readers(cells).read(choices.for_another_file if is_resaved else choices, as_before=is_resaved)
        digest = table.digest(choices.used)
        if saved != digest and saved != table.rough_digest(choices.used):
            raise Changed(_OTHER_ROWS)
        source = replace(self, reference=self.reference.model_copy(update={"digest": digest}))
        assert isinstance(preparation, FromTables)
        return source, self._checked(preparation.dataset(table, choices, self._split), preparation)

    def _of_a_collection(self, found: "Collection", preparation: Preparation) -> Dataset:
        from neurowire.data.pictures import review

        if found.digest != self.reference.digest or len(found.x) != len(self.parts):
            raise Changed(_OTHER_ROWS)
        data = self._checked(review.reloaded(found, self.reference.choices, self._split), preparation)
        return replace(data, targets={one.name: one.pooled(data.targets[one.name]) for one in preparation.targets})

    def _checked(self, data: Dataset, preparation: Preparation) -> Dataset:
        if len(data.x) != len(self.parts) or list(data.targets) != [target.name for target in preparation.targets]:
            raise Changed(_OTHER_ROWS)
        preparation.encode(data.x[:1])
        return self._described(data).with_labels(self.reference.labels)

    def require_sound(self, preparation: Preparation) -> None:
        """Raises ValueError if it contradicts itself or the preparation, as one from a damaged file may."""
        choices = self.reference.choices
        parts = self.parts
        sound = (
            preparation.suits(choices)
            and self.reference.is_a_table == (choices.read_as not in (None, "text"))
            and (parts.dtype.name, parts.ndim) == ("uint8", 1)
            and np.count_nonzero(parts == 0) == preparation.rows
            and (
                self.keys is None
                or (self.keys.dtype.name, self.keys.shape) == ("uint32", (len(parts), len(RowKey) + 1))
            )
            and all(
                0 <= row < len(parts) and parts[row] == 3 and _are_answers(answers, preparation)
                for row, answers in self.reference.labels.items()
            )
        )
        if not sound:
            raise ValueError("something is wrong with the reference to its data")


def _are_answers(answers: tuple[Any, ...], preparation: Preparation) -> bool:
    targets = preparation.targets
    return len(answers) == len(targets) and all(
        one.accepts(answer) for one, answer in zip(targets, answers, strict=True)
    )


def _path_to(file: Path | None, project: Path) -> str | None:
    """A path through the home folder would give the user's name, so this computer alone remembers such a one."""
    if not file:
        return None
    path = file.name
    real = file.resolve()
    folder = project.resolve().parent
    if real.anchor == folder.anchor and (folder.is_relative_to(Path.home()) or not real.is_relative_to(Path.home())):
        steps = Path(os.path.relpath(real, folder)).parts
        is_telling = any(Path.home().name.casefold() in step.casefold() for step in steps[:-1] if Path.home().name)
        path = path if is_telling or steps.count("..") > 2 else str(PurePosixPath(*steps))
    return path if path.isprintable() and not set(path) & set("\\:") else None


def _places(file: Path | None, digest: str) -> Iterator[Path]:
    yield from filter(None, [file])
    if seen := folders.recall_place(_PLACES, digest):
        yield seen


def _first_there(supplement: Supplement, place: Path | None, first_file: Path) -> Path | None:
    """Files that move usually move together, so it is also looked for beside the first."""
    places = [*_places(place, supplement.digest), *([first_file.with_name(place.name)] if place and place.name else [])]
    return next(filter(_is_there, places), None)


def _is_there(path: Path) -> bool:
    return os.path.isfile(path) or os.path.isdir(path)  # noqa: PTH112, PTH113 (Path's may raise)


def shipped(name: str) -> Path:
    return _SHIPPED / Path(name).name
