"""A lesson that has been read, with the files that go with it, and the projects that it starts."""

import dataclasses
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from neurowire.data.builtin.bundled import BUNDLED
from neurowire.errors import FileError, NeurowireError
from neurowire.lessons import checking, moves
from neurowire.lessons.format import Start, WrittenLesson
from neurowire.lessons.spelling import require_among
from neurowire.project import examples
from neurowire.project.file import nwire
from neurowire.project.project import Project


class Lesson(WrittenLesson):
    name: str  # in the course, or else its file's
    version: str  # a digest of its text
    is_shipped: bool = False
    files: Mapping[str, bytes] = Field(default_factory=dict, repr=False)  # its pictures and projects, by their names

    def picture(self, name: str) -> bytes:
        return self.files[name]

    def project(self, data: Path | None = None, start: Start | None = None) -> Project:
        """The one that it opens with, for which the whole lesson is checked, or that of a later `start`.

        `data` is the file of an example whose data is a download.
        """
        if start is not None:
            return self._started(start, data)
        opening = self._started(self.start_at(0), data)
        firsts = sorted({self.first_with_the_project_of(place) for place in range(len(self.steps))})
        for first, end in zip(firsts, [*firsts[1:], len(self.steps)], strict=True):
            project = self._started(self.start_at(first), data) if first else opening
            try:
                checking.check(self, range(first, end), project)
            except ValueError as error:
                raise FileError(f'The lesson "{self.title}", {error}') from None
        return opening

    def _started(self, start: Start, data: Path | None) -> Project:
        try:
            project = opened_copy(self.files[start.project]) if start.project else _of_an_example(start, data)
            if start.project:
                project.settings = project.settings.changed(**start.settings)
                project.pace = start.pace or project.pace
            project.title = start.title or project.title
            if start.weights:
                project.set_weights({name: moves.filled(project, name, one) for name, one in start.weights.items()})
        except (NeurowireError, ValueError) as error:
            places = [place for place, step in enumerate(self.steps) if step.start is start]
            what = f"start step {places[0] + 1}" if places else "start"
            raise FileError(f'The lesson "{self.title}" cannot {what}: {error}') from None
        return project


def opened_copy(saved: bytes) -> Project:
    """A project from the bytes of its file. It has no path, so saving it asks for one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "project.nwire")
        path.write_bytes(saved)
        try:
            contents, _ = nwire.read(path)
        except FileError as error:
            raise FileError(str(error).replace(str(path), "Its project")) from None
    return Project(contents)


def _of_an_example(start: Start, data: Path | None) -> Project:
    known = {example.name: example for example in examples.examples()}
    require_among("example called", start.example, known)
    example = known[str(start.example)]
    changes = {name: value for name in ("pace", "blocks", "wiring") if (value := getattr(start, name)) is not None}
    if start.data is not None:
        tables = {name: one for name, one in known.items() if one.options and not one.download}
        require_among("data called", start.data, [*BUNDLED, *tables])
        changes |= {"data": start.data, "published": {}}
        if start.data not in BUNDLED:
            changes |= {name: getattr(tables[start.data], name) for name in ("data", "options", "words")}
    example = dataclasses.replace(example, settings=example.settings | start.settings, **changes)
    example = dataclasses.replace(example, options=example.options | (start.options or {}))
    for ends in example.wires():
        for block in ends:
            require_among("block", block, example.blocks)
    return Project.from_recipe(example, data if example.download else None)
