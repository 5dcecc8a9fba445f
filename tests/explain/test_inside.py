"""The numbers inside each kind of block, against arithmetic that is written out here."""

import itertools
import math

import numpy as np
import pytest
import samples
from pytest import approx as near  # noqa: PT013

import neurowire as nw
from neurowire.explain.inside import favourites
from neurowire.explain.inside.block import Peek
from neurowire.explain.inside.convolution import liking
from neurowire.explain.inside.probe import BlockProbe
from neurowire.gui.inside.pages import read_numbers
from neurowire.network import edits

PIXELS = np.array([[0, 0, 0, 0], [102, 153, 51, 0], [255, 255, 204, 0], [0, 51, 255, 102]], np.uint8)
PICTURE = np.array([[0, 0, 0, 0], [0.4, 0.6, 0.2, 0], [1, 1, 0.8, 0], [0, 0.2, 1, 0.4]])


def approx(expected):
    return near(expected, rel=1e-4, abs=1e-5)


def project_of(hidden, x=None, classes=3, **options):
    """With every weight set at random, so that no mistake can hide behind a 0 or a 1."""
    random = np.random.default_rng(0)
    if x is None:
        x = np.stack([PIXELS, PIXELS.T, PIXELS[::-1]] * 2)[..., None]
    elif isinstance(x, tuple):
        x = random.normal(size=(12, *x))
    project = nw.Project.from_arrays(x, np.arange(len(x)) % classes, hidden, validation=0, test=0, **options)
    weights = project.get_weights()
    lowest = {name: 0.5 if name.endswith(("variance", "sharpness")) else -0.8 for name in weights}
    project.set_weights({name: random.uniform(lowest[name], 0.8, w.shape) for name, w in weights.items()})
    return project


def inside(project, place=1, row=0, channel=0, step=0):
    node = project.network.in_order()[place].id
    probe = BlockProbe(project.model, node, project.data)
    return Peek(node, read_numbers, channel).answer(probe, project.data.x[row], step)


def own(project, place=1):
    prefix = f"{project.network.in_order()[place].name}."
    return {name.removeprefix(prefix): w for name, w in project.get_weights().items() if name.startswith(prefix)}


def encoded(project, row=0):
    return project.model.preparation.encode(project.data.x[[row]])[0].astype(float)


def shown(numbers, place=(), channel=0):
    return [line.value for line in numbers.working(place, channel)]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_a_kernel_at_one_place():
    project = project_of([nw.Conv2D(1, 3)])
    kernel = np.array([[-0.9, -1.1, -0.7], [0.1, 0.2, 0], [0.8, 1.2, 0.9]])
    project.set_weights({"Convolution.kernel": kernel[..., None, None], "Convolution.bias": [-0.1]})
    numbers = inside(project)
    total = 0.4 * 0.1 + 0.6 * 0.2 + 1 * 0.8 + 1 * 1.2 + 0.8 * 0.9
    assert shown(numbers, (0, 0)) == approx([total, -0.1, total - 0.1, total - 0.1])
    total = -0.6 * 0.9 - 0.2 * 1.1 + 1 * 0.1 + 0.8 * 0.2 + 0.2 * 0.8 + 1 * 1.2 + 0.4 * 0.9
    assert shown(numbers, (1, 1))[0] == approx(total)
    assert liking(numbers.kernel(0, 0), "ink", "paper") == "This kernel likes ink below and paper above: a level edge."
    assert liking(-kernel.T, "ink", "paper").startswith("This kernel likes paper on the right and ink on the left")
    assert liking(np.array([1, 0, -1]), "high", "low") == "This kernel likes high and then low: a fall."


