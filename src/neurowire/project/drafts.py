"""Data on its way to becoming a project, which can be reviewed again and again as the choices change."""

from pathlib import Path

from neurowire import waiting
from neurowire.data.arrays import holds_arrays
from neurowire.data.choices import Choices
from neurowire.data.pictures import collection
from neurowire.data.pictures import review as pictures_review
from neurowire.data.pictures.brightness import Brightness
from neurowire.data.pictures.collection import Collection
from neurowire.data.pictures.files import holds_pictures
from neurowire.data.review import Review
from neurowire.data.tables.checks import review, targets
from neurowire.data.tables.files import joining
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.files.variables import as_declared
from neurowire.data.tables.table import Readers, find_name, read_bytes, read_cells
from neurowire.data.text import reading as text_reading
from neurowire.data.text import review as text_review
from neurowire.errors import DataError, reading

_MOST_REREADS = 2  # on another scale, other pictures may count as copies, which changes the split once more


class Draft:
    """It has a file, pasted text, or just what was read with some choices."""

    def __init__(
        self, name: str, file: Path | None, text: str = "", read: tuple[object, Choices] | None = None
    ) -> None:
        self.name = name
        self.file = file
        self._text = text
        self._raw, self._read_with = read or (None, Choices())
        self._readers: Readers | None = None

    @property
    def can_be_read_again(self) -> bool:
        return bool(self._text or (self.file and self.file.exists()))

    @property
    def is_a_table(self) -> bool:
        return isinstance(self._raw, Cells)

    def review(self, asked: Choices, guess_target: bool = True) -> Review:
        with reading(self.file or self.name):
            if isinstance(self._raw, Collection) or (
                self.file and (holds_pictures(self.file) or holds_arrays(self.file))
            ):
                return self._of_a_collection(_without_times(asked))
            if asked.read_as == "text" or (self.file and text_reading.holds_prose(self.file, asked)):
                return self._of_a_text(_without_times(asked))
            return self._of_a_table(asked, guess_target)

    def _of_a_text(self, asked: Choices) -> Review:
        if not isinstance(self._raw, str) or (asked.encoding != self._read_with.encoding and self.can_be_read_again):
            if self.file:
                self._raw, encoding = text_reading.read_text(self.file, asked.encoding)
            else:
                self._raw, encoding = text_reading.decoded(self._text.encode(errors="replace"), "utf-8")
            self._read_with = asked.changed(encoding=encoding)
        return text_review.review(self._raw, asked.changed(encoding=self._read_with.encoding))

    def _of_a_collection(self, asked: Choices) -> Review:
        """The split needs the pictures, to find copies, and the brightness scale needs the split.

        So they are read on a first guess at the scale, and again if the training pictures call for another. Keeping
        their deep values instead would take several times the memory.
        """
        if self._must_read_for(asked):
            with waiting.stage(0, 0.8):
                self._read_pictures(asked, None)
        checked = self._checked_pictures(asked)
        for _ in range(_MOST_REREADS):
            if not (self.can_be_read_again and (brightness := checked.other_brightness)):
                break
            del checked  # with its pictures, before as many again are read
            with waiting.stage(0.8, 1):
                self._read_pictures(asked, brightness)
            checked = self._checked_pictures(asked)
        return checked

    def _must_read_for(self, asked: Choices) -> bool:
        if not isinstance(self._raw, Collection):
            return True
        had_files = self._read_with.brightness is not None or self._read_with.depth is not None
        if had_files and not self._raw.brightness and asked != self._read_with and self.can_be_read_again:
            return True  # they came from inside a project, or by an old one's depth, and no scale can be fitted on that
        ways = ("size", "colour", "pretrained", "pretrained_model", "targets", "labels_in", "keep_masks")
        return any(getattr(asked, way) != getattr(self._read_with, way) for way in ways)

    def _read_pictures(self, asked: Choices, brightness: Brightness | None) -> None:
        if not self.file:
            raise DataError("its files are needed, to read it in another way.")
        if brightness:
            self._raw = None
        self._raw = collection.read(self.file, asked.changed(brightness=brightness, depth=None, picture_rules=2))
        self._read_with = asked

    def _checked_pictures(self, asked: Choices) -> pictures_review.CollectionReview:
        assert isinstance(self._raw, Collection)
        return pictures_review.review(self._raw, asked)

    def _of_a_table(self, asked: Choices, guess_target: bool) -> Review:
        if asked.normal is not None:
            raise DataError("it is a table, and --normal is for pictures and arrays.")
        with waiting.stage(0, 0.4):
            if not isinstance(self._raw, Cells) or self._must_be_read_again(self._raw, asked):
                content = read_bytes(self.file) if self.file else self._text.encode(errors="replace")
                self._raw = read_cells(content, asked, file=self.file)
                self._read_with = asked
                self._readers = None
                del content
        with waiting.stage(0.4, 1):
            declared = as_declared(asked, self._raw.variables, guess_target)
            cells = joining.settled(self._raw, declared, _exact_targets(declared, self._raw))
            if guess_target and not declared.targets:
                has_spread_subjects = "join" in cells.settled
                whole = joining.settled(self._raw, asked.changed(join="first"), ()) if has_spread_subjects else cells
                guessed = targets.with_a_target(self._readers_of(whole), as_declared(asked, whole.variables, False))
                asked = asked.changed(targets=guessed.targets)
                cells = joining.settled(self._raw, asked, guessed.targets) if has_spread_subjects else cells
            return review.review(self._readers_of(cells), as_declared(asked, cells.variables, guess_target))

    def _readers_of(self, cells: Cells) -> Readers:
        if not self._readers or self._readers.cells is not cells:
            self._readers = Readers(cells)
        return self._readers

    def _must_be_read_again(self, cells: Cells, asked: Choices) -> bool:
        """A project's own cells have been joined already, and have their labels in place of their codes."""
        before = self._read_with
        has_labels = any(variable.has_labels for variable in cells.variables.values())
        reads_otherwise = (
            asked.as_in_format_2 != before.as_in_format_2
            or asked.skip_hidden != before.skip_hidden
            or (before.join is not None and (asked.join, asked.targets) != (before.join, before.targets))
            or (has_labels and _kinds(asked) != _kinds(before))
        )
        return asked.layout != before.layout or (reads_otherwise and self.can_be_read_again)


def _without_times(asked: Choices) -> Choices:
    if asked.duration or asked.event:
        raise DataError("it is not a table, which a time to an event needs.")
    return asked


def _kinds(choices: Choices) -> dict[str, str]:
    return {name: way.kind for name, way in choices.columns.items() if way.kind}


def _exact_targets(asked: Choices, cells: Cells) -> tuple[str, ...]:
    return tuple(find_name(name, cells.names) for name in asked.targets)


def review_file(file: Path, asked: Choices, guess_target: bool = True) -> Review:
    return Draft(file.name, file).review(asked, guess_target)
