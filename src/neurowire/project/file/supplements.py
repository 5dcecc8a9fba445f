"""Further files, whose rows were added to a project's first file by updates."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import AfterValidator, Field, NonNegativeInt

from neurowire.data.choices import Choices, plain
from neurowire.data.record import Record
from neurowire.errors import DataError
from neurowire.wording import date_text

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.tables.files.layout import Cells


def _relative(path: str) -> str:
    """Even looking at //host/share would make Windows call that host."""
    if path.startswith("/") or set(path) & set("\\:\0"):
        raise ValueError("it must be a relative path")
    return path


RelativePath = Annotated[str, AfterValidator(_relative)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Supplement(Record):
    name: str
    path: RelativePath | None = None  # from the project's folder
    digest: Digest  # of its bytes, under which this computer remembers where it is
    choices: Choices  # by which it is read on its own
    converted: tuple[str, ...] = ()  # columns whose numbers or dates are written otherwise than in the earlier rows
    replaces: tuple[NonNegativeInt, ...] = ()  # the earlier rows that it has too, perhaps corrected

    def cells_in(self, file: Path) -> "Cells":
        from neurowire.data.tables.files.joining import joined_like
        from neurowire.data.tables.table import read_bytes, read_cells

        return joined_like(read_cells(read_bytes(file), self.choices, self.choices.used, file), self.choices)

    def added_to(self, earlier: "Cells", own: "Cells") -> "Cells":
        """Its lines are numbered on from the earlier ones. A column that it lacks is left blank."""
        import pyarrow as pa

        own = named_like(own, earlier.names)
        columns = dict(zip(own.names, own.columns, strict=True))
        if not set(self.converted) <= set(columns):
            raise DataError("its columns have changed.")
        columns |= {name: self._converted(own, name) for name in self.converted}
        blank = pa.array([""] * len(own.lines))
        matching = [
            columns.get(name, blank).cast(like.type) for name, like in zip(earlier.names, earlier.columns, strict=True)
        ]
        kept = earlier.keeping(np.setdiff1d(np.arange(len(earlier.lines)), self.replaces))
        return kept.followed_by(replace(own, columns=matching, lines=own.lines + earlier.lines.max()))

    def _converted(self, cells: "Cells", name: str) -> object:
        """Dates as year, month and day, which cannot be misread. Numbers with their points and commas swapped."""
        import pyarrow as pa

        from neurowire.data.tables.columns.column import ColumnReader

        place = cells.names.index(name)
        texts = cells.columns[place].to_pylist()
        way = self.choices.column(name)
        if way.kind != "date":
            swap = str.maketrans(".,", ",.")
            return pa.array([text.translate(swap) for text in texts])
        days = ColumnReader(name, cells.units[place], cells.columns[place]).read(way).values.tolist()
        return pa.array([text if np.isnan(day) else date_text(day) for text, day in zip(texts, days, strict=True)])


def named_like(cells: "Cells", names: list[str]) -> "Cells":
    """With these names for the columns that differ from them only in case or spacing."""
    known = {plain(name): name for name in names}
    return replace(cells, names=[name if name in names else known.get(plain(name), name) for name in cells.names])
