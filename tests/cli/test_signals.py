import os
import signal
import subprocess
import sys

import psutil
import pytest
from outputs import write_project

import neurowire as nw
from neurowire.project import autosave
from neurowire.training.loop import Trainer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals.")


@pytest.fixture
def project(run, tmp_path):
    return write_project(tmp_path)


def signal_while_training(monkeypatch, name):
    advance = Trainer.advance

    def advance_and_signal(*arguments):
        number = signal.Signals[name]
        assert signal.getsignal(number) != signal.SIG_DFL  # or this would end the tests
        signal.raise_signal(number)
        return advance(*arguments)

    monkeypatch.setattr(Trainer, "advance", advance_and_signal)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_stops_training_and_keeps_it(run, project, monkeypatch, name, status):
    signal_while_training(monkeypatch, name)
    assert "Stopped, and saved" in run("train p.nwire --epochs 500", status).err
    progress = nw.Project.open("p.nwire").progress
    assert progress.unfinished
    assert progress.steps > project.progress.steps


def test_training_under_nohup_carries_on(run, project, monkeypatch):
    signal_while_training(monkeypatch, "SIGHUP")
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        run("train p.nwire --epochs 3")
    finally:
        signal.signal(signal.SIGHUP, before)
    assert not nw.Project.open("p.nwire").progress.unfinished


def test_a_program_gets_the_chance_to_save(project, monkeypatch):
    signal_while_training(monkeypatch, "SIGTERM")
    with pytest.raises(SystemExit) as stop:
        project.train(500)
    assert stop.value.code == 143
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_sweep_whose_terminal_closes_keeps_its_trials_and_leaves_no_process(project):
    screen, terminal = os.openpty()
    seeds = ",".join(map(str, range(40)))
    command = [sys.executable, "-m", "neurowire", "sweep", "p.nwire", "--vary", f"seed={seeds}", "--vary", "epochs=100"]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, start_new_session=True) as process:
        os.close(terminal)
        with os.fdopen(screen) as shown:
            assert "done" in shown.readline()
            children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGHUP)
    assert process.returncode == 129
    statuses = {trial.status for trial in nw.Project.open("p.nwire").runs.last_sweep.trials}
    assert "done" in statuses
    assert "failed" not in statuses
    _, left = psutil.wait_procs(children, 0.5)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)


WINDOW = """
import os, signal
from neurowire.gui import app
from neurowire.gui.dialogs import message_boxes

def begin(window, name):
    window.files.open_example("xor")
    document = window.work.document
    document.change_runs(lambda project: project.train(2))
    os.kill(os.getpid(), signal.SIGHUP)
    message_boxes.warn(window, "A question that nobody is there to answer")

app.MainWindow.begin = begin
raise SystemExit(app.run(None))
"""


def test_the_window_leaves_its_unsaved_work_to_be_recovered(tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", WINDOW], env=environment, check=False).returncode == 129
    assert next(autosave.leftovers()).project().progress.steps
