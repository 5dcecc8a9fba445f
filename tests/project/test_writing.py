import contextlib
import errno
import os
import re
import runpy
import sys
from pathlib import Path

import pytest
from outputs import COMMANDS, files_in, write_project

import neurowire as nw
from neurowire.project.file import writing

EVERY_KIND = COMMANDS | {"p.nwire": "train p.nwire --epochs 1"}


@pytest.fixture
def project(run, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "PAUSES", (0, 0, 0))
    return write_project(tmp_path)


def hold(monkeypatch, name, tries=1000, from_readers=False):
    """As Windows behaves while another program has the file open."""
    replace, open_path, refusals = os.replace, Path.open, iter(range(tries))

    def refuse(*paths):
        if any(Path(path).name == name for path in paths) and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "The file is being used by another process")

    monkeypatch.setattr(os, "replace", lambda *paths: refuse(*paths) or replace(*paths))
    if from_readers:
        monkeypatch.setattr(Path, "open", lambda path, *how, **more: refuse(path) or open_path(path, *how, **more))


@pytest.mark.parametrize(("name", "from_readers"), [*((name, False) for name in COMMANDS), ("out.xlsx", True)])
def test_work_for_a_held_file_is_kept_under_another_name(run, project, name, from_readers):
    run(COMMANDS[name])
    run("train p.nwire --epochs 1")
    before = files_in()
    with pytest.MonkeyPatch.context() as patch:
        hold(patch, name, from_readers=from_readers)
        said = run(COMMANDS[name], 2).err
    other = name.replace("out", "out (2)")
    assert f"{name} is open in another program" in said
    assert other in said
    after = files_in()
    assert after[other]
    assert {name: content for name, content in after.items() if "(2)" not in name} == before
    if name == "out.py":
        assert runpy.run_path(other)["predict"]("new.csv")


@pytest.mark.parametrize("from_readers", [False, True])
def test_training_for_a_held_project_is_kept_under_another_name(run, project, monkeypatch, from_readers):
    train = nw.Project.train

    def train_and_hold(*arguments, **options):
        hold(monkeypatch, "p.nwire", from_readers=from_readers)
        return train(*arguments, **options)

    monkeypatch.setattr(nw.Project, "train", train_and_hold)
    said = run("train p.nwire --epochs 1", 0 if from_readers else 2).err
    assert "p.nwire is open in another program" in said
    assert nw.Project.open("p (2).nwire").progress.steps == 2 * project.progress.steps


def test_a_brief_hold_is_waited_out(run, project, monkeypatch):
    hold(monkeypatch, "out.csv", tries=2)
    run(COMMANDS["out.csv"])
    assert set(files_in()) == {"data.csv", "new.csv", "p.nwire", "out.csv"}


@contextlib.contextmanager
def files_limited_to(size):
    """Writes then really fail part of the way through, as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", EVERY_KIND)
def test_a_write_that_runs_out_of_room_gives_one_message_and_changes_nothing(run, project, name):
    run(EVERY_KIND[name])
    before = files_in()
    with files_limited_to(500):
        said = run(EVERY_KIND[name], 2).err
    assert len([line for line in said.splitlines() if not line.startswith("Epoch")]) == 1
    assert "could not be" in said
    assert files_in() == before


def test_training_that_meets_a_full_disk_is_kept_elsewhere(run, project, monkeypatch):
    failures, fsync = [OSError(errno.ENOSPC, "No space left on device")], os.fsync

    def fill_once(handle):
        if failures:
            raise failures.pop()
        fsync(handle)

    monkeypatch.setattr(os, "fsync", fill_once)
    said = run("train p.nwire --epochs 1", 2).err
    assert "the disk is full" in said
    rescued = nw.Project.open(re.search(r"kept in (.*\.nwire)", said)[1])
    assert rescued.progress.steps == 2 * project.progress.steps
    assert rescued.evaluate()["rows"] == 12


@pytest.mark.skipif(sys.platform != "linux", reason="It needs /dev/full.")
@pytest.mark.parametrize("line", ["predict p.nwire new.csv", "show p.nwire --json", "--help"])
def test_standard_output_on_a_full_disk_gives_one_message(run, project, line):
    with Path("/dev/full").open("w") as full, contextlib.redirect_stdout(full):
        said = run(line, 2).err
    complaints = [line for line in said.splitlines() if "disk" in line or "Error" in line]
    assert complaints == ["Standard output could not be written: the disk is full (No space left on device)."]
