import gzip
import io
import shutil
import struct
import zipfile
import zlib

import imagecodecs
import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import dicom, item, png, shape, tiff, write_folder, write_x_rays
from PIL import Image, ImageOps
from tables import found

from neurowire import waiting
from neurowire.data.choices import choices_from
from neurowire.data.pictures import decoding
from neurowire.errors import DataError
from neurowire.project import create

GREY = np.add.outer(np.arange(16) * 10, np.arange(24) * 4).astype(np.uint8)
DEEP = GREY.astype(np.uint16) * 16


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def turned():
    (exif := Image.Exif())[0x0112] = 6
    return saved(Image.fromarray(np.rot90(GREY)), "JPEG", exif=exif, quality=100)


def ink_on_nothing():
    return saved(Image.fromarray(np.dstack([0 * GREY] * 3 + [255 - GREY])), "PNG")


WAYS = {
    **{kind: saved(Image.fromarray(GREY), kind, quality=100) for kind in ("PNG", "JPEG", "TIFF", "BMP")},
    "colour": saved(Image.fromarray(GREY).convert("RGB"), "PNG"),
    "CMYK": saved(Image.fromarray(GREY).convert("CMYK"), "JPEG", quality=100),
    "palette": saved(Image.fromarray(GREY).convert("P"), "PNG"),
    "transparent": ink_on_nothing(),
    "16 bits": saved(Image.fromarray(GREY.astype(np.uint16) * 257), "PNG"),
    "12 bits in 16": saved(Image.fromarray(DEEP), "TIFF"),
    "12 bits in 16, colour PNG": png(np.dstack([DEEP] * 3)),
    "12 bits in 16, colour TIFF": tiff(np.dstack([DEEP] * 3), photometric="rgb", compression="lzw"),
    "12 bits in 16, in planes": tiff(np.stack([DEEP] * 3), photometric="rgb", planarconfig="separate", byteorder=">"),
    "16 bits, transparent": png(np.dstack([0 * DEEP] * 3 + [(255 - GREY).astype(np.uint16) * 257])),
    "floats, colour": tiff(np.dstack([GREY / 255] * 3).astype(np.float32), photometric="rgb"),
    "doubles, BigTIFF": tiff(GREY / 255, bigtiff=True),
    "turned by EXIF": turned(),
    "DICOM": dicom(DEEP),
    "DICOM, inverted": dicom(4095 - GREY.astype(np.uint16) * 16, "MONOCHROME1"),
    "DICOM, with a window": dicom(
        GREY.astype(np.uint16) + 1000, RescaleSlope=1, RescaleIntercept=-1100, WindowCenter=28, WindowWidth=256
    ),
    "DICOM, run lengths": dicom(GREY, syntax=pydicom.uid.RLELossless),
    "DICOM, JPEG": dicom(
        GREY, syntax=pydicom.uid.JPEGBaseline8Bit, coded=saved(Image.fromarray(GREY), "JPEG", quality=100)
    ),
    "DICOM, lossless JPEG": dicom(
        DEEP, syntax=pydicom.uid.JPEGLosslessSV1, coded=imagecodecs.jpeg8_encode(DEEP, lossless=True, bitspersample=12)
    ),
    "DICOM, JPEG-LS": dicom(GREY, syntax=pydicom.uid.JPEGLSLossless, coded=imagecodecs.jpegls_encode(GREY)),
    "DICOM, JPEG 2000": dicom(
        GREY, syntax=pydicom.uid.JPEG2000Lossless, coded=saved(Image.fromarray(GREY), "JPEG2000", no_jp2=True)
    ),
    "DICOM, HTJ2K": dicom(
        DEEP, syntax=pydicom.uid.HTJ2KLossless, coded=imagecodecs.htj2k_encode(DEEP, reversible=True)
    ),
    "DICOM, with a lookup table": dicom(
        GREY.astype(np.uint16) + 500,
        VOILUTSequence=[item(LUTDescriptor=[256, 500, 16], LUTData=(np.arange(256, dtype="<u2") * 257).tobytes())],
    ),
}


def reviewed(path, **options):
    return create.review(path, choices_from(**options))


def labels(review):
    return dict(
        zip(review.collection.names, next(iter(review.collection.labels.targets.values())).tolist(), strict=True)
    )


@pytest.mark.parametrize("way", WAYS)
def test_a_picture_is_the_same_however_it_was_saved(way):
    pixels = decoding.fitted(decoding.open_picture(WAYS[way])[0], (16, 24, 1))
    np.testing.assert_allclose(pixels[..., 0], GREY, atol=2)


@pytest.mark.parametrize("way", WAYS)
@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_picture_is_read_or_refused(way, share, junk, is_cut):
    content, place = WAYS[way], int(share * len(WAYS[way]))
    try:
        picture = decoding.open_picture(content[:place] + junk + content[place + len(junk) :] * (not is_cut)).picture
    except DataError as error:
        assert "Invented" not in str(error)  # noqa: PT017
    else:
        assert picture.mode in ("L", "RGB")


