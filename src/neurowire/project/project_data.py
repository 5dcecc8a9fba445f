"""A project's rows: where they come from, and why they may be missing."""

from dataclasses import replace
from pathlib import Path

from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.data.review import Review
from neurowire.errors import DataError, reading
from neurowire.project import create
from neurowire.project.file.sources import DataSource
from neurowire.wording import counted


class ProjectData:
    def __init__(
        self, preparation: Preparation, data: Dataset | None, source: DataSource | None, wanted_example: str
    ) -> None:
        self._preparation = preparation
        self.loaded = data  # None until a source has been read
        self.source = source
        self.wanted_example = wanted_example  # whose data it is waiting for
        self.data_trouble: DataError | None = None  # why the source's rows could not be loaded

    def get(self) -> Dataset | None:
        """A source's rows are read when they are first needed, which for predicting is never."""
        if self.loaded is None and self.source and not self.data_trouble:
            try:
                self.source, self.loaded = self.source.load(self._preparation)
            except DataError as error:
                self.data_trouble = error
        return self.loaded

    def require(self, verb: str) -> Dataset:
        data = self.get()
        if data is None:
            raise DataError(create.why_no_data(self, verb))
        return data

    @property
    def awaits_data(self) -> bool:
        """Whether it has never had any: a network that came trained, or an example whose data is a download."""
        came_trained = self._preparation.is_fixed and not (self.source or self.loaded)
        return bool(self.wanted_example) or self._preparation.awaits_data or came_trained

    @property
    def files(self) -> list[Path]:
        """The files or folders where it may be."""
        return list(self.source.places()) if self.source else []

    def find(self, path: Path) -> Dataset:
        """Point the source at where its file is now, and give the rows there."""
        if not self.source:
            raise DataError("This project was not made from a file of data.")
        self.source, data = self.source.at(path, self._preparation)
        self.data_trouble = None
        return data

    def use(self, data: Dataset) -> None:
        self.loaded = data
        if self.source:
            self.source = self.source.with_labels(data)

    def review_other_rows(self, path: Path, drop_labels: bool) -> Review:
        """Read another file with the source's choices. It is refused if labels given in the app would be lost."""
        assert self.source
        review = create.review(path, self.source.reference.choices.for_other_rows)
        if self.source.reference.labels:
            data = self.get()  # reading the old rows makes the keys that its labels need
            if data:
                self.source = self.source.with_labels(data)
        with reading(path):
            _, lost = self.source.labels_for(review)
            if lost and not drop_labels and not review.blocker:
                raise DataError(
                    f"{counted(lost, 'label')} given in the app would fit no unlabelled row. "
                    f"To go on without, add --force."
                )
        return review

    def for_saving(self, include_rows: bool) -> tuple[Dataset | None, DataSource | None]:
        """Rows that ship with the app are always given, since only their name is written."""
        if not include_rows:
            bundled = self.loaded if self.loaded and self.loaded.bundled else None
            return bundled, self.source and replace(self.source, included=None)
        if self.source and self.source.included is None:
            data = self.require("include its data")
            self.source = self.source.including(data)
        return self.loaded, self.source
