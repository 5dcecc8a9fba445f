"""Wires and labels are checked as they are drawn: point by point along each curve, with no help from the router."""

import contextlib
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neurowire as nw
from neurowire import edits
from neurowire.network import groups, layout, spacing
from neurowire.network.geometry import labels
from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Detour
from neurowire.network.geometry.routing import Ends, Router
from neurowire.project.examples import examples

LABEL = 80, 18
ALONG = np.linspace(0, 1, 60)[:, None]
LAYERS = st.sampled_from([nw.Dense(), nw.Dropout(), nw.Add(), nw.Neuron(), nw.Neuron(), nw.Column(), nw.Residual()])
PLACES = st.tuples(st.floats(-700, 700), st.floats(-400, 400))


def traced(route):
    pen = np.array(route.points[0])
    pieces = []
    for stroke in map(np.array, route.strokes()):
        if stroke.ndim == 1:
            pieces.append(pen + ALONG * (stroke - pen))
        else:
            back = 1 - ALONG
            pieces.append(
                back**3 * pen + 3 * back**2 * ALONG * stroke[0] + 3 * back * ALONG**2 * stroke[1] + ALONG**3 * stroke[2]
            )
        pen = pieces[-1][-1]
    return np.vstack(pieces)


def boxes_of(network, preparation=None):
    footprints = layout.footprints(network, preparation)
    return {node.id: footprints[node.id].moved(*node.position) for node in network.shown.nodes}


def routes_of(network, boxes, router):
    shown = network.shown
    ends = {}
    for wire in shown.wires:
        source = boxes[wire.source]
        target = boxes[wire.target]
        start = source.right, shown[wire.source].position[1]
        end = target.left, shown[wire.target].position[1]
        ends[wire.id] = Ends(start, end, source, target)
    routes = router.route(ends, BoxIndex(boxes.values()))
    for wire, route in routes.items():
        np.testing.assert_allclose(traced(route)[[0, -1]], ends[wire][:2], atol=1e-6)
    return routes


def overlapping(boxes):
    return [
        (one, other)
        for one, other in itertools.combinations(boxes, 2)
        if min(one.right, other.right) - max(one.left, other.left) > 0.1
        and min(one.bottom, other.bottom) - max(one.top, other.top) > 0.1
    ]


def check_it_can_be_read(network, preparation=None, router=None):
    """Gives the share of its wires that have a label."""
    boxes = boxes_of(network, preparation)
    routes = routes_of(network, boxes, router or Router())
    corners = np.array(list(boxes.values()))[:, None]
    for route in routes.values():
        points = traced(route)
        inside = (points > corners[..., :2] + 0.1) & (points < corners[..., 2:] - 0.1)
        assert not inside.all(axis=2).any()
    places = labels.on_wires(dict.fromkeys(routes, LABEL), routes, boxes.values())
    assert overlapping([*boxes.values(), *places.values()]) == []
    return len(places) / max(1, len(routes))


@pytest.mark.parametrize("name", [example.name for example in examples() if not example.pretrained])
def test_every_wire_of_an_example_is_clear_of_its_blocks_and_has_a_label_of_its_own(name):
    project = nw.Project.from_example(name)
    network = project.network
    assert check_it_can_be_read(network, project.model.preparation) == 1
    for group in network.groups[:2]:
        network = groups.unfold(network, group.id)
        assert check_it_can_be_read(network, project.model.preparation) == 1


@settings(max_examples=40)
@given(st.data())
def test_a_network_can_be_read_after_any_drops_moves_and_wires_and_when_tidied(data):
    network = edits.chain([nw.Input(), nw.Dense(), nw.Output()])
    router = Router()  # the same throughout, as on the canvas
    for _ in range(data.draw(st.integers(3, 24))):
        one, other = (data.draw(st.sampled_from(network.shown.nodes)).id for _ in range(2))
        action = data.draw(st.sampled_from(["drop", "drop on a wire", "move", "wire", "wire"]))
        after = network
        with contextlib.suppress(nw.NetworkError):
            if action == "wire":
                after = edits.connect(network, one, other)
            elif action == "move":
                after = edits.move(network, {one: data.draw(PLACES)})
            else:
                after = edits.add(network, data.draw(LAYERS), position=data.draw(PLACES))
            if action == "drop on a wire":
                wire = data.draw(st.sampled_from(network.shown.wires))
                after = edits.insert(after, network.next_id, wire.source, wire.target)
        network = spacing.with_room(network, after, None, [one] if action == "move" else [])
        check_it_can_be_read(network, router=router)
    check_it_can_be_read(edits.tidy(network))


