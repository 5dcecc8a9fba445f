import json
import os
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import CASES, case, same_weights, small_project

import neurowire as nw
from neurowire import edits


@pytest.fixture
def saved(tmp_path):
    project = small_project()
    project.train(2)
    project.save(tmp_path / "a.nwire", include_data=True)
    return tmp_path / "a.nwire"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["project.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("name", CASES)
def test_a_reopened_project_predicts_and_trains_on_as_the_original_does(name, tmp_path):
    project, x, _ = case(name)
    project.train(2)
    project.save(tmp_path / "a.nwire", include_data=True)
    reopened = nw.Project.open(tmp_path / "a.nwire")
    assert reopened.network == project.network
    np.testing.assert_equal(reopened.predict(x), project.predict(x))
    assert reopened.train(2).loss == project.train(2).loss
    assert same_weights(reopened, project)


def test_rows_stay_out_of_the_file_unless_asked_for_and_then_stay_in(saved, tmp_path):
    small_project().save(tmp_path / "bare.nwire")
    assert not [name for name in zipfile.ZipFile(tmp_path / "bare.nwire").namelist() if name.startswith("data")]
    with pytest.raises(nw.DataError, match="include_data"):
        nw.Project.open(tmp_path / "bare.nwire").train()
    nw.Project.open(saved).save(saved)
    assert nw.Project.open(saved).evaluate()["rows"] == 24


def test_a_half_built_network_keeps_its_weights_through_saving(saved):
    project = nw.Project.open(saved)
    before = project.get_weights()
    project.network = edits.insert(edits.add(project.network, nw.Conv2D()), "Convolution", "Input", "Dense")
    project.save(saved)
    reopened = nw.Project.open(saved)
    assert reopened.problems
    reopened.network = edits.remove(reopened.network, ["Convolution"])
    assert same_weights(before, reopened)


def test_a_newer_file_says_so_and_is_left_alone(saved):
    rewrite(saved, lambda manifest, _: manifest.update(version=99, surprise=True))
    content = saved.read_bytes()
    with pytest.raises(nw.FileError, match="newer Neurowire"):
        nw.Project.open(saved)
    assert saved.read_bytes() == content


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, _: manifest["network"]["nodes"][1]["layer"].update(type=None),
        lambda manifest, _: manifest["network"]["wires"][0].update(source=77),
        lambda manifest, _: manifest["preparation"].update(shape=[9]),
        lambda manifest, _: manifest["progress"].update(row=10**6),
        lambda manifest, _: manifest.update(bundled_data="../secret"),
        lambda _, members: members.pop(next(name for name in members if name.startswith("weights"))),
        lambda _, members: members.update({"data/training.npy": members["data/x.npy"]}),
    ],
)
def test_a_file_that_contradicts_itself_is_refused(saved, change):
    rewrite(saved, change)
    with pytest.raises(nw.FileError, match="damaged"):
        nw.Project.open(saved)


@given(st.floats(0, 0.999), st.integers(0, 255), st.booleans())
def test_a_cut_or_altered_file_is_refused_or_opens_whole(saved, where, byte, cut):
    content, damaged = bytearray(saved.read_bytes()), saved.with_name("damaged.nwire")
    place = int(where * len(content))
    content[place:] = b"" if cut else bytes([byte]) + content[place + 1 :]
    damaged.write_bytes(content)
    try:
        opened = nw.Project.open(damaged)
    except nw.FileError:
        assert damaged.read_bytes() == content
    else:
        assert same_weights(opened, nw.Project.open(saved))


def test_a_failed_save_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    content = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(nw.FileError, match="No space"):
        small_project().save(saved)
    assert saved.read_bytes() == content
    assert list(saved.parent.iterdir()) == [saved]


def test_a_copy_under_another_name_does_not_take_the_rows_along(saved, tmp_path):
    nw.Project.open(saved).save(tmp_path / "to share.nwire")
    assert nw.Project.open(tmp_path / "to share.nwire").data is None


def test_an_altered_array_header_is_caught_by_the_checksum(saved):
    saved.write_bytes(saved.read_bytes().replace(b"(3, 5, 8)", b"(3, 5, 4)"))
    with pytest.raises(nw.FileError, match="damaged"):
        nw.Project.open(saved)


def test_examples_of_the_users_own_are_saved(tmp_path):
    project = nw.Project.from_example("sweater")
    mine = project.data.with_example(np.array([21.0, 50, 2, 0]), {"Sweater": "yes"})
    project.use_data(mine.with_added(*mine.added, only=True))
    project.train(200)
    project.save(tmp_path / "a.nwire")
    reopened = nw.Project.open(tmp_path / "a.nwire")
    assert reopened.data.x[reopened.data.split.training].tolist() == [[21, 50, 2, 0]]
    assert reopened.predict([[21, 50, 2, 0]])["predicted_Sweater"] == "yes"
    assert "your own examples" in reopened.evaluate()["note"]
