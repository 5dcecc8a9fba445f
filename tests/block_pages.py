"""Opening and drawing the pages that look inside blocks."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from neurowire.explain.inside.block import Peek
from neurowire.explain.inside.probe import BlockProbe
from neurowire.gui.inside.page import Sight
from neurowire.gui.inside.pages import page_for, read_numbers, second_page_for


def page(user):
    user.settle()
    user.wait(lambda: user.work.inside.view.page)
    user.work.inside.view.repaint()
    return user.work.inside.view.page


def opened(user, name):
    user.double_click(user.node(name))
    return page(user)


def within(user, box, across=0.5, down=0.5):
    return user.at(page(user), box.topLeft() + QPointF(across * box.width(), down * box.height()))


def draw_every_page(project, spoil=False):
    """Large and small, at the first place and at the last. Gives the kinds of block that were drawn."""
    model = project.model
    if spoil:
        model.vectors[..., ::3] = np.nan
        model.vectors[..., 1::3] = 3e38
    for node in project.network.nodes:
        with np.errstate(all="ignore"):
            numbers = Peek(node.id, read_numbers).answer(BlockProbe(model, node.id, project.data), project.data.x[0], 0)
        sides = numbers.maps.places
        first = Sight(0, (0,) * len(sides), True)
        last = Sight(numbers.maps.channels - 1, tuple(side - 1 for side in sides), True)
        kinds = [page_for(type(node.layer)).page, second_page_for(numbers)]
        for kind, sight, size in zip(kinds[:1] + kinds, (first, last, last), (1300, 840, 840), strict=True):
            if kind:
                shown = kind(None, sight, numbers)
                shown.resize(size, size * 0.3)
                image = QImage(shown.size(), QImage.Format.Format_RGB32)
                with QPainter(image) as painter:
                    shown.face(painter, shown.box)
                assert shown.hotspots
                for spot in shown.hotspots:
                    if spot.point:
                        spot.point(spot.box.bottomRight())
                        assert numbers.maps.values[(*sight.place, sight.channel)].shape == ()
                shown.deleteLater()
    return {type(node.layer) for node in project.network.nodes}
