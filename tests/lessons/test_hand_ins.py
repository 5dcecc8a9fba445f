import csv
import json
import shutil
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from small_lessons import QUIZ, Student, hand_in_to, lesson_from
from tables import patients, write

from neurowire import ClassTable, FileError, Project
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.teaching import hand_in


@pytest.fixture
def student(tmp_path):
    return Student(lesson_from(tmp_path, QUIZ))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class").mkdir()
    return tmp_path / "class"


def test_thirty_hand_ins_with_a_damaged_one_give_the_right_table(student, folder, run):
    """Every third student chooses wrongly first. Odd ones forget the bias, and every fifth then gives up."""
    now = student.sees()
    for number in range(1, 31):
        attempt = Attempt(student.attempt.lesson)
        attempt.go_on()
        for choice in [0, 1] if number % 3 == 0 else [1]:
            attempt.choose(choice)
        attempt.go_on()
        if number % 2:
            attempt.answer("5,0" if number < 10 else "5", now)
            attempt.hint()
        if number % 5:
            attempt.answer("4", now)
        attempt.go_on()
        hand_in_to(folder / f"{number}.nwhandin", attempt, f"Student {number}")
    (folder / "7.nwhandin").write_bytes((folder / "7.nwhandin").read_bytes()[:300])

    printed = run("hand-ins class -o table.csv --json")
    assert "Left out 7.nwhandin: It is damaged" in printed.err
    with (folder.parent / "table.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    numbers = [number for number in range(1, 31) if number != 7]
    assert [row["Student"] for row in rows] == [f"Student {number}" for number in numbers]
    for number, row in zip(numbers, rows, strict=True):
        is_odd = number % 2 == 1
        gave_up = number % 5 == 0
        is_sure = not is_odd and not gave_up
        expected = {
            "Done": 2 + is_sure,
            "With help": is_odd and not gave_up,
            "Skipped": gave_up,
            "Left to do": 2,
            "Right first time": (number % 3 != 0) + is_sure,
            "Tries": 1 + (number % 3 == 0) + is_odd + (not gave_up),
            "Hints": is_odd,
        }
        assert {name: int(row[name]) for name in expected} == expected
    assert [list(question.values())[1:] for question in json.loads(printed.out)["questions"]] == [
        [3, "What is the sum?", 29, 12, 6, "5", 14],
        [2, "Which counts more?", 29, 19, 0, "A", 10],
    ]


def test_a_students_latest_counts_and_namesakes_and_other_versions_are_noted(student, folder):
    student.go_on()
    hand_in_to(folder / "z.nwhandin", student.attempt, "ana  RUIZ", minute=1, desk="home")
    student.go_on()
    hand_in_to(folder / "a.nwhandin", student.attempt, "Ana Ruiz", minute=2, desk="home")
    hand_in_to(folder / "sam.nwhandin", student.attempt, "Sam", desk="one")
    hand_in_to(folder / "sam2.nwhandin", student.attempt, "sam", desk="two")
    hand_in_to(folder / "emile.nwhandin", student.attempt, "Émile", lesson_version="older")
    table = ClassTable(folder)
    ana, emile, sam, other_sam = (row.values for row in table.rows)
    assert (ana["skipped"], ana["note"]) == (1, 'This is the latest of 2, and replaces "z.nwhandin".')
    assert emile["note"] == "This is another version of the lesson."
    assert "another computer" in sam["note"] == other_sam["note"]
    assert [question.students for question in table.questions] == [4]


def test_a_platforms_zip_gives_each_final_network_and_names_every_stray_file(student, folder, tmp_path):
    student.make({"bias A or B": 6})
    network = hand_in.final_network(student.attempt, student.project)
    hand_in_to(folder / "Ana_123_file" / "renamed.zip", student.attempt, "Ana", network=network)
    hand_in_to(folder / "Bo" / "bo.nwhandin", student.attempt, "Bo", network=b"broken")
    hand_in_to(folder / "new.nwhandin", student.attempt, "Cy", version=2)
    student.project.save(folder / "Bo" / "project.nwire")
    for name in ("essay.docx", ".DS_Store"):
        (folder / name).write_text("words")
    table = ClassTable(shutil.make_archive(tmp_path / "all", "zip", folder))
    assert {file.file: file.reason[:20] for file in table.left_out} == {
        "all.zip/Bo/project.nwire": "It is not a hand-in.",
        "all.zip/essay.docx": "It is not a hand-in.",
        "all.zip/new.nwhandin": "It was saved by a ne",
    }
    ana, bo = table.rows
    project = ana.found.project()
    assert (project.title, project.path, project.get_weights()["A or B.bias"]) == ("Ana: Quiz", None, 6)
    with pytest.raises(FileError, match=r"bo\.nwhandin: The project in it is damaged"):
        bo.found.project()


def test_hostile_text_stays_text(student, folder, run):
    name = '=HYPERLINK("x")\x1b[2J'
    hand_in_to(folder / "a.nwhandin", student.attempt, "A", lesson="@SUM(1)\n+1")
    made = hand_in.of_an_attempt(student.attempt, "B").model_copy(update={"student": name})
    hand_in.write(folder / "b.nwhandin", made, None)
    assert "\x1b" not in run("hand-ins class").out
    run("hand-ins class -o table.csv")
    run("hand-ins class -o table.xlsx")
    with (folder.parent / "table.csv").open(encoding="utf-8-sig") as file:
        assert [row[:2] for row in csv.reader(file)][1:] == [['\'=HYPERLINK("x") [2J', "Quiz"], ["A", "'@SUM(1) +1"]]
    book = openpyxl.load_workbook(folder.parent / "table.xlsx")
    assert book.sheetnames == ["Class", "Hardest questions", "Answers", "Left out"]
    assert (book["Class"]["A2"].value, book["Class"]["A2"].data_type) == ('=HYPERLINK("x") [2J', "s")


def test_a_file_that_unpacks_to_too_much_is_left_out(folder, run):
    with zipfile.ZipFile(folder / "large.nwhandin", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(hand_in.ANSWERS, b" " * (hand_in.MOST_ANSWER_BYTES + 1))
    assert 'large.nwhandin: "hand-in.json" is too large' in run("hand-ins class", status=2).err


def test_a_network_of_the_students_own_data_is_not_handed_in(student, tmp_path):
    write(tmp_path / "own.csv", patients(60))
    assert hand_in.final_network(student.attempt, Project.from_data(tmp_path / "own.csv", "ill")) is None


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.integers(-140, 60), st.integers(0, 255))
def test_no_damage_is_fatal_or_silent(student, folder, place, byte):
    whole = folder.parent / "whole.nwhandin"
    content = bytearray((whole if whole.exists() else hand_in_to(whole, student.attempt, "Ana")).read_bytes())
    content[place] = byte
    (folder / "a.nwhandin").write_bytes(content)
    table = ClassTable(folder)
    assert [*(row.found.file for row in table.rows), *(file.file for file in table.left_out)] == ["a.nwhandin"]
