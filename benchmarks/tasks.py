"""An analyst's and a teacher's tasks, at a usual size and at ten times it: `python dev.py bench tasks [NAME...]`.

It needs a display. The names are those in `TASKS`, and the times are taken as in `features.py`.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np
from features import (
    HEADING,
    a_window,
    answering,
    has_trained,
    made_up_columns,
    press,
    print_row,
    seconds,
    terminal,
    watched,
    write_table,
)
from PySide6.QtWidgets import QApplication

import neurowire as nw
from neurowire.data.choices import choices_from
from neurowire.gui.actions import browsing
from neurowire.lessons import course
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.teaching import hand_in

ROWS = 5_000, 50_000
REST = 0.2  # seconds for which the window is still watched, once a job is done


def timed(gesture=None, done=lambda: True, command="", call=None):
    """One job, in whichever of the window, the terminal and Python it can be done."""
    took, stall = watched(gesture, done, REST) if gesture else (None, None)
    return took, stall, command and terminal(command), call and seconds(call)


def patients(rows, target, seed=0):
    """With one of three targets: "outcome", "cost", or "died" with its "days"."""
    random = np.random.default_rng([rows, seed])
    columns = made_up_columns(random, rows)
    if target == "outcome":
        return columns
    del columns["outcome"]
    severity = columns["measure 0"] / columns["measure 1"]
    if target == "cost":
        return columns | {"cost": (500 * severity * random.lognormal(0, 0.3, rows)).round()}
    event = random.exponential(1000 / severity)
    last_seen = random.uniform(100, 2000, rows)
    return columns | {"days": np.minimum(event, last_seen).round(), "died": (event < last_seen).astype(int)}


def trained(window, columns, target, epochs=2):
    """For Python. The window and the terminal open it from its file. None is the usual number of `epochs`."""
    write_table("table.csv", columns)
    project = nw.Project.from_data("table.csv", target)
    project.train(epochs)
    project.save("t.nwire")
    opened = nw.Project.open("t.nwire")
    opened.require_data("be shown")
    show(window, opened)
    return project


def show(window, project):
    watched(lambda: window.show_project(project), rest=REST)


def close_the_dialog():
    QApplication.activeModalWidget().reject()


def learning(window, noun, **options):
    """Builds, trains and scores a project on "table.csv". It gives the one that Python made."""
    made = []
    flags = " ".join(f"--{name.removeprefix('read_')} {value}" for name, value in options.items())

    def build():
        window.importing.bring(Path("table.csv"), choices_from(**options))
        press("build")

    show(window, None)
    yield (
        f"{noun}: build",
        timed(
            build,
            command=f"new t.nwire --data table.csv {flags}",
            call=lambda: made.append(nw.Project.from_data("table.csv", **options)),
        ),
    )
    (project,) = made
    train = window.commands["train"].trigger
    yield f"{noun}: train", timed(train, lambda: has_trained(window), "train t.nwire", project.train)
    test = window.commands["test"].trigger
    yield f"{noun}: results", timed(test, command="evaluate t.nwire", call=project.evaluate)
    return project


def reporting(window, project, by=""):
    return timed(
        lambda: answering(window, "window.html", "report", by),
        command=f"evaluate t.nwire --report t.html {f'--by {by}' if by else ''}",
        call=lambda: project.report("p.html", by=by),
    )


def viewing(window, *titles):
    """The slowest of these views of the results."""
    tab = window.work.open_tab("Results")
    times = [timed(lambda title=title: tab.open_view(title)) for title in titles]
    return max(times, key=lambda one: one[1])


def ranges(window, rows):
    project = trained(window, patients(rows, "cost"), "cost")
    write_table("next.csv", patients(rows, "cost", seed=1) | {"cost": [""] * rows})
    project.model.ranges = None  # which training has fitted
    yield "ranges: fit", timed(call=project.fit_ranges)
    yield (
        "ranges: predict",
        timed(
            lambda: answering(window, "next.csv", "score"),
            command="predict t.nwire next.csv -o t.csv",
            call=lambda: project.predict("next.csv"),
        ),
    )
    close_the_dialog()
    window.commands["test"].trigger()
    yield "ranges: plot", viewing(window, "Ranges")


def survival(window, rows):
    write_table("table.csv", patients(rows, "died"))
    project = yield from learning(window, "time to an event", target="died", duration="days")
    yield "time to an event: plots", viewing(window, "Survival curve", "At the horizon", "Risk groups")
    yield "time to an event: report", reporting(window, project)


def linear(window, rows):
    project = trained(window, patients(rows, "outcome"), "outcome")
    yield "report with subgroups", reporting(window, project, by="ward")
    adopt = window.commands["adopt linear"].trigger
    yield "adopt the linear model", timed(adopt, command="linear t.nwire --adopt", call=project.adopt_linear)


def form(window, rows):
    columns = patients(rows, "cost")
    project = trained(window, columns, "cost")
    case = {name: [str(values[0])] for name, values in columns.items()}
    write_table("case.csv", case)
    work = window.work
    yield "form: show", timed(lambda: work.open_tab("Try it"), lambda: work.open_tab("Try it").answer.text())
    tab = work.open_tab("Try it")
    before = tab.answer.text()
    yield (
        "form: answer one case",
        timed(
            lambda: tab.editor.sliders[0].given.emit(77.0),
            lambda: tab.answer.text() != before,
            "predict t.nwire case.csv",
            lambda: project.predict(case),
        ),
    )
    yield (
        "form: export",
        timed(
            lambda: answering(window, "window.html", "export html"),
            command="export t.nwire --to html -o t.html",
            call=lambda: project.export("p.html", to="html"),
        ),
    )


def month(window, rows):
    project = trained(window, patients(rows, "outcome"), "outcome", epochs=None)
    later = patients(rows, "outcome", seed=1)
    write_table("next.csv", later | {"measure 2": later["measure 2"] + 5})
    yield (
        "next month: check, with drift",
        timed(
            lambda: answering(window, "next.csv", "score"),
            command="evaluate t.nwire --data next.csv",
            call=lambda: project.evaluate("next.csv"),
        ),
    )

    def save_by_risk():
        browsing.browse = lambda *_: Path("window.csv")
        press("by_risk")
        press("save")

    yield (
        "next month: save by risk",
        timed(
            save_by_risk,
            command="predict t.nwire next.csv -o t.csv --by-risk",
            call=lambda: project.sheet("next.csv").by_risk().save("p.csv"),
        ),
    )
    yield (
        "update",
        timed(
            lambda: answering(window, "next.csv", "update"),
            command="update t.nwire next.csv -o updated.nwire",
            call=lambda: project.update("next.csv"),
        ),
    )
    close_the_dialog()
    yield (
        "final model",
        timed(lambda: answering(window, "", "final"), command="final t.nwire", call=project.train_final),
    )


def forecasting(window, noun, series, days):
    random = np.random.default_rng(series)
    day = np.tile(np.arange(days), series)
    level = np.repeat(random.uniform(50, 500, series), days)
    visits = level * (1 + 0.2 * np.sin(2 * np.pi * day / 7)) * random.lognormal(0, 0.05, len(day))
    clinics = {"clinic": np.repeat([f"C{number}" for number in range(series)], days)} if series > 1 else {}
    write_table("table.csv", clinics | {"day": np.datetime64("1890-01-01") + day, "visits": visits.round()})
    project = yield from learning(window, noun, target="visits", read_as="series")
    ahead = window.commands["forecast"].trigger
    yield f"{noun}: forecast", timed(ahead, command="forecast t.nwire -o t.csv", call=project.forecast)
    close_the_dialog()


def series(window, rows):
    yield from forecasting(window, "one series", 1, rows)


def clinics(window, rows):
    yield from forecasting(window, "many series", rows // 250, 250)


def words(window, rows):
    """Each note has 30 words, of which a few tell its class."""
    random = np.random.default_rng(rows)
    vocabulary = np.array(["".join(random.choice(list("abdeiklmnoprstu"), 6)) for _ in range(5000)])
    shares = 1 / np.arange(1, len(vocabulary) + 1)
    drawn = random.choice(len(vocabulary), (rows, 30), p=shares / shares.sum())
    signs = np.isin(drawn, range(20, 60, 2)).sum(1) - np.isin(drawn, range(21, 60, 2)).sum(1)
    urgent = np.where(signs + random.normal(0, 1, rows) > 0, "yes", "no")
    write_table("table.csv", {"note": [" ".join(note) for note in vocabulary[drawn]], "urgent": urgent})
    yield from learning(window, "text column", target="urgent")


def hand_ins(window, students):
    lesson = course.entries()[0].lesson
    attempt = Attempt(lesson)
    network = hand_in.final_network(attempt, lesson.project(None, lesson.start_at(0)))
    while not attempt.is_finished:
        attempt.show_me()
        attempt.go_on()
    Path("class").mkdir()
    for number in range(students):
        made = hand_in.of_an_attempt(attempt, f"Student {number}").model_copy(update={"desk": str(number)})
        hand_in.write(Path("class", f"{number}{hand_in.SUFFIX}"), made, network)
    yield (
        "class table",
        timed(
            lambda: window.teaching.open_hand_ins(Path("class")),
            command="hand-ins class -o t.csv",
            call=lambda: nw.ClassTable("class").save("p.csv"),
        ),
    )
    window.teaching.class_dialog.close()


def lessons(window, _):
    def is_ready():
        return not window.lessons.guide.is_busy

    yield "start page", timed(lambda: window.show_project(None))
    yield "lesson: open", timed(window.commands["resume"].trigger, is_ready)
    guide = window.lessons.guide
    for name in ("forward", "back"):
        clicks = [timed(getattr(guide.stage.column, name).click, is_ready) for _ in range(5)]
        yield f"lesson: a step {name}", max(clicks, key=lambda one: one[1])


TASKS = {
    lessons: (None,),  # first, as for a student who has just started the app
    ranges: ROWS,
    survival: ROWS,
    linear: ROWS,
    form: ROWS,
    month: ROWS,
    series: ROWS,
    clinics: ROWS,
    words: (2_000, 20_000),
    hand_ins: (30, 300),
}


def run(window, task, size):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        times = dict(task(window, size))
        window.show_project(None)
    return times


if __name__ == "__main__":
    by_name = {task.__name__: task for task in TASKS}
    chosen = [by_name[name] for name in sys.argv[1:] or by_name]
    with a_window() as window:
        print(HEADING)
        for task in chosen:
            sizes = [run(window, task, size) for size in TASKS[task]]
            for name in sizes[0]:
                print_row(name, [times[name] for times in sizes])
