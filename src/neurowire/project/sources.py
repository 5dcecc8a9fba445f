"""The file that a project's rows come from. The project keeps a way to find it and to know it, and not its rows."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, FiniteFloat, StrictInt, field_validator

from neurowire import folders, waiting
from neurowire.data.choices import Choices
from neurowire.data.dataset import Array, Dataset
from neurowire.data.findings import Unsettled
from neurowire.data.preparation import Preparation
from neurowire.data.record import Record
from neurowire.data.splits import Split
from neurowire.errors import DataError, reading

if TYPE_CHECKING:  # Arrow takes a while to import, and most launches never need it
    from neurowire.data.tables.layout import Cells
    from neurowire.data.tables.review import Review

_SHIPPED = Path(str(files("neurowire_resources") / "data"))


class Changed(DataError):
    """The file no longer holds the rows that the project was made from."""


class Reference(Record):
    name: str
    path: str | None = None  # from the project's folder
    is_shipped: bool = False
    about: str = ""
    noun: str = "row"
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    choices: Choices
    label_keys: dict[int, str] = Field(default_factory=dict)  # by which to know each labelled row in a changed file
    labels: dict[int, tuple[StrictInt | FiniteFloat | str, ...]] = Field(default_factory=dict)

    @field_validator("path")
    @classmethod
    def _is_relative(cls, path: str | None) -> str | None:
        """Even looking at //host/share would make Windows call that host."""
        if path is not None and (path.startswith("/") or set(path) & set("\\:\0")):
            raise ValueError("it must be a relative path")
        return path