def test_a_picture_past_the_limit_is_refused_by_its_header():
    head = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0)
    png = WAYS["PNG"]
    for content in (
        png[:12] + head + struct.pack(">I", zlib.crc32(head)) + png[33:],
        dicom(GREY, Rows=20_000, Columns=20_000),
    ):
        with pytest.raises(DataError, match="120 million pixels"):
            decoding.open_picture(content)


def test_strays_are_listed_and_a_zip_is_its_folder(tmp_path):
    folder = write_folder(tmp_path / "set")
    clean = reviewed(folder)
    (folder / "flat/cut.png").write_bytes(WAYS["PNG"][:45])
    (folder / "flat/Thumbs.db").write_bytes(b"x")
    (folder / "notes.txt").write_text("Collected in May.")
    for path in (folder, shutil.make_archive(tmp_path / "set", "zip", tmp_path, "set")):
        review = reviewed(tmp_path / path)
        assert {name.removeprefix("set/") for name, _ in review.collection.skipped} == {
            "flat/cut.png",
            "notes.txt",
        }
        assert review.digest == clean.digest
        assert set(labels(review).values()) == {"flat", "upright"}


def test_its_own_split_is_kept_and_a_copy_of_a_test_picture_does_not_train(tmp_path):
    for seed, (part, each) in enumerate([("Train", 20), ("val", 4), ("test", 6)]):
        write_folder(tmp_path / part, each, seed=seed)
    Image.open(tmp_path / "test/flat/0.png").save(tmp_path / "Train/flat/again.bmp")
    review = reviewed(tmp_path)
    names = np.array(review.collection.names)
    assert [len(rows) for rows in (review.split.training, review.split.validation, review.split.test)] == [40, 8, 12]
    assert all(name.startswith("test/") for name in names[review.split.test])
    assert "again.bmp" in found(review, "duplicate-rows")[None].message


@pytest.mark.parametrize(
    ("own", "options", "sizes", "kept"),
    [
        ("train val test", {}, [60, 10, 30], {"validation": "val", "test": "test"}),
        ("train val test", {"test": 0.2}, [70, 10, 20], {"validation": "val"}),
        ("train val test", {"test": 0}, [90, 10, 0], {"validation": "val"}),
        ("train val test", {"validation": 0.2}, [50, 20, 30], {"test": "test"}),
        ("train val test", {"validation": 0.1, "test": 0.5}, [40, 10, 50], {}),
        ("train train val", {"validation": 0.1}, [60, 10, 30], {"test": "val"}),
        ("train train val", {"test": 0.2}, [50, 30, 20], {"validation": "val"}),
    ],
)
def test_a_share_that_is_asked_for_overrules_the_datas_own_split(tmp_path, own, options, sizes, kept):
    parts = np.repeat(own.split(), [60, 10, 30])
    x, y = np.random.default_rng(0).integers(0, 256, (100, 4, 4), np.uint8), np.arange(100) % 2
    arrays = {f"{name}_{part}": values[parts == part] for part in own.split() for name, values in (("x", x), ("y", y))}
    np.savez(tmp_path / "x.npz", **arrays)
    review = reviewed(tmp_path / "x.npz", **options)
    assert [len(rows) for rows in review.split.parts.values()] == sizes
    for name, part in kept.items():
        assert review.split.parts[name].tolist() == np.flatnonzero(parts == part).tolist()
    assert ("as you asked" in found(review, "own-split")[None].message) == bool(options)


def test_shares_that_leave_nothing_beside_the_datas_own_test_part_are_refused(tmp_path):
    with pytest.raises(DataError, match="nothing to train on"):
        reviewed(write_x_rays(tmp_path / "x.npz"), validation=0.85)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_deep_colour_is_turned_upright_as_8_bit_colour_is(orientation):
    (exif := Image.Exif())[0x0112] = orientation
    chunk = b"eXIf" + exif.tobytes()[6:]
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    deep = WAYS["12 bits in 16, colour PNG"]
    wanted = ImageOps.exif_transpose(Image.open(io.BytesIO(saved(Image.fromarray(GREY), "PNG", exif=exif))))
    np.testing.assert_allclose(
        decoding.open_picture(deep[:33] + chunk + deep[33:]).picture.convert("L"), wanted, atol=1
    )


def test_a_pictures_key_follows_its_content_and_not_its_name_or_size(tmp_path):
    def keys(**options):
        data = reviewed(tmp_path, **options).examples()[0]
        return dict(zip(data.names, data.identities(np.arange(len(data.x))), strict=True))

    write_folder(tmp_path, 5)
    before = keys()
    (tmp_path / "flat/0.png").rename(tmp_path / "flat/moved.png")
    pixels = np.array(Image.open(tmp_path / "flat/1.png"))
    pixels[0, 0] += 1
    Image.fromarray(pixels).save(tmp_path / "flat/1.png")
    after = keys(size=4)
    assert after["flat/moved.png"] == before["flat/0.png"]
    assert after["flat/1.png"] not in before.values()


