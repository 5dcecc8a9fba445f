"""A teacher's own lesson: starting one from a project, and packing it as one file to share."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from neurowire.errors import FileError
from neurowire.lessons import lesson_files, pictures, project_copies
from neurowire.lessons.prose import text
from neurowire.live.session import is_the_users_own
from neurowire.project.file.overwriting import NeedsConsent, holds_something
from neurowire.project.file.writing import free_name, replacing
from neurowire.wording import counted


def write_starter(project_file: Path) -> Path:
    """A short lesson that works as it is, for the teacher to rewrite. It goes beside the project, under a free name."""
    try:
        text.require_inside(project_file.name).encode()
    except ValueError:
        raise FileError(f"A lesson cannot name the file {project_file.name}. Give it a plainer name.") from None
    template = Template((files("neurowire_resources") / "starter_lesson.toml").read_text("utf-8"))
    # Text in JSON is also text in TOML.
    words = template.substitute(
        title=json.dumps(project_file.stem[:200], ensure_ascii=False),
        project=json.dumps(project_file.name, ensure_ascii=False),
    )
    path = project_file.with_name(f"{project_file.stem} lesson.toml")
    if os.path.lexists(path):
        path = free_name(path)
    with replacing(path) as file:
        file.write(words.encode())
    return path


@dataclass(frozen=True)
class PackedLesson:
    """Checked, and ready to be written."""

    title: str
    members: Mapping[str, bytes]
    data: tuple[str, ...]  # the teacher's own that it holds, in words

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> "PackedLesson":
        lesson, written = lesson_files.read_with_its_text(Path(path))
        lesson.project()
        projects = dict.fromkeys(start.project for start in lesson.starts if start.project)
        members = {lesson_files.PACKED_TEXT: written}
        members |= {
            name: pictures.without_notes(name, one) for name, one in lesson.files.items() if name not in projects
        }
        data = []
        for name in projects:
            project = lesson.own_project(name)
            is_own = is_the_users_own(project) and not project.awaits_data
            if is_own:
                rows = project.require_data("be packed with a lesson")
                data.append(f'all {counted(len(rows.x), rows.noun)} of "{rows.title}"')
            elif project.data and project.data.original:
                data.append(f'the {counted(len(project.data.added[0]), "example")} that you added to "{name}"')
            members[name] = project_copies.saved(project, include_data=is_own)
        if sum(map(len, members.values())) > lesson_files.MOST_BYTES_IN_ALL:
            raise FileError(f"With its data, the lesson is larger than {lesson_files.MOST_BYTES_IN_ALL // 10**6} MB.")
        return cls(lesson.title, members, tuple(data))

    @property
    def warning(self) -> str:
        """Empty if it holds none of the teacher's data."""
        if not self.data:
            return ""
        return (
            f"The file will hold your data: {', and '.join(self.data)}. Anyone who gets the file can read all of it, "
            "even a column that the network ignores. Do not share data that could identify a person."
        )

    def write(self, path: str | os.PathLike[str], *, include_data: bool = False, overwrite: bool = False) -> None:
        """One that holds the teacher's data is written only if they agree, by `include_data`."""
        path = Path(path)
        if path.suffix.lower() != lesson_files.PACKED_SUFFIX:
            raise FileError(f"{path}: the name of a packed lesson must end in {lesson_files.PACKED_SUFFIX}.")
        if self.data and not include_data:
            raise FileError(f"{self.warning} To agree to that, pass include_data=True.")
        if holds_something(path) and not overwrite:
            raise NeedsConsent(path, "and may be another lesson")
        with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in self.members.items():
                archive.writestr(name, content)
