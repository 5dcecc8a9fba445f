"""Fixes for wires that do not fit together, at an Add or wherever they are put side by side."""

import dataclasses
from collections.abc import Iterator, Mapping

from neurowire.engine.weights import Shape
from neurowire.errors import SettingError
from neurowire.network.graph import Node, Wire
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    AdaptiveAveragePooling1D,
    AveragePooling1D,
    AveragePooling2D,
    Conv1D,
    Conv2D,
    Dense,
    Flatten,
    UpSampling1D,
    UpSampling2D,
    ZeroPadding2D,
)
from neurowire.network.problems import Fix
from neurowire.network.repairs.site import Site, configuring, in_turn, inserting
from neurowire.wording import counted


def do_not_fit(site: Site) -> bool:
    return len({_what_must_match(site, shape) for shape in site.arriving.values()}) > 1


def fixes(site: Site) -> Iterator[Fix]:
    yield from site.working(_candidates(site))
    main = _what_must_match(site, site.arriving[_main_wire(site)])
    odd = [wire for wire, shape in site.arriving.items() if _what_must_match(site, shape) != main]
    yield site.last_resort(odd)


def _what_must_match(site: Site, shape: Shape) -> Shape:
    return shape[:-1] if site.node.layer.joins else shape


def _main_wire(site: Site) -> Wire:
    """The one that has come through the most blocks. The others are shortcuts."""
    depths = site.network.depths()
    return max(site.arriving, key=lambda wire: (depths[wire.source], site.arriving[wire][-1]))


def _candidates(site: Site) -> Iterator[Fix]:
    """The least change comes first: an option, then a new block, and last giving up the height and width."""
    if len({len(shape) for shape in site.arriving.values()}) == 1:
        yield from _after_padding(site)
        yield from _as_the_sizes_are(site)
    yield from _as_rows(site)


def _after_padding(site: Site) -> Iterator[Fix]:
    shrinking = [node for node in _branches(site) if getattr(node.layer, "padding", None) == "valid"]
    shrinking = [node for node in shrinking if getattr(node.layer, "kernel_size", 1) > 1]
    if not shrinking or len({shape[:-1] for shape in site.arriving.values()}) == 1:
        return
    words = f'Pad "{shrinking[0].name}"' if len(shrinking) == 1 else f"Pad {len(shrinking)} convolutions"
    pad = configuring(shrinking, padding="same")
    shapes = site.lower(pad(site.network)).shapes
    if not all(wire.source in shapes for wire in site.arriving):
        return
    padded = dataclasses.replace(site, arriving={wire: shapes[wire.source] for wire in site.arriving})
    if not do_not_fit(padded):
        yield words, pad
        return
    for more_words, rest in _as_the_sizes_are(padded):
        yield f"Pad, and {more_words[0].lower()}{more_words[1:]}", in_turn(pad, rest)


def _branches(site: Site) -> list[Node]:
    """The blocks that lead to some of its wires, and not to all."""
    paths = [site.network.upstream([wire.source]) for wire in site.arriving]
    apart = set.union(*paths) - set.intersection(*paths)
    return [node for node in site.network.in_order() if node.id in apart]


def _as_the_sizes_are(site: Site) -> Iterator[Fix]:
    """A layer is not made much narrower just to match a shortcut, since it would then learn less."""
    main = _main_wire(site)
    widths = [shape[-1] for shape in site.arriving.values()]
    if min(widths) * 2 >= site.arriving[main][-1]:
        yield from _matching_widths(site)
        yield from _new_blocks(site)
    else:
        yield from _new_blocks(site)
        yield from _matching_widths(site)


def _matching_widths(site: Site) -> Iterator[Fix]:
    if len({shape[:-1] for shape in site.arriving.values()}) > 1:
        return
    branches = _branches(site)
    for width in sorted({shape[-1] for shape in site.arriving.values()}, reverse=True):
        setters = {_width_setter(site, wire) for wire, shape in site.arriving.items() if shape[-1] != width}
        layers = [node for node in branches if node.id in setters]
        if len(layers) == len(setters):
            yield widening(layers, width)


def widening(nodes: list[Node], width: int) -> Fix:
    first = nodes[0].layer
    noun = next(option.title.lower() for option in first.options() if option.name == first.width_option)
    whom = f'"{nodes[0].name}"' if len(nodes) == 1 else f"{len(nodes)} layers"
    steps = [configuring([node], **{str(node.layer.width_option): width}) for node in nodes]
    return f"Use {counted(width, noun.removesuffix('s'))} in {whom}", in_turn(*steps)


