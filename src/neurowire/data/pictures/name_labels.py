"""Classes at the start of files' names, as in cat.12.jpg and american_bulldog_7.jpg."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from neurowire.data.dataset import LABEL
from neurowire.data.findings import Finding, setting
from neurowire.data.pictures.labels import Labels, of_classes, of_folders, part_named
from neurowire.wording import listed

_FEWEST_EACH = 4
_WORD = re.compile(r"[^\W_]+")
_WITH_A_NUMBER = re.compile(r"([^\W\d_]+)\d+")
# A serial number such as NHS-0042 or p017, or a program's name with the date, in any language.
_CODE = re.compile(r"([A-Z]{1,4}|[A-Za-z]{1,2})[-_ ]?\d{3}|\D+20\d\d[-_.]\d\d")
_NO_CLASS = re.compile(  # what cameras, programs and clinics start a name with
    r"im|(mv|c)?img|image|dsc[fn]?|pxl|dji|gopr|pict?|picture|photo|foto|bild|screenshot|screen|shot|whatsapp|untitled"
    r"|download|copy|of|from|file|scan|frame|slice|tile|sample|patient|pat|pt|subject|subj|sub|participant|case|study|id|mrn",
    re.IGNORECASE,
)


def _words(name: str) -> list[str]:
    """Those that come before the first number, without any at either end that cannot name a class."""
    words: list[str] = []
    for word in _WORD.findall(PurePosixPath(name).stem):
        if any(map(str.isdecimal, word)):
            if (numbered := _WITH_A_NUMBER.fullmatch(word)) and (len(numbered[1]) > 2 or not words):
                words.append(numbered[1])
            break
        words.append(word)
    telling = [place for place, word in enumerate(words) if not _NO_CLASS.fullmatch(word)]
    if len(telling) > 1 and part_named(words[telling[0]]) >= 0 and part_named(PurePosixPath(name).parent.name) >= 0:
        del telling[0]
    return words[telling[0] : telling[-1] + 1] if telling else []


def _starts(names: Sequence[str]) -> list[str]:
    """Each name's class, or "". It is just the first word if the later ones differ from picture to picture."""
    words = list(map(_words, names))
    whole = ["_".join(one) for one in words]
    counts = Counter(start.casefold() for start in whole if start)
    in_rare_classes = sum(count for count in counts.values() if count < _FEWEST_EACH)
    return whole if in_rare_classes <= counts.total() / 10 else ["".join(one[:1]) for one in words]


def of_names(names: Sequence[str], known: Sequence[str] = ()) -> Labels:
    """`known` are the classes of a network that has been trained."""
    starts = _starts(names)
    if not any(starts):  # the classes may be numbers, as in 3_120.jpg
        starts = ["".join(re.findall(r"^\d+(?=[-_. ])", PurePosixPath(name).stem)) for name in names]
    classes = {tuple(_WORD.findall(one.casefold())): one for one in known}
    for row, name in enumerate(names if known else ()):
        words = tuple(word.casefold() for word in _words(name))
        longest_first = (words[:end] for end in range(len(words), 0, -1))
        starts[row] = next((classes[start] for start in longest_first if start in classes), starts[row])
    found = of_classes([start or None for start in starts], of_folders(names).parts)
    return replace(found, origin="names")


def offer(names: Sequence[str], in_folders: Labels) -> Finding | None:
    """If most names start with one of a few words, which say something that the folders do not."""
    starts = _starts(names)
    rows = [row for row, start in enumerate(starts) if start]
    counts = Counter(starts[row].casefold() for row in rows)
    common = {start for start, count in counts.items() if count >= _FEWEST_EACH}
    rows = [row for row in rows if starts[row].casefold() in common]
    if len(common) < 2 or len(rows) < len(names) / 2 or all(part_named(start) >= 0 for start in common):
        return None
    if all(_CODE.match(PurePosixPath(names[row]).name) for row in rows):
        return None
    folders = in_folders.targets[LABEL][rows].tolist()
    mixtures = {(folder, starts[row].casefold()) for folder, row in zip(folders, rows, strict=True)}
    if len(mixtures) < 0.8 * len(set(folders)) * len(common):
        return None
    shown = np.unique([starts[row] for row in rows]).tolist()
    return Finding(
        "labels-in-names",
        None,
        f"The files’ names start with {listed(shown, 4)}, which may be their classes.",
        {"Take the classes from the names": setting(labels_in="names", targets=(), normal=None)},
        "--labels-in names",
        discreet="The files’ names may start with their classes.",
    )
