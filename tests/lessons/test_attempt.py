import math

import numpy as np
import pytest
from small_lessons import OR, QUIZ, Student, lesson_from

from neurowire.lessons import course, facts
from neurowire.lessons.prose import text


@pytest.fixture
def student(tmp_path):
    return Student(lesson_from(tmp_path, QUIZ))


def test_continue_alone_skips_every_task_and_question_even_one_that_holds_already(student):
    for _ in range(4):
        student.go_on()
    assert student.attempt.holds_already
    student.go_on()
    assert student.attempt.is_finished
    assert student.marks == ["done", "skipped", "skipped", "skipped", "skipped"]
    assert student.project.get_weights()["A or B.bias"] == pytest.approx(0.5)


def test_a_task_that_a_skip_made_true_is_not_ticked(tmp_path):
    step = '[[steps]]\ndo = "Set it"\ndone."bias A or B" = 7\n'
    student = Student(lesson_from(tmp_path, OR + 2 * step))
    student.go_on()
    student.look()
    student.go_on()
    assert student.marks == ["skipped", "skipped"]


def test_working_ahead_counts(student):
    student.make({"bias A or B": 0.5})
    for _ in range(3):
        student.go_on()
    assert student.marks[3] == "done"


def test_each_choice_is_explained_and_the_right_one_reveals_what_was_hidden(student):
    attempt = student.attempt
    student.go_on()
    assert attempt.choose(0).words == "A has only 2."
    assert [pointer.about for pointer in attempt.hidden] == ["B -> A or B"]
    reply = attempt.choose(1)
    assert (reply.is_right, reply.words, attempt.hidden) == (True, "B has 3.", ())
    assert [(move.verb, move.value) for move in reply.cue.moves] == [("selected", "B")]
    attempt.choose(0)
    assert [(one.answer, one.is_right) for one in attempt.record.tries] == [("A", False), ("B", True)]


def test_a_number_is_checked_against_the_network_as_it_is_now(student):
    attempt = student.attempt
    student.follow(attempt.go_to(2))
    assert attempt.answer("5", student.sees()).words == "You forgot the bias."
    assert attempt.answer("6", student.sees()).words == "Add them."
    assert attempt.answer("four", student.sees()).words.startswith("Type a number")
    student.make({"bias A or B": -1.5})
    assert not attempt.answer("4", student.sees()).is_right
    assert attempt.answer("3,5", student.sees()).is_right
    assert (len(attempt.record.tries), attempt.record.mark) == (4, "done")


def test_a_hint_or_show_me_or_coming_back_after_a_skip_is_marked_as_help(student):
    attempt = student.attempt
    student.go_on()
    student.go_on()
    student.follow(attempt.back())
    attempt.choose(1)
    student.go_on()
    assert [attempt.hint(), attempt.hint()] == ["2 + 3 − 1", None]
    attempt.answer("4", student.sees())
    student.go_on()
    student.follow(attempt.show_me())
    assert student.marks == ["done", "helped", "helped", "helped", None]


def test_show_me_gives_the_engines_number(student):
    student.follow(student.attempt.go_to(2))
    student.attempt.show_me()
    assert text.plain(student.attempt.reply.words) == "The answer is 4."


def test_a_challenge_keeps_the_best_figure_that_met_its_goal_and_not_that_of_show_me(student):
    student.follow(student.attempt.go_to(4))
    student.follow(student.attempt.show_me())
    assert student.attempt.record.best is None
    for weight in (3, 1.25, 0.5, 2):
        student.make({"weight A -> A or B": weight})
    assert student.attempt.record.best == 1.25


def test_steps_with_only_do_and_why_tick_themselves_and_count_training_from_their_edits(tmp_path):
    steps = """
        [[steps]]
        do = "Open Data"
        why = "There it is."
        done.tab = "Data"
        [[steps]]
        do = "Cut it, and train"
        done."wire A -> A or B" = false
        done.epochs = { at_least = 5 }
    """
    student = Student(lesson_from(tmp_path, OR + steps))
    student.make({"tab": "Data"})
    assert (student.attempt.place, student.attempt.leftover) == (1, "There it is.")
    student.epochs = 10
    student.look()
    student.make({"wire A -> A or B": False})
    assert not student.attempt.is_finished
    student.epochs = 15
    student.look()
    assert student.marks == ["done", "done"]


