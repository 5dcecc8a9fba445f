"""Small tables of made-up patients, written as the tests need them."""

import csv
import struct
from pathlib import Path

import numpy as np

from neurowire.data.choices import choices_from
from neurowire.project.drafts import Draft

MESSY = Path(__file__).parent / "data/messy"


def patients(rows=300, seed=0):
    """Whether each is ill follows from glucose and the ward."""
    random = np.random.default_rng(seed)
    glucose, ward = random.normal(7, 2, rows).round(2), random.choice(["East", "North", "South"], rows)
    risk = glucose - 7.5 + 2 * (ward == "East") + random.normal(0, 1, rows)
    return {
        "age": random.integers(18, 90, rows),
        "glucose": glucose,
        "ward": ward,
        "seen": np.datetime64("2023-01-01") + random.integers(0, 700, rows),
        "ill": np.where(risk > 0.5, "yes", "no"),
    }


def recordings(count=60, seed=0):
    """Each rises or falls, for a time of its own."""
    random = np.random.default_rng(seed)
    lengths = random.integers(8, 16, count)
    which, step = np.repeat(np.arange(count), lengths), np.concatenate([np.arange(length) for length in lengths])
    slope = np.where(which % 2, 1, -1)
    level = (slope * (step - 5) + random.normal(0, 0.5, len(step))).round(2)
    return {"flight": which + 100, "time": step, "level": level, "way": np.where(slope > 0, "up", "down")}


def validated(project, target):
    """The validation rows, and what is said of them. In an ensemble, that is by the member which holds each out."""
    data, model = project.data, project.model
    if not model.is_an_ensemble or data.fold_places is None:
        return data.split.validation, model.predict(data.x[data.split.validation])[target]
    rows = data.split.seen
    arrays = model.preparation.for_the_engine(data.x[rows])
    place, answer = next(one for one in enumerate(model.lowered.answers) if one[1].target.name == target)
    each_members = np.array([answer.decode(member.answers(arrays)[place]) for member in model.members])
    folds = (data.fold_places[rows] * len(model.members)).astype(int)
    return rows, each_members[folds, np.arange(len(rows))]


def write(path, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def reviewed(text, **options):
    """Of text, or of columns by name."""
    if isinstance(text, dict):
        text = "\n".join(",".join(map(str, row)) for row in [text, *zip(*text.values(), strict=True)])
    return Draft("a table", None, text).review(choices_from(**options), guess_target=False)


def found(review, code):
    return {finding.column: finding for finding in review.findings if finding.code == code}


def spss(variables, rows):
    """As GNU PSPP's guide to the system file format has it. A variable is (name, format, missing, labels)."""
    file = b"$FL2" + b"@(#) SPSS DATA FILE".ljust(60) + struct.pack("<5id", 2, len(variables), 0, 0, len(rows), 100)
    file += b"01 Jan 24" + b"00:00:00" + b" " * 64 + bytes(3)
    for name, shown, missing, _ in variables:
        count = -2 if isinstance(missing, range) else len(missing)
        codes = (missing.start, missing.stop) if isinstance(missing, range) else missing
        way = shown << 16 | 11 << 8
        file += struct.pack(f"<6i8s{len(codes)}d", 2, 0, 0, count, way, way, name.encode().ljust(8), *codes)
    for place, (*_, labels) in enumerate(variables, 1):
        if labels:
            file += struct.pack("<2i", 3, len(labels))
            file += b"".join(struct.pack("<dB7s", code, len(text), text.encode()) for code, text in labels.items())
            file += struct.pack("<3i", 4, 1, place)
    return file + struct.pack("<2i", 999, 0) + np.array(rows, "<f8").tobytes()
