"""Keeping the old model when its update takes its place in the window."""

import re
from pathlib import Path

from neurowire.project.file.writing import unused_name
from neurowire.project.project import Project


def set_aside(project: Project, is_modified: bool, folder: Path) -> Path:
    """Gives a file that holds it as it is now: its own, or else a new one beside that or in the `folder`."""
    own = project.path
    if own and own.exists() and not (is_modified or project.file.changed_elsewhere):
        return own
    stem = own.stem if own else re.sub(r"[^\w -]", "", project.title)
    path = unused_name((own.parent if own else folder) / f"{stem} before the update.nwire")
    project.save(path, project.file.holds_data)
    return path
