"""The examples that ship with the app."""

import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from neurowire.errors import FileError


@dataclass(frozen=True)
class Example:
    name: str
    rank: int
    title: str
    summary: str
    data: str
    settings: dict[str, Any]
    network: dict[str, Any]


def examples() -> list[Example]:
    found = [
        Example(file.name.removesuffix(".json"), **json.loads(file.read_bytes()))
        for file in (files("neurowire_resources") / "examples").iterdir()
    ]
    return sorted(found, key=lambda example: example.rank)


def example(name: str) -> Example:
    known = {example.name: example for example in examples()}
    if name not in known:
        raise FileError(f'There is no example called "{name}". The examples are: {", ".join(known)}.')
    return known[name]


def require_file_or_example(name: str) -> None:
    if not Path(name).is_file() and name not in (known := [example.name for example in examples()]):
        raise FileError(f"{name} is neither a project file nor an example ({', '.join(known)}).")