@pytest.mark.parametrize(
    ("shape", "layer", "before"),
    [
        ((7, 6, 3), nw.Conv2D(2, 3, "same", strides=2), (1, 0)),
        ((7, 6, 2), nw.Conv2D(2, 2, "same", dilation_rate=3), (1, 1)),
        ((9, 2), nw.Conv1D(2, 4, "same", strides=2), (1,)),
        ((9, 2), nw.Conv1D(2, 3, dilation_rate=2), (0,)),
    ],
)
def test_each_channels_share_with_strides_padding_and_dilation(shape, layer, before):
    project = project_of([layer], shape)
    numbers = inside(project)
    x = encoded(project)
    weights = own(project)
    for place in np.ndindex(numbers.output.places):
        shares = np.zeros(shape[-1])
        for cell in np.ndindex((layer.kernel_size,) * len(place)):
            at = np.array(place) * layer.strides + np.array(cell) * layer.dilation_rate - before
            if (at >= 0).all() and (at < shape[:-1]).all():
                shares += x[tuple(at)] * weights["kernel"][cell][:, 1]
        total = shares.sum() + weights["bias"][1]
        assert numbers.shares(place, 1) == approx(shares)
        assert shown(numbers, place, 1) == approx([shares.sum(), weights["bias"][1], total, max(0, total)])


def test_a_separable_convolution_mixes_each_channels_own_sum():
    project = project_of([nw.SeparableConv2D(3, 2, activation="tanh")], (4, 4, 2))
    weights = own(project)
    alone = (encoded(project)[1:3, 2:4] * weights["depthwise_kernel"][..., 0]).sum(axis=(0, 1))
    shares = alone * weights["pointwise_kernel"][0, 0, :, 2]
    numbers = inside(project)
    assert numbers.shares((1, 2), 2) == approx(shares)
    assert shown(numbers, (1, 2), 2)[-1] == approx(math.tanh(shares.sum() + weights["bias"][2]))


def test_the_weight_that_is_shown_is_the_one_that_would_be_set():
    project = project_of([nw.Conv2D(2, 1), nw.Conv2D(3, 2)], (4, 4, 3))
    first, _, second, _ = project.network.in_order()
    project.network = edits.connect(project.network, first.id, second.id)
    numbers = inside(project, 2)
    for cell, source, filter_ in itertools.product(np.ndindex(2, 2), range(5), range(3)):
        weight = numbers.weight(cell, source, filter_)
        assert project.model[weight.owner].flat[weight.place] == weight.value == numbers.kernel(source, filter_)[cell]


@pytest.mark.parametrize(
    ("layer", "place", "expected"),
    [
        (nw.MaxPool2D(), (0, 0), [0.6]),
        (nw.MaxPool2D(3, 1), (0, 1), [1]),
        (nw.AveragePooling2D(), (1, 1), [0.8 + 0 + 1 + 0.4, 4, 0.55]),
        (nw.GlobalMaxPooling2D(), (), [1]),
        (nw.GlobalAveragePooling2D(), (), [5.6, 16, 0.35]),
        (nw.UpSampling2D(), (3, 2), [0.6, 0.6]),
        (nw.ZeroPadding2D((1, 0, 2, 0), -9), (2, 2), [0.4, 0.4]),
        (nw.ZeroPadding2D((1, 0, 2, 0), -9), (0, 3), [-9]),
        (nw.Reshape((2, 8, 1)), (1, 2), [0.8, 0.8]),
        (nw.Activation("tanh"), (1, 1), [0.6, math.tanh(0.6)]),
    ],
)
def test_blocks_that_pool_or_move_a_pictures_numbers(layer, place, expected):
    assert shown(inside(project_of([layer])), place) == approx(expected)


def test_the_input_flatten_and_the_winner_of_a_patch():
    project = project_of([nw.MaxPool2D(), nw.Flatten()])
    assert shown(inside(project, 0), (1, 1)) == approx([153, 255, 0.6])
    assert inside(project).counted((1, 1), 0).tolist() == [[False, False], [True, False]]
    flat = inside(project, 2)
    assert shown(flat, (), 1) == approx([0.2, 0.2])
    assert flat.follow((1, 0), 0, 0) == ((), 2)


