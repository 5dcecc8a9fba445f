"""The examples that ship with the app."""

import itertools
import math
import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from neurowire.errors import FileError
from neurowire.project.downloads import Download


@dataclass(frozen=True)
class Example:
    name: str
    rank: float
    topic: str
    title: str
    summary: str
    settings: dict[str, Any]
    blocks: dict[str, dict[str, Any]]
    wiring: list[list[list[str]]]  # chains of groups: each block of a group feeds every block of the next
    data: str = ""
    pace: float = math.inf  # examples a second
    options: dict[str, Any] = field(default_factory=dict)  # for data that is a table: how to read it
    words: dict[str, str] = field(default_factory=dict)  # and its `about` and `noun`
    view: str = ""  # of the results, to open at
    published: dict[str, str] = field(default_factory=dict)  # if its data does not ship: where to get it
    expects: dict[str, Any] = field(default_factory=dict)  # and its preparation until then
    pretrained: str = ""  # in place of data: the published language model whose weights its blocks start from
    context: int = 0  # and how many tokens it sees
    picture: str = "data"  # or "network", "maps" or "new examples": what its picture on the start page shows

    @property
    def picture_file(self) -> Path | None:
        """`resources/draw_examples.py` makes it."""
        path = Path(str(files("neurowire_resources") / "example_pictures" / f"{self.name}.png"))
        return path if path.is_file() else None

    @property
    def download(self) -> Download | None:
        return Download(self.data, **self.published) if self.published else None

    def wires(self) -> Iterator[tuple[str, str]]:
        for chain in self.wiring:
            for sources, targets in itertools.pairwise(chain):
                yield from itertools.product(sources, targets)


def examples() -> list[Example]:
    found = [
        Example(file.name.removesuffix(".toml"), **tomllib.loads(file.read_text("utf-8")))
        for file in (files("neurowire_resources") / "examples").iterdir()
    ]
    return sorted(found, key=lambda example: example.rank)


def example(name: str) -> Example:
    known = {example.name: example for example in examples()}
    if name not in known:
        raise FileError(f'There is no example called "{name}". The examples are: {", ".join(known)}.')
    return known[name]


def require_file_or_example(name: str) -> None:
    if not os.path.isfile(name) and name not in (known := [example.name for example in examples()]):  # noqa: PTH113 (Path's raises for a long name)
        raise FileError(f"{name} is neither a project file nor an example ({', '.join(known)}).")
