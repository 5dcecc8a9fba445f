"""Made-up pictures, written as the tests need them."""

import io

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