def test_a_tables_input_is_centred_and_scaled():
    x = np.array([[1.0, 10], [3, 30], [5, 80]] * 2)
    given, centre, scale, result = shown(inside(project_of([], x), 0, row=2), (), 1)
    assert given == approx(80)
    assert result == approx((80 - centre) / scale)
    penguins = inside(nw.Project.from_example("penguins"), 0)
    island = penguins.output.channel_names.index("island: Torgersen")
    assert penguins.working((), island) == [("", "Torgersen becomes", 1)]


def test_pooling_along_a_sequence_counts_only_its_real_steps():
    x = np.random.default_rng(0).normal(size=(6, 9, 2))
    x[0, 7:] = np.nan
    steps = encoded(project_of([], x))[:7, 1]
    assert shown(inside(project_of([nw.GlobalAveragePooling1D()], x)), (), 1) == approx([steps.sum(), 7, steps.mean()])
    assert shown(inside(project_of([nw.MaxPool1D(3)], x)), (1,), 1) == approx([steps[3:6].max()])
    part = steps[2:5]  # the second of three parts runs from 2⅓ to 4⅔
    outline = inside(project_of([nw.AdaptiveAveragePooling1D(3)], x))
    assert shown(outline, (1,), 1) == approx([part.sum(), 3, part.mean()])
    project = project_of([nw.GlobalSharePooling1D(2)], x)
    level, sharpness = (own(project)[name][1, 0] for name in ("levels", "sharpness"))
    above = sum(min(1, max(0, (step - level) * sharpness + 0.5)) for step in steps)
    assert shown(inside(project), (), 2) == approx([level, above, 7, above / 7])


@pytest.mark.parametrize("kind", [nw.Add, nw.Concatenate])
def test_two_wires_are_added_or_put_side_by_side(kind):
    project = project_of([nw.Activation("not"), kind()])
    first, _, joint, _ = project.network.in_order()
    project.network = edits.connect(project.network, first.id, joint.id)
    numbers = inside(project, 2)
    if kind is nw.Add:
        assert shown(numbers, (1, 1)) == approx([0.4, 0.6, 1])
    else:
        assert [shown(numbers, (1, 1), channel) for channel in (0, 1)] == [approx([0.4, 0.4]), approx([0.6, 0.6])]


def test_batch_normalisation_uses_its_running_averages():
    project = project_of([nw.BatchNormalization(), nw.Rescaling()])
    gamma, beta, mean, variance = (
        own(project)[name][0] for name in ("gamma", "beta", "moving_mean", "moving_variance")
    )
    spread = math.sqrt(variance + 0.001)
    result = (0.6 - mean) / spread * gamma + beta
    numbers = inside(project)
    assert shown(numbers, (1, 1)) == approx([0.6, mean, spread, gamma, beta, result])
    before, after = numbers.crowd((1, 1), 0)
    assert before.mean() == approx(PICTURE.mean())
    assert after == approx((before - mean) / spread * gamma + beta)
    scale, offset = (own(project, 2)[name][0] for name in ("scale", "offset"))
    assert shown(inside(project, 2), (1, 1)) == approx([result, scale, offset, result * scale + offset])


def test_layer_normalisation_measures_the_channels_at_one_step():
    project = project_of([nw.LayerNormalization()], (3, 4))
    x = encoded(project)[2]
    mean = sum(x) / 4
    spread = math.sqrt(sum((x - mean) ** 2) / 4 + 0.001)
    gamma, beta = (own(project)[name][1] for name in ("gamma", "beta"))
    expected = [x[1], mean, spread, gamma, beta, (x[1] - mean) / spread * gamma + beta]
    assert shown(inside(project), (2,), 1) == approx(expected)