def test_wires_that_skip_the_same_blocks_each_have_a_track_of_their_own():
    network = edits.chain([nw.Input(), nw.Dense(), nw.Dense(), nw.Dense(), nw.Output()])
    for source, target in (("Input", "Output"), ("Input", "Dense 3"), ("Dense", "Output"), ("Dense 3", "Dense")):
        network = edits.connect(network, source, target)
    routes = routes_of(network, boxes_of(network), Router())
    over_the_middle = [traced(route) for route in routes.values() if isinstance(route, Detour)]
    heights = sorted(points[np.abs(points[:, 0] - 2 * layout.COLUMN).argmin(), 1] for points in over_the_middle)
    assert len(heights) == 4
    assert np.diff(heights).min() >= 8
    assert check_it_can_be_read(network) == 1


def test_moving_a_block_finds_again_only_the_wires_that_it_touches():
    network = edits.add(edits.chain([nw.Input(), *[nw.Dense()] * 30, nw.Output()]), nw.Dropout(), position=(0, -900))
    network = edits.move(network, {network["Input"].id: (-900, 0)})
    router = Router()
    first = routes_of(network, boxes_of(network), router)
    in_the_way = edits.move(network, {network["Dropout"].id: (-300, 0)})
    second = routes_of(in_the_way, boxes_of(in_the_way), router)
    blocked = network.wire("Input", "Dense").id
    assert [wire for wire in first if first[wire] is not second[wire]] == [blocked]
    assert isinstance(second[blocked], Detour)
    assert not isinstance(routes_of(network, boxes_of(network), router)[blocked], Detour)


def test_a_wire_between_blocks_that_stand_too_close_pushes_the_later_ones_along():
    before = edits.chain([nw.Input(), nw.Dense(), nw.Output()])
    before = edits.move(edits.disconnect(before, "Input", "Dense"), {before["Input"].id: (80, 0)})
    after = spacing.with_room(before, edits.connect(before, "Input", "Dense"), None)
    assert [node.position for node in after.nodes] == [(80 + place * layout.COLUMN, 0) for place in range(3)]


def test_a_block_dropped_on_another_slides_off_by_the_shortest_way_and_moves_nothing_else():
    before = edits.chain([nw.Input(), nw.Dense(), nw.Output()])
    after = spacing.with_room(before, edits.add(before, nw.Dropout(), position=(layout.COLUMN, -60)), None)
    assert after.nodes[:3] == before.nodes
    assert after["Dropout"].position == (layout.COLUMN, -layout.HEIGHT - 24)


def test_a_note_about_a_neuron_in_the_middle_of_a_column_hides_no_block_and_no_wire():
    project = nw.Project.from_example("xor")
    boxes = boxes_of(project.network, project.model.preparation)
    routes = routes_of(project.network, boxes, Router()).values()
    place = labels.beside_block(boxes[project.network["Hidden 3"].id], (176, 90), BoxIndex(boxes.values()), routes)
    assert (place.width, place.height) == (176, 90)
    assert overlapping([*boxes.values(), place]) == []
    points = np.vstack([traced(route) for route in routes])
    assert not ((points > place[:2]) & (points < place[2:])).all(axis=1).any()


def test_a_group_of_many_branches_opens_into_slim_cards_and_has_full_ones_once_it_is_ungrouped():
    network = edits.disconnect(edits.chain([nw.Input(), nw.Concatenate(), nw.Output()]), "Input", "Concatenate")
    names = [f"Branch {number}" for number in range(7)]
    for name in names:
        network = edits.connect(edits.add(network, nw.Dense(), name), "Input", name)
        network = edits.connect(network, name, "Concatenate")
    opened = groups.unfold(groups.fold(network, names), "Group")
    freed = groups.dissolve(opened, "Group")
    tall = [Box.spanning(node.position for node in one.nodes).height for one in (opened, freed)]
    assert tall[0] < tall[1] / 2
    assert check_it_can_be_read(opened) == check_it_can_be_read(freed) == 1


def test_a_wire_to_the_next_line_stays_in_a_narrow_gap_between_the_lines():
    source = Box(300, 0, 440, 56)
    target = Box(0, 82, 140, 138)
    blocks = BoxIndex([source, target, source.moved(-300, 0), target.moved(300, 0)])
    (route,) = Router().route({1: Ends((440, 28), (0, 110), source, target)}, blocks).values()
    assert (route.bounds.top, route.bounds.bottom) == (28, 110)
