import pytest
from small_lessons import QUIZ, Student, lesson_from
from tables import patients, write

from neurowire import Project
from neurowire.lessons import course, progress
from neurowire.lessons.attempt import Attempt


@pytest.fixture
def student(tmp_path):
    """At the third step, with a weight of their own, and all of it kept."""
    student = Student(lesson_from(tmp_path, QUIZ))
    student.go_on()
    student.attempt.choose(0)
    student.go_on()
    student.make({"weight A -> A or B": 9})
    assert progress.keep(student.attempt)
    assert progress.keep_project(student.attempt, student.project)
    return student


def test_a_lesson_resumes_at_the_same_step_with_the_same_network(student):
    attempt, project, _ = progress.resume(student.attempt.lesson)
    assert (attempt.place, attempt.records) == (2, student.attempt.records)
    assert project.get_weights()["A or B.kernel.A"] == 9
    assert (project.path, project.pace) == (None, student.project.pace)


@pytest.mark.parametrize(("damaged", "place"), [("*.nwire", 2), ("*.json", 0)])
def test_a_damaged_file_loses_nothing_else(student, state_folder, damaged, place):
    (file,) = (state_folder / "lessons").glob(damaged)
    file.write_bytes(file.read_bytes()[:50])
    progress.keep(Attempt(course.lesson("logic"), 1))
    attempt, project, _ = progress.resume(student.attempt.lesson)
    assert (attempt.place, project.get_weights()["A or B.kernel.A"]) == (place, 2)
    assert progress.standing(course.entry("logic")) == "begun"


def test_a_rewritten_lesson_starts_afresh_but_not_for_a_comment(student, tmp_path):
    assert progress.resume(lesson_from(tmp_path, f"# Mine\n{QUIZ}", "other.toml"))[0].place == 2
    assert progress.resume(lesson_from(tmp_path, QUIZ.replace("Read this", "Read")))[0].place == 0


def test_a_project_of_the_users_own_data_is_never_kept(student, state_folder, tmp_path):
    write(tmp_path / "own.csv", patients(60))
    assert not progress.keep_project(student.attempt, Project.from_data(tmp_path / "own.csv", "ill"))
    assert [file.suffix for file in (state_folder / "lessons").iterdir()] == [".json"]


def test_the_next_lesson_follows_the_last_one_worked_on():
    assert progress.next_entry().name == "nerve-cell"
    lesson = course.lesson("weights-and-bias")
    progress.keep(Attempt(lesson, 1))
    assert progress.next_entry().name == "weights-and-bias"
    progress.keep(Attempt(lesson, len(lesson.steps)))
    progress.forget(lesson)
    assert (progress.standing(lesson), progress.kept_attempt(lesson).place) == ("finished", 0)
    assert (progress.next_entry().name, progress.next_entry(hour=True).name) == ("logic", "overfitting")


def test_a_lesson_runs_where_nothing_can_be_written(student, tmp_path, monkeypatch):
    monkeypatch.setenv("NEUROWIRE_STATE_DIR", str(tmp_path / "lesson.toml"))
    attempt, project, _ = progress.resume(student.attempt.lesson)
    assert (progress.keep(attempt), progress.keep_project(attempt, project)) == (False, False)
