"""Finding each digit in a drawing, a photograph or a scan of one line of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from neurowire.arrays import Array
from neurowire.data.digits.mnist_style import like_mnist
from neurowire.data.likeness import joined

SHORTEST, LONGEST = 96, 1400  # sides, in pixels, that a picture is worked on at
MOST_PIECES = 120  # of ink
WIDEST = 1.2  # a digit's width, over the line's height
Sureness = Callable[[Array], Array]  # for frames like MNIST's: how sure a network is of its answer for each


@dataclass(frozen=True, eq=False)
class Stroke:
    """Some pixels of ink."""

    ys: Array
    xs: Array

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        return int(self.xs.min()), int(self.ys.min()), int(self.xs.max()) + 1, int(self.ys.max()) + 1

    @property
    def width(self) -> int:
        return int(np.ptp(self.xs)) + 1

    @property
    def height(self) -> int:
        return int(np.ptp(self.ys)) + 1

    def gap_to(self, other: "Stroke") -> int:
        """Across. It is negative where one is above the other."""
        return int(max(self.xs.min(), other.xs.min()) - min(self.xs.max(), other.xs.max()))

    def __add__(self, other: "Stroke") -> "Stroke":
        return Stroke(np.append(self.ys, other.ys), np.append(self.xs, other.xs))

    def between(self, left: int, right: int) -> "Stroke":
        kept = (self.xs >= left) & (self.xs < right)
        return Stroke(self.ys[kept], self.xs[kept])

    def frame(self, ink: Array) -> Array:
        left, top, right, bottom = self.box
        alone = np.zeros((bottom - top, right - left), np.float32)
        strengths = ink[self.ys, self.xs]
        alone[self.ys - top, self.xs - left] = np.minimum(1, strengths / np.quantile(strengths, 0.8)) * 255
        return like_mnist(alone)


def ink_of(picture: Image.Image) -> Array:
    """From 0 for paper to about 1 for ink, whichever is the darker and however the light falls."""
    scale = min(max(1, SHORTEST / min(picture.size)), LONGEST / max(picture.size))
    grey = picture.convert("L").resize([max(1, round(side * scale)) for side in picture.size], Image.Resampling.BICUBIC)
    small = grey.resize([min(400, max(1, side * 24 // min(grey.size))) for side in grey.size], Image.Resampling.BOX)
    widen = ImageFilter.MaxFilter(13)
    narrow = ImageFilter.MinFilter(13)
    light, dark = (
        np.asarray(small.filter(first).filter(then).resize(grey.size, Image.Resampling.BILINEAR), np.float32)
        for first, then in ((widen, narrow), (narrow, widen))
    )
    values = np.asarray(grey, np.float32)
    is_light = _is_on_light_paper(
        np.asarray(grey.resize(np.multiply(small.size, 3).tolist(), Image.Resampling.BOX), float),
        2 * values - light - dark,
    )
    ink = (light - values) / np.maximum(light, 32) if is_light else (values - dark) / np.maximum(255 - dark, 32)
    if ink.shape[1] > 2 * ink.shape[0]:  # a ruled line runs the whole way across
        ink -= np.quantile(ink, 0.1, axis=1, keepdims=True).clip(0)
    strongest = np.quantile(ink, 1 - min(0.01, 60 / ink.size))
    strongest = np.quantile(ink[ink >= strongest / 2], 0.8) if strongest > 0 else 0
    return np.asarray(ink / strongest if strongest > max(0.08, 5 * np.quantile(np.abs(ink), 0.3)) else 0 * ink)


def _is_on_light_paper(values: Array, leaning: Array) -> bool:
    """Ink is the rarer, on the long tail of the greys. If it is too bold for that, paper lies at the edge."""
    plane = np.column_stack([np.ones(values.size), *np.indices(values.shape).reshape(2, -1)])
    rest = values.ravel() - plane @ np.linalg.lstsq(plane, values.ravel())[0]
    if abs(skew := np.mean(rest**3) / (rest.std() ** 3 or 1)) > 0.6:
        return bool(skew < 0)
    return bool(leaning.mean() + np.concatenate([leaning[[0, -1]].ravel(), leaning[:, [0, -1]].ravel()]).mean() > 0)


def pieces_of(ink: Array) -> list[Stroke]:
    """Each patch of connected ink, the largest first."""
    is_ink = np.pad(ink > 0.3, 1)
    numbers = np.cumsum(is_ink).reshape(is_ink.shape) - 1
    ys, xs = np.nonzero(is_ink)
    if not len(ys):
        return []
    links = [
        (numbers[ys, xs][both := is_ink[ys + dy, xs + dx]], numbers[ys + dy, xs + dx][both])
        for dy, dx in ((0, 1), (1, -1), (1, 0), (1, 1))
    ]
    firsts = joined(len(ys), *(np.concatenate(side) for side in zip(*links, strict=True)))
    order = np.argsort(firsts, kind="stable")
    parts = sorted(np.split(order, np.flatnonzero(np.diff(firsts[order])) + 1), key=len, reverse=True)[:MOST_PIECES]
    return [Stroke(ys[part] - 1, xs[part] - 1) for part in parts if ink[ys[part] - 1, xs[part] - 1].max() > 0.4]


def digits_in(ink: Array, sureness: Sureness, alone: bool = False) -> list[Stroke]:
    """From the left. With `alone`, there is known to be one."""
    pieces = [
        one for one in pieces_of(ink) if one.width < 12 * one.height or one.width < ink.shape[1] / 2
    ]  # no ruled lines
    if not pieces:
        return []
    pieces = _mended(pieces)
    height = float(
        np.median([one.height for one in pieces if one.height >= 0.6 * max(other.height for other in pieces[:8])])
    )
    large = [
        one
        for one in pieces
        if one.height >= 0.6 * height and len(one.xs) >= 0.03 * np.median([len(one.xs) for one in pieces[:3]])
    ]
    for small in (one for one in pieces if one not in large):
        middle = small.ys.mean()
        near = min(large, key=lambda one: one.gap_to(small) + 2 * max(0, abs(middle - one.ys.mean()) - 0.6 * height))
        if abs(middle - near.ys.mean()) < 0.8 * height and len(small.xs) > 0.002 * height**2:
            if near.gap_to(small) < 0.2 * height:
                large[large.index(near)] = near + small
            elif small.height > 0.4 * height:
                large.append(small)
    if alone or (ink.shape[1] <= 1.15 * ink.shape[0] and height > 0.6 * ink.shape[0]):
        return [sum(large[1:], large[0])]
    digits = _merged(sorted(large, key=lambda one: one.xs.mean()), ink, height, sureness)
    if len(digits) == 1 and digits[0].width < 1.5 * WIDEST * height:  # there is no line to say how tall it should be
        return digits
    return [part for one in digits for part in _cut_apart(one, ink, height, sureness)]


def _mended(pieces: list[Stroke]) -> list[Stroke]:
    """A stroke just above or below another, as where the pen was lifted, joins it before heights are judged."""
    whole: list[Stroke] = []
    for piece in pieces:
        for place, other in enumerate(whole[:24]):
            apart = max(piece.ys.min(), other.ys.min()) - min(piece.ys.max(), other.ys.max())
            if 0 <= apart < 0.3 * other.height and other.gap_to(piece) < 0 and piece.width < 4 * other.height:
                whole[place] = other + piece
                break
        else:
            whole.append(piece)
    return whole


def _merged(pieces: list[Stroke], ink: Array, height: float, sureness: Sureness) -> list[Stroke]:
    """Two strokes are one digit if one is over the other, or if they nearly touch and read better together."""
    digits = pieces[:1]
    for piece in pieces[1:]:
        last = digits[-1]
        gap = digits[-1].gap_to(piece)
        both = last + piece
        is_one = both.width < WIDEST * height and gap < -0.6 * min(last.width, piece.width)
        if not is_one and both.width < 0.9 * height and gap < 0.1 * height:
            together, *apart = sureness(np.array([one.frame(ink) for one in (both, last, piece)]))
            is_one = together > min(apart)
        digits[-1:] = [both] if is_one else [last, piece]
    return digits


def _cut_apart(piece: Stroke, ink: Array, height: float, sureness: Sureness) -> list[Stroke]:
    """Digits that touch are cut where there is little ink, and where the parts read best."""
    if piece.width <= WIDEST * max(height, piece.height) or piece.width > 30 * height:
        return [piece]
    left, _, right, _ = piece.box
    thickness = np.bincount(piece.xs - left) / height
    reach = max(1, round(height / 8))
    thinnest = (
        start + int(thickness[start : start + reach].argmin())
        for start in range(2 * reach, piece.width - 2 * reach, reach)
    )
    cuts = [left, *(left + place for place in thinnest), right]
    parts = {
        (a, b): part
        for b in cuts
        for a in cuts
        if 0.2 * height <= b - a <= WIDEST * height and len((part := piece.between(a, b)).xs)
    }
    if not parts:
        return [piece]
    best: dict[int, tuple[float, list[Stroke]]] = {left: (0, [])}
    for ((a, b), part), sure in zip(
        parts.items(), sureness(np.array([one.frame(ink) for one in parts.values()])), strict=True
    ):
        cost = (
            -np.log(sure)
            + 2 * thickness[a - left] * (a > left)
            + 3 * ((b - a) / height - 0.85) ** 2
            + 2 * max(0, 0.8 - part.height / height)
        )
        if a in best and best[a][0] + cost < best.get(b, (np.inf,))[0]:
            best[b] = best[a][0] + cost, [*best[a][1], part]
    return best[right][1] if right in best else [piece]


def one_digit(picture: Image.Image) -> Array:
    """As MNIST would have it."""
    ink = ink_of(picture)
    found = digits_in(ink, np.ones_like, alone=True)
    return found[0].frame(ink) if found else like_mnist(ink * 0)