def test_dropout_drops_its_share_afresh_at_each_step_and_nothing_when_predicting():
    project = project_of([nw.Dropout(0.25)], (20, 20, 2))
    x = encoded(project)
    numbers = inside(project)
    assert numbers.output.values == approx(x)
    assert numbers.in_training.values == approx(np.where(numbers.dropped, 0, x / 0.75))
    assert numbers.dropped.mean() == near(0.25, abs=0.05)
    assert (inside(project, step=1).dropped != numbers.dropped).any()
    *kept, channel = np.argwhere(~numbers.dropped)[0]
    given = x[(*kept, channel)]
    assert shown(numbers, tuple(kept), channel) == approx([given, 0.75, given / 0.75])


def test_a_bin_is_a_line_between_a_floor_and_a_ceiling():
    project = project_of([nw.Bins(4)], (2,))
    numbers = inside(project)
    x = encoded(project)
    assert shown(numbers, (), 1) == approx([x[1], 1, x[1]])
    for channel in range(2, numbers.output.channels):
        given, slope, offset, *_, result = shown(numbers, (), channel)
        xs, curves = numbers.curves(channel)
        assert given == approx(x[numbers.patch((), channel).channel])
        assert result == approx(min(curves[channel][-1], max(curves[channel][0], given * slope + offset)))
        assert result == approx(np.interp(given, xs, curves[channel]))


def test_an_outputs_products_and_its_softmax():
    project = project_of([], (20,))
    x = encoded(project)
    weights = own(project)
    sums = x @ weights["kernel"] + weights["bias"]
    numbers = inside(project, channel=2)
    terms, others = numbers.terms(5)
    products = x * weights["kernel"][:, 2]
    largest = sorted(np.argsort(-abs(products))[:4])
    assert [term.product for term in terms] == approx(products[largest].tolist())
    assert [project.model[term.weight.owner].flat[term.weight.place] for term in terms] == approx(
        weights["kernel"][largest, 2].tolist()
    )
    assert sum(term.product for term in terms) + others + numbers.bias.value == approx(sums[2])
    assert numbers.softmax.powers == approx(np.exp(sums))
    assert numbers.softmax.shares == approx(np.exp(sums) / np.exp(sums).sum())


def test_softmax_as_an_activation_copes_with_huge_sums():
    project = project_of([nw.Dense(3, "linear"), nw.Activation("softmax")], (2,))
    project.set_weights({"Dense.kernel": np.zeros((2, 3)), "Dense.bias": [1000, 999, 0]})
    steps = inside(project, 2).softmax(())
    assert steps.powers == approx([1, 1 / math.e, 0])
    assert steps.shares == approx([1 / (1 + 1 / math.e), 1 / (math.e + 1), 0])


@pytest.mark.parametrize("name", ["single neurons", "loops", "sequence", "branches"])
def test_the_products_of_any_neuron_add_up_to_the_engines_sum(name):
    project, _, _ = samples.case(name)
    for place, node in enumerate(project.network.in_order()):
        if type(node.layer) in (nw.Neuron, nw.Dense, nw.Output):
            numbers = inside(project, place, channel=1)
            terms, others = numbers.terms(12)
            total = sum(term.product for term in terms) + (others or 0) + numbers.bias.value
            assert total == approx(numbers.sums[numbers.neuron])


def test_a_simple_recurrence_and_its_blame_fading():
    project = project_of([nw.SimpleRNN(2)], (5, 1), classes=2)
    w, u, b = (own(project)[name] for name in ("kernel", "recurrent_kernel", "bias"))
    states = [np.zeros(2)]
    for x in encoded(project):
        states.append(np.tanh(x @ w + states[-1] @ u + b))
    numbers = inside(project)
    parts = [(encoded(project)[3] @ w)[1], (states[3] @ u)[1], b[1]]
    assert shown(numbers, (3,), 1) == approx([*parts, sum(parts), states[4][1]])
    on_state = own(project, 2)["kernel"][:, 0]
    sizes = []
    for state in reversed(states[1:]):
        on_sums = on_state * (1 - state**2)
        sizes.insert(0, np.linalg.norm(on_sums))
        on_state = u @ on_sums
    assert numbers.readings[0].blame == approx(np.array(sizes) / max(sizes))
    assert numbers.field((2,), 0).tolist() == [True, True, True, False, False]


