"""A single example is computed in its own way, and must get the very answer that it gets among others."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from samples import CASES, case

import neurowire as nw
from neurowire.data.preparation import EXAMPLES
from neurowire.engine import parts, quickest, recording, tape
from neurowire.engine.kernels import moving
from neurowire.engine.kernels.grid import address_of
from neurowire.engine.ops import turned

RANDOM = np.random.default_rng(0)
DEEP = [nw.Conv2D(20, 3, "same"), nw.MaxPool2D(), nw.BatchNormalization(), nw.Residual(20), nw.Conv2D(33, strides=2)]


def assert_alone_as_together(project, x):
    together = project.predict(x)
    for row in range(3):
        for name, alone in project.predict(x[row : row + 1]).items():
            np.testing.assert_array_equal(alone, together[name][row : row + 1])


@pytest.mark.parametrize("name", CASES)
def test_turning_any_layer_changes_no_digit(name, monkeypatch):
    monkeypatch.setattr(turned, "_is_faster_turned", lambda *circumstances: True)
    project = case(name)[0]
    assert_alone_as_together(project, project.data.x)


@pytest.fixture
def deep():
    x = RANDOM.integers(0, 256, (20, 18, 17, 3), np.uint8)  # more places than are convolved at a time
    project = nw.Project.from_arrays(x, np.arange(20) % 3, DEEP, validation=0, test=0)
    project.train(1)
    return project, x


def test_a_picture_alone_is_answered_by_the_present_weights(deep):
    project, x = deep
    before = project.predict(x[:1])["probability_label_0"]
    project.train(1)
    assert_alone_as_together(project, x)
    assert project.predict(x[:1])["probability_label_0"] != before


def test_values_take_turns_with_their_arrays_and_the_answers_stay_the_same(deep, monkeypatch):
    project, x = deep
    model = project.model
    wanted = [answer.value for answer in model.lowered.answers]

    def record():
        return recording.Recording(wanted, model.weights, {EXAMPLES: x}, len(x))

    def arrays_written(step):
        outs = (instruction.operands[0] for piece in step.tape.pieces for instruction in piece)
        return len({address_of(getattr(out, "memory", out)) for out in outs})

    thrifty = record()
    monkeypatch.setattr(recording, "donors", lambda *arguments: {})
    plain = record()
    assert arrays_written(thrifty) < arrays_written(plain)
    for rows in np.arange(20), np.arange(20)[::-1]:  # a second step finds what the first left behind
        np.testing.assert_array_equal(thrifty.run(rows), plain.run(rows))


def test_a_function_that_takes_steps_keeps_their_arrays_alive():
    x = np.ones(4, np.float32)
    take_a_step = tape.Tape([[[moving.clear(x)]]]).one_step_at_a_time()
    seen = weakref.ref(x)
    del x
    gc.collect()
    assert seen().all()
    take_a_step()
    assert not seen().any()


def test_the_quicker_way_is_taken_and_the_other_is_tried_again(monkeypatch):
    clock = [0.0]
    seconds = {"a": 1, "b": 2}
    taken = []

    def way(name, steps):
        taken.append(name)
        clock[0] += seconds[name] * steps

    monkeypatch.setattr(quickest, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    call = quickest.Quickest(lambda steps: way("a", steps), lambda steps: way("b", steps), trials=3, every=50)
    for expected in "ab":
        taken.clear()
        for steps in range(50, 0, -1):
            call(steps**9)
        assert taken.count(expected) == 50 - 3
        seconds["a"] = 3


def test_helpers_that_stand_by_change_no_digit_and_leave_by_themselves(deep, monkeypatch):
    project, x = deep
    together = project.predict(x)["probability_label_0"]
    monkeypatch.setattr(parts, "WORTH_A_PART", 1)
    monkeypatch.setattr(tape, "WORTH_STANDING_BY", 1)
    monkeypatch.setattr(tape, "THREADS", 4)
    with ThreadPoolExecutor(3) as helpers:  # which waits for them at its end
        monkeypatch.setattr(tape, "_helpers", helpers)
        alone = [project.predict(x[row % 20][None])["probability_label_0"][0] for row in range(100)]
        assert helpers._threads
    np.testing.assert_array_equal(alone, np.tile(together, 5))
