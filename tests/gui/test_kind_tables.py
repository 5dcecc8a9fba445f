"""The window's tables of kinds."""

import numpy as np
from PySide6.QtWidgets import QLabel

import neurowire as nw
from neurowire.data.kinded import kinds_of
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Target
from neurowire.gui import kinds
from neurowire.gui.tabs.results.tab import TITLES
from neurowire.gui.tabs.training_tab import PLOTS
from neurowire.gui.workspace import TRY_IT_TABS


def test_every_kind_is_shown_with_views_plots_and_tabs_that_exist_and_every_view_is_used():
    of_data = [kinds.data_display(kind) for kind in kinds_of(Preparation).values()]
    of_targets = [kinds.target_display(kind) for kind in kinds_of(Target).values()]
    titles = {title for display in of_data + of_targets for title in display.views}
    assert titles | set(kinds.COMMON_VIEWS) == set(TITLES)
    for display in of_data:
        assert display.training_plot in PLOTS
        assert display.side_plot in (None, *PLOTS)
        assert display.try_it in TRY_IT_TABS


def test_pictures_of_any_numbers_say_why_none_can_be_tried(user):
    x = np.random.default_rng(0).normal(size=(40, 8, 8, 1))
    user.show(nw.Project.from_arrays(x, np.arange(40) % 2))
    words = [label.text() for label in user.open_tab("Try it").findChildren(QLabel) if label.isVisible()]
    assert any("pictures of bytes" in text for text in words)
    assert not user.window.commands["try picture"].isEnabled()
    tab = user.open_tab("Step through")
    user.wait(lambda: "a number of its own, scaled" in tab.words.text())
