import io
import shutil
import sys
import zipfile

import pytest
from PIL import ExifTags, Image
from small_lessons import OR
from tables import patients, write

from neurowire import DataError, FileError, PackedLesson, Project
from neurowire.lessons import lesson_files, progress
from neurowire.lessons.teaching import authoring, hand_in

TITLE = "Our 'ward'" if sys.platform == "win32" else 'Our "ward"'  # Windows allows no double quotes in a file's name
PROJECT = f"{TITLE}.nwire"


@pytest.fixture
def starter(tmp_path):
    folder = tmp_path / "teacher"
    folder.mkdir()
    write(folder / "ward.csv", patients(80))
    Project.from_data(folder / "ward.csv", "ill").save(folder / PROJECT)
    return authoring.write_starter(folder / PROJECT)


def test_a_second_starter_does_not_replace_the_first(starter):
    assert authoring.write_starter(starter.with_name(PROJECT)).name == f"{TITLE} lesson (2).toml"


def test_a_packed_lesson_works_without_the_teachers_folder_and_its_rows_go_no_further(starter, tmp_path, state_folder):
    Image.new("RGB", (3, 2)).save(starter.with_name("ward.png"))
    starter.write_text(starter.read_text() + '[[steps]]\ntext = "![The ward](ward.png)"')
    picture = starter.with_name("ward.png").read_bytes()
    packed = PackedLesson.of(starter)
    with pytest.raises(FileError, match='will hold your data: all 80 rows of "ward'):
        packed.write(tmp_path / "ward.nwlesson")
    packed.write(tmp_path / "ward.nwlesson", include_data=True)
    shutil.rmtree(starter.parent)

    lesson = lesson_files.read(tmp_path / "ward.nwlesson")
    attempt, project, _ = progress.resume(lesson)
    assert (lesson.picture("ward.png"), len(project.data.x), project.path) == (picture, 80, None)
    project.train(epochs=1)
    progress.keep(attempt)
    progress.keep_project(attempt, project)
    resumed = progress.resume(lesson)[1]
    assert (resumed.progress.steps, len(resumed.data.x)) == (project.progress.steps, 80)
    (kept,) = (state_folder / "lessons").glob("*.nwire")
    assert b"table.csv" in lesson.files[PROJECT]
    assert b"table.csv" not in kept.read_bytes() + hand_in.final_network(attempt, project)


def test_a_lesson_on_an_example_packs_without_a_warning(tmp_path):
    Project.from_example("penguins").save(tmp_path / "birds.nwire")
    assert PackedLesson.of(authoring.write_starter(tmp_path / "birds.nwire")).warning == ""


def test_a_lesson_whose_data_is_gone_is_not_packed(starter):
    starter.with_name("ward.csv").unlink()
    with pytest.raises(DataError, match=r"ward\.csv"):
        PackedLesson.of(starter)


@pytest.mark.parametrize("name", ["../outside.nwire", "/outside.nwire", "C:outside.nwire", "a\\..\\b.nwire"])
def test_a_packed_lesson_cannot_name_a_file_outside_itself(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "bad.nwlesson", "w") as archive:
        archive.writestr("lesson.toml", f"title = 'T'\nstart.project = '{name}'\n[[steps]]\ntext = 'a'")
        archive.writestr(name, b"")
    with pytest.raises(FileError, match="own folder"):
        lesson_files.read(tmp_path / "bad.nwlesson")


def test_a_link_cannot_bring_another_file_into_a_lesson(tmp_path, symlink):
    Image.new("L", (2, 2)).save(tmp_path / "private.png")
    (tmp_path / "sent").mkdir()
    symlink(tmp_path / "private.png", tmp_path / "sent/cell.png")
    (tmp_path / "sent/lesson.toml").write_text(OR + '[[steps]]\ntext = "![](cell.png)"')
    with pytest.raises(FileError, match="outside the lesson's folder"):
        lesson_files.read(tmp_path / "sent/lesson.toml")


def test_a_packed_photograph_is_upright_and_has_none_of_the_cameras_notes(tmp_path):
    notes = Image.Exif()
    notes[ExifTags.Base.Orientation] = 6  # turned by a quarter
    notes[ExifTags.Base.ImageDescription] = "Bed 12"
    Image.new("RGB", (30, 20)).save(tmp_path / "my ward (2).jpg", exif=notes, comment="Bed 12")
    (tmp_path / "lesson.toml").write_text(OR + '[[steps]]\ntext = "![The ward](my ward (2).jpg)"')
    packed = PackedLesson.of(tmp_path / "lesson.toml").members["my ward (2).jpg"]
    assert b"Bed 12" not in packed
    assert Image.open(io.BytesIO(packed)).size == (20, 30)


def test_a_lesson_whose_project_has_changed_does_not_resume_the_old_network(starter):
    attempt, project, _ = progress.resume(lesson_files.read(starter))
    progress.keep(attempt)
    progress.keep_project(attempt, project)
    changed = Project.open(starter.with_name(PROJECT))
    changed.settings = changed.settings.changed(epochs=7)
    changed.save(changed.path)
    assert progress.resume(lesson_files.read(starter))[1].settings.epochs == 7


def test_a_start_that_is_no_project_is_named(starter):
    starter.write_text('title = "T"\nstart.project = "ward.csv"\n[[steps]]\ntext = "a"')
    with pytest.raises(FileError, match=r'"ward\.csv" is damaged, or is not a Neurowire project'):
        PackedLesson.of(starter)
