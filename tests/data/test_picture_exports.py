"""Folders of pictures as annotation tools, browsers and other systems leave them."""

import io
import unicodedata
import zipfile

import numpy as np
import pytest
from pictures import shape, write_folder
from PIL import Image
from tables import found

import neurowire as nw
from neurowire.data.choices import choices_from
from neurowire.data.pictures import collection, decoding
from neurowire.errors import DataError
from neurowire.project import create, drafts

HEIC = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(40)


def reviewed(path, **options):
    return create.review(path, choices_from(**options))


def counts(review):
    column = review.summary()["columns"][0]
    return dict(zip(column["values"], column["counts"], strict=True))


def put(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def scan_and_mask(random):
    mask = np.zeros((24, 24), np.uint8)
    top, left = random.integers(0, 16, 2)
    mask[top : top + 8, left : left + 8] = 255
    return random.integers(0, 120, mask.shape, np.uint8) + mask // 2, mask


def write_named(folder, names):
    random = np.random.default_rng(0)
    for name in names:
        put(folder / name, shape("flat", random))
    return folder


@pytest.mark.parametrize("kind", ["WEBP", "AVIF", "GIF"])
def test_an_animation_gives_its_first_frame_and_what_is_clear_is_white(kind):
    first = np.zeros((16, 16, 4), np.uint8)
    first[:, :8] = first[0] = 200, 0, 0, 255
    later = Image.new("RGBA", (16, 16), "blue")
    Image.fromarray(first).save(file := io.BytesIO(), kind, save_all=True, append_images=[later], quality=100)
    pixels = np.asarray(decoding.open_picture(file.getvalue()).picture)
    assert np.allclose(pixels[8, [2, 13]], [(200, 0, 0), (255, 255, 255)], atol=8)


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
def test_a_web_picture_is_turned_upright(kind):
    upright = np.add.outer(np.arange(16) * 10, np.arange(24) * 4).astype(np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(file := io.BytesIO(), kind, exif=exif, quality=100)
    assert np.allclose(decoding.open_picture(file.getvalue()).picture.convert("L"), upright, atol=6)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.HEIC", HEIC, "HEIC.*Convert it to JPEG"),
        ("a.jpg", HEIC, "HEIC.*Convert it to JPEG"),
        ("a.png", b'<?xml version="1.0"?>\n<svg/>', "SVG.*Inkscape"),
        ("a.psd", b"8BPS", "Photoshop.*PNG"),
        ("a.nii.gz", b"\x1f\x8b", "NIfTI.*Slicer"),
        ("a.mov", b"", "video.*ffmpeg"),
    ],
)
def test_a_format_that_is_not_read_is_named_alone_or_in_a_folder(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "About.txt").write_text("Collected in May.")
    for path in (tmp_path / name, tmp_path):
        with pytest.raises(DataError, match=words):
            reviewed(path)


def test_the_thumbnail_in_a_raw_file_is_not_taken_for_the_picture(tmp_path):
    Image.new("L", (8, 8)).save(write_folder(tmp_path, 5) / "flat/a.nef", "TIFF")
    review = reviewed(tmp_path)
    assert counts(review) == {"flat": 5, "upright": 5}
    assert "camera raw" in found(review, "skipped-files")[None].message


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        ("{kind}/{kind} ({n}).png", "{kind}/{kind} ({n})_mask_1.png"),
        ("{kind}/{n}.png", "{kind}/{n}_lesion.jpg"),
        ("{kind}/{n}.jpg", "{kind}/{n}.png"),
        ("{kind}/images/{n}.png", "{kind}/masks/{n}.jpg"),
        ("{kind}/{n}.png", "{kind}/drawn/{n}.gif"),
        ("scans/{kind}/img_{n}.png", "labels/{kind}/seg_{n}.png"),
        ("scans/{kind}/{n}.png", "outlines/{kind}/{n}.png"),
    ],
)
def test_masks_are_left_out_unless_they_are_asked_for(tmp_path, picture, mask):
    random = np.random.default_rng(0)
    for kind in ("cyst", "solid"):
        for number in range(6):
            for name, pixels in zip((picture, mask), scan_and_mask(random), strict=True):
                put(tmp_path / name.format(kind=kind, n=number), pixels)
    review = reviewed(tmp_path)
    assert counts(review) == {"cyst": 6, "solid": 6}
    assert found(review, "masks")[None].message.startswith("12 files are masks")
    assert reviewed(tmp_path, keep_masks=True).summary()["rows"] == 24


