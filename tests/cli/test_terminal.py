import csv
import io
import json
import subprocess
import sys
import unicodedata

import pytest
from outputs import write_project

from neurowire.cli import terminal

CODES = "\x1b]0;title\x07\x9b2J\x08\x7f\u202e"


def controls(text):
    return {one for one in text if unicodedata.category(one) in ("Cc", "Cf")} - {"\n"}


@pytest.fixture
def project(run, tmp_path):
    project = write_project(tmp_path, age=f"age{CODES}", ill=f"ill{CODES}", yes=f"yes{CODES}")
    project.title = f"Title{CODES}\r\nforged line"
    project.runs.rename(1, f"Run{CODES}")
    project.save("p.nwire")
    return project


def test_no_command_prints_the_control_characters_in_users_text(run, project):
    assert "Title\\x1b]0;title\\x07" in run("show p.nwire").out
    saving = 2 if sys.platform == "win32" else 0  # Windows allows no such file names
    for line, status in [
        ("data data.csv", 0),
        (f"new {CODES}.nwire --data data.csv --target 2", saving),
        ("show p.nwire", 0),
        ("runs p.nwire", 0),
        ("evaluate p.nwire", 0),
        ("threshold p.nwire --at 0.3", 0),
        (f"train p.nwire --epochs 1 -o {CODES}2.nwire", saving),
        ("data data.csv --target nothing", 2),
        (f"predict p.nwire {CODES}.csv", 2),
        (f"read-digits {CODES}.png --project p.nwire", 2),
        (f"show p.nwire {CODES}", 2),
    ]:
        printed = "".join(run(line, status))
        assert not controls(printed), line
        assert "\nforged line" not in printed


def test_a_pipe_gets_exact_data_and_a_terminal_does_not(run, project, monkeypatch):
    header = next(csv.reader(io.StringIO(run("predict p.nwire new.csv").out)))
    assert header[0] == f"age{CODES}"
    printed = run("predict p.nwire new.csv --json").out
    assert f"age{CODES}" in json.loads(printed)[0]
    assert not controls(printed)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert not controls(run("predict p.nwire new.csv").out)


def test_what_is_printed_under_a_progress_bar_is_spelled_out_too(capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with terminal.guarded(), terminal.progress_bar("Training"):
        print("\x1b[5mblink", file=sys.stderr)
    printed = capsys.readouterr().err
    assert "\x1b[?25l" in printed  # the bar's own, which hides the cursor
    assert "\\x1b[5mblink" in printed


def test_nothing_is_printed_at_exit_when_a_library_has_kept_an_output_that_is_now_closed():
    program = """
import sys, colorama
from neurowire.cli import terminal
with terminal.guarded():
    colorama.init()  # as Numba does
sys.stdout.close()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert ended.stderr == ""