def test_a_rare_class_is_found(tmp_path):
    write_folder(tmp_path, 60, ["flat"])
    write_folder(tmp_path, 3, ["upright"], seed=1)
    assert "upright" in found(reviewed(tmp_path), "rare-class")["label"].message


@pytest.mark.parametrize("spell", ["{}.png", "{}", "scans\\{}.PNG"])
def test_a_table_gives_labels_and_keeps_patients_together(tmp_path, spell):
    (tmp_path / "scans").mkdir()
    random, kinds = np.random.default_rng(0), ["flat", "upright"] * 30
    for row, kind in enumerate(kinds):
        Image.fromarray(shape(kind, random)).save(tmp_path / f"scans/s{row}.png")
    lines = [f"{spell.format(f's{row}')};P{row // 4};{kind}" for row, kind in enumerate(kinds)][:-2]
    (tmp_path / "labels.csv").write_text("\n".join(["Image;Patient ID;Finding", *reversed(lines)]))
    review = reviewed(tmp_path)
    assert all(labels(review)[f"scans/s{row}.png"] == kind for row, kind in enumerate(kinds[:-2]))
    assert len(review.examples()[0].unlabelled) == 2
    patients = np.array([int(name[7:-4]) // 4 for name in review.collection.names])
    assert not set(patients[review.split.training]) & set(patients[review.split.test])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_idx_files_and_arrays_agree(tmp_path, pack):
    arrays = np.load(write_x_rays(tmp_path / "x.npz"))
    (folder := tmp_path / "idx").mkdir()
    for part, start in (("train", "train"), ("test", "t10k")):
        for kind, values in (("images", arrays[f"{part}_images"]), ("labels", arrays[f"{part}_labels"][:, 0])):
            head = bytes([0, 0, 8, values.ndim]) + struct.pack(f">{values.ndim}I", *values.shape)
            (folder / f"{start}-{kind}-idx{values.ndim}-ubyte{'.gz' * (pack is not bytes)}").write_bytes(
                pack(head + values.tobytes())
            )
    for path in (folder, tmp_path / "x.npz"):
        data = reviewed(path).examples()[0]
        assert np.array_equal(data.x[data.split.test].squeeze(), arrays["test_images"])
        assert np.array_equal(data.targets["label"][data.split.test], arrays["test_labels"][:, 0])


def test_an_array_of_objects_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "x.npz", x=np.array([print] * 20, object), y=np.arange(20) % 2)
    with pytest.raises(DataError):
        reviewed(tmp_path / "x.npz")
    with zipfile.ZipFile(tmp_path / "empty.zip", "w"), pytest.raises(DataError, match=r"empty\.zip"):
        reviewed(tmp_path / "empty.zip")


def test_loading_reports_progress_and_can_be_cancelled(tmp_path):
    shares = []

    def listen(share):
        shares.append(share)
        if share > 0.5:
            raise waiting.Cancelled

    with waiting.listening(listen), pytest.raises(waiting.Cancelled):
        reviewed(write_folder(tmp_path))
    assert len(set(shares)) > 10


@pytest.mark.parametrize("classes", [("bus", "car", "train"), ("invalid", "valid")])
def test_a_class_may_be_named_like_a_part_of_the_split(tmp_path, classes):
    assert set(labels(reviewed(write_folder(tmp_path, 10, classes))).values()) == set(classes)


@pytest.mark.parametrize("header", ["file,predicted_label", "file,width"])
def test_predictions_or_details_beside_class_folders_are_not_their_labels(tmp_path, header):
    before = labels(reviewed(write_folder(tmp_path)))
    (tmp_path / "more.csv").write_text("\n".join([header, *(f"{name},{len(name) % 3}" for name in before)]))
    assert labels(reviewed(tmp_path)) == before


def test_deep_pictures_keep_their_difference_in_brightness(tmp_path):
    for name, factor in (("dim", 4), ("bright", 16)):
        (tmp_path / name).mkdir()
        for number in range(6):
            Image.fromarray(GREY.astype(np.uint16) * factor + 9 * number).save(tmp_path / name / f"{number}.png")
    x = reviewed(tmp_path).collection.x
    assert x[0].mean() / x[6].mean() == pytest.approx(4, abs=0.1)


def test_a_patients_studies_stay_together(tmp_path):
    random = np.random.default_rng(0)
    for study in range(48):
        (folder := tmp_path / ["flat", "upright"][study // 24] / f"study {study}").mkdir(parents=True)
        (folder / "IM1").write_bytes(dicom(shape(folder.parent.name, random), PatientID=str(study // 4)))
    assert "12 subjects" in found(reviewed(tmp_path), "repeated-subjects")[None].message
