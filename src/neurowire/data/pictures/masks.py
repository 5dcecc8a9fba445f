"""Finding the masks that annotation tools save beside their pictures.

A mask has very few shades, and is named after a richer picture of the same proportions. Pairs are judged in families,
by the word that sets their masks apart, because one pair says little: a class of drawings may be numbered as a class of
photographs is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from PIL import Image

from neurowire.arrays import Array
from neurowire.data.pictures.labels import part_named

_FEW_SHADES = 16
_MOST_SHADES = 48  # of a mask whose family is known, and whose edges were blurred
_FEWEST_PAIRS = 3  # of a family with no hint in its name
_MOST_COMPARED = 60
_RIPPLE = 32
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_HINT = re.compile(r".*(mask|segment|annot|truth|trimap).*|labels?(ids|str)?|segs?|gt|gtfine|rois?")
_MAY_BE_A_CLASS = "mask", "label"
_PLAIN_PICTURES = re.compile(r"im|.*(img|image|scan|photo|pic|frame|orig|raw|input).*")

Mark = tuple[str, str]  # "folder", "name" or "suffix", and a word there
Key = tuple[str, ...]


class Shading(NamedTuple):
    shades: int  # how many values cover nearly all of it
    proportions: float


class _PathWords(NamedTuple):
    folders: Key
    tokens: Key  # the words and numbers of its stem
    marks: list[Mark]


class _Pair(NamedTuple):
    mask: int
    picture: int


def shading_of(picture: Image.Image) -> Shading:
    counts = np.array(picture.resize((32, 32), Image.Resampling.NEAREST).convert("L").histogram())
    shares = counts / counts.sum()
    shades = int(np.searchsorted(np.sort(shares)[::-1].cumsum(), 0.98)) + 1
    return Shading(2 if shades > 2 and _has_two_tones(shares) else shades, picture.width / picture.height)


def _has_two_tones(shares: Array) -> bool:
    """Whether its histogram is of two flat tones, but for the ripples that JPEG leaves along their edges."""
    ground = int(shares.argmax())
    if shares[ground] < 0.3:
        return False
    values = np.arange(len(shares))
    figure = int((shares * (np.abs(values - ground) > 2 * _RIPPLE)).argmax())
    of_ground, of_figure = (shares[np.abs(values - tone) <= _RIPPLE].sum() for tone in (ground, figure))
    is_apart = abs(figure - ground) > 2 * _RIPPLE
    return bool(is_apart and 1 - of_ground - of_figure < min(0.06, of_figure / 2))


def masks_among(paths: Sequence[str], shadings: Mapping[int, Shading], x: Array) -> list[int]:
    """Their places in `paths` and `x`. Only the places in `shadings` hold pictures."""
    if min(shading.shades for shading in shadings.values()) > _FEW_SHADES:
        return []
    names = {place: _parsed(paths[place]) for place in shadings}
    families: dict[Mark, list[_Pair]] = defaultdict(list)
    for pair in _pairs(names, shadings):
        if own := _own_marks(names[pair.mask], names[pair.picture]):
            families[next((mark for mark in own if _HINT.fullmatch(mark[1])), own[0])].append(pair)
    carriers = Counter(mark for name in names.values() for mark in set(name.marks))
    masks: set[int] = set()
    telling = set()
    for mark, pairs in families.items():
        is_telling = mark[0] != "suffix" and len(pairs) >= carriers[mark] / 2
        if _are_masks(mark, pairs, names, shadings, x, is_telling):
            masks.update(pair.mask for pair in pairs)
            if is_telling:
                telling.add(mark)
    return [
        place
        for place, name in names.items()
        # A mask may have lost its picture.
        if place in masks or (shadings[place].shades <= _MOST_SHADES and not telling.isdisjoint(name.marks))
    ]


def _parsed(name: str) -> _PathWords:
    path = PurePosixPath(name.casefold())
    folders = path.parts[:-1]
    tokens = tuple(_TOKEN.findall(path.stem))
    marks = [("folder", word) for folder in folders for word in _TOKEN.findall(folder) if word.isalpha()]
    marks += [("name", word) for word in tokens if word.isalpha()]
    return _PathWords(folders, tokens, [*marks, ("suffix", path.suffix)])


def _own_marks(name: _PathWords, other: _PathWords) -> list[Mark]:
    return [mark for mark in name.marks if mark not in other.marks]


def _places(name: _PathWords) -> list[Key]:
    """Where its partner may be, the nearest first: in its folder, in a path that differs by one folder, or anywhere."""
    folders = name.folders
    return [folders, *(folders[:depth] + folders[depth + 1 :] for depth in reversed(range(len(folders)))), ("/",)]


def _numbers(name: _PathWords) -> Key:
    """What img_12 shares with mask_12."""
    return "#", *filter(str.isdecimal, name.tokens)


def _shortened(name: _PathWords) -> list[Key]:
    """Its stem, and that without a few words at either end."""
    tokens = name.tokens
    return [key for key in (tokens, tokens[:-1], tokens[:-2], tokens[:-3], tokens[1:], tokens[2:]) if key]


def _pairs(names: Mapping[int, _PathWords], shadings: Mapping[int, Shading]) -> Iterator[_Pair]:
    richest: dict[tuple[Key, Key], int] = {}
    for picture in sorted(names, key=lambda place: shadings[place].shades):
        name = names[picture]
        keys = name.tokens, _numbers(name)
        richest.update({(place, key): picture for place in _places(name) for key in keys})
    for mask, name in names.items():
        shading = shadings[mask]
        if shading.shades > _FEW_SHADES:
            continue
        places = _places(name)
        wanted = [(place, key) for place in places for key in _shortened(name)]
        wanted += [(place, _numbers(name)) for place in places]
        partners = [
            picture
            for picture in (richest.get(one, mask) for one in wanted)
            if shadings[picture].shades > shading.shades
            and abs(shadings[picture].proportions / shading.proportions - 1) < 0.03
        ]
        if partners:
            yield _Pair(mask, max(partners, key=lambda picture: shadings[picture].shades > _FEW_SHADES))


def _are_masks(
    mark: Mark,
    pairs: Sequence[_Pair],
    names: Mapping[int, _PathWords],
    shadings: Mapping[int, Shading],
    x: Array,
    is_telling: bool,
) -> bool:
    """`is_telling` says whether most of the files that have this mark are in these pairs."""
    mask, picture = (names[place] for place in pairs[len(pairs) // 2])
    theirs = [word for _, word in _own_marks(picture, mask)]
    extends_its_name = mask.folders == picture.folders and picture.tokens in _shortened(mask)
    has_a_hint = bool(_HINT.fullmatch(mark[1])) and not any(map(_HINT.fullmatch, theirs))
    if has_a_hint and extends_its_name:
        return True
    mask_shades, picture_shades = np.median([[shadings[place].shades for place in pair] for pair in pairs], axis=0)
    if picture_shades < max(8, 3 * mask_shades):
        return False
    if has_a_hint and is_telling and (mark[1] not in _MAY_BE_A_CLASS or any(map(_PLAIN_PICTURES.fullmatch, theirs))):
        return True
    if len(pairs) < _FEWEST_PAIRS or not (is_telling or mark[0] == "suffix"):
        return False
    return extends_its_name or _is_in_several_classes(mark, pairs, names) or _line_up(pairs, x)


def _is_in_several_classes(mark: Mark, pairs: Sequence[_Pair], names: Mapping[int, _PathWords]) -> bool:
    """A folder that is repeated inside each class's folder is not a class itself."""
    above = set()
    for pair in pairs:
        folders = names[pair.mask].folders
        depth = next((depth for depth, folder in enumerate(folders) if mark[1] in _TOKEN.findall(folder)), 0)
        above.add(tuple(folder for folder in folders[:depth] if part_named(folder) < 0))
    return mark[0] == "folder" and len(above) > 1


def _line_up(pairs: Sequence[_Pair], x: Array) -> bool:
    """Whether the masks' shapes are in their own pictures, more than in the next pair's."""
    some = [pair for pair in pairs[:: len(pairs) // _MOST_COMPARED + 1] if np.ptp(x[pair.mask])]
    if len(some) < 2 * _FEWEST_PAIRS:
        return False
    masks, pictures = (np.array([_standardised(x[place]) for place in side]) for side in zip(*some, strict=True))
    own = np.abs((masks * pictures).mean(axis=1))
    chance = np.abs((masks * np.roll(pictures, 1, axis=0)).mean(axis=1))
    return bool(np.mean(own > chance) >= 0.8 and np.mean(own - chance) > 0.1)


def _standardised(picture: Array) -> Array:
    greys = picture.mean(axis=2, dtype=np.float32).ravel()
    return np.asarray((greys - greys.mean()) / (greys.std() + 1e-6))
