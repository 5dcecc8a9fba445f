"""People's whole jobs, in the installed app's window."""

import time

import psutil
from driving import answer, check, choose, press, save_when_finished, titled, wait

LESSON = """
title = "Why XOR is hard"
introduction = "No straight line parts its answers."
conclusion = "A hidden layer can."
start = { example = "xor" }
steps = [{ do = "Train it", why = "Watch the map bend.", done.score = { at_least = 1 } }]
"""


def train_save_and_reopen(app):
    app.json("new", "lenet.nwire", "--example", "mnist-lenet")
    with app.window("lenet.nwire") as process:
        window = wait(lambda: titled("^lenet.nwire"), "the window opens a project")[0]
        press(window, "F5")
        wait(lambda: titled(r"^lenet.nwire\*"), "F5 trains")
        saved = save_when_finished(window, "lenet")
        check(not psutil.Process(process.pid).net_connections("inet"), "it has no network connection")
        press(window, "ctrl+q")
        check(process.wait(30) == 0, "Ctrl+Q quits")
    with app.window("lenet.nwire"):
        wait(lambda: titled(saved), "the window opens it again")
    check(accuracy(app, "lenet") > 0.98, "what it learned was saved")


def accuracy(app, name):
    (scores,) = app.json("evaluate", f"{name}.nwire")["targets"].values()
    return scores["accuracy"]


def train_and_save(app, window, name):
    time.sleep(3)  # a project's title is shown before its panels take keys
    press(window, "F5")
    time.sleep(1)
    press(window, "ctrl+s")
    answer("Save the project", app.path(f"{name}.nwire"))
    return save_when_finished(window, name)


def a_beginner(app):
    """The first lesson, the glossary, and then a network of their own for the digits."""
    with app.window():
        window = wait(lambda: titled("^Neurowire$"), "the start page opens")[0]
        press(window, "space")
        wait(lambda: not titled("^Neurowire$"), "its first button starts the first lesson")
        choose(window, "Example: AND")
        wait(lambda: titled("^AND"), "leaving a lesson asks nothing")
        train_and_save(app, window, "and")
        press(window, "F1")
        press(wait(lambda: titled("^Glossary$"), "the glossary opens")[0], "Escape")
        choose(window, "Example: Handwritten digits")
        wait(lambda: not titled("^and.nwire"), "another example opens")
        choose(window, "Dense layer", "ctrl+b")
        train_and_save(app, window, "digits")
    check(accuracy(app, "and") == 1, "the neuron has learned AND")
    check(len(app.json("show", "digits.nwire")["layers"]) == 4, "their block was added")
    check(accuracy(app, "digits") > 0.9, "their network reads digits")


def an_analyst(app):
    """From a messy workbook to a report and scored rows, and then back from a crash."""
    with app.window():
        window = wait(lambda: titled("^Neurowire$"), "the start page opens")[0]
        press(window, "ctrl+shift+o")
        answer("Choose your data", app.path("notes_first.xlsx"))
        answer("Data check")
        wait(lambda: titled(r"^notes_first\*"), "it builds a network")
        press(window, "F5")
        time.sleep(3)
        press(window, "ctrl+p")
        press(wait(lambda: titled("^Make a report$"), "it asks what the model is for")[0], "shift+Tab Return")
        answer("Save the report", app.path("report.html"))
        wait((app.home / "report.html").exists, "it writes a report")
        press(window, "ctrl+r")
        answer("Choose the rows", app.path("score_new.csv"))
        answer("^Predictions$")
        answer("Save the predictions", app.path("scored.xlsx"))
        wait((app.home / "scored.xlsx").exists, "it scores new rows")
        press(window, "shift+F1")
        wait(lambda: titled("^Manual$"), "the manual opens")
        wait(lambda: any(app.home.glob("state/**/*.nwire")), "it autosaves")
    with app.window():  # the last one was killed
        wait(lambda: len(titled("^Neurowire$")) == 2, "it offers to recover the work")
        answer("^Neurowire$")
        window = wait(lambda: titled(r"^notes_first\*"), "it recovers it")[0]
        press(window, "ctrl+s")
        answer("Save the project", app.path("analysis.nwire"))
        save_when_finished(window, "analysis")


def a_teacher(app):
    """A lesson of their own, trained beforehand, and played back in large, dark text."""
    (app.home / "xor.toml").write_text(LESSON)
    with app.window() as process:
        window = wait(lambda: titled("^Neurowire$"), "the start page opens")[0]
        choose(window, "Open a lesson")
        answer("Open a lesson", app.path("xor.toml"))
        wait(lambda: titled("^XOR"), "their own lesson starts")
        for _ in range(7):
            press(window, "F7")
        saved = train_and_save(app, window, "class")
        choose(window, "Dark colours")
        choose(window, "Larger text")
        check(bool(titled(saved)), "the project stays open")
        for keys in ("F9", "F9", "F8", "F8", "ctrl+q"):
            time.sleep(1)
            press(window, keys)
        check(process.wait(30) == 0, "playing back and stepping through leave nothing to save")
    check(accuracy(app, "class") == 1, "the network has learned XOR")


def a_missing_file(app):
    """A program with no terminal can only say so in its window."""
    if app.window_command:
        with app.window("gone.nwire"):
            wait(lambda: titled("^Neurowire$"), "the window opens without its file")
            time.sleep(10)  # by when a second window is a message, and not a progress bar
            check(len(titled("^Neurowire$")) == 2, "it says that the file is missing")


WALKS = train_save_and_reopen, a_missing_file, a_beginner, an_analyst, a_teacher
