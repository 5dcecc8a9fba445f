"""Seeing what the student has done, and waiting until the window shows it."""

from collections.abc import Iterator

from neurowire.gui.lesson import finding
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.tabs.results.tab import ResultsTab
from neurowire.gui.workspace import Workspace
from neurowire.lessons.facts import Situation

Script = Iterator[None]  # it yields to let the window carry on, and is resumed a moment later


def open_view_in(work: Workspace) -> str:
    results = finding.made_tab(work, "Results")
    is_open = isinstance(results, ResultsTab) and work.tab_name == "Results"
    item = results.list.currentItem() if isinstance(results, ResultsTab) and is_open else None
    return item.text() if item else ""


def situation_in(work: Workspace) -> Situation | None:
    """None while the engine has yet to catch up with an edit."""
    document = work.document
    status = document.status
    if not (snapshot := document.snapshot):
        return None
    return Situation(
        document.network,
        document.settings,
        snapshot,
        {node.name for node in document.selection.nodes},
        work.tab_name,
        document.stage or "",
        status.examples_trained / status.epoch_rows,
        document.deeds,
        open_view_in(work),
        document.lowered,
        status.curves,
    )


def caught_up(window: ProjectWindow) -> Script:
    """Until the engine has done what it was told, and the views have shown it."""
    for _ in range(2):  # the second answer comes after the snapshot that follows the first
        answers: list[None] = []
        window.work.document.engine.later(lambda live: None, answers.append)
        while not answers:
            yield
    window.work.refresher.tick()
