import os

import killing
import pytest
from samples import same_weights, small_project

import neurowire as nw
from neurowire.project import autosave, error_log


@pytest.fixture
def project(tmp_path):
    project = small_project()
    project.save(tmp_path / "a.nwire", include_data=True)
    project.train(1)
    return project


def crash(project):
    kept = autosave.Autosave()
    kept.write(project)
    kept.release()


def test_a_killed_process_leaves_files_that_open(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("NEUROWIRE_STATE_DIR", str(tmp_path / "state"))
    interrupted, recovered = killing.kill(tmp_path, kills := pytestconfig.getoption("kills"))
    print(f"{interrupted} of {kills} kills fell in the middle of a write.")
    assert recovered == kills


def test_an_autosave_is_offered_only_once_its_window_is_gone_and_leaves_the_file_alone(project):
    kept, before = autosave.Autosave(), project.path.read_bytes()
    kept.write(project)
    assert not list(autosave.leftovers())
    kept.release()
    (found,) = autosave.leftovers()
    assert same_weights(found.project(), project)
    assert (found.title, found.project().path, found.file_is_newer) == ("a.nwire", project.path, False)
    assert project.path.read_bytes() == before


def test_an_autosave_older_than_the_file_knows_it(project):
    crash(project)
    project.train(1)
    project.save(project.path)
    (found,) = autosave.leftovers()
    assert found.file_is_newer
    assert found.project().file.changed_elsewhere


def test_an_autosave_that_the_file_already_holds_is_not_offered(project, state_folder):
    project.evaluate()  # or saving would add a test result, which the autosave lacks
    crash(project)
    project.save(project.path)
    assert not list(autosave.leftovers())
    assert not list((state_folder / "autosaves").iterdir())


def test_an_emptied_canvas_does_not_replace_the_autosave(project):
    kept, network = autosave.Autosave(), project.network
    kept.write(project)
    project.network = nw.Network()
    kept.write(project)
    kept.release()
    assert next(autosave.leftovers()).project().network == network


def test_touching_a_file_is_no_change_but_saving_over_it_is(project):
    os.utime(project.path, (0, 0))
    assert not project.file.changed_elsewhere
    other = nw.Project.open(project.path)
    other.train(2)
    other.save(other.path)
    assert project.file.changed_elsewhere
    assert not other.file.changed_elsewhere


def test_saving_over_someone_elses_change_keeps_their_version_beside_it(project):
    other = nw.Project.open(project.path)
    other.train(2)
    other.save(other.path)
    theirs = other.path.read_bytes()
    assert project.changed_elsewhere
    with pytest.warns(nw.DataWarning, match="is kept as"):
        project.save(project.path)
    assert project.path.with_stem(f"{project.path.stem} (2)").read_bytes() == theirs
    assert nw.Project.open(project.path).progress.steps == project.progress.steps


def test_a_draft_left_by_a_crash_is_cleared_by_a_later_save(project):
    (old := project.path.with_name(".neurowire-00000000.tmp")).touch()
    os.utime(old, (0, 0))
    (in_use := project.path.with_name(".neurowire-11111111.tmp")).touch()
    project.save(project.path)
    assert (old.exists(), in_use.exists()) == (False, True)


def test_the_log_has_the_place_of_an_error_and_none_of_its_values(tmp_path):
    secret = "Patient" + "Zero"
    try:
        try:
            {}[secret]
        except KeyError:
            (tmp_path / secret).read_text()
    except OSError as error:
        logged = error_log.log(error).read_text()
    assert "KeyError" in logged
    assert "FileNotFoundError" in logged
    assert "in test_the_log_has_the_place" in logged
    assert secret not in logged
    assert os.sep not in logged