def test_an_lstms_gates_at_each_real_step():
    x = np.random.default_rng(0).normal(size=(6, 5, 2))
    x[0, 4:] = np.nan
    project = project_of([nw.LSTM(3)], x)
    w, u, b = (own(project)[name] for name in ("kernel", "recurrent_kernel", "bias"))
    numbers = inside(project)
    state = memory = np.zeros(3)
    for step, given in enumerate(encoded(project)[:4]):
        write, forget, candidate, read = np.split(given @ w + state @ u + b, 4)
        added = sigmoid(write) * np.tanh(candidate)
        before = memory
        memory = before * sigmoid(forget) + added
        state = np.tanh(memory) * sigmoid(read)
        expected = before, sigmoid(forget), added, memory, np.tanh(memory), sigmoid(read), state
        assert shown(numbers, (step,), 2) == approx([one[2] for one in expected])
    assert numbers.maps.places == (4,)
    assert numbers.output.values == approx(state)


def test_a_grus_gates_at_each_step():
    project = project_of([nw.GRU(2, True)], (4, 2))
    w, u, b, c = (own(project)[name] for name in ("kernel", "recurrent_kernel", "bias", "recurrent_bias"))
    numbers = inside(project)
    state = np.zeros(2)
    for step, given in enumerate(encoded(project)):
        heard = np.split(given @ w + b, 3)
        recalled = np.split(state @ u + c, 3)
        update = sigmoid(heard[0] + recalled[0])
        reset = sigmoid(heard[1] + recalled[1])
        added = (1 - update) * np.tanh(heard[2] + reset * recalled[2])
        before = state
        state = update * before + added
        assert shown(numbers, (step,), 1) == approx([one[1] for one in (before, update, added, state)])
        assert numbers.reading_of(1)[0].gates["reset gate"][step] == approx(reset)


def test_a_field_grows_through_kernels_and_pools():
    project = project_of([nw.Conv2D(2, 5, "same"), nw.MaxPool2D(), nw.Conv2D(2, 3)], (20, 20, 1))
    expected = np.zeros((20, 20), bool)
    expected[0:8, 4:14] = True  # pooled 0–2 and 3–5 are pixels 0–5 and 6–11, and the first kernel adds 2 each side
    assert (inside(project, 3).field((0, 3), 0) == expected).all()


@pytest.mark.parametrize(
    ("shape", "hidden", "skip"),
    [
        (
            (9, 8, 1),
            [nw.Conv2D(1, 2, "same", "linear", dilation_rate=3), nw.Conv2D(1, 3, "same", "linear"), nw.Add()],
            1,
        ),
        ((9, 8, 1), [nw.ZeroPadding2D((2, 0, 1, 1)), nw.AveragePooling2D(3, 2), nw.UpSampling2D()], 0),
        ((3, 4, 1), [nw.Conv2DTranspose(1, 3, "same", "linear", 2), nw.Cropping2D((1, 0, 2, 1)), nw.Dropout()], 0),
        ((5, 2, 1), [nw.Reshape((5, 2)), nw.PositionEmbedding(), nw.MultiHeadAttention(1, 2, causal=True)], 0),
        ((6, 4, 1), [nw.Reshape((8, 3)), nw.Conv1D(1, 2, activation="linear", strides=3), nw.SimpleRNN(2, True)], 0),
    ],
)
def test_a_field_is_just_the_pixels_that_can_change_the_place(shape, hidden, skip):
    project = project_of(hidden, shape)
    nodes = project.network.in_order()
    if skip:
        project.network = edits.connect(project.network, nodes[0].id, nodes[3].id)
    count = math.prod(shape)
    nudged = project.data.x[0] + np.vstack([np.zeros(count), np.eye(count)]).reshape(-1, *shape)
    values = project.model.probe.look_inside(nudged)[nodes[3].id][..., 0]
    numbers = inside(project, 3)
    for place in np.ndindex(numbers.output.places):
        changes = values[(slice(1, None), *place)] != values[(0, *place)]
        assert (numbers.field(place, 0) == changes.reshape(shape[:2])).all()


