"""A lesson that has been read, with the files that go with it, and the projects that it starts."""

import dataclasses
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from pydantic import Field

from neurowire.data.builtin.bundled import BUNDLED
from neurowire.errors import FileError, NeurowireError
from neurowire.lessons import checking, moves, project_copies
from neurowire.lessons.format import Start, WrittenLesson
from neurowire.lessons.spelling import require_among, unknown
from neurowire.live.session import is_the_users_own
from neurowire.project import examples
from neurowire.project.project import Project


class Lesson(WrittenLesson):
    name: str  # in the course, or else its file's
    version: str  # a digest of its text and its projects
    is_shipped: bool = False
    folder: Path | None = None  # that its files are in, unless it is packed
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

    def require_commands_among(self, commands: Collection[str]) -> None:
        """Only the window knows its commands, so it asks for this part of the check."""
        for number, step in enumerate(self.steps, 1):
            for move in (*step.setup, *step.solution, *step.then):
                if move.verb == "command" and move.value not in commands:
                    raise FileError(
                        f'The lesson "{self.title}", step {number}: {unknown("command", move.value, commands)}'
                    )

    def own_project(self, name: str) -> Project:
        """One of the teacher's. It has no path, so that saving it can never replace theirs."""
        return Project(project_copies.contents_of(self.files[name], self.folder and (self.folder / name).parent))

    def supplies_the_data_of(self, project: Project) -> bool:
        """Whether its rows came with Neurowire or with this lesson, and so are not the student's own."""
        if not is_the_users_own(project):
            return True
        names = {start.project for start in self.starts if start.project}
        return any(_have_the_same_rows(self.own_project(name), project) for name in names)

    def _started(self, start: Start, data: Path | None) -> Project:
        try:
            project = self.own_project(start.project) if start.project else _of_an_example(start, data)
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


def _have_the_same_rows(one: Project, other: Project) -> bool:
    if one.source and other.source:
        return one.source.reference.digest == other.source.reference.digest
    if one.source or other.source or not one.data or not other.data:
        return False
    return np.array_equal(one.data.x, (other.data.original or other.data).x, equal_nan=True)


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
