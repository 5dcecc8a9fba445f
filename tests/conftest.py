import contextlib
import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from neurowire.cli.app import run_command_line
from neurowire.engine import tape

os.environ["QT_QPA_PLATFORM"] = os.environ.get("NEUROWIRE_TEST_PLATFORM", "offscreen")

# Shrinking a failure can take minutes, so it is left for `--hypothesis-profile=default`.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Autosaves and logs stay out of the real user's folder."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("NEUROWIRE_STATE_DIR", str(folder))
    monkeypatch.setenv("NEUROWIRE_DOWNLOAD_DIR", str(folder / "downloads"))
    return folder


@pytest.fixture(autouse=True)
def one_core(request, monkeypatch, worker_id):
    """Where each core already runs tests, more threads only wait for each other. The engine's own tests keep them."""
    if worker_id != "master" and not {"engine", "every_core"} & set(request.keywords):
        monkeypatch.setattr(tape, "THREADS", 1)


@pytest.fixture
def symlink():
    """Windows makes symbolic links only with a privilege, and Wine only pretends to. There, the test ends at one."""

    def make(original, link):
        with contextlib.suppress(OSError if sys.platform == "win32" else ()):
            Path(link).symlink_to(original)
        if not Path(link).is_symlink():
            pytest.skip("This system makes no symbolic links.")

    return make


@pytest.fixture(scope="session")
def trained_cases():
    return {}


@pytest.fixture
def case(request, trained_cases, tmp_path_factory):
    """One of the cases in `kinds.py`. Each is trained once in a process."""
    from kinds import Case  # scikit-learn takes a while to import

    if request.param not in trained_cases:
        trained_cases[request.param] = Case(request.param, tmp_path_factory.mktemp("case"))
    return trained_cases[request.param]


def pytest_addoption(parser):
    parser.addoption("--actions", type=int, default=250, help="how many random actions the endurance test takes")
    parser.addoption("--seed", type=int, default=0, help="their seed")
    parser.addoption("--whole-matrix", action="store_true", help="run every case of kinds.py and samples.py")
    parser.addoption("--kills", type=int, default=20, help="how often the autosave test kills a process")


def pytest_configure(config):
    config.addinivalue_line("markers", "whole_matrix: runs only with --whole-matrix")
    config.addinivalue_line("markers", "every_core: lets the engine use every core, even beside other tests")
    if config.getoption("numprocesses", None):  # the workers inherit this
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--whole-matrix"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("whole_matrix")])
        items[:] = [item for item in items if not item.get_closest_marker("whole_matrix")]


def pytest_collection_finish():
    gc.freeze()  # or each full collection searches every module that the tests import


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["neurowire", *line.split()])
        ending = run_command_line()
        printed = capsys.readouterr()
        assert ending == status, printed.err
        return printed

    return run
