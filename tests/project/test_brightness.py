"""All of a project's pictures share one brightness scale, and no picture's prediction depends on another."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import DEEP_KINDS, ct, dicom, png, tiff, tissue, write_folder, write_scans

import neurowire as nw
from neurowire.data.choices import Choices
from neurowire.project import unlabelled
from neurowire.project.drafts import Draft

SAVED = Path(__file__).parent / "saved/deep"
DENSE = "probability_label_dense"
WINDOWED = ".dcm", lambda values: ct(values, WindowCenter=1024, WindowWidth=3072)


def scale(project):
    return project.source.reference.choices.brightness


def received(project, file, content):
    """The bytes that the network gets for a file, and its note."""
    file.write_bytes(content)
    examples = project.take(file, Choices())
    return examples.x[0], "".join(examples.notes.get(0, []))


@pytest.fixture(scope="module")
def grey_scans(tmp_path_factory):
    return write_scans(tmp_path_factory.mktemp("scans"))


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("kind", DEEP_KINDS)
def test_brightness_survives_training_saving_reloading_and_scoring(tmp_path, kind):
    made = nw.Project.from_data(write_scans(tmp_path / "set", kind, 10))
    made.save(tmp_path / "p.nwire")
    project = nw.Project.open(tmp_path / "p.nwire")
    means = made.data.x.mean(axis=(1, 2, 3))
    assert means[:10].max() + 30 < means[10:].min()
    scored = project.take(tmp_path / "set", Choices())
    assert np.array_equal(scored.x, made.data.x)
    assert np.array_equal(project.data.x, made.data.x)
    assert not scored.notes


@pytest.mark.parametrize("hot", [4096, 65535])
def test_a_hot_pixel_changes_no_other_pixel(grey_scans, tmp_path, random, hot):
    project, values = nw.Project.from_data(grey_scans), tissue(2800, random)
    black, white = scale(project).span
    values[0, 0] = hot
    pixels, note = received(project, tmp_path / "a.png", png(values))
    np.testing.assert_allclose(pixels[..., 0], (255 * (values - black) / (white - black)).clip(0, 255), atol=0.51)
    assert not note


def test_the_scale_is_rounded_and_ignores_hot_pixels_an_odd_picture_and_all_that_do_not_train(tmp_path, random):
    def with_hot_pixels(values):
        values[0, :3] = 65535
        return png(values)

    write_scans(tmp_path / "train", (".png", with_hot_pixels))
    (tmp_path / "train/dense/odd.png").write_bytes(png(tissue(2800, random) * 16))
    for part in ("val", "test", "unlabelled"):
        write_scans(tmp_path / part, (".png", lambda values: png(values * 8)), 8, seed=len(part))
    project = nw.Project.from_data(tmp_path)
    assert scale(project).span == (512, 3584)  # the tissue is about 800 to 3,200
    assert project.data.x[project.data.names.index("train/dense/0.png")].mean() == pytest.approx(190, abs=25)


def test_padding_and_unmeasured_pixels_do_not_stretch_the_scale(tmp_path):
    def padded(values):
        values[:4] = 0
        return dicom(values, PixelPaddingValue=0)

    def unmeasured(values):
        values = values.astype(np.float32)
        values[:2], values[2:4] = np.nan, np.finfo(np.float32).min
        return tiff(values)

    for name, kind in {"padded": (".dcm", padded), "unmeasured": (".tif", unmeasured)}.items():
        project = nw.Project.from_data(write_scans(tmp_path / name, kind, 10))
        assert scale(project).span == (512, 3584)
        assert not project.data.x[:, :4].any()


@pytest.mark.parametrize(
    ("encode", "words"),
    [
        (lambda values: png(values * 16), "outside"),
        (lambda values: tiff(values / 4095), "outside"),
        (lambda values: tiff(1000 + values / 100), "one shade"),
        (lambda values: png((values // 16).astype(np.uint8)), "8-bit"),
    ],
)
def test_a_picture_on_another_scale_gets_a_note(grey_scans, tmp_path, random, encode, words):
    assert words in received(nw.Project.from_data(grey_scans), tmp_path / "a.png", encode(tissue(2000, random)))[1]


def test_a_deep_picture_for_a_network_of_bytes_is_scaled_by_its_depth_and_noted(tmp_path, random):
    project, values = nw.Project.from_data(write_folder(tmp_path / "set", 5)), tissue(2800, random, 24)
    values[0, 0] = 65535
    pixels, note = received(project, tmp_path / "a.png", png(values))
    np.testing.assert_allclose(pixels[1:, :, 0], values[1:] / 16, atol=1.5)
    assert "8-bit" in note


def test_a_ct_is_shown_as_the_training_ones_were_with_or_without_a_window(tmp_path, random):
    values, file = tissue(2000, random), tmp_path / "a.dcm"
    bare = nw.Project.from_data(write_scans(tmp_path / "bare", "CT with no window", 10))
    pixels, note = received(bare, file, ct(values, WindowCenter=40, WindowWidth=400))
    assert np.array_equal(pixels, received(bare, file, ct(values))[0])
    assert not note

    windowed = nw.Project.from_data(write_scans(tmp_path / "windowed", WINDOWED, 10))
    pixels, note = received(windowed, file, ct(values))
    np.testing.assert_allclose(pixels, received(windowed, file, WINDOWED[1](values))[0], atol=1)
    assert "no window" in note
    assert "window is unlike" in received(windowed, file, ct(values, WindowCenter=-600, WindowWidth=1500))[1]


def test_deep_arrays_and_evaluation_use_the_scale(grey_scans, tmp_path, random):
    project, values = nw.Project.from_data(grey_scans), tissue(2800, random)
    np.save(tmp_path / "a.npy", values[None])
    assert np.array_equal(
        project.take(tmp_path / "a.npy", Choices()).x[0], received(project, tmp_path / "a.png", png(values))[0]
    )
    other = write_scans(tmp_path / "other", "degrees", 2)
    assert "4 pictures are not on" in project.evaluate(other, baselines=False)["note"]


def test_a_projects_own_unlabelled_picture_on_another_scale_gets_a_note(tmp_path, random):
    write_scans(tmp_path, each=6)
    (tmp_path / "a.png").write_bytes(png(tissue(2000, random)))
    (tmp_path / "b.png").write_bytes(png(tissue(2000, random) * 16))
    notes = unlabelled.sheet(nw.Project.from_data(tmp_path)).columns["note"]
    assert ["outside" in note for note in notes] == [False, True]


def test_included_pictures_keep_their_scale_and_their_keys(tmp_path):
    made = nw.Project.from_data(write_scans(tmp_path / "set", "degrees", 6))
    made.save(tmp_path / "p.nwire", include_data=True)
    moved = (tmp_path / "set").rename(tmp_path / "moved")
    project = nw.Project.open(tmp_path / "p.nwire")
    assert np.array_equal(project.take(moved, Choices()).x, project.data.x)
    assert project.data.identities(np.array([3])) == made.data.identities(np.array([3]))


def test_new_data_gets_a_scale_of_its_own(grey_scans, tmp_path):
    project = nw.Project.from_data(grey_scans).with_new_data(write_scans(tmp_path, "degrees", 10))
    assert scale(project).span == pytest.approx((302, 308), abs=1)  # degrees, of which the tissue has 302 to 308


def test_an_export_gives_the_scale(grey_scans, tmp_path):
    nw.Project.from_data(grey_scans).export(tmp_path / "net.py", "numpy")
    assert "512 is black and 3584 is white" in " ".join((tmp_path / "net.py").read_text().split())


def test_a_project_with_a_depth_finds_its_pictures_and_predicts_as_it_did():
    """Commit 2926a06 wrote these files. The zip has 12-bit PNGs to train on, and one picture of each other kind."""
    project, facts = nw.Project.open(SAVED / "scans.nwire"), json.loads((SAVED / "scans.json").read_text())
    said = project.predict(SAVED / "scans.zip")
    assert dict(zip(said["file"], said[DENSE], strict=True)) == pytest.approx(facts["dense"], abs=1e-4)
    assert project.data.x.mean(axis=(1, 2, 3)) == pytest.approx(facts["means"], abs=1e-3)
    assert project.data.split.test.tolist() == facts["test"]


def test_a_project_with_a_depth_ignores_a_hot_pixel_and_gets_a_scale_when_it_is_remade(tmp_path, random):
    project, values = nw.Project.open(SAVED / "scans.nwire"), tissue(2800, random, 8)
    values[0, 0] = 65535
    np.testing.assert_allclose(
        received(project, tmp_path / "a.png", png(values))[0][1:, :, 0], values[1:] / 16, atol=1.5
    )
    choices = project.source.reference.choices
    draft = Draft("scans.zip", SAVED / "scans.zip", read=(project.data.raw, choices))
    assert draft.review(choices).choices == choices
    for remade in (
        draft.review(choices.changed(split_seed=1)).choices,
        project.with_new_data(SAVED / "scans.zip").source.reference.choices,
    ):
        assert remade.depth is None
        assert remade.brightness.span


@pytest.fixture(scope="module", params=["8-bit", "16-bit colour", "degrees", "CT with no window"])
def scored_alone(request, tmp_path_factory):
    """A project, and pictures of every kind and of several sizes, each with what it says of that picture alone."""
    kinds = DEEP_KINDS | {
        "8-bit": (".png", lambda values: png((values // 16).astype(np.uint8))),
        "full range": (".png", lambda values: png(values * 16)),
        "windowed": WINDOWED,
    }
    folder, random = tmp_path_factory.mktemp("alone"), np.random.default_rng(2)
    project = nw.Project.from_data(write_scans(folder / "set", kinds[request.param], 10))
    project.train(2)
    alone = []
    for suffix, encode in kinds.values():
        for level, side in ((1200, 16), (2800, 37)):
            (file := folder / f"{len(alone)}{suffix}").write_bytes(encode(tissue(level, random, side)))
            said = project.predict(file)
            alone.append((file, said[DENSE][0], said["note"][0]))
    assert len({chance for _, chance, _ in alone}) > 4
    return project, alone


@given(data=st.data())
def test_other_pictures_never_change_a_pictures_prediction(scored_alone, data):
    project, alone = scored_alone
    chosen = data.draw(st.lists(st.sampled_from(alone), min_size=1, max_size=9))
    with tempfile.TemporaryDirectory() as folder:
        for place, (file, _, _) in enumerate(chosen):
            shutil.copy(file, Path(folder, f"{place}{file.suffix}"))
        said = project.predict(folder)
    assert said[DENSE] == pytest.approx([chance for _, chance, _ in chosen], abs=1e-6)
    assert said["note"].tolist() == [note for _, _, note in chosen]
