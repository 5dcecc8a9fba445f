"""From a picture's file to the bytes that a network receives."""

import io
import warnings
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.pictures import deep_files, limits, other_formats
from neurowire.data.pictures.brightness import Brightness, Levels
from neurowire.data.pictures.deep import DeepPicture
from neurowire.errors import DataError

_FIRST_FORMATS = "PNG", "JPEG", "TIFF", "BMP"
_FORMATS = *_FIRST_FORMATS, "WEBP", "AVIF", "GIF"
Image.MAX_IMAGE_PIXELS = limits.MOST_PIXELS  # Pillow refuses twice this, in a picture inside a DICOM file too
warnings.filterwarnings("ignore", module="PIL|pydicom")  # they would quote a file's tags


class Opened(NamedTuple):
    picture: Image.Image  # in grey or colour bytes, upright
    subject: str  # whose it is, if it says
    levels: Levels | None  # None if its file was of bytes already
    note: str  # if it is plainly on another scale than the project's


def is_dicom(head: bytes) -> bool:
    return head[128:132] == b"DICM"


def open_picture(
    content: bytes, smallest: tuple[int, int] | None = None, choices: Choices | None = None, first_rules: bool = False
) -> Opened:
    """On the brightness scale of a project's `choices`. A JPEG may be shrunk towards `smallest`.

    Of an animation, it gives the first frame.
    """
    choices = choices or Choices()
    formats = _FIRST_FORMATS if first_rules else _FORMATS
    try:
        picture, subject = _decoded(content, smallest, formats, as_format_2=choices.depth is not None)
        return on_the_scale(picture, choices)._replace(subject=subject)
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise DataError(limits.TOO_LARGE) from None
    except Exception as error:  # decoders raise anything at all, in words that may quote a patient's details
        if other := other_formats.by_content(content):
            raise DataError(other.refusal) from None
        if isinstance(error, UnidentifiedImageError):
            raise DataError("it is not a PNG, JPEG, WebP, AVIF, GIF, TIFF, BMP or DICOM picture.") from None
        raise DataError("it is damaged, or is a kind of picture that cannot be read.") from None


def _decoded(
    content: bytes, smallest: tuple[int, int] | None, formats: tuple[str, ...], as_format_2: bool
) -> tuple[Image.Image | DeepPicture, str]:
    if is_dicom(content):
        from neurowire.data.pictures import dicom  # pydicom takes a while to import

        return dicom.read(content, as_format_2)
    if not as_format_2 and (deep := deep_files.read(content)):
        return deep, ""
    picture = Image.open(io.BytesIO(content), formats=formats)
    limits.require_size(*picture.size)
    if smallest:
        picture.draft(None, (2 * max(smallest),) * 2)
    ImageOps.exif_transpose(picture, in_place=True)
    return DeepPicture(np.asarray(picture)) if picture.mode.startswith(("I", "F")) else picture, ""


def on_the_scale(picture: Image.Image | DeepPicture, choices: Choices) -> Opened:
    brightness = choices.brightness or Brightness()
    if not isinstance(picture, DeepPicture):
        return Opened(_opaque(picture), "", None, brightness.note(None))
    if choices.depth is not None:
        return Opened(picture.by_depth(choices.depth), "", picture.levels, "")
    return Opened(_opaque(picture.on_the_scale(brightness)), "", picture.levels, brightness.note(picture.levels))


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        clear = picture.convert("RGBA")
        is_white = np.asarray(clear.convert("L"))[np.asarray(clear.getchannel("A")) > 127].min(initial=255) > 200
        picture = Image.alpha_composite(Image.new("RGBA", clear.size, "black" if is_white else "white"), clear)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def fitted(picture: Image.Image, shape: tuple[int, ...], crops: bool = False) -> Array:
    """Stretched to (height, width, channels) or, if it `crops`, its middle in those proportions."""
    if crops:
        scale = min(picture.width / shape[1], picture.height / shape[0])
        picture = ImageOps.fit(picture, (max(1, round(scale * shape[1])), max(1, round(scale * shape[0]))))
    if shape[2] not in (1, 3):
        raise DataError(f"it is a picture, and this network takes {shape[2]} channels.")
    sized = picture.resize((shape[1], shape[0]), Image.Resampling.BICUBIC, reducing_gap=3)
    return np.asarray(sized.convert("RGB" if shape[2] == 3 else "L")).reshape(shape)