def test_what_excites_a_filter_most_is_ink_under_its_positive_weights():
    x = np.random.default_rng(0).integers(0, 256, (30, 7, 7, 1), np.uint8)
    project = project_of([nw.Conv2D(2, 3)], x)
    kernel = own(project)["kernel"][..., 0, 1]
    project.set_weights({"Convolution.bias": [0, -0.9 * kernel.clip(0).sum()]})  # so that its ReLU is flat at first
    bias = own(project)["bias"][1]
    digest = project.model.digest
    *_, found = favourites.search(inside(project).probe, 1)
    assert found.made_up.values[2:5, 2:5, 0] == approx((kernel > 0).astype(float))
    assert found.made_up.strength == approx(kernel.clip(0).sum() + bias)
    peaks = [max((one[r : r + 3, c : c + 3, 0] * kernel).sum() for r, c in np.ndindex(5, 5)) for one in x]
    assert [one.row for one in found.real] == np.argsort(peaks)[::-1][:6].tolist()
    assert project.model.digest == digest


def test_a_layer_that_reads_both_ways_is_unrolled_from_each_end():
    x = np.random.default_rng(0).normal(size=(6, 5, 1))
    x[0, 4:] = np.nan
    project = project_of([nw.SimpleRNN(2, bidirectional=True)], x)
    w, u, b = (own(project)[f"backward_{name}"] for name in ("kernel", "recurrent_kernel", "bias"))
    numbers = inside(project)
    state = np.zeros(2)
    for step in (3, 2, 1, 0):
        parts = [(encoded(project)[step] @ w)[1], (state @ u)[1], b[1]]
        state = np.tanh(encoded(project)[step] @ w + state @ u + b)
        assert shown(numbers, (step,), 3) == approx([*parts, sum(parts), state[1]])
    assert numbers.output.values[2:] == approx(state)
    assert numbers.field((2,), 3).tolist() == [False, False, True, True]


def test_a_transposed_convolution_adds_up_the_stamps_that_reach_a_place():
    project = project_of([nw.Conv2DTranspose(2, 3, activation="tanh", strides=2)], (2, 3, 2))
    x = encoded(project)
    weights = own(project)
    total = x[0, 1] @ weights["kernel"][2, 1, 1] + x[1, 1] @ weights["kernel"][0, 1, 1]
    biased = total + weights["bias"][1]
    assert shown(inside(project), (2, 3), 1) == approx([total, weights["bias"][1], biased, math.tanh(biased)])


def test_in_a_large_picture_only_the_part_that_a_filter_sees_is_made_up():
    x = np.random.default_rng(0).integers(256, size=(6, 40, 40, 1), dtype=np.uint8)
    project = project_of([nw.Conv2D(2, 3, activation="linear"), nw.MaxPool2D(8)], x)
    weights = own(project)
    kernel = weights["kernel"][:, :, 0, 1]
    *_, found = favourites.search(inside(project).probe, 1)
    assert found.made_up.values.shape == (8, 8, 1)
    assert found.made_up.values[found.made_up.field].ravel() == approx((kernel > 0).ravel().astype(float))
    assert found.made_up.strength == approx(kernel.clip(0).sum() + weights["bias"][1])
    windows = np.lib.stride_tricks.sliding_window_view(x[..., 0] / 255, (3, 3), axis=(1, 2))
    assert found.real[0].strength == approx((windows * kernel).sum(axis=(3, 4)).max() + weights["bias"][1])
