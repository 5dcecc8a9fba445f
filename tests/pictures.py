"""Made-up pictures, written as the tests need them."""

import io

import imagecodecs
import numpy as np
import pydicom
from PIL import Image


def shape(kind, random, side=24):
    """Noise, with a bright bar that lies flat or stands upright."""
    picture, place = random.integers(0, 90, (side, side), np.uint8), random.integers(3, side - 6)
    picture[place : place + 3, 2:-2] = 230
    return picture.T.copy() if kind == "upright" else picture


def write_folder(folder, each=20, classes=("flat", "upright"), seed=0):
    random = np.random.default_rng(seed)
    for kind in classes:
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for number in range(each):
            Image.fromarray(shape(kind.rpartition("/")[2], random)).save(folder / kind / f"{number}.png")
    return folder


def write_x_rays(path):
    """In PneumoniaMNIST's layout."""
    random, arrays = np.random.default_rng(0), {}
    for part, count in (("train", 64), ("val", 16), ("test", 20)):
        arrays[f"{part}_labels"] = (np.arange(count, dtype=np.uint8) % 2)[:, None]
        arrays[f"{part}_images"] = np.array([shape(["flat", "upright"][row % 2], random, 28) for row in range(count)])
    np.savez(path, **arrays)
    return path


def dicom(pixels, greys="MONOCHROME2", syntax=None, coded=None, **fields):
    header = pydicom.Dataset()
    header.SOPClassUID, header.SOPInstanceUID = pydicom.uid.SecondaryCaptureImageStorage, "1.2.3"
    header.PatientName = "Invented^Name"
    header.set_pixel_data(pixels, greys, 8 if pixels.itemsize == 1 else 12)
    if coded:
        header.file_meta.TransferSyntaxUID, header.PixelData = syntax, pydicom.encaps.encapsulate([coded])
        header["PixelData"].is_undefined_length = True
    elif syntax:
        header.compress(syntax)
    header.update(fields)
    header.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def item(**fields):
    """One entry of a DICOM sequence."""
    entry = pydicom.Dataset()
    entry.update(fields)
    return entry


def tissue(level, random, side=16):
    """Whole numbers of 12 bits, about this bright."""
    return random.normal(level + random.normal(0, 100), 150, (side, side)).clip(0, 4095).astype(np.uint16)


def ct(values, **fields):
    return dicom(values, RescaleSlope=1, RescaleIntercept=-1024, **fields)


def tiff(values, **options):
    return bytes(imagecodecs.tiff_encode(np.ascontiguousarray(values), **options))


def png(values):
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(values)))


# Ways to keep 12-bit values in a file: its suffix, and its bytes.
DEEP_KINDS = {
    "16-bit grey": (".png", png),
    "16-bit colour": (".png", lambda values: png(np.dstack([values, values // 2, values]))),
    "degrees": (".tif", lambda values: tiff(300 + values.astype(np.float32) / 400)),
    "signed": (".tif", lambda values: tiff(values.astype(np.int16) - 3000)),
    "CT with no window": (".dcm", ct),
    "inverted DICOM": (".dcm", lambda values: dicom(4095 - values, "MONOCHROME1")),
}


def write_scans(folder, kind="16-bit grey", each=20, seed=0):
    """Two classes that differ in nothing but their brightness. `kind` may be a suffix and a way of one's own."""
    random = np.random.default_rng(seed)
    suffix, encode = DEEP_KINDS.get(kind, kind)
    for name, level in (("clear", 1200), ("dense", 2800)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(each):
            (folder / name / f"{number}{suffix}").write_bytes(encode(tissue(level, random)))
    return folder