@pytest.mark.parametrize(
    "classes",
    [{"mask": 0, "no_mask": 0}, {"mask": 1, "face": 0}, {"drawing": 1, "photo": 0}, {"mask": 1, "boxes": 1}],
)
def test_a_class_called_mask_or_one_of_drawings_is_kept(tmp_path, classes):
    random = np.random.default_rng(0)
    for kind, is_drawn in classes.items():
        for number in range(10):
            put(tmp_path / kind / f"{number}.png", scan_and_mask(random)[is_drawn])
    review = reviewed(tmp_path)
    assert counts(review) == dict.fromkeys(classes, 10)
    assert not found(review, "masks")


def test_masks_have_no_say_in_the_colour_and_are_not_scored(tmp_path):
    random = np.random.default_rng(0)
    for number in range(12):
        scan, mask = scan_and_mask(random)
        put(tmp_path / f"{number % 2}/{number}.png", scan)
        put(tmp_path / f"{number % 2}/{number}_mask.png", np.dstack([mask, 0 * mask, 0 * mask]))
    project = nw.Project.from_data(tmp_path)
    assert project.model.preparation.shape == (24, 24, 1)
    with pytest.warns(UserWarning, match="passed over 12 masks"):
        assert len(project.predict(tmp_path)["predicted_label"]) == 12


def write_ticks(folder, header, rows):
    write_named(folder, [f"ISIC_{number}.jpg" for number in range(len(rows))])
    lines = [f"ISIC_{number},{row}" for number, row in enumerate(rows)]
    (folder / "truth.csv").write_text("\n".join([f"image,{header}", *lines]))
    return folder


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("MEL,NV,Y,UNK", ["1.0,0.0,0.0,0.0", "0.0,1.0,0.0,0.0", "0.0,0.0,1.0,0.0"]),
        ("MEL,NV,Y", ["x,,", ",x,", ",,x"]),
        ("male,MEL,NV,Y,age", ["1,True,False,False,50", "1,False,True,False,61", "0,False,False,True,72"]),
    ],
)
def test_a_one_hot_table_gives_its_classes(tmp_path, header, rows):
    review = reviewed(write_ticks(tmp_path, header, rows * 4 + rows[:1]))
    assert counts(review) == {"MEL": 5, "NV": 4, "Y": 4}
    assert collection.read(tmp_path, review.choices).digest == review.digest


def test_each_part_may_have_a_table_of_only_its_own_classes(tmp_path):
    write_ticks(tmp_path / "train", "a,b,c,Unlabeled", ["1,0,0,0", "0,1,0,0", "0,0,1,0", "0,0,0,1"] * 3)
    write_ticks(tmp_path / "test", "c,a", ["1,0", "1,0", "0,1"])
    (tmp_path / "test/a_sample_submission.csv").write_text("image,a,b\nISIC_0,0.5,0.5\nISIC_1,0.5,0.5")
    assert counts(reviewed(tmp_path)) == {"a": 4, "b": 3, "c": 5}


def test_a_row_with_several_ticks_is_never_given_one_class(tmp_path):
    few = reviewed(write_ticks(tmp_path / "few", "rust,scab", ["1,0", "0,1"] * 6 + ["1,1"]))
    assert counts(few) == {"rust": 6, "scab": 6}
    assert "1 row has several ticks" in found(few, "one-hot")[None].message
    many = reviewed(write_ticks(tmp_path / "many", "rust,scab", ["1,0", "0,1", "1,1"] * 5))
    assert many.choices.targets == ("rust", "scab")
    assert "5 rows have several ticks" in found(many, "several-ticks")[None].message
    assert counts(reviewed(tmp_path / "many", target="label")) == {"rust": 5, "scab": 5}


def test_columns_of_yes_or_no_beside_an_answer_are_not_its_classes(tmp_path):
    write_ticks(tmp_path, "male,smoker,stage", ["1,1,early", "0,1,late", "0,0,late"] * 4)
    assert counts(reviewed(tmp_path)) == {"early": 4, "late": 8}


