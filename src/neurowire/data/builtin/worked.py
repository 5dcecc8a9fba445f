"""Data for the first lessons. Its numbers are small and go into the network unscaled, to be checked by hand."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.data.builtin import synthetic
from neurowire.data.dataset import Dataset
from neurowire.data.splits import Split

_BEATS = 6  # steps in a recording of the call button
_PATIENTS = 50, 100, 100  # to train on, to validate and to test


def is_worked(data: Dataset) -> bool:
    return data.bundled in WORKED


def _whole(
    name: str, title: str, noun: str, x: Array, units: Mapping[str, str], targets: Mapping[str, Array], rule: str
) -> Dataset:
    about = f"Made up for a lesson: {rule}. No rows are held out, so all of them train and score."
    data = synthetic.table(name, title, noun, x.astype(float), units, targets, about)
    return dataclasses.replace(data, split=Split(*[np.arange(len(x))] * 3), whole=f"all {len(x)} {noun}s")


def _every_case(inputs: int) -> Array:
    return np.array(list(itertools.product((0, 1), repeat=inputs)))


def _alarm() -> Dataset:
    x = _every_case(2)
    units = {"Fever": "", "Fast pulse": ""}
    rule = "the alarm should ring only when a patient has both signs"
    return _whole("alarm", "Two warning signs", "patient", x, units, {"Alarm": x.min(axis=1)}, rule)


def _three_signs() -> Dataset:
    x = _every_case(3)
    units = {"Fever": "", "Fast pulse": "", "Confusion": ""}
    rule = "the alarm should ring when a patient has at least two of the signs"
    targets = {"Alarm": (x.sum(axis=1) >= 2).astype(int)}
    return _whole("three-signs", "Three warning signs", "patient", x, units, targets, rule)


def _stairs() -> Dataset:
    x = _every_case(2)
    units = {"Switch A": "", "Switch B": ""}
    rule = "the light is on when exactly one switch is up"
    return _whole("stairs", "A light on the stairs", "case", x, units, {"Light": x.sum(axis=1) % 2}, rule)


def _days(name: str, temperatures: tuple[int, ...], chill: float, limit: int) -> Dataset:
    x = np.array(list(itertools.product(temperatures, (4, 0, 8))))
    temperature, wind = x.T
    targets = {"Sweater": synthetic.yes_or_no(temperature - chill * wind < limit)}
    rule = f"a sweater is needed if the temperature − {chill} × the wind speed is below {limit}"
    return _whole(name, "Made-up weather", "day", x, {"Temperature": "°C", "Wind": "m/s"}, targets, rule)


def _walks() -> Dataset:
    hours = np.array([1, 0.5, 1.5, 2])
    rule = "a walker drinks half a litre of water for each hour"
    return _whole("walks", "Walks", "walk", hours[:, None], {"Hours": ""}, {"Litres": hours / 2}, rule)


def _room() -> Dataset:
    degrees = np.array([2.0, -2, 1, -1, 0, 3, -3])
    rule = "the discomfort is how many degrees the room is from just right, in either direction"
    return _whole("room", "Rooms", "room", degrees[:, None], {"Too warm by": ""}, {"Discomfort": abs(degrees)}, rule)


def _tide() -> Dataset:
    hours = np.linspace(-3, 3, 31)
    units = {"Hours from noon": ""}
    rule = "the height of the water follows a wave"
    return _whole("tide", "A wave of water", "reading", hours[:, None], units, {"Height": np.sin(1.5 * hours)}, rule)


def _call_button() -> Dataset:
    pressed = np.eye(_BEATS)[[2, 0, 1, 3, 4]]
    x = np.concatenate([pressed, np.zeros_like(pressed)])
    rule = f"in half of the recordings, a call button is pressed at one of the first {_BEATS - 1} steps"
    targets = {"Called": synthetic.yes_or_no(x.max(axis=1) > 0)}
    return _whole("call-button", "A call button", "recording", x[..., None], {"Button": ""}, targets, rule)


def _pulses() -> Dataset:
    rising = np.array([[60, 70, 80, 90, 100], [70, 70, 70, 80, 110], [60, 60, 80, 80, 90]])
    x = np.stack([rising, rising[:, ::-1]], axis=1).reshape(-1, rising.shape[1])
    targets = {"Rising": synthetic.yes_or_no(x[:, -1] > x[:, 0])}
    rule = "each patient's pulse is taken five times, and it either rises or falls"
    return _whole("pulses", "Pulses", "patient", x[..., None], {"Pulse": ""}, targets, rule)


def _word_counts() -> Dataset:
    x = np.array(list(itertools.product(range(3), repeat=3)))
    units = {"pain": "", "no": "", "fever": ""}
    rule = "a message is urgent if it has “pain” and “fever” more often than “no”"
    targets = {"Urgent": synthetic.yes_or_no(x @ [1, -1, 1] > 0)}
    return _whole("word-counts", "Counted words", "message", x, units, targets, rule)


def _blood_markers() -> Dataset:
    random = np.random.RandomState(11)
    count = sum(_PATIENTS)
    x = random.uniform(-2, 2, (count, 2)).round(1)
    is_ill = x.sum(axis=1) + random.normal(0, 1, count) > 0
    about = "Made up for a lesson: the higher a patient's two markers are, the likelier the illness. Luck plays a part."
    units = {"Marker A": "", "Marker B": ""}
    targets = {"Illness": synthetic.yes_or_no(is_ill)}
    data = synthetic.table("markers", "Blood markers", "patient", x, units, targets, about)
    return dataclasses.replace(data, split=Split(*np.split(np.arange(count), np.cumsum(_PATIENTS[:2]))))


WORKED: dict[str, Callable[[], Dataset]] = {
    "alarm": _alarm,
    "three-signs": _three_signs,
    "round-days": functools.partial(_days, "round-days", (10, 5, 15, 20, 25), chill=1, limit=14),
    "runner": functools.partial(_days, "runner", (10, 6, 8, 12, 14, 16), chill=0.5, limit=9),
    "stairs": _stairs,
    "room": _room,
    "tide": _tide,
    "walks": _walks,
    "markers": _blood_markers,
    "call-button": _call_button,
    "pulses": _pulses,
    "word-counts": _word_counts,
}
