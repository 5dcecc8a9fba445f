"""Reading a lesson: a text file with its pictures and projects beside it, or all of them packed as one file."""

import hashlib
import io
import re
import tomllib
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from neurowire.errors import FileError
from neurowire.lessons import archives, text
from neurowire.lessons.conditions import Range
from neurowire.lessons.format import WrittenLesson
from neurowire.lessons.lesson import Lesson
from neurowire.lessons.spelling import unknown

PACKED_SUFFIX = ".nwlesson"
PACKED_TEXT = "lesson.toml"  # the text's name in a packed lesson
FILTER = f"Lessons (*.toml *{PACKED_SUFFIX})"
MOST_BYTES = 200_000
MOST_PICTURE_BYTES = 10**7
MOST_PIXELS = 25 * 10**6
MOST_BYTES_IN_ALL = 500 * 10**6

Fetch = Callable[[str, int], bytes]  # a file by its name, if it has at most so many bytes


def read(path: Path, is_shipped: bool = False) -> Lesson:
    return read_with_its_text(path, is_shipped)[0]


def read_with_its_text(path: Path, is_shipped: bool = False) -> tuple[Lesson, bytes]:
    def beside(name: str, most: int) -> bytes:
        file = path.parent / name
        if not is_shipped and not file.resolve().is_relative_to(path.parent.resolve()):
            raise FileError(f'"{name}" is a link to a file outside the lesson\'s folder.')
        if not file.exists():
            others = [other.relative_to(path.parent).as_posix() for other in file.parent.glob(f"*{file.suffix}")]
            raise FileError(unknown("file", name, others))
        return archives.read_file(file, most)

    if path.suffix.lower() != PACKED_SUFFIX:
        content = archives.read_file(path, MOST_BYTES)
        return _lesson(path, content, beside, is_shipped), content
    with archives.opened(path, str(path)) as archive:
        content = archives.read_member(archive, PACKED_TEXT, MOST_BYTES)
        return _lesson(path, content, lambda name, most: archives.read_member(archive, name, most), False), content


def _lesson(path: Path, content: bytes, fetch: Fetch, is_shipped: bool) -> Lesson:
    try:
        tables = tomllib.loads(content.decode("utf-8-sig"))
        written = WrittenLesson.model_validate(tables)
    except UnicodeDecodeError:
        raise FileError(f"{path} is not UTF-8 text, which a lesson must be. Save it again as UTF-8.") from None
    except ValidationError as error:
        raise FileError(f"{path}, {_fault_in_words(error)}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not a lesson: {error}.{_advice(str(error), content)}") from None
    files: dict[str, bytes] = {}
    for where, name, is_a_picture in _files_named(written):
        if name in files:
            continue
        room = MOST_BYTES_IN_ALL - sum(map(len, files.values()))
        try:
            files[name] = fetch(name, min(room, MOST_PICTURE_BYTES) if is_a_picture else room)
            if is_a_picture:
                _require_a_picture(name, files[name])
        except FileError as error:
            raise FileError(f"{path}, {where}: {error}") from None
    version = hashlib.sha256(repr(tables).encode()).hexdigest()[:12]  # comments and line endings do not count
    folder = None if path.suffix.lower() == PACKED_SUFFIX else path.parent
    return Lesson.model_construct(
        **dict(written), name=path.stem, version=version, is_shipped=is_shipped, folder=folder, files=files
    )


def _advice(complaint: str, content: bytes) -> str:
    """Word processors and web pages bring in marks that look right, and are not."""
    found = re.search(r"at line (\d+)", complaint)
    line = content.decode("utf-8-sig").split("\n")[int(found[1]) - 1] if found else ""
    if re.search("[“”„]", line):
        return ' That line has curly quotes. Put text between straight ones: ".'
    if "\N{NO-BREAK SPACE}" in line:
        return " That line has a no-break space. Type its spaces again."
    return " That line has a − sign. Outside quotes, type a hyphen: -1." if re.search(r"=\s*[−–]\d", line) else ""


def _files_named(lesson: WrittenLesson) -> Iterator[tuple[str, str, bool]]:
    """Where each is named, its name, and whether it is a picture."""
    texts = {"introduction": [lesson.introduction], "conclusion": [lesson.conclusion]}
    starts = {"start": lesson.start}
    for number, step in enumerate(lesson.steps, 1):
        texts[f"step {number}"] = list(step.texts())
        if step.start:
            starts[f"step {number}"] = step.start
    for where, several in texts.items():
        yield from ((where, name, True) for words in several for name in text.pictures(words))
    yield from ((where, start.project, False) for where, start in starts.items() if start.project)


def _require_a_picture(name: str, content: bytes) -> None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as picture:
            is_too_large = picture.width * picture.height > MOST_PIXELS
            picture.verify()
    except Image.DecompressionBombError:
        is_too_large = True
    except (OSError, SyntaxError, ValueError):
        raise FileError(f'"{name}" is damaged, or is not a PNG or JPEG picture.') from None
    if is_too_large:
        raise FileError(f'The picture "{name}" has more than {MOST_PIXELS // 10**6} million pixels. Make it smaller.')


def _fault_in_words(error: ValidationError) -> str:
    """A misspelt key comes first, since it also makes the right one seem to be missing."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = list(fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    if fault["type"] == "extra_forbidden":
        key = location.pop()
        cause = unknown("key", key, _keys_at(location))
    elif fault["type"] == "missing":
        cause = f'"{location.pop()}" is missing.'
    elif fault["type"] == "tuple_type":
        cause = "It should be a list, in square brackets."
    elif fault["type"] in ("model_type", "dict_type"):
        cause = "It should be a table, in curly brackets."
    elif "done" in location and fault["type"] != "value_error":
        location = location[:4]
        cause = "It should be true, false, a number, text, or a range such as { at_least = 1 }."
    where = ""
    for part in location:
        where += f" {part + 1}" if isinstance(part, int) else f", {part}"
    where = where.removeprefix(", ").replace("steps ", "step ", 1)
    return f"{where or 'at the top'}: {cause.removesuffix('.')}{'' if cause.endswith('?') else '.'}"


def _keys_at(location: list[int | str]) -> list[str]:
    if "done" in location:
        return list(Range.model_fields)
    record: type[BaseModel] = WrittenLesson
    for part in location:
        if isinstance(part, str) and part in record.model_fields:
            record = _record_in(record.model_fields[part].annotation) or record
    return list(record.model_fields)


def _record_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_record_in, typing.get_args(annotation))), None)
