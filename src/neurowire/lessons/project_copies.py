"""Projects as bytes, for keeping inside a lesson or a hand-in."""

import tempfile
from dataclasses import replace
from pathlib import Path

from neurowire.errors import FileError
from neurowire.project import pretrained
from neurowire.project.file import nwire
from neurowire.project.project import Project


def saved(project: Project, include_data: bool) -> bytes:
    """As it is now, without its past, its pretrained weights or the path of its data."""
    data, source = project.rows.for_saving(include_data)
    contents = nwire.Contents(
        project.title,
        replace(project.learner.state, frames=()),
        data,
        source and replace(source, file=None),
        wanted_example=project.wanted_example,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "project.nwire")
        nwire.write(path, contents, is_light=True)
        return path.read_bytes()


def contents_of(content: bytes, folder: Path | None = None, name: str = "The project in it") -> nwire.Contents:
    """Its data is looked for from the `folder` that its file was in, if it was in one."""
    with tempfile.TemporaryDirectory() as temporary, pretrained.allowing(None, download=False):
        path = Path(temporary, "project.nwire")
        path.write_bytes(content)
        try:
            contents, _ = nwire.read(path)
        except FileError as error:
            error.args = (str(error).replace(str(path), name),)
            raise
    source = contents.source
    if not source or source.reference.is_shipped:
        return contents
    file = folder / source.reference.path if folder and source.reference.path else None
    return replace(contents, source=replace(source, file=file))
