"""A step as the student left it, for when they come back to it."""

from dataclasses import dataclass

from neurowire.gui.lesson import hands
from neurowire.gui.lesson.watching import open_view_in
from neurowire.gui.workspace import Workspace
from neurowire.live.bookmark import Bookmark
from neurowire.live.snapshots import Focus
from neurowire.project.project import Project


@dataclass(frozen=True)
class LeftStep:
    project: Project
    bookmark: Bookmark
    focus: Focus
    selection: frozenset[int]
    tab: str
    view: str
    stage: str | None

    @classmethod
    def of(cls, work: Workspace, bookmark: Bookmark) -> "LeftStep":
        document = work.document
        looking = document.focus, document.selection.ids, work.tab_name, open_view_in(work), document.stage
        return cls(document.project, bookmark, *looking)

    def restore_the_network(self, work: Workspace) -> None:
        """In a workspace that shows its project."""
        document = work.document
        document.go_over(work, self.bookmark.restore)
        if self.bookmark.data is not document.data:
            document.data = self.bookmark.data
            document.data_changed.emit()

    def restore_the_view(self, work: Workspace) -> None:
        document = work.document
        focus = self.focus
        if work.tabs.isVisibleTo(work.bench):
            work.open_tab(self.tab)
            if self.view:
                hands.open_view(work, self.view)
            if self.stage:
                work.open_tab("Step through").go_to(self.stage)
        document.selection.select(self.selection)
        document.look(row=focus.row, case=focus.case, opened=focus.opened)
        if focus.peek:
            work.inside.open(focus.peek.node, focus.peek.channel)