def test_going_back_over_another_start_makes_the_earlier_project_again(tmp_path):
    steps = '[[steps]]\ndo = "Set"\ndone."bias A or B" = 7\n[[steps]]\ntext = "So"\n'
    attempt = Student(lesson_from(tmp_path, OR + steps + '[[steps]]\ntext = "And"\nstart.example = "and"')).attempt
    assert attempt.go_to(2).start.example == "and"
    cue = attempt.back()
    assert (cue.start.example, [(move.name, move.value) for move in cue.moves]) == ("or", [("bias A or B", 7)])


def test_show_me_is_derived_in_an_order_that_works(tmp_path):
    step = """
        [[steps]]
        do = "All"
        done = { score = { at_least = 0.9 }, epochs = 3, "weight A -> A or B" = { at_least = 2, at_most = 3 } }
    """
    step += '[[steps]]\ndo = "Batch"\ndone."setting batch_size" = { at_least = 2, at_most = 5 }'
    first, second = lesson_from(tmp_path, OR + step).steps
    assert [(move.verb, move.value) for move in first.solution] == [("wire", True), ("weight", 2.5), ("train", True)]
    assert first.solution[-1].until == first.done
    assert second.solution[0].value == 4


def test_the_facts_agree_with_arithmetic(tmp_path):
    student = Student(lesson_from(tmp_path, QUIZ.replace("Read this.", "{{loss}}")))
    student.make({"option A or B.activation": "sigmoid", "option A or B.loss": "binary_crossentropy"})
    chance = 1 / (1 + math.exp(-4))
    expected = {
        "input A": 1,
        "sum A or B": 4,
        "prediction": chance,
        "slope A or B": chance * (1 - chance),
        "loss": -math.log(chance),
        "blame A or B": chance - 1,
        "gradient B -> A or B": chance - 1,
        "gradient A or B": chance - 1,
        "weights": 3,
        "neurons": 0,
        "rows training": 4,
        "score": 1,
    }
    now = student.sees()
    assert {name: facts.look_up(name, now) for name in expected} == pytest.approx(expected, rel=1e-4)
    assert facts.look_up("answer", now) == facts.look_up("truth", now) == "1"
    assert text.plain("{{prediction:1%}}, {{blame A or B:3}}, {{bias Gone}}", now) == "98.2%, −0.018, …"
    student.make({"add Dense": {"type": "Dense", "units": 5}, "insert Dense": "A -> A or B"})
    student.project.train(epochs=200)
    now = student.sees()
    counts = {"neurons": 5, "layers": 1, "weights Dense": 10, "trained": 200, "training score": 1}
    assert {name: facts.look_up(name, now) for name in counts} == counts


def test_an_exact_number_of_epochs_is_met_by_training_past_it(tmp_path):
    student = Student(lesson_from(tmp_path, OR + '[[steps]]\ndo = "Train"\ndone.epochs = 2'))
    student.project.train(epochs=3)
    student.epochs = 3
    student.look()
    assert student.marks == ["done"]


def test_choices_that_quote_facts_are_told_apart(tmp_path):
    choices = '[{ text = "{{value A}}", why = "No" }, { text = "{{value B}}", why = "Yes", right = true }]'
    attempt = Student(lesson_from(tmp_path, f'{OR}[[steps]]\nask = "Which?"\nchoices = {choices}')).attempt
    attempt.choose(0)
    attempt.choose(1)
    assert [one.answer for one in attempt.record.tries] == ["[value A]", "[value B]"]


@pytest.mark.parametrize("steps_between_looks", [7, 400])
def test_a_race_is_won_in_the_same_whole_epoch_however_seldom_it_is_looked_at(steps_between_looks):
    student = Student(course.lesson("starting-weights"))
    attempt = student.attempt
    cue = attempt.go_to(len(attempt.lesson.steps) - 1)
    student.project = project = attempt.lesson.project(start=cue.start)
    student.follow(cue)
    project.settings = project.settings.changed(learning_rate=0.1, momentum=0)
    trainer = project.trainer
    trainer.begin()
    truth = project.data.targets["Height"].ravel()
    fits = []
    while len(fits) < 40:
        if trainer.advance(1):
            misses = project.predict(project.data.x)["predicted_Height"] - truth
            fits.append(1 - np.mean(misses**2) / truth.var())
        if project.progress.steps % steps_between_looks == 0:
            trainer.check_now()
            student.look()
    student.look()
    assert attempt.record.best == next(epoch for epoch, fit in enumerate(fits, 1) if fit >= 0.9)
    assert attempt.has_beaten_the_mark


@pytest.mark.parametrize("goal", ["90", "soon", "nan"])
def test_a_race_needs_a_score_to_reach(goal):
    with pytest.raises(ValueError, match="a score between 0 and 1"):
        facts.named(f"epochs to reach {goal}")
