"""Design neural networks, train them, and see inside as they learn."""

import importlib
from typing import TYPE_CHECKING, Any

from neurowire.errors import BlowUpError, DataError, DataWarning, FileError, NetworkError, NeurowireError, SettingError

if TYPE_CHECKING:
    from neurowire.lessons.teaching.authoring import PackedLesson as PackedLesson
    from neurowire.lessons.teaching.class_table import ClassTable as ClassTable
    from neurowire.network import edits as edits
    from neurowire.network import groups as groups
    from neurowire.network.graph import Network as Network
    from neurowire.network.layers import *  # noqa: F403
    from neurowire.project.project import Project as Project

__all__ = ["BlowUpError", "DataError", "DataWarning", "FileError", "NetworkError", "NeurowireError", "SettingError"]

_HOMES = {
    "Project": "project.project",
    "Network": "network.graph",
    "ClassTable": "lessons.teaching.class_table",
    "PackedLesson": "lessons.teaching.authoring",
}


def __getattr__(name: str) -> Any:
    """The rest is imported on first use, so that `neurowire --help` does not wait for it."""
    if name in ("edits", "groups"):
        return importlib.import_module(f"neurowire.network.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"neurowire.{_HOMES[name]}"), name)
    if name[0].isupper():
        importlib.import_module("neurowire.network.layers")  # which registers them
        layers = importlib.import_module("neurowire.network.layer").LAYERS
        if name in layers:
            return layers[name]
    raise AttributeError(f"module 'neurowire' has no attribute {name!r}")
