"""Draw the start page's pictures: `python resources/draw_examples.py [EXAMPLE…]`.

An example's `picture` chooses between its data, its network, and the maps or new examples that it makes once trained.
The pictures have no background, and their colours suit both a light and a dark one.
"""

import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

import neurowire as nw
from neurowire.data.kinds import TextRows
from neurowire.explain.decision_maps import column_range, first_axes
from neurowire.explain.experiments.latent_space import TwoHalves, bottleneck
from neurowire.gui.kinds import data_display
from neurowire.project.examples import examples

FOLDER = Path(__file__).parent / "neurowire_resources/example_pictures"
SIDE = 168  # pixels: three times the size at which it is shown
BOX = QRectF(0, 0, SIDE, SIDE).adjusted(12, 12, -12, -12)
ORANGE, BLUE, TEAL, PINK, VIOLET, GREY = "#ee8330", "#4a82f5", "#1fa597", "#e0489a", "#7b73f0", "#8d99b0"
SERIES = ORANGE, BLUE, TEAL, PINK, VIOLET
MOST_POINTS = 220


def placed(across, up):
    """Shares of the box's width and height, as a point."""
    return QPointF(BOX.left() + across * BOX.width(), BOX.bottom() - up * BOX.height())


def shares(values, low=None, high=None):
    low = np.nanmin(values) if low is None else low
    high = np.nanmax(values) if high is None else high
    return (values - low) / (high - low) if high > low else np.full(np.shape(values), 0.5)


def dot(painter, centre, radius, colour):
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(centre, radius, radius)


def draw_points(painter, project):
    """Classes over the first two columns, or a number against the first column."""
    data = project.data
    preparation = project.model.preparation
    rows = np.random.default_rng(0).permutation(data.split.training)[:MOST_POINTS]
    answers = data.targets[preparation.targets[0].name][rows]
    first, second = first_axes(preparation)
    across = shares(data.x[rows, first], *column_range(data, first))
    if preparation.targets[0].encodes_as_labels:
        up = shares(data.x[rows, second], *column_range(data, second))
        colours = [SERIES[place % len(SERIES)] for place in np.unique(answers, return_inverse=True)[1]]
    else:
        up = shares(answers.astype(float))
        colours = [TEAL] * len(rows)
    radius = 4.5
    if data.is_logic:
        across = 0.18 + 0.64 * across
        up = 0.18 + 0.64 * up
        radius = 22
    for x, y, colour in zip(across, up, colours, strict=True):
        if 0 <= x <= 1 and 0 <= y <= 1:
            dot(painter, placed(x, y), radius, colour)


def draw_lines(painter, project):
    """A series over time, or the first channels of one recording."""
    data = project.data
    lines = data.x[-70:, -1, :1].T if data.timeline else data.x[data.split.training[0]].T[:3]
    for place, values in enumerate(lines):
        heights = (place + 0.9 * shares(values)) / len(lines)
        times = np.linspace(0, 1, len(values))
        painter.setPen(QPen(QColor(SERIES[(place + 1) % len(SERIES)]), 3.5, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline([placed(x, y) for x, y in zip(times, heights, strict=True) if np.isfinite(y)])


def draw_four(painter, pictures, colour):
    """Each is (height, width), and its strength becomes the colour's opacity."""
    half = SIDE / 2
    for place, picture in enumerate(pictures[:4]):
        pixels = np.empty((*picture.shape, 4), np.uint8)
        pixels[...] = QColor(colour).getRgb()
        pixels[..., 3] = 24 + 231 * shares(picture.astype(float))
        height, width = picture.shape
        image = QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888)
        down, across = divmod(place, 2)
        painter.drawImage(QRectF(across * half + 3, down * half + 3, half - 6, half - 6), image)


def draw_words(painter, project):
    """A few texts, with a bar for each word, and the longest word of each in the colour of its answer."""
    data = project.data
    preparation = project.model.preparation
    rows = data.split.training[:5]
    for line, text in enumerate(preparation.texts_in(data.x[rows], 0)):
        sizes = np.array([len(word) for word in text.split()[:4]])
        ends = np.cumsum(sizes + 3) / (sizes + 3).sum()
        for end, size in zip(ends, sizes, strict=True):
            colour = SERIES[line] if size == sizes.max() else GREY
            painter.setPen(QPen(QColor(colour), 13, c=Qt.PenCapStyle.RoundCap))
            height = 0.92 - 0.21 * line
            painter.drawLine(placed(end - size / (sizes + 3).sum() - 0.05, height), placed(end - 0.08, height))


def draw_data(painter, project):
    data = project.data
    if data_display(project.model.preparation).draws_examples:
        draw_four(painter, [np.atleast_3d(data.x[row]).mean(axis=-1) for row in data.split.training[:4]], TEAL)
    elif isinstance(project.model.preparation, TextRows):
        draw_words(painter, project)
    elif data.x.ndim == 3:
        draw_lines(painter, project)
    else:
        draw_points(painter, project)


def draw_maps(painter, project):
    project.train(1)
    insides, _ = project.model.probe.glimpse(project.data.x[project.data.split.training[0]])
    maps = insides[project.network.nodes[1].id]
    draw_four(painter, sorted(np.moveaxis(maps, -1, 0), key=lambda one: -one.std()), VIOLET)


def draw_network(painter, project):
    """Each block where it lies on the canvas."""
    network = project.network.shown
    positions = np.array([node.position for node in network.nodes], float)
    across = 0.06 + 0.88 * shares(positions[:, 0])
    up = 0.94 - 0.88 * shares(positions[:, 1])
    places = {node.id: placed(x, y) for node, x, y in zip(network.nodes, across, up, strict=True)}
    radius = min(19, 38 / np.sqrt(len(places)))
    painter.setPen(QPen(QColor(GREY), radius / 4))
    for wire in network.wires:
        if wire.source == wire.target:
            painter.drawEllipse(places[wire.source] - QPointF(0, 1.3 * radius), radius, 1.2 * radius)
        else:
            painter.drawLine(places[wire.source], places[wire.target])
    for node in network.nodes:
        colour = TEAL if not node.layer.takes_wires else PINK if not node.layer.gives_wires else VIOLET
        dot(painter, places[node.id], radius, colour)


def draw_new_examples(painter, project):
    """What the decoder makes at the hearts of four kinds of example."""
    project.train()
    model = project.model
    halves = TwoHalves(model, project.data, project.data.split.validation, bottleneck(model.lowered))
    codes = list(halves.latent_map().hearts().values())[::3]
    draw_four(painter, [halves.new_example(code).example.mean(axis=-1) for code in codes], PINK)


DRAWERS = {"data": draw_data, "network": draw_network, "maps": draw_maps, "new examples": draw_new_examples}

if __name__ == "__main__":
    for example in examples():
        if example.name in sys.argv[1:] or not sys.argv[1:]:
            image = QImage(SIDE, SIDE, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                DRAWERS[example.picture](painter, nw.Project.from_example(example.name))
            image.save(str(FOLDER / f"{example.name}.png"))
