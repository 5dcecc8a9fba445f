"""A project's rows: where they come from, and why they may be missing."""

from dataclasses import replace
from pathlib import Path

from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.data.review import Review
from neurowire.errors import DataError, reading
from neurowire.evaluation.monitoring.profiles import TableProfile
from neurowire.project import create
from neurowire.project.file.sources import DataSource
from neurowire.project.monitoring import known_rows
from neurowire.project.monitoring.known_rows import KnownRows
from neurowire.wording import counted

_MOST_KEYS = 200_000  # rows. The keys of more would make a project's file too large


class ProjectData:
    def __init__(
        self, preparation: Preparation, data: Dataset | None, source: DataSource | None, wanted_example: str
    ) -> None:
        self._preparation = preparation
        self.loaded = data  # None until a source has been read
        self.source = source
        self.wanted_example = wanted_example  # whose data it is waiting for
        self.data_trouble: DataError | None = None  # why the source's rows could not be loaded
        self._known: tuple[Dataset, KnownRows] | None = None
        self._profile: tuple[Dataset, TableProfile | None] | None = None

    def get(self) -> Dataset | None:
        """A source's rows are read when they are first needed, which for predicting is never."""
        if self.loaded is None and self.source and not self.data_trouble:
            try:
                self.source, self.loaded = self.source.load(self._preparation)
                known_rows.remember_secret(self.source.reference.digest, self.loaded)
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
        return list(self.source.every_place()) if self.source else []

    def find(self, path: Path) -> Dataset:
        """Point the source at where its file is now, and give the rows there."""
        if not self.source:
            raise DataError("This project was not made from a file of data.")
        self.source, data = self.source.at(path, self._preparation)
        self.data_trouble = None
        known_rows.remember_secret(self.source.reference.digest, data)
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

    @property
    def _choices(self) -> Choices:
        return self.source.reference.choices if self.source else Choices()

    def known_rows(self, may_load: bool) -> KnownRows | None:
        """To know its own rows in another file. None if it can neither read nor remember them."""
        source = self.source
        if not self.loaded and source and source.keys is not None:
            reference = source.reference
            if saved := KnownRows.saved(source.keys, reference.id_column, reference.choices, reference.digest):
                return saved
        if not (data := self.get() if may_load else self.loaded):
            return None
        if not self._known or self._known[0] is not data:
            self._known = data, KnownRows.of(data, self._preparation, self._choices)
        return self._known[1]

    def profile(self) -> TableProfile | None:
        """Of its columns, to see drift by."""
        if self.source and self.source.reference.profile:
            return self.source.reference.profile
        if not (data := self.loaded):
            return None
        if not self._profile or self._profile[0] is not data:
            self._profile = data, known_rows.profile_of(data, self._preparation, self._choices)
        return self._profile[1]

    def prepare_to_save(self) -> None:
        """Note all that checking and updating will need, if the data's file is lost or changed."""
        source = self.source
        if not (source and self.loaded) or source.reference.is_shipped or self._preparation.token_count:
            return
        known = self.known_rows(may_load=False) if len(source.parts) <= _MOST_KEYS else None
        known_rows.remember_secret(source.reference.digest, self.loaded)
        noted = {"profile": self.profile(), "id_column": known.id_column if known else ""}
        self.source = replace(
            source, reference=source.reference.model_copy(update=noted), keys=known.packed() if known else None
        )

    def for_saving(self, include_rows: bool) -> tuple[Dataset | None, DataSource | None]:
        """Rows that ship with the app are always given, since only their name is written."""
        if not include_rows:
            bundled = self.loaded if self.loaded and self.loaded.bundled else None
            return bundled, self.source and replace(self.source, included=None)
        if self.source and self.source.included is None:
            data = self.require("include its data")
            self.source = self.source.including(data)
        return self.loaded, self.source
