"""ONNX's operators on pictures and sequences, which have their channels first."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.exchange.onnx_in.tracing import EXAMPLE, Misarranged, Traced, Tracer, Unsupported, Use
from neurowire.network import layers

LOWEST = -1e30  # a border that no maximum picks


class _Window:
    """The geometry of a convolution or a pooling. A picture of one row or column is taken as a sequence."""

    def __init__(self, use: Use, kernel: Sequence[int]) -> None:
        options = use.options
        tags = use.inputs[0].tags
        axes = len(kernel)
        if axes > 2 or tags.ndim != axes + 2:
            raise Unsupported("in three dimensions")
        sides = np.array(tags.shape[2:])
        strides = np.array(options.get("strides", [1] * axes))
        sizes = (np.array(kernel) - 1) * options.get("dilations", 1) + 1
        pads = np.reshape(options.get("pads", [0] * 2 * axes), (2, axes)).T
        way = options.get("auto_pad", b"NOTSET")
        if way.startswith(b"SAME"):
            total = (sides - 1) // strides * strides + sizes - sides
            if total.min() < -1:  # some runtimes then start further in, and others do not
                raise Unsupported("with auto_pad and a stride that leaves out the edge")
            total = np.maximum(0, total)
            pads = np.column_stack([total // 2, total - total // 2])[:, :: 1 if way == b"SAME_UPPER" else -1]
        elif way == b"VALID" and options.get("ceil_mode") and ((sides - sizes) % strides).any():
            raise Unsupported("with both auto_pad and ceil_mode")  # on which ONNX and its runtime disagree
        elif options.get("ceil_mode"):
            extra = -(sides + pads.sum(axis=1) - sizes) % strides
            pads[:, 1] += extra * (pads[:, 1] + extra < sizes)
        self.counts = (sides + pads.sum(axis=1) - sizes) // strides + 1
        real_axes = [axis for axis in range(axes) if sides[axis] > 1 or sizes[axis] > 1 or pads[axis].any()]
        kept = real_axes or list(range(axes))
        self.kept = kept
        if len(set(strides[kept].tolist())) > 1:
            raise Unsupported("with strides that differ")
        self.sides = sides[kept]
        self.sizes = sizes[kept]
        self.pads = pads[kept]
        self.stride = int(strides[kept[0]])
        self.tracer = use.tracer
        self.kind = f"{len(kept)}D"
        self.source = use.tracer.whole(np.moveaxis(tags, 1, -1).reshape(len(tags), *self.sides, -1))

    def result(self, layer: object, channels: int, weights: dict[str, Array] | None = None) -> Traced:
        block = self.tracer.add(layer, [self.source], (*self.counts[self.kept], channels), weights)  # type: ignore[arg-type]
        return Traced(np.moveaxis(self.tracer.tags(block).reshape(-1, *self.counts, channels), -1, 1), True)


def _padded(tracer: Tracer, block: int, pads: Array, value: float = 0) -> int:
    if not pads.any():
        return block
    shape = tracer.blocks[block].shape
    widths = pads.ravel().tolist()
    layer = getattr(layers, f"ZeroPadding{len(pads)}D")(
        padding=widths[:1] if len(set(widths)) == 1 else widths, value=value
    )
    return tracer.add(layer, [block], (*(shape[:-1] + pads.sum(axis=1)), shape[-1]))


def _convolution(use: Use) -> Traced:
    """Groups, oblong kernels and dilations that differ become a full square kernel, with zeros for no weight."""
    given = use.constant(1)
    groups = use.options.get("group", 1)
    channels = use.inputs[0].tags.shape[1]
    window = _Window(use, given.shape[2:])
    filters = len(given)
    gaps = np.array(use.options.get("dilations", [1, 1]))[window.kept]
    dilation = math.gcd(*gaps[window.sizes > 1].tolist()) or 1
    span = int(window.sizes.max())
    side = (span - 1) // dilation + 1
    axes = len(window.kept)
    sliding = {"kernel_size": side, "strides": window.stride, "activation": "linear", "dilation_rate": dilation}
    is_depthwise = axes == 2 and groups == channels == filters > 1
    if is_depthwise:  # its weights are laid out as those of one group with one channel
        layer: Any = layers.DepthwiseConv2D(**sliding)
        groups = 1
        channels = 1
    else:
        layer = getattr(layers, f"Conv{window.kind}")(filters=filters, **sliding)
    each = filters // groups
    if side**axes * channels * filters > 2**27:
        raise Unsupported("at such a size")
    given = np.moveaxis(given, (0, 1), (-1, -2)).reshape(
        *np.array(given.shape[2:])[window.kept], channels // groups, filters
    )
    kernel = np.zeros((*[side] * axes, channels, filters), np.float32)
    taps = np.ix_(*(np.arange(0, size, gap) // dilation for size, gap in zip(window.sizes, gaps, strict=True)))
    for group in range(groups):
        mine = slice(group * each, (group + 1) * each)
        kernel[..., group * given.shape[-2] : (group + 1) * given.shape[-2], mine][taps] = given[..., mine]
    pads = window.pads + np.outer(span - window.sizes, [0, 1])
    same = np.array(layer.changed(padding="same").margins(tuple(window.sides.tolist())))
    if pads.any() and np.array_equal(pads, np.column_stack([same // 2, same - same // 2])):
        layer = layer.changed(padding="same")
    else:
        window.source = _padded(use.tracer, window.source, pads)
    bias = use.constant(2, np.zeros(filters)).reshape(filters)
    return window.result(layer, filters, {"kernel": kernel.mT if is_depthwise else kernel, "bias": bias})


def _transposed_convolution(use: Use) -> Traced:
    """An oblong or dilated kernel becomes a full square one. What is stamped is then cropped as `pads` says."""
    tracer = use.tracer
    options = use.options
    given = use.constant(1)
    strides = options.get("strides", [1, 1])
    if given.ndim != 4 or strides[0] != strides[1]:
        raise Unsupported("other than on a picture, with one stride")
    stride = strides[0]
    gaps = options.get("dilations", [1, 1])
    spans = (np.array(given.shape[2:]) - 1) * gaps + 1
    before, after = np.reshape(options.get("pads", [0] * 4), (2, 2))
    reach = spans + options.get("output_padding", 0) - after  # of what is kept, from the start of the last stamp
    side = int(max(*spans, *reach[reach > stride]))
    layer = layers.Conv2DTranspose(filters=given.shape[1], kernel_size=side, strides=stride, activation="linear")
    kernel = np.zeros((side, side, *given.shape[1::-1]), np.float32)
    kernel[: spans[0] : gaps[0], : spans[1] : gaps[1]] = given.transpose(2, 3, 1, 0)
    weights = {"kernel": kernel, "bias": use.constant(2, np.zeros(layer.filters)).reshape(layer.filters)}
    source = tracer.whole(np.moveaxis(use.inputs[0].tags, 1, -1))
    last_stamp = (np.array(tracer.blocks[source].shape[:2]) - 1) * stride
    block = tracer.add(layer, [source], (*(last_stamp + max(side, stride)), layer.filters), weights)
    kept = last_stamp + reach - before
    if layer.changed(padding="same").is_trimmed and (*before, *kept) == (*layer.corner, *(last_stamp + stride)):
        block = tracer.like(block, layer=layer.changed(padding="same"), shape=(*kept.tolist(), layer.filters))
    else:
        block = _cropped(tracer, block, before, kept)
    return Traced(np.moveaxis(tracer.tags(block), -1, 1), True)


def _cropped(tracer: Tracer, block: int, corner: Array, sides: Array) -> int:
    *whole, channels = tracer.blocks[block].shape
    borders = np.column_stack([corner, whole - corner - sides]).ravel()
    if not borders.any():
        return block
    return tracer.add(layers.Cropping2D(cropping=borders.tolist()), [block], (*sides, channels))


def resized(tracer: Tracer, tags: Array) -> Traced | None:
    """If these, with their channels first, are a part of one block's picture, or are all of it with pixels repeated."""
    if tags.ndim != 4 or tags.size == 0 or len(tracer.blocks[Traced(tags).block].shape) != 3:
        return None
    source = Traced(tags).block
    picture = np.moveaxis(tracer.tags(source), -1, 1)
    sides = np.array(tags.shape[2:])
    top, left = corner = np.divmod(tags.flat[0] % EXAMPLE // picture.shape[1], picture.shape[3])
    times = tags.shape[2] // picture.shape[2]
    if np.array_equal(tags, picture[..., top : top + sides[0], left : left + sides[1]]):
        block = _cropped(tracer, source, np.array(corner), sides)
    elif (
        1 < times <= 16
        and tags.size == picture.size * times**2
        and np.array_equal(tags, picture.repeat(times, 2).repeat(times, 3))
    ):
        block = tracer.add(layers.UpSampling2D(size=times), [source], (*sides, picture.shape[1]))
    else:
        return None
    return Traced(np.moveaxis(tracer.tags(block), -1, 1))


def _pooling(use: Use) -> Traced:
    tracer = use.tracer
    window = _Window(use, use.options["kernel_shape"])
    is_max = use.name == "MaxPool"
    channels = use.inputs[0].tags.shape[1]
    if (window.sizes != np.array(use.options["kernel_shape"])[window.kept]).any():
        raise Unsupported("with dilations")
    if (window.sizes == window.sides).all() and not window.pads.any():
        return _global(use)
    if np.ptp(window.sizes):
        raise Unsupported("over patches that are not square")
    if not is_max and window.pads.any() and (use.options.get("ceil_mode") or not use.options.get("count_include_pad")):
        raise Unsupported("with a border that does not count")
    is_positive = getattr(tracer.blocks[window.source].layer, "activation", "") in ("relu", "relu6", "sigmoid")
    border = LOWEST if is_max and not is_positive else 0.0
    window.source = _padded(tracer, window.source, window.pads, border)
    side = int(window.sizes[0])
    strides = 0 if window.stride == side else window.stride
    kind = getattr(layers, ("MaxPool" if is_max else "AveragePooling") + window.kind)
    return window.result(kind(pool_size=side, strides=strides), channels)


def _global(use: Use) -> Traced:
    tracer = use.tracer
    tags = use.x.tags
    axes = use.options.get("axes", use.constant(1, ())) if use.name.startswith("Reduce") else range(2, tags.ndim)
    over = sorted(int(axis) % tags.ndim for axis in axes)
    rest = [axis for axis in range(tags.ndim) if axis not in over]
    if not over or len(rest) != 2:
        raise Unsupported("other than over all of a picture's or a sequence's places")
    x = Traced(tags.transpose(*over, *rest).reshape(-1, *np.array(tags.shape)[rest]))
    made = tracer.blocks[use.x.block]
    if len(made.shape) == 1 or tracer.along(x, -1) is None:
        source = tracer.whole(x.tags.swapaxes(0, 1))
    else:
        source = tracer.whole(
            x.tags.swapaxes(0, 1).reshape(tracer.batch, *made.shape)
            if len(x.tags) * made.shape[-1] == made.size
            else x.tags.swapaxes(0, 1)
        )
    shape = tracer.blocks[source].shape
    layer = getattr(layers, f"Global{'Max' if 'Max' in use.name else 'Average'}Pooling{len(shape) - 1}D")()
    pooled = tracer.tags(tracer.add(layer, [source], shape[-1:]))
    return Traced(np.expand_dims(pooled, over) if use.options.get("keepdims", 1) else pooled)


def _by_places(use: Use, untouched: Array) -> tuple[Array, int]:
    """The tags with their channels last, and where those were, for an operator that leaves some axes `untouched`."""
    tags = use.inputs[0].tags
    for axis in (1, tags.ndim - 1):
        if tags.ndim in (3, 4) and untouched[0] and untouched[axis] and use.tracer.along(use.x, axis) is not None:
            return np.moveaxis(tags, axis, -1), axis
    if tags.ndim in (3, 4) and untouched[:2].all():
        return np.moveaxis(tags, 1, -1), 1
    raise Misarranged


def _for_every_axis(use: Use, given: Array, axes: Sequence[int] | None, others: Array) -> Array:
    """From what is `given` for some `axes`, in their order. None stands for them all."""
    spread = np.array(others, np.result_type(given, others))
    spread[np.arange(use.inputs[0].tags.ndim) if axes is None else np.asarray(axes)] = given
    return spread


def _pad(use: Use) -> Traced:
    given = np.reshape(use.options.get("pads", use.constant(1)), (2, -1)).T
    pads = _for_every_axis(use, given, use.constant(3), np.zeros((use.inputs[0].tags.ndim, 2), int))
    if pads.min() < 0:
        raise Unsupported("to crop")
    tags, axis = _by_places(use, np.asarray(~pads.any(axis=1)))
    value = float(np.ravel(use.options.get("value", use.constant(2, 0)))[0])
    block = _padded(use.tracer, use.tracer.whole(tags), np.delete(pads, [0, axis], axis=0), max(LOWEST, value))
    return Traced(np.moveaxis(use.tracer.tags(block), -1, axis))


def _resize(use: Use) -> Traced:
    options = use.options
    sides = np.array(use.inputs[0].tags.shape)
    sizes = use.constant(3)
    if sizes is not None and sizes.size:
        scales = _for_every_axis(use, sizes, options.get("axes"), sides) / sides
    else:
        given = np.array(options.get("scales", use.constant(1 if use.version < 11 else 2)))
        scales = _for_every_axis(use, given, options.get("axes"), np.ones(len(sides)))
    way = (
        options.get("coordinate_transformation_mode", b"half_pixel"),
        options.get("nearest_mode", b"round_prefer_floor"),
    )
    repeats = use.version < 11 or way in (
        (b"asymmetric", b"floor"),
        (b"half_pixel", b"round_prefer_floor"),
        (b"half_pixel", b"round_prefer_ceil"),
    )
    tags, axis = _by_places(use, np.asarray(scales == 1))
    times = np.delete(scales, [0, axis])
    if not repeats or np.ptp(times) or times[0] % 1:
        raise Unsupported("other than by repeating each pixel")
    layer = getattr(layers, f"UpSampling{len(times)}D")(size=int(times[0]))
    shape = (*(np.array(tags.shape[1:-1]) * int(times[0])), tags.shape[-1])
    return Traced(np.moveaxis(use.tracer.tags(use.tracer.add(layer, [use.tracer.whole(tags)], shape)), -1, axis))


RULES = {
    "Conv": _convolution,
    "ConvTranspose": _transposed_convolution,
    "Pad": _pad,
    **dict.fromkeys(("MaxPool", "AveragePool"), _pooling),
    **dict.fromkeys(("GlobalAveragePool", "GlobalMaxPool", "ReduceMean", "ReduceMax"), _global),
    **dict.fromkeys(("Resize", "Upsample"), _resize),
}
