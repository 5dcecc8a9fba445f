"""Making a drawn digit look as MNIST's do."""

import numpy as np

from neurowire.arrays import Array

FRAME, BOX = 28, 20  # MNIST fits each digit in a 20-pixel box, and puts its centre of mass in a 28-pixel frame
STROKE = 2.6  # MNIST's usual stroke width, in pixels of the frame


def like_mnist(ink: Array) -> Array:
    """Crop, scale and centre a picture of one digit, given as 0 for paper to 255 for ink."""
    frame = np.zeros((FRAME, FRAME), np.uint8)
    if not (ink > 127).any():
        return frame
    digit = _cropped(_thickened(_cropped(ink)))
    height, width = (max(1, round(side * BOX / max(digit.shape))) for side in digit.shape)
    small = _averaging(height, digit.shape[0]) @ digit @ _averaging(width, digit.shape[1]).T
    small *= 255 / small.max()
    corner = []
    for mass in (small.sum(axis=1), small.sum(axis=0)):
        centre = np.average(np.arange(len(mass)), weights=mass)
        corner.append(int(np.clip(round(FRAME / 2 - centre), 0, FRAME - len(mass))))
    frame[corner[0] : corner[0] + height, corner[1] : corner[1] + width] = small.round()
    return frame


def _cropped(ink: Array) -> Array:
    rows, columns = np.nonzero(ink > 127)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _thickened(ink: Array) -> Array:
    """Grow or wear away the strokes, so that a large digit and a small one look as if drawn with the same pen."""
    solid = np.pad(ink > 127, 1)
    outline = (np.count_nonzero(np.diff(solid, axis=0)) + np.count_nonzero(np.diff(solid, axis=1))) * np.pi / 4
    stroke = 2 * solid.sum() / outline
    wanted = STROKE * (max(ink.shape) - stroke) / (BOX - STROKE)
    change = round((wanted - stroke) / 2)
    ink = np.pad(ink, abs(change) + 1)
    for turn in range(abs(change)):
        shifts = [(0, 1), (0, -1), (1, 0), (-1, 0)] + [(1, 1), (1, -1), (-1, 1), (-1, -1)] * (turn % 2)  # an octagon
        neighbours = np.stack([ink, *(np.roll(ink, shift, (0, 1)) for shift in shifts)])
        changed = neighbours.max(axis=0) if change > 0 else neighbours.min(axis=0)
        if not (changed > 127).any():
            break
        ink = changed
    return ink


def _averaging(new: int, old: int) -> Array:
    """A (new, old) matrix that resizes by area: how much of each old pixel each new pixel covers."""
    edges = np.linspace(0, old, new + 1)
    covered = np.clip(edges[:, None] - np.arange(old), 0, 1)
    return np.diff(covered, axis=0) * new / old


def is_like_mnist(pictures: Array) -> bool:
    """Whether these have been through the same: light strokes in a box, with their centre of mass in the middle."""
    if (*pictures.shape[1:], 1)[:3] != (FRAME, FRAME, 1):
        return False
    columns = pictures.reshape(-1, FRAME, FRAME).sum(axis=1, dtype=float)
    centres = columns @ np.arange(FRAME) / np.maximum(1, columns.sum(axis=1))
    return bool(np.mean((np.abs(centres - FRAME / 2) < 0.8) & (np.count_nonzero(columns, axis=1) <= BOX)) > 0.95)
