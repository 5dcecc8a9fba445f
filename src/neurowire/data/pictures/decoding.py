"""From a picture's file to the bytes that a network receives."""

import io
import warnings
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from neurowire.data.dataset import Array
from neurowire.errors import DataError

MOST_PIXELS, MOST_BYTES = 120_000_000, 2**29
_TOO_LARGE = f"it has more than {MOST_PIXELS // 10**6} million pixels, which is the limit."
_FORMATS = "PNG", "JPEG", "TIFF", "BMP"
Image.MAX_IMAGE_PIXELS = MOST_PIXELS  # Pillow refuses twice this, in a picture inside a DICOM file too
warnings.filterwarnings("ignore", module="PIL|pydicom")  # they would quote a file's tags


def is_dicom(head: bytes) -> bool:
    return head[128:132] == b"DICM"


def open_picture(content: bytes, smallest: tuple[int, int] | None = None, depth: int = 0) -> tuple[Image.Image, str]:
    """In grey or colour bytes, upright; and whose it is, if it says. A JPEG may be shrunk towards `smallest`."""
    try:
        if is_dicom(content):
            return _dicom(io.BytesIO(content), depth)
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        _require_size(*picture.size)
        if smallest:
            picture.draft(None, (2 * max(smallest),) * 2)
        ImageOps.exif_transpose(picture, in_place=True)
        return _plain(picture, depth), ""
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise DataError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise DataError("it is not a PNG, JPEG, TIFF, BMP or DICOM picture.") from None
    except Exception:  # decoders raise anything at all, in words that may quote a patient's details
        raise DataError("it is damaged, or is a kind of picture that cannot be read.") from None


def _require_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise DataError(_TOO_LARGE)


def _plain(picture: Image.Image, depth: int) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _in_bytes(np.asarray(picture), depth)
    if picture.has_transparency_data:
        clear = picture.convert("RGBA")
        is_white = np.asarray(clear.convert("L"))[np.asarray(clear.getchannel("A")) > 127].min(initial=255) > 200
        picture = Image.alpha_composite(Image.new("RGBA", clear.size, "black" if is_white else "white"), clear)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def _in_bytes(values: Array, depth: int) -> Image.Image:
    """Whole numbers fill `depth` bits, or as many more as the largest needs: 12 are often kept in 16.

    Its `info` has the depth that was used.
    """
    low, high, used = float(np.nanmin(values)), float(np.nanmax(values)), 0
    if low >= 0 and values.dtype.kind != "f":
        used = max(8, depth, int(high).bit_length()) if values.itemsize > 1 else 0
        low, high = 0, 2 ** (used or 8) - 1
    elif 0 <= low <= high <= 1:
        low, high = 0, 1
    (picture := Image.fromarray(_stretched(values, low, high))).info["depth"] = used
    return picture


def _stretched(values: Array, low: float, high: float) -> Array:
    scaled = (np.nan_to_num(values.astype(np.float32)) - low) * (255 / (high - low or 1))
    return np.asarray(scaled.clip(0, 255).round(), np.uint8)


def _dicom(file: BinaryIO, depth: int) -> tuple[Image.Image, str]:
    """Its first frame, as a viewer shows it."""
    import pydicom
    from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_voi

    header = pydicom.dcmread(file)
    if "Rows" not in header:
        raise DataError("it is a DICOM file with no picture in it.")
    _require_size(header.Columns, header.Rows)
    values, kind = _first_frame(header), header.PhotometricInterpretation
    if kind == "PALETTE COLOR":
        values = apply_color_lut(values, header)
    elif values.ndim == 2:
        is_plain = (
            (header.get("RescaleSlope") or 1) == 1
            and not header.get("RescaleIntercept")
            and "ModalityLUTSequence" not in header
        )
        values = values if is_plain else apply_modality_lut(values, header)
        window: Any = [header.get(name) for name in ("WindowCenter", "WindowWidth")]
        if None not in window:
            centre, width = (float(np.ravel(one)[0]) for one in window)
            values = _stretched(values, centre - width / 2, centre + width / 2 - 1) if width > 1 else values
        elif header.get("VOILUTSequence"):
            values = apply_voi(values.astype(int), header)
    shown = _in_bytes(values, depth)
    return ImageOps.invert(shown) if kind == "MONOCHROME1" else shown, str(header.get("PatientID") or "")


def _first_frame(header: Any) -> Array:
    """For the kinds of JPEG that Pillow lacks, pydicom would use GDCM, which ends the process on a damaged file."""
    import imagecodecs
    from pydicom import encaps, uid
    from pydicom.pixels.utils import pixel_array

    syntax = header.file_meta.TransferSyntaxUID
    if syntax in (uid.JPEGBaseline8Bit, *uid.JPEG2000TransferSyntaxes):
        return pixel_array(header, index=0, decoding_plugin="pillow")
    if syntax not in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes):
        return pixel_array(header, index=0)
    frame = encaps.get_frame(header.PixelData, 0, number_of_frames=header.get("NumberOfFrames") or 1)
    decode = imagecodecs.jpegls_decode if syntax in uid.JPEGLSTransferSyntaxes else imagecodecs.jpeg8_decode
    size = header.Rows * header.Columns * min(3, header.SamplesPerPixel) * 2
    room: Any = bytearray(size)  # so that it cannot ask for more
    values: Array = decode(frame, out=room)
    half = 2 ** (header.BitsStored - 1)
    return (values.astype(np.int32) + half) % (2 * half) - half if header.PixelRepresentation else values


def fitted(picture: Image.Image, shape: tuple[int, ...], crops: bool = False) -> Array:
    """Stretched to (height, width, channels) or, if it `crops`, its middle in those proportions."""
    if crops:
        scale = min(picture.width / shape[1], picture.height / shape[0])
        picture = ImageOps.fit(picture, (max(1, round(scale * shape[1])), max(1, round(scale * shape[0]))))
    if shape[2] not in (1, 3):
        raise DataError(f"it is a picture, and this network takes {shape[2]} channels.")
    sized = picture.resize((shape[1], shape[0]), Image.Resampling.BICUBIC, reducing_gap=3)
    return np.asarray(sized.convert("RGB" if shape[2] == 3 else "L")).reshape(shape)
