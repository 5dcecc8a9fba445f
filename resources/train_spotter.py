"""Train the network that tells digits from other marks: `python resources/train_spotter.py FONTS`.

FONTS is a folder of fonts. The shipped network was trained with those of these Debian packages, each named `fonts-…`:
breip, bwht, comic-neue, dancingscript, dejavu-core, dkg-handwriting, dustin, ecolier-court, humor-sans, kristi,
league-spartan, liberation, lobster, opendyslexic, quicksand, rufscript, sil-andika, sjfonts and tomsontalks.

Digits and other marks both come from handwriting and from fonts, and are bent alike. So it cannot tell them apart by
their style, and must go by their shape. The labels come from how each mark was made.
"""

import string
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from digit_training import RANDOM, distorted, train_and_ship
from neurowire.data.builtin import bundled
from neurowire.data.digits.mnist_style import like_mnist

OTHER = 10  # the label of whatever is not a digit
SIDE = 72  # pixels, at which marks are drawn
LOOKALIKES = "OoIilSsZzgqb"  # people write digits just so
MARKS = [mark for mark in string.ascii_letters + "?+=#*%&@$<>" if mark not in LOOKALIKES]
MIRRORED = 2, 3, 4, 6, 7  # whose mirror images are like no digit
TURNED = 1, 2, 3, 4, 5, 7, 8  # and the same, lying on their sides


def bent(picture):
    """Turned, slanted and stretched, with each corner moved on its own."""
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)]) + RANDOM.normal(0, 0.07, (4, 2))
    picture = picture.rotate(RANDOM.normal(0, 6), Image.Resampling.BILINEAR)
    picture = picture.transform(picture.size, Image.Transform.QUAD, (corners * SIDE).ravel(), Image.Resampling.BILINEAR)
    ink = np.asarray(picture, np.float32)
    return like_mnist(np.minimum(255, ink * (320 / max(1, ink.max()))))


def printed(mark, font):
    picture = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(picture).text((SIDE / 2, SIDE / 2), mark, 255, font, "mm", stroke_width=int(RANDOM.integers(2)))
    return bent(picture)


def smoothed(points):
    """By cutting corners, as a moving pen does."""
    for _ in range(3):
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.vstack([points[0], cut.reshape(-1, 2), points[-1]])
    return points


def wandering():
    points = RANDOM.random((RANDOM.integers(7, 22), 2))
    return [smoothed(points) if RANDOM.random() < 0.7 else points]


def shading():
    turns = RANDOM.integers(6, 14)
    points = np.column_stack([np.linspace(0, 1, turns), np.arange(turns) % 2]) + RANDOM.normal(0, 0.07, (turns, 2))
    return [points if RANDOM.random() < 0.5 else points[:, ::-1]]


def spiral():
    angles = np.linspace(0, 2 * np.pi * RANDOM.uniform(2, 4), 90) * RANDOM.choice([-1, 1]) + RANDOM.uniform(0, 7)
    return [0.5 + np.linspace(0, 0.5, 90)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])]


def star_or_triangle():
    corners, stride = (5, 2) if RANDOM.random() < 0.5 else (3, 1)
    angles = 2 * np.pi * stride / corners * np.arange(corners + 1) + RANDOM.normal(0, 0.15)
    return [0.5 + 0.5 * np.column_stack([np.sin(angles), -np.cos(angles)])]


def crossing_lines():
    lines = RANDOM.integers(2, 5)
    angles = np.pi * (np.arange(lines) / lines + RANDOM.random()) + RANDOM.normal(0, 0.12, lines)
    halves = 0.5 * np.column_stack([np.cos(angles), np.sin(angles)])
    return [np.array([0.5 - half, 0.5 + half]) + RANDOM.normal(0, 0.04, 2) for half in halves]


def drawn(strokes):
    picture = Image.new("L", (SIDE, SIDE))
    for stroke in strokes:
        ImageDraw.Draw(picture).line((SIDE * (0.2 + 0.6 * stroke)).ravel().tolist(), 255, 3, "curve")
    return bent(picture)


def some(digits, count):
    return x[RANDOM.choice(np.flatnonzero(np.isin(y, digits)), count)]


data = bundled.mnist()
x, y = data.x[:60_000], data.targets["label"][:60_000]
fonts = [ImageFont.truetype(path, 44) for path in sorted(Path(sys.argv[1]).rglob("*.[ot]tf"))]
printed_digits = RANDOM.integers(10, size=20_000)
scribbles = RANDOM.choice([wandering, wandering, wandering, shading, spiral, star_or_triangle, crossing_lines], 14_000)
digits = [
    *map(distorted, x[:40_000]),
    *x[40_000:],
    *(printed(str(digit), fonts[RANDOM.integers(len(fonts))]) for digit in printed_digits),
]
others = [
    *(printed(mark, fonts[RANDOM.integers(len(fonts))]) for mark in RANDOM.choice(MARKS, 50_000)),
    *(drawn(scribble()) for scribble in scribbles),
    *(distorted(np.fliplr(digit)) for digit in some(MIRRORED, 5000)),
    *(distorted(np.rot90(digit, RANDOM.choice([1, 3]))) for digit in some(TURNED, 7000)),
]
labels = np.concatenate([y, printed_digits, np.full(len(others), OTHER)])
train_and_ship(np.array(digits + others), labels, "Digit spotter", "digit-spotter.nwire", epochs=4)
