"""A table on its way to becoming a project, which can be reviewed again and again as the choices change."""

from pathlib import Path

from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.tables import review
from neurowire.data.tables.layout import Cells
from neurowire.data.tables.review import Review
from neurowire.data.tables.table import Readers, read_bytes, read_cells
from neurowire.errors import reading


class Draft:
    """It has a file, pasted text, or just the cells that were read with some choices."""

    def __init__(self, name: str, file: Path | None, text: str = "", read: tuple[Cells, Choices] | None = None) -> None:
        self.name, self.file, self._text = name, file, text
        self._cells: Cells | None = read and read[0]
        self._layout: object = read and read[1].layout
        self._readers: Readers | None = None

    @property
    def can_be_read_again(self) -> bool:
        return bool(self._text or (self.file and self.file.is_file()))

    def review(self, asked: Choices, guess_target: bool = True) -> Review:
        with reading(self.file or self.name):
            with waiting.stage(0, 0.4):
                if not self._cells or asked.layout != self._layout:
                    content = read_bytes(self.file) if self.file else self._text.encode(errors="replace")
                    self._cells, self._layout, self._readers = read_cells(content, asked), asked.layout, None
                    del content
            self._readers = self._readers or Readers(self._cells)
            with waiting.stage(0.4, 1):
                return review.review(
                    self._readers, review.with_a_target(self._readers, asked) if guess_target else asked
                )


def review_file(file: Path, asked: Choices, guess_target: bool = True) -> Review:
    return Draft(file.name, file).review(asked, guess_target)