@dataclass(frozen=True, eq=False)
class Source:
    reference: Reference
    parts: Array  # for each row: 0 to train, 1 to validate, 2 to test, or 3 with no label
    file: Path | None = None  # where it was last seen, or should be
    included: bytes | None = None  # its cells, if the project's file held them

    @classmethod
    def of(cls, review: "Review", name: str, file: Path | None, **about: Any) -> tuple[Self, Dataset, Preparation]:
        from neurowire.data.tables import examples

        if review.blocker or not review.split:
            raise Unsettled(review.blocker) if review.blocker else DataError("Choose a column to predict.")
        table, choices, parts = review.table, review.choices, np.full(len(review.table), 3, np.uint8)
        for part, rows in enumerate(review.split.parts.values()):
            parts[rows] = part
        reference = Reference(name=name, digest=table.digest(choices.used), choices=choices, **about)
        preparation = examples.fit(table, choices, review.split.training)
        source = cls(reference, parts)._seen_at(file)
        return source, examples.dataset(table, choices, review.split, preparation, **source._about), preparation

    @classmethod
    def saved(cls, reference: Reference, parts: Array, included: bytes | None, project: Path) -> Self:
        if reference.is_shipped:
            return cls(reference, parts, shipped(reference.name), included)
        return cls(reference, parts, project.resolve().parent / reference.path if reference.path else None, included)

    @property
    def _about(self) -> dict[str, str]:
        return {"title": self.reference.name, "about": self.reference.about, "noun": self.reference.noun}

    def seen_from(self, project: Path) -> Reference:
        """A path through the home folder would give the user's name, so this computer alone remembers such a one."""
        path = None
        if self.file and not self.reference.is_shipped:
            path, real, folder = self.file.name, self.file.resolve(), project.resolve().parent
            if real.anchor == folder.anchor and (
                folder.is_relative_to(Path.home()) or not real.is_relative_to(Path.home())
            ):
                steps = Path(os.path.relpath(real, folder)).parts
                is_telling = any(
                    Path.home().name.casefold() in step.casefold() for step in steps[:-1] if Path.home().name
                )
                path = path if is_telling or steps.count("..") > 2 else str(PurePosixPath(*steps))
        return self.reference.model_copy(
            update={"path": path if path and path.isprintable() and not set(path) & set("\\:") else None}
        )

    def with_labels(self, data: Dataset) -> "Source":
        assert data.table
        known, targets = self.reference.label_keys, self.reference.choices.targets
        keys = {row: known.get(row) or data.table.key(row, targets) for row in data.labels}
        return replace(
            self, reference=self.reference.model_copy(update={"labels": dict(data.labels), "label_keys": keys})
        )

    @property
    def has_a_file(self) -> bool:
        return any(map(os.path.isfile, self.places()))

    def _seen_at(self, file: Path | None) -> Self:
        if file and not self.reference.is_shipped:
            with contextlib.suppress(OSError):
                (folders.state("places") / self.reference.digest).write_bytes(os.fsencode(file.absolute()))
        return replace(self, file=file and file.absolute())

    def labels_for(self, review: "Review") -> tuple[dict[int, tuple[Any, ...]], int]:
        """The labels given in the app that suit a table's rows with none, and how many others would be lost."""
        from neurowire.data.tables.examples import carried_labels

        old = self.reference
        given = {
            old.label_keys.get(row, ""): dict(zip(old.choices.targets, answers, strict=True))
            for row, answers in old.labels.items()
        }
        return carried_labels(review, given)

    def places(self) -> Iterator[Path]:
        yield from filter(None, [self.file])
        with contextlib.suppress(OSError):
            yield Path(os.fsdecode((folders.state("places") / self.reference.digest).read_bytes()))

    def load(self, preparation: Preparation) -> tuple["Source", Dataset]:
        from neurowire.data.tables.table import unpack

        if self.included is not None:
            return self, self._dataset(unpack(self.included), preparation)
        trouble = None
        for place in filter(os.path.isfile, self.places()):
            try:
                return self.at(place, preparation)
            except DataError as error:
                trouble = trouble or error
        where = f"is no longer at {os.path.normpath(self.file)}" if self.file else "was not saved with it"
        raise trouble or DataError(f'This project\'s data, "{self.reference.name}", {where}.')

    def at(self, file: Path, preparation: Preparation) -> tuple["Source", Dataset]:
        """It may have been saved again in another way, so long as it holds the same rows."""
        from neurowire.data.tables.table import read_bytes, read_cells

        with reading(file):
            content, saved = read_bytes(file), self.reference.choices
        for choices in (saved, saved.for_another_file):
            with contextlib.suppress(DataError):
                with waiting.stage(0, 0.5):
                    cells = read_cells(content, choices, saved.used)
                with waiting.stage(0.5, 1):
                    data = self._dataset(cells, preparation, choices is not saved)
                    return self._seen_at(file), data
        raise Changed(
            f"{os.path.normpath(file)} has changed: it does not hold the rows that this project was made from."
        )

    def _dataset(self, cells: "Cells", preparation: Preparation, is_resaved: bool = False) -> Dataset:
        from neurowire.data.tables import examples
        from neurowire.data.tables.table import Readers

        choices, labels = self.reference.choices, self.reference.labels
        if len(cells.lines) == len(self.parts) and set(choices.used) <= set(cells.names):
            table, _ = Readers(cells).read(choices, as_before=is_resaved)
            if table.digest(choices.used) == self.reference.digest:
                split = Split(*(np.flatnonzero(self.parts == part) for part in range(3)))
                return examples.dataset(table, choices, split, preparation, **self._about).with_labels(labels)
        raise Changed("The rows are not those that this project was made from.")

    def require_sound(self, preparation: Preparation) -> None:
        """Raises ValueError if it contradicts itself or the preparation, as one from a damaged file may."""
        choices, parts, targets = self.reference.choices, self.parts, preparation.targets
        kinds = {one.name: one.kind for one in preparation.features} | {
            t.name: "number" if t.scaling else "category" for t in targets
        }
        sound = (
            (parts.dtype.name, parts.ndim) == ("uint8", 1)
            and np.count_nonzero(parts == 0) == preparation.rows
            and (tuple(choices.inputs), choices.targets) == (preparation.column_names, tuple(t.name for t in targets))
            and all(str(choices.column(name).kind).replace("text", "category") == kind for name, kind in kinds.items())
            and all(
                0 <= row < len(parts)
                and parts[row] == 3
                and len(answers) == len(targets)
                and all(
                    a in t.classes if t.classes else not isinstance(a, str)
                    for a, t in zip(answers, targets, strict=True)
                )
                for row, answers in self.reference.labels.items()
            )
        )
        if not sound:
            raise ValueError("something is wrong with the reference to its data")


def shipped(name: str) -> Path:
    return _SHIPPED / Path(name).name
