"""The first frame of a DICOM file, in its modality's units, with the window that it asks to be shown through."""

import io
from typing import Any

import imagecodecs
import numpy as np
import pydicom
from PIL import Image, ImageOps
from pydicom import encaps, uid
from pydicom.pixels import processing
from pydicom.pixels.utils import pixel_array

from neurowire.arrays import Array
from neurowire.data.pictures.deep import DeepPicture, DicomWindow
from neurowire.data.pictures.limits import require_size
from neurowire.errors import DataError

_HTJ2K = uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K
_DECODED_AS_RGB = "RGB", "YBR_ICT", "YBR_RCT"  # JPEG 2000 undoes its own two transforms


def read(content: bytes, as_format_2: bool) -> tuple[Image.Image | DeepPicture, str]:
    """The picture, and whose it is.

    The network of a project in format 1 or 2 learned from pictures that were read without functional groups, window
    functions or HTJ2K, and with some colours left as YBR. `as_format_2` reads them so.
    """
    header = pydicom.dcmread(io.BytesIO(content))
    if "Rows" not in header:
        raise DataError("it is a DICOM file with no picture in it.")
    require_size(header.Columns, header.Rows)
    subject = str(header.get("PatientID") or "")
    values = _first_frame(header, as_format_2)
    if header.PhotometricInterpretation == "PALETTE COLOR":
        values = processing.apply_color_lut(values, header)
        if not as_format_2:  # a palette's colours are ready to show, in 8 bits or in 16
            values = (values >> 8 if values.max() > 255 else values).astype(np.uint8)
    if values.ndim == 2:
        return _grey(values, header, as_format_2), subject
    return Image.fromarray(values) if values.dtype == np.uint8 else DeepPicture(values), subject


def _grey(stored: Array, header: Any, as_format_2: bool) -> Image.Image | DeepPicture:
    rescale = header if as_format_2 else _first_frames_group(header, "PixelValueTransformationSequence")
    view = header if as_format_2 else _first_frames_group(header, "FrameVOILUTSequence")
    values = _in_units(stored, rescale)
    window = _window(view, "LINEAR" if as_format_2 else view.get("VOILUTFunction"))
    if not window and view.get("VOILUTSequence"):
        view.file_meta = header.file_meta  # which says the table's byte order
        if as_format_2:
            values = processing.apply_voi(values.astype(int), view)
        else:
            window = _lookup_table(view)
    mirror = padding = None
    if header.PhotometricInterpretation == "MONOCHROME1":
        mirror = float(_in_units(_stored_range(header), rescale).astype(float).sum())
    if isinstance(header.get("PixelPaddingValue"), int):
        padding = float(_in_units(np.array([header.PixelPaddingValue]).astype(stored.dtype), rescale)[0])
    is_ct = header.get("Modality") == "CT" or rescale.get("RescaleIntercept") in (-1000, -1024)
    picture = DeepPicture(values, window, mirror, padding, is_ct)
    if values.dtype != np.uint8:
        return picture
    if window:
        return picture.through_its_window()
    return Image.fromarray(values) if mirror is None else ImageOps.invert(Image.fromarray(values))


def _first_frames_group(header: Any, name: str) -> Any:
    """An enhanced file has in functional groups, for each frame or for all, what a classic one has in its header."""
    for groups in (header.get("PerFrameFunctionalGroupsSequence"), header.get("SharedFunctionalGroupsSequence")):
        if groups and groups[0].get(name):
            return groups[0].get(name)[0]
    return header


def _in_units(stored: Array, rescale: Any) -> Array:
    """Such as Hounsfield's. Values that need no rescaling stay whole numbers."""
    is_plain = (rescale.get("RescaleSlope") or 1) == 1 and not rescale.get("RescaleIntercept")
    if is_plain and "ModalityLUTSequence" not in rescale:
        return stored
    return np.asarray(processing.apply_modality_lut(stored, rescale))


def _stored_range(header: Any) -> Array:
    if "BitsStored" not in header:  # real numbers
        return np.zeros(2)
    count = 2**header.BitsStored
    lowest = -count // 2 if header.PixelRepresentation else 0
    return np.array([lowest, lowest + count - 1])


def _window(view: Any, function: str | None) -> DicomWindow | None:
    """Its first, unless that has no width to speak of."""
    if view.get("WindowCenter") is None or view.get("WindowWidth") is None:
        return None
    centre, width = (float(np.ravel(one)[0]) for one in (view.WindowCenter, view.WindowWidth))
    if function not in ("SIGMOID", "LINEAR_EXACT"):
        function = "LINEAR"
    if not np.isfinite([centre, width]).all() or width <= (1 if function == "LINEAR" else 0):
        return None
    screen: Any = pydicom.Dataset()  # pydicom's result fills the range that this describes: a byte's
    screen.update({"PhotometricInterpretation": "MONOCHROME2", "BitsStored": 8, "PixelRepresentation": 0})
    screen.update({"WindowCenter": centre, "WindowWidth": width, "VOILUTFunction": function})

    def apply(values: Array) -> Array:
        with np.errstate(over="ignore"):  # far down a sigmoid
            greys: Array = processing.apply_windowing(values, screen)
        return np.nan_to_num(greys, copy=False)

    return DicomWindow((centre - width / 2, centre + width / 2), apply)


def _lookup_table(view: Any) -> DicomWindow:
    count, first, bits = view.VOILUTSequence[0].LUTDescriptor
    return DicomWindow(
        (first, first + (count or 2**16)),
        lambda values: processing.apply_voi(values.astype(int), view) * (255 / (2**bits - 1)),
    )


def _first_frame(header: Any, as_format_2: bool) -> Array:
    """Colours come as RGB. For the kinds of JPEG that Pillow lacks, pydicom would use GDCM, which can crash."""
    syntax = header.file_meta.TransferSyntaxUID
    colours = header.PhotometricInterpretation
    is_beyond_pillow = syntax in _HTJ2K or (header.SamplesPerPixel > 1 and header.BitsAllocated > 8)
    is_for_pillow = syntax in uid.JPEG2000TransferSyntaxes and (as_format_2 or not is_beyond_pillow)
    if is_for_pillow or syntax == uid.JPEGBaseline8Bit:
        return pixel_array(header, index=0, decoding_plugin="pillow")
    if syntax not in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes):
        return pixel_array(header, index=0)
    values = _decompressed(header)
    if values.ndim == 3 and colours not in _DECODED_AS_RGB and syntax != uid.JPEGExtended12Bit and not as_format_2:
        return processing.convert_color_space(values, colours, "RGB")
    half = 2 ** (header.BitsStored - 1)
    return (values.astype(np.int32) + half) % (2 * half) - half if header.PixelRepresentation else values


def _decompressed(header: Any) -> Array:
    syntax = header.file_meta.TransferSyntaxUID
    samples = min(3, header.SamplesPerPixel)
    frame = encaps.get_frame(header.PixelData, 0, number_of_frames=header.get("NumberOfFrames") or 1)
    room: Any = bytearray(header.Rows * header.Columns * samples * 2)  # so that it cannot ask for more
    if syntax in uid.JPEG2000TransferSyntaxes:
        return imagecodecs.jpeg2k_decode(frame, planar=False, out=room)
    if syntax in uid.JPEGLSTransferSyntaxes:
        return imagecodecs.jpegls_decode(frame, out=room)
    # A lossy JPEG turns its own colours into RGB. A lossless one gives them as stored, if told that they are RGB.
    space = "RGB" if samples == 3 and syntax != uid.JPEGExtended12Bit else None
    return imagecodecs.jpeg8_decode(frame, colorspace=space, outcolorspace=space, out=room)
