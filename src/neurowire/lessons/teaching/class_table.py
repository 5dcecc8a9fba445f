"""What a class has handed in: a row for each student and lesson, and the questions that were hardest."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from neurowire.errors import FileError
from neurowire.lessons import typed_numbers
from neurowire.lessons.teaching.gathering import FoundHandIn, Gathering
from neurowire.lessons.teaching.hand_in import HandedStep, HandIn, on_one_line
from neurowire.project.outputs.sheets import Sheet
from neurowire.wording import counted, listed

ROW_HEADINGS = {
    "student": "Student",
    "lesson": "Lesson",
    "steps": "Steps",
    "done": "Done",
    "helped": "With help",
    "skipped": "Skipped",
    "left": "Left to do",
    "questions": "Questions",
    "right_first_time": "Right first time",
    "tries": "Tries",
    "hints": "Hints",
    "challenge": "Challenge",
    "saved": "Saved",
    "file": "File",
    "note": "Note",
}
QUESTION_HEADINGS = {
    "lesson": "Lesson",
    "step": "Step",
    "question": "Question",
    "students": "Students",
    "right_first_time": "Right first time",
    "skipped": "Skipped",
    "commonest_mistake": "Commonest mistake",
    "made_by": "Made by",
}
ANSWER_HEADINGS = {
    "student": "Student",
    "lesson": "Lesson",
    "step": "Step",
    "question": "Question or task",
    "mark": "Mark",
    "answers": "Answers, in order",
    "hints": "Hints",
    "show_me": "Show me",
}
LEFT_OUT_HEADINGS = {"file": "File", "reason": "Why it was left out"}
_MARKS = {"done": "done", "helped": "done with help", "skipped": "skipped", None: "left to do"}


@dataclass(frozen=True)
class ClassRow:
    found: FoundHandIn
    note: str

    @property
    def values(self) -> dict[str, Any]:
        hand_in = self.found.hand_in
        steps = hand_in.steps
        marks = Counter(step.mark for step in steps)
        questions = [step for step in steps if step.is_a_question]
        return {
            "student": hand_in.student,
            "lesson": hand_in.lesson,
            "steps": len(steps),
            "done": marks["done"],
            "helped": marks["helped"],
            "skipped": marks["skipped"],
            "left": marks[None],
            "questions": len(questions),
            "right_first_time": sum(step.was_right_first_time for step in questions),
            "tries": sum(len(step.tries) for step in questions),
            "hints": sum(step.hints for step in steps),
            "challenge": "; ".join(step.best_in_words for step in steps if step.best_in_words),
            "saved": hand_in.saved.replace(tzinfo=None).isoformat(" ", "seconds"),  # by the student's clock
            "file": self.found.file,
            "note": self.note,
        }

    @property
    def answers(self) -> list[dict[str, Any]]:
        """For each step that is not only to be read."""
        hand_in = self.found.hand_in
        return [
            {
                "student": hand_in.student,
                "lesson": hand_in.lesson,
                "step": number,
                "question": step.question,
                "mark": _MARKS[step.mark],
                "answers": " → ".join(on_one_line(one.answer) for one in step.tries) or step.best_in_words,
                "hints": step.hints,
                "show_me": "used" if step.shown else "",
            }
            for number, step in enumerate(hand_in.steps, 1)
            if step.kind != "read"
        ]


@dataclass(frozen=True)
class QuestionTally:
    lesson: str
    step: int
    question: str
    students: int  # who reached it
    right_first_time: int
    skipped: int
    commonest_mistake: str
    made_by: int  # how many students made that mistake


class ClassTable:
    def __init__(self, place: str | os.PathLike[str]) -> None:
        """From a folder of hand-ins, or a zip of them. Files that cannot be read are listed in `left_out`."""
        self.place = Path(place)
        gathering = Gathering(self.place)
        self.left_out = gathering.left_out
        self.rows = _rows(gathering.found)
        self.questions = _questions([row.found.hand_in for row in self.rows])  # the hardest first

    @property
    def summary(self) -> str:
        students = {_student_of(row.found.hand_in) for row in self.rows}
        lessons = {_lesson_of(row.found.hand_in) for row in self.rows}
        words = f"{counted(len(self.rows), 'hand-in')}, under {counted(len(students), 'name')}"
        words = f"{words}, for {counted(len(lessons), 'lesson')}." if self.rows else "No hand-in was found."
        if self.left_out:
            words += f" {counted(len(self.left_out), 'file')} {'was' if len(self.left_out) == 1 else 'were'} left out."
        return words

    def to_dict(self) -> dict[str, list[dict[str, Any]]]:
        return {
            "rows": [row.values for row in self.rows],
            "questions": [asdict(question) for question in self.questions],
            "answers": [answer for row in self.rows for answer in row.answers],
            "left_out": [asdict(file) for file in self.left_out],
        }

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """A .csv file holds the rows. An .xlsx file also has the questions, the answers and the files left out."""
        if Path(path).suffix.lower() not in (".csv", ".xlsx"):
            raise FileError(f"{path}: the class table is written to a .csv or an .xlsx file.")
        tables = self.to_dict()
        sheet = _sheet("Class", ROW_HEADINGS, tables["rows"])
        sheet.further = [
            _sheet("Hardest questions", QUESTION_HEADINGS, tables["questions"]),
            _sheet("Answers", ANSWER_HEADINGS, tables["answers"]),
            _sheet("Left out", LEFT_OUT_HEADINGS, tables["left_out"]),
        ]
        sheet.save(Path(path), for_excel=True, overwrite=overwrite)


def _sheet(title: str, headings: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> Sheet:
    sheet = Sheet({heading: [row[key] for row in rows] for key, heading in headings.items()})
    sheet.title = title
    return sheet


def _student_of(hand_in: HandIn) -> str:
    return unicodedata.normalize("NFKC", hand_in.student).casefold()


def _lesson_of(hand_in: HandIn) -> tuple[str, str]:
    return hand_in.course_name, "" if hand_in.course_name else hand_in.lesson.casefold()


def _alphabetical(name: str) -> list[str | int]:
    """Émile comes among the Es, and Student 2 before Student 10."""
    letters = "".join(one for one in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(one))
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]{1,9})", letters))]


def _steps_done(hand_in: HandIn) -> int:
    return sum(step.is_done for step in hand_in.steps)


def _rows(found: Sequence[FoundHandIn]) -> list[ClassRow]:
    """One name at one computer is one student, whose latest hand-in counts. At two it may be two students."""
    by_student: dict[object, list[FoundHandIn]] = defaultdict(list)
    for one in sorted(found, key=lambda one: one.hand_in.saved, reverse=True):
        by_student[_lesson_of(one.hand_in), _student_of(one.hand_in), one.hand_in.desk].append(one)
    counting = [latest.hand_in for latest, *_ in by_student.values()]
    namesakes = Counter((_lesson_of(one), _student_of(one)) for one in counting)
    versions: dict[object, Counter[str]] = defaultdict(Counter)
    for hand_in in counting:
        versions[_lesson_of(hand_in)][hand_in.lesson_version] += 1

    rows = []
    for latest, *earlier in by_student.values():
        hand_in = latest.hand_in
        notes = [_of_earlier_ones(hand_in, earlier)] if earlier else []
        if namesakes[_lesson_of(hand_in), _student_of(hand_in)] > 1:
            notes.append("This name also came from another computer. It may be two students, or one.")
        if hand_in.lesson_version != versions[_lesson_of(hand_in)].most_common(1)[0][0]:
            notes.append("This is another version of the lesson.")
        rows.append(ClassRow(latest, " ".join(notes)))
    rows.sort(key=lambda row: (row.found.hand_in.lesson, row.found.file))
    return sorted(rows, key=lambda row: _alphabetical(row.found.hand_in.student))


def _of_earlier_ones(latest: HandIn, earlier: Sequence[FoundHandIn]) -> str:
    words = f"This is the latest of {len(earlier) + 1}, and replaces {listed([one.file for one in earlier], 100)}."
    most = max(_steps_done(one.hand_in) for one in earlier)
    return f"{words} An earlier one had {counted(most, 'step')} done." if most > _steps_done(latest) else words


def _questions(hand_ins: Sequence[HandIn]) -> list[QuestionTally]:
    """A question is known by its words, so that it counts together across the versions of a lesson."""
    reached: dict[object, list[tuple[HandIn, int, HandedStep]]] = defaultdict(list)
    for hand_in in hand_ins:
        times_asked: Counter[str] = Counter()
        for number, step in enumerate(hand_in.steps, 1):
            times_asked[step.question] += 1
            if step.is_a_question and step.was_reached:
                reached[_lesson_of(hand_in), step.question, times_asked[step.question]].append((hand_in, number, step))
    tallies = []
    for answered in reached.values():
        hand_in, _, step = answered[0]
        steps = [step for _, _, step in answered]
        mistakes = Counter(mistake for step in steps for mistake in _mistakes(step))
        mistake, made_by = mistakes.most_common(1)[0] if mistakes else ("", 0)
        tallies.append(
            QuestionTally(
                lesson=hand_in.lesson,
                step=Counter(number for _, number, _ in answered).most_common(1)[0][0],
                question=step.question,
                students=len(steps),
                right_first_time=sum(step.was_right_first_time for step in steps),
                skipped=sum(step.mark == "skipped" for step in steps),
                commonest_mistake=mistake,
                made_by=made_by,
            )
        )
    return sorted(tallies, key=lambda one: (one.right_first_time / one.students, -one.students, one.lesson, one.step))


def _mistakes(step: HandedStep) -> list[str]:
    """Each once, and numbers in one spelling: 0,5 is the same mistake as .5."""
    found = []
    for answer in (one.answer for one in step.tries if not one.is_right):
        numbers = typed_numbers.readings(answer, "%") if step.kind == "number" else []
        found.append(f"{numbers[0]:.10g}{'%' if '%' in answer else ''}" if numbers else on_one_line(answer))
    return list(dict.fromkeys(found))
