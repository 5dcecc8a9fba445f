"""Random actions. `python dev.py test tests/gui/test_endurance.py -s --actions 5000 --seed 1` is the long form."""

import gc
import threading
from collections import Counter

import numpy as np
import psutil
import pytest
from monkey import Monkey
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from neurowire.data.builtin.bundled import mnist
from neurowire.engine import tape
from neurowire.gui.document import Document
from neurowire.model.model import Model


@pytest.mark.every_core
def test_random_actions_raise_nothing_and_leave_nothing_behind(user, tmp_path, pytestconfig):
    actions, seed = pytestconfig.getoption("actions"), pytestconfig.getoption("seed")
    mnist(), list(tape.warm_up())  # which stay in memory by design
    gc.collect()
    before = {id(one) for one in gc.get_objects() if type(one) in (Document, Model)}
    monkey, widgets, threads, megabytes = Monkey(user, tmp_path, seed), [], [], []
    for _ in range(5):
        for count in range(actions // 5):
            monkey.act()
            gc.collect(1 if count % 50 else 2)
            assert not user.failures
        user.window.show_project(None)
        # A stopped sweep's thread holds its project until its processes have ended.
        user.wait(lambda: all(thread.name != "neurowire-sweep" for thread in threading.enumerate()))
        user.window.engine.ask(list)
        user.qtbot.wait(50)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        assert not [one for one in gc.get_objects() if type(one) in (Document, Model) and id(one) not in before]
        widgets.append(
            Counter(f"{type(one).__name__} in {type(one.window()).__name__}" for one in QApplication.allWidgets())
        )
        threads.append(sum(not thread.name.startswith("Dummy") for thread in threading.enumerate()))
        megabytes.append(psutil.Process().memory_info().rss // 2**20)
    monkey.stop()
    print(f"{monkey.done}\nwidgets={[one.total() for one in widgets]}\n{threads=}\n{megabytes=}")
    more = max((later - widgets[0] for later in widgets), key=Counter.total)
    assert more.total() <= 20, more  # the start page lists recent files, and Qt keeps a tooltip
    assert max(threads) <= 1 + tape.THREADS
    # A leak grows in every round. Any one round may add hundreds of megabytes that the allocator gives back later.
    assert np.diff(megabytes).min() < 0.05 * megabytes[0]
