"""The pictures in a teacher's lesson: checking one, and making it fit to share."""

import contextlib
import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from neurowire.errors import FileError

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 25 * 10**6


@contextlib.contextmanager
def _opened(name: str, content: bytes) -> Iterator["Image"]:
    from PIL import Image

    too_large = f'The picture "{name}" has more than {MOST_PIXELS // 10**6} million pixels. Make it smaller.'
    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError:
        raise FileError(too_large) from None
    except (OSError, SyntaxError, ValueError):
        raise FileError(f'"{name}" is damaged, or is not a PNG or JPEG picture.') from None


def require_sound(name: str, content: bytes) -> None:
    with _opened(name, content) as picture:
        picture.verify()


def without_notes(name: str, content: bytes) -> bytes:
    """A camera's or a scanner's notes may tell where it was taken, whom it shows, or what was cropped away."""
    from PIL import ImageOps

    bare = io.BytesIO()
    with _opened(name, content) as picture:
        upright = ImageOps.exif_transpose(picture)  # since the way up is one of the notes
        upright.info = {key: value for key, value in upright.info.items() if key == "transparency"}
        upright.save(bare, "PNG" if picture.format == "PNG" else "JPEG", quality=90)
    return bare.getvalue()
