"""How well the digit reader reads: `python dev.py bench digits usps_zip.test [OMNIGLOT.zip]`.

Each of the US Postal Service's digits is read alone, and in strips of five, in several conditions. The reader has
learned from MNIST alone. Omniglot's `images_background_small1.zip` has handwritten letters, which should be refused.
"""

import io
import re
import sys
import zipfile
from collections import defaultdict

import numpy as np
from PIL import Image

from neurowire.project.digit_reading import NOT_A_DIGIT, read_digits, shipped_reader

rows = np.loadtxt(sys.argv[1])
labels, digits = rows[:, 0].astype(int), ((rows[:, 1:] + 1) * 127.5).reshape(-1, 16, 16)
model = shipped_reader()
random = np.random.default_rng(0)


def read(pixels):
    return "".join(digit.answer for digit in read_digits(model, Image.fromarray(pixels.clip(0, 255).astype(np.uint8))))


def strip(five, gap, margin=4):
    return np.pad(np.hstack([np.pad(digit, ((0, 0), (0, gap))) for digit in five]), margin)


def photographed(ink):
    large = np.asarray(Image.fromarray(ink).resize((ink.shape[1] * 5, ink.shape[0] * 5), Image.Resampling.BICUBIC))
    light = np.linspace(240, 110, large.shape[1]) * np.linspace(1, 0.8, len(large))[:, None]
    return light * (1 - 0.75 * large / 255) + random.normal(0, 4, large.shape)


for name, picture in {
    "light on dark": lambda one: one,
    "dark on light, with a margin": lambda one: 255 - np.pad(one, 6),
}.items():
    print(
        f"single, {name}: "
        f"{np.mean([read(picture(one)) == str(label) for one, label in zip(digits, labels, strict=True)]):.1%}"
    )
conditions = {
    "4 pixels apart": lambda five: 255 - strip(five, 4),
    "1 pixel apart": lambda five: 255 - strip(five, 1),
    "touching, with no margin": lambda five: strip(five, 0, 0),
    "in uneven light, with noise": lambda five: photographed(strip(five, 3, 10)),
}
order = random.permutation(len(digits))[: len(digits) // 5 * 5].reshape(-1, 5)
for name, picture in conditions.items():
    print(
        f"strips, {name}: "
        f"{np.mean([read(picture(digits[five])) == ''.join(map(str, labels[five])) for five in order]):.1%}"
    )

for path in sys.argv[2:]:
    refusals = defaultdict(list)
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if found := re.search(r"/Latin/character(\d+)/\d+_\d+.png", name):
                letter = chr(ord("a") + int(found[1]) - 1)
                pixels = np.asarray(Image.open(io.BytesIO(archive.read(name))).convert("L"))
                refusals[letter in "bgiloqsz"].append(NOT_A_DIGIT in read(pixels))
    print(f"letters refused: {np.mean(refusals[False]):.1%}, and {np.mean(refusals[True]):.1%} of those like digits")