def _width_setter(site: Site, wire: Wire) -> int | None:
    """The layer whose neurons or filters make a wire as wide as it is."""
    node = site.source(wire)
    while not node.layer.width_option:
        feeding = site.network.wires_into(node.id)
        if len(feeding) != 1 or feeding[0].delay:
            return None
        node = site.source(feeding[0])
    return node.id if node.layer.width == site.arriving[wire][-1] else None


def _new_blocks(site: Site) -> Iterator[Fix]:
    """On the wires that differ. To go side by side, a pooled picture grows back, as in a U-Net."""
    places = [shape[:-1] for shape in site.arriving.values()]
    smallest = tuple(map(min, zip(*places, strict=True)))
    largest = tuple(map(max, zip(*places, strict=True)))
    sizes = [largest, smallest] if site.node.layer.joins else [smallest, largest]
    main_width = site.arriving[_main_wire(site)][-1]
    for size in dict.fromkeys(sizes):
        try:
            layers = {
                wire: _adapter(shape, (*size, shape[-1] if site.node.layer.joins else main_width))
                for wire, shape in site.arriving.items()
            }
        except SettingError:  # no block can be that large
            continue
        if any(layers.values()):
            yield _adding(layers)


def _adapter(given: Shape, wanted: Shape) -> list[Layer]:
    """Blocks that turn one shape into another with as many axes."""
    width = wanted[-1]
    if len(given) == 1:
        return [] if given == wanted else [Dense(units=width, activation="linear")]
    if given[-1] == width:
        return _resizing(given[:-1], wanted[:-1])
    convolution = (Conv2D if len(given) == 3 else Conv1D)(filters=width, kernel_size=1, activation="linear")
    stride = max(1, round(given[0] / wanted[0]))
    if tuple(-(-side // stride) for side in given[:-1]) == wanted[:-1]:
        return [convolution.changed(strides=stride)]
    return [*_resizing(given[:-1], wanted[:-1]), convolution]


def _resizing(given: Shape, wanted: Shape) -> list[Layer]:
    if given == wanted:
        return []
    is_a_picture = len(given) == 2
    if tuple(side * (wanted[0] // given[0]) for side in given) == wanted:
        return [(UpSampling2D if is_a_picture else UpSampling1D)(size=wanted[0] // given[0])]
    stride = max(1, given[0] // wanted[0])
    if tuple(side // stride for side in given) == wanted:
        return [(AveragePooling2D if is_a_picture else AveragePooling1D)(pool_size=stride)]
    if not is_a_picture:
        return [AdaptiveAveragePooling1D(output_size=wanted[0])]
    if given[0] > wanted[0]:  # overlapping patches, as large as it takes to leave just so many
        return [AveragePooling2D(pool_size=given[0] - (wanted[0] - 1) * stride, strides=stride)]
    gaps = [want - side for side, want in zip(given, wanted, strict=True)]
    return [ZeroPadding2D(padding=tuple(half for gap in gaps for half in (gap // 2, gap - gap // 2)))]


def _as_rows(site: Site) -> Iterator[Fix]:
    layers: dict[Wire, list[Layer]] = {wire: [] for wire in site.arriving}
    rows = [shape[0] for shape in site.arriving.values() if len(shape) == 1]
    width = max(rows, default=Dense().units)
    for wire, shape in site.arriving.items():
        if site.node.layer.joins:
            layers[wire] = [Flatten()] if len(shape) > 1 else []
        elif shape != (width,):
            projection = Dense(units=min(width, 65_536), activation="linear")
            layers[wire] = [Flatten(), projection] if len(shape) == 2 else [projection]  # Dense flattens a picture
    if any(len(shape) > 1 for shape in site.arriving.values()):
        yield _adding(layers)


def _adding(layers: Mapping[Wire, list[Layer]]) -> Fix:
    names = dict.fromkeys(_name(layer) for row in layers.values() for layer in row)
    return f"Add {' and '.join(names)}", inserting(layers)


def _name(layer: Layer) -> str:
    if isinstance(layer, Conv2D | Conv1D):
        return f"a {layer.sides(1)} convolution"
    if isinstance(layer, Dense | Flatten):
        return f"a {layer.title}"
    if isinstance(layer, UpSampling1D | UpSampling2D):
        return "upsampling"
    return "padding" if isinstance(layer, ZeroPadding2D) else "pooling"