@pytest.mark.parametrize(
    ("pattern", "classes"),
    [("{}.{}.jpg", ["cat", "dog"]), ("images/{}_{}.jpg", ["Abyssinian", "american_bulldog", "american_pit"])],
)
def test_classes_in_names_are_offered_saved_and_used_to_evaluate(tmp_path, pattern, classes):
    folder = write_named(tmp_path / "set", [pattern.format(kind, n) for kind in classes for n in range(6)])
    assert reviewed(folder).blocker.option == "--labels-in names"
    assert counts(reviewed(folder, labels_in="names")) == dict.fromkeys(classes, 6)
    nw.Project.from_data(folder, labels_in="names").save(tmp_path / "pets.nwire")
    project = nw.Project.open(tmp_path / "pets.nwire")
    assert len(project.data.x) == 6 * len(classes)
    new = write_named(tmp_path / "new", [f"{classes[1].upper()}_asleep_1.jpg", f"{classes[0]}-2.jpg", "IMG_3.jpg"])
    assert project.evaluate(new)["rows"] == 2


@pytest.mark.parametrize(
    "starts",
    [
        ("IMG_00", "DSC00"),
        ("patient0", "case0"),
        ("AB10", "TCGA-20"),
        ("Capture 2024-01-", "Kuva 2023-02-"),
        ("01_", "02_"),
    ],
)
def test_what_cameras_and_clinics_put_in_names_is_not_offered(tmp_path, starts):
    write_named(tmp_path, [f"{start}{number}.png" for start in starts for number in range(10, 16)])
    assert not found(reviewed(tmp_path), "labels-in-names")


def test_the_class_in_a_name_is_not_a_subject(tmp_path):
    random = np.random.default_rng(0)
    for kind in ("ant", "bee", "cat", "dog", "eel", "fox", "IMG"):
        usual = random.integers(0, 200, (8, 8), np.uint8)
        for number in range(10):
            put(tmp_path / f"{kind}_{number}.png", usual + random.integers(0, 50, (8, 8), np.uint8))
    assert reviewed(tmp_path, labels_in="names").collection.labels.subjects is None


def write_mac_zip(path, files):
    """Its names are decomposed, and are in UTF-8 without the flag."""

    class Unflagged(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return unicodedata.normalize("NFD", self.filename).encode(), self.flag_bits

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(Unflagged(name), content)
    return path


def test_a_macs_zip_keeps_its_accents_and_its_own_files_are_passed_over(tmp_path):
    pictures = [file.read_bytes() for file in write_folder(tmp_path / "set", 5).glob("*/*")]
    files = {f"{('café', 'thé')[n % 2]}/é{n}.png": content for n, content in enumerate(pictures)}
    strays = ["__MACOSX/thé/._é1.png", "thé/.DS_Store", "thé/THUMBS.DB", "desktop.ini", "thé/@eaDir/é1.png/small.png"]
    review = reviewed(write_mac_zip(tmp_path / "a.zip", files | dict.fromkeys(strays, pictures[0])))
    assert counts(review) == {"café": 5, "thé": 5}
    assert not review.collection.skipped
    files["labels.csv"] = "file,label\n" + "".join(f"é{n}.png,{'ab'[n < 4]}\n" for n in range(10))
    assert counts(reviewed(write_mac_zip(tmp_path / "b.zip", files))) == {"a": 6, "b": 4}


def test_a_project_made_under_the_first_rules_finds_the_pictures_that_it_did(tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "set", 5)
    scan, mask = scan_and_mask(np.random.default_rng(0))
    put(folder / "flat/0_mask.png", mask)
    put(folder / "upright/web.webp", scan)
    read = collection.read
    with monkeypatch.context() as before:
        before.setattr(drafts.collection, "read", lambda path, choices: read(path, choices.changed(picture_rules=1)))
        nw.Project.from_data(folder).save(tmp_path / "old.nwire")
    names = nw.Project.open(tmp_path / "old.nwire").data.names
    assert "flat/0_mask.png" in names
    assert "upright/web.webp" not in names
