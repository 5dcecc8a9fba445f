"""The terms of Neurowire, of the libraries that it runs on, and of the data that ships with it."""

import sys
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement

from neurowire.data.builtin import bundled

NOTICES = "THIRD-PARTY-NOTICES.txt"
_RULE = "\n\n" + "=" * 79 + "\n"


def libraries(name: str = "neurowire") -> dict[str, metadata.Distribution]:
    """It, and all that it needs on this computer."""
    found = {(one := metadata.distribution(name)).name: one}
    for needed in map(Requirement, one.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            found |= libraries(needed.name)
    return found


def notices() -> str:
    """The packaged app has them in a file, with those of Python and the system's libraries."""
    if getattr(sys, "frozen", False):
        return (Path(sys._MEIPASS) / NOTICES).read_text("utf-8")  # type: ignore[attr-defined]
    data = (resources.files("neurowire_resources") / "data").iterdir()
    terms = [f"{one.name}\n\n{one.read_text('utf-8')}" for one in data if one.name.endswith("-licence.txt")]
    return joined(*map(_notice, libraries().values()), f"Data\n\n{bundled.credits()}", *sorted(terms))


def joined(*notices: str) -> str:
    return _RULE.join(notice.strip() for notice in notices) + "\n"


def _notice(library: metadata.Distribution) -> str:
    about = library.metadata
    classifiers = [one for one in about.get_all("Classifier") or [] if one.startswith("License")]
    terms = "\n".join(about.get_all("License-Expression") or about.get_all("License") or classifiers)
    links = about.get_all("Project-URL") or about.get_all("Home-page") or []
    return "\n\n".join(filter(None, [f"{library.name} {library.version}", terms, "\n".join(links), *_texts(library)]))


def _texts(library: metadata.Distribution) -> Iterator[str]:
    for file in library.files or ():
        name = file.name.upper()
        if file.parts[0].endswith(".dist-info") and ("licenses" in file.parts or name.startswith(("LICEN", "COPYING"))):
            yield file.read_binary().decode(errors="replace")
