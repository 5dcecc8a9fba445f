"""PNG and TIFF files of 16 bits or more. Pillow would keep only the high byte of their colours, or refuse them."""

import io
import logging
from typing import Any

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from neurowire.arrays import Array
from neurowire.data.pictures.deep import DeepPicture
from neurowire.data.pictures.limits import require_size

logging.getLogger("imagecodecs").setLevel(logging.CRITICAL)  # it would quote a file's tags
_Tag = ExifTags.Base
_BLACK_IS_ZERO, _RGB = 1, 2  # a TIFF's photometric interpretations
_SEPARATE_PLANES = 2
_ALPHAS = (1,), (2,)  # a TIFF's extra samples


def read(content: bytes) -> DeepPicture | None:
    """None if it is another kind of picture."""
    if content.startswith(b"\x89PNG") and content[24:25] == b"\x10":  # its bits for each sample
        return _png(content)
    if content.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return _tiff(content)
    return None


def _png(content: bytes) -> DeepPicture | None:
    import imagecodecs

    header = Image.open(io.BytesIO(content), formats=["PNG"])
    if header.mode.startswith("I"):  # Pillow reads plain grey whole
        return None
    require_size(*header.size)
    samples = imagecodecs.png_decode(content)
    return _of_samples(samples, samples.shape[2] in (2, 4), header.getexif().get(_Tag.Orientation))


def _tiff(content: bytes) -> DeepPicture | None:
    is_big_tiff = b"+" in content[2:4]
    tags = TiffImagePlugin.ImageFileDirectory_v2(content[: 16 if is_big_tiff else 8])
    file = io.BytesIO(content)
    file.seek(tags.next)
    tags.load(file)
    bits = tags.get(_Tag.BitsPerSample, (1,))[0]
    if bits not in (16, 32, 64) or tags.get(_Tag.PhotometricInterpretation) not in (_BLACK_IS_ZERO, _RGB):
        return None
    import imagecodecs

    width = tags[_Tag.ImageWidth]
    height = tags[_Tag.ImageLength]
    count = tags.get(_Tag.SamplesPerPixel, 1)
    require_size(width, height)
    room: Any = bytearray(width * height * min(count, 4) * bits // 8)  # so that it cannot ask for more
    samples = imagecodecs.tiff_decode(content, out=room)
    if tags.get(_Tag.PlanarConfiguration) == _SEPARATE_PLANES:
        samples = np.moveaxis(samples.reshape(count, height, width), 0, -1)
    has_alpha = tags.get(_Tag.ExtraSamples) in _ALPHAS and samples.dtype.kind == "u"
    return _of_samples(samples.reshape(height, width, count), has_alpha, tags.get(_Tag.Orientation))


def _of_samples(samples: Array, has_alpha: bool, orientation: int | None) -> DeepPicture:
    """`samples` is (height, width, channels), and `orientation` is EXIF's."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    opacity = (samples[..., -1] // (np.iinfo(samples.dtype).max // 255)).astype(np.uint8) if has_alpha else None
    return DeepPicture(samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0], opacity=opacity)
