"""Expected grey levels come from the formulas of the DICOM standard, part 3, section C.11.2."""

import imagecodecs
import numpy as np
import pytest
from pictures import ct, dicom, item
from PIL import Image
from pydicom import uid

from neurowire.data.pictures import decoding

STORED = np.array([[24, 924, 1024, 1064, 1224, 3000]], np.uint16)
HOUNSFIELD = STORED - 1024.0
SOFT_TISSUE = ((HOUNSFIELD - 39.5) / 399 + 0.5).clip(0, 1) * 255
RESCALE = {"PixelValueTransformationSequence": [item(RescaleSlope=1, RescaleIntercept=-1024)]}
COLOURS = np.kron([[[200, 30, 40], [20, 180, 90]]], np.ones((16, 16, 1))).astype(np.uint8)
YBR = np.asarray(Image.fromarray(COLOURS).convert("YCbCr"))


def shown(content):
    return np.asarray(decoding.open_picture(content).picture)


def marked_as_ybr(jpeg):
    """The last byte of Adobe's segment says which colours a JPEG holds."""
    return bytes(jpeg[:17]) + b"\x01" + bytes(jpeg[18:])


def window(centre, width):
    return {"FrameVOILUTSequence": [item(WindowCenter=centre, WindowWidth=width)]}


@pytest.mark.parametrize(
    ("shared", "first_frame"),
    [(RESCALE | window(40, 400), {}), ({}, RESCALE | window(40, 400)), (RESCALE | window(0, 9), window(40, 400))],
)
def test_an_enhanced_file_is_shown_by_its_first_frames_window_and_rescale(shared, first_frame):
    content = dicom(
        np.stack([STORED, STORED // 2]),
        SharedFunctionalGroupsSequence=[item(**shared)],
        PerFrameFunctionalGroupsSequence=[item(**first_frame), item(**window(-600, 1500))],
    )
    np.testing.assert_allclose(shown(content), SOFT_TISSUE, atol=0.51)


@pytest.mark.parametrize(
    ("function", "centre", "width", "wanted"),
    [
        ("SIGMOID", 40, 400, 255 / (1 + np.exp(-4 * (HOUNSFIELD - 40) / 400))),
        ("LINEAR_EXACT", 0.125, 0.5, [[0, 0, 63.75, 255, 255, 255]]),
        ("LINEAR", [40, -600], [400, 1500], SOFT_TISSUE),
    ],
)
def test_a_window_follows_its_function(function, centre, width, wanted):
    content = ct(STORED, WindowCenter=centre, WindowWidth=width, VOILUTFunction=function)
    np.testing.assert_allclose(shown(content), wanted, atol=0.51)


def test_water_is_the_same_grey_beside_bone_and_beside_metal():
    beside_bone, beside_metal = (shown(ct(np.array([[24, 1024, top]], np.uint16))) for top in (2024, 4095))
    assert beside_bone[0, 1] == beside_metal[0, 1]


@pytest.mark.parametrize(
    ("colours", "syntax", "coded"),
    [
        ("YBR_FULL", None, None),
        ("YBR_FULL", uid.RLELossless, None),
        ("YBR_FULL", uid.JPEGLSLossless, imagecodecs.jpegls_encode(YBR)),
        ("YBR_FULL", uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(YBR, lossless=True)),
        ("YBR_FULL", uid.JPEGLossless, marked_as_ybr(imagecodecs.jpeg8_encode(YBR, lossless=True))),
        ("YBR_FULL_422", uid.JPEGBaseline8Bit, imagecodecs.jpeg8_encode(COLOURS, 100)),
        ("YBR_FULL_422", uid.JPEGExtended12Bit, imagecodecs.jpeg8_encode(COLOURS, 100)),
        ("YBR_FULL", uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(YBR, codecformat="j2k", mct=False)),
        ("YBR_RCT", uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(COLOURS, codecformat="j2k", mct=True)),
        ("YBR_FULL", uid.HTJ2KLossless, imagecodecs.htj2k_encode(YBR, rgb=False, reversible=True)),
        ("YBR_RCT", uid.HTJ2KLosslessRPCL, imagecodecs.htj2k_encode(COLOURS, rgb=True, reversible=True)),
        ("RGB", uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(COLOURS, lossless=True)),
    ],
    ids=lambda value: "" if isinstance(value, bytes | bytearray) else value,
)
def test_colours_are_right_in_every_transfer_syntax(colours, syntax, coded):
    content = dicom(YBR, "YBR_FULL", syntax, coded and bytes(coded), PhotometricInterpretation=colours)
    np.testing.assert_allclose(shown(content)[8, [4, 28]], COLOURS[8, [4, 28]], atol=3)


@pytest.mark.parametrize("syntax", [None, uid.JPEG2000Lossless])
def test_deep_colour_keeps_its_low_bits(syntax):
    deep = COLOURS.astype(np.uint16) * 16
    coded = syntax and bytes(imagecodecs.jpeg2k_encode(deep, codecformat="j2k", mct=False))
    np.testing.assert_allclose(shown(dicom(deep, "RGB", syntax, coded)), COLOURS, atol=1)


def test_signed_htj2k_keeps_its_sign():
    values = (STORED - 1024.0).astype(np.int16).repeat(8, axis=0)
    coded = bytes(imagecodecs.htj2k_encode(values, reversible=True))
    content = dicom(values, syntax=uid.HTJ2KLossless, coded=coded, WindowCenter=40, WindowWidth=400)
    np.testing.assert_allclose(shown(content)[:1], SOFT_TISSUE, atol=0.51)
