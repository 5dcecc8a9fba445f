"""Reading a lesson: a text file with its pictures and projects beside it, or all of them packed as one file."""

import hashlib
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import ValidationError

from neurowire.errors import FileError
from neurowire.lessons import archives, mistakes, pictures
from neurowire.lessons.format import WrittenLesson
from neurowire.lessons.lesson import Lesson
from neurowire.lessons.prose import text
from neurowire.lessons.spelling import unknown

PACKED_SUFFIX = ".nwlesson"
PACKED_TEXT = "lesson.toml"  # the text's name in a packed lesson
FILTER = f"Lessons (*.toml *{PACKED_SUFFIX})"
MOST_BYTES = 200_000
MOST_PICTURE_BYTES = 10**7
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
        source = content.decode("utf-8-sig")
        tables = tomllib.loads(source)
        written = WrittenLesson.model_validate(tables)
    except UnicodeDecodeError:
        advice = "Save it again as UTF-8. In Notepad, that is under Encoding in Save as."
        raise FileError(f"{path} is not UTF-8 text, which a lesson must be. {advice}") from None
    except ValidationError as error:
        raise FileError(f"{path}, {mistakes.in_the_keys(error)}") from None
    except tomllib.TOMLDecodeError as error:
        raise FileError(f"{path}, {mistakes.in_the_toml(error, source)}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not a lesson: {error}.") from None
    digest = hashlib.sha256(repr(tables).encode())  # comments and line endings do not count
    files: dict[str, bytes] = {}
    for where, name, is_a_picture in _files_named(written):
        if name in files:
            continue
        room = MOST_BYTES_IN_ALL - sum(map(len, files.values()))
        try:
            files[name] = fetch(name, min(room, MOST_PICTURE_BYTES) if is_a_picture else room)
            if is_a_picture:
                pictures.require_sound(name, files[name])
            else:
                digest.update(files[name])
        except FileError as error:
            raise FileError(f"{path}, {where}: {error}") from None
    version = digest.hexdigest()[:12]
    folder = None if path.suffix.lower() == PACKED_SUFFIX else path.parent
    return Lesson.model_construct(
        **dict(written), name=path.stem, version=version, is_shipped=is_shipped, folder=folder, files=files
    )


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
