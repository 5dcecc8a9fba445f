"""How the map draws one kind of target: its colours, its points, and what a click on it means."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import pyqtgraph as pg

from neurowire.arrays import Array
from neurowire.data.targets.time_to_event import OUTCOMES
from neurowire.explain.decision_maps import Map
from neurowire.gui import theme
from neurowire.gui.plots.parts.legend import ColourKey, Entry, Key
from neurowire.wording import number_text, shortened, with_unit

_SYMBOLS = "o", "s", "d", "t", "p", "+", "h", "x", "t1"  # one fewer than the colours, so that the pairs differ


def _class_key(place: int, name: str) -> Key:
    return Key("mark", shortened(name, 20), theme.SERIES[place % len(theme.SERIES)], _SYMBOLS[place % len(_SYMBOLS)])


def _marks_of(keys: list[Key], places: Array) -> dict[str, Any]:
    brushes = [pg.mkBrush(key.colour) for key in keys]
    return {"brush": [brushes[place] for place in places], "symbol": [keys[place].symbol for place in places]}


class MapStyle(ABC):
    place: ClassVar[int]  # of the number that is drawn, among those that the target says

    def __init__(self, shown: Map) -> None:
        self.target: Any = shown.answer.target
        self.truth = shown.truth
        self.is_a_curve = shown.up is None
        self.low, self.high = self._limits()

    def _limits(self) -> tuple[float, float]:
        """Of the number that is drawn."""
        return 0, 1

    @abstractmethod
    def headers(self) -> list[str]:
        """For what it says, when the map is saved as numbers."""

    @abstractmethod
    def axis_label(self) -> str:
        """Of a curve's height."""

    @abstractmethod
    def point_heights(self) -> Array:
        """Of the examples, beside a curve."""

    @abstractmethod
    def point_style(self) -> dict[str, Any]:
        """The examples' brushes and symbols, where those differ from the usual."""

    @abstractmethod
    def point_keys(self) -> list[Entry]:
        """What the examples' marks mean."""

    @abstractmethod
    def ground_key(self) -> Entry:
        """What the colours behind them mean."""

    def pixels(self, said: Array) -> Array:
        middle = (self.low + self.high) / 2
        reach = (self.high - self.low) / 2 or 1
        return theme.coloured(said[..., self.place] - middle, reach, *theme.MAP_SCALE)

    @staticmethod
    def chips(target: Any) -> list[str]:
        """The answers that the user chooses between before a click."""
        return []

    def answer_of_a_click(self, height: float, chip: int) -> object | None:
        """None if a click does not say all that an example needs."""
        return None

    @property
    def takes_clicks(self) -> bool:
        return self.answer_of_a_click(0, 0) is not None


class NumberMap(MapStyle):
    place = 0

    def _limits(self) -> tuple[float, float]:
        if not len(self.truth):
            return super()._limits()
        lowest = float(self.truth.min())
        highest = float(self.truth.max())
        first, third = np.quantile(self.truth, (0.25, 0.75)).tolist()
        if self.is_a_curve or first == third:
            return lowest, highest
        fence = 1.5 * (third - first)  # Tukey's. A long tail would leave all the other examples in one colour
        return max(lowest, first - fence), min(highest, third + fence)

    def headers(self) -> list[str]:
        return [self.target.name]

    def axis_label(self) -> str:
        return with_unit(self.target.name, self.target.unit)

    def point_heights(self) -> Array:
        return self.truth.astype(float)

    def point_style(self) -> dict[str, Any]:
        if self.is_a_curve:
            return {}
        brushes = [pg.mkBrush(*rgba) for rgba in theme.ramp(*theme.WEIGHT_SCALE)[::16].tolist()]
        shares = ((self.truth - self.low) / (self.high - self.low or 1)).clip(0, 1)
        edge = pg.mkPen(theme.WIRE, width=0.6)  # a middling dot has nearly the colour of its background
        return {"brush": [brushes[int(15 * share)] for share in shares], "pen": edge}

    def point_keys(self) -> list[Entry]:
        if self.is_a_curve:
            return [Key("mark", "examples", theme.INPUT)]
        return [ColourKey("dots, actual", *self._ends, theme.WEIGHT_SCALE)]

    def ground_key(self) -> Entry:
        return ColourKey(f"predicted {self.target.name}", *self._ends, theme.MAP_SCALE)

    @property
    def _ends(self) -> tuple[str, str]:
        low, high = (number_text(end, self.target.unit, 3) for end in (self.low, self.high))
        below = "≤ " if (self.truth < self.low).any() else ""
        above = "≥ " if (self.truth > self.high).any() else ""
        return below + low, above + high

    def answer_of_a_click(self, height: float, chip: int) -> float | None:
        return height if self.is_a_curve and self.target.is_one_value else None


class RiskMap(MapStyle):
    """Of an event by its horizon. The colours reach as far as the risks do."""

    place = 0

    def __init__(self, shown: Map) -> None:
        super().__init__(shown)
        if not self.is_a_curve:
            self.high = max(0.05, math.ceil(20 * float(shown.said.max())) / 20)

    def headers(self) -> list[str]:
        return [self.axis_label()]

    def axis_label(self) -> str:
        return f"risk by {self.target.horizon_words}"

    def point_heights(self) -> Array:
        return np.asarray(self.truth == 1, float)

    def point_style(self) -> dict[str, Any]:
        return _marks_of(self._keys, self.truth)

    @property
    def _keys(self) -> list[Key]:
        return [_class_key(place, name) for place, name in enumerate(OUTCOMES)]

    def point_keys(self) -> list[Entry]:
        return [*self._keys]

    def ground_key(self) -> Entry:
        return ColourKey("risk", "0%", f"{self.high:.0%}", theme.MAP_SCALE)


class _ChanceMap(MapStyle):
    """A curve shows the chance of the last class."""

    place = -1

    def headers(self) -> list[str]:
        return list(self.target.said_names)

    def axis_label(self) -> str:
        return f"chance of {self.target.said_names[-1]}"

    def point_heights(self) -> Array:
        return np.asarray(self.truth == self.target.count - 1, float)

    def point_style(self) -> dict[str, Any]:
        return _marks_of(self._class_keys, self.truth)

    def point_keys(self) -> list[Entry]:
        return list(self._class_keys)

    @property
    def _class_keys(self) -> list[Key]:
        return [_class_key(place, name) for place, name in enumerate(self.target.class_names)]


class ClassMap(_ChanceMap):
    def ground_key(self) -> Entry:
        return Key("note", "background: its guess, fainter if unsure")

    def pixels(self, said: Array) -> Array:
        """The likeliest class's colour, which is fainter where it is less sure."""
        ramps = np.array([theme.ramp(theme.PAPER, colour) for colour in theme.SERIES])
        strength = 0.45 * np.nan_to_num(said.max(axis=-1)) ** 2
        return np.asarray(ramps[said.argmax(axis=-1) % len(ramps), (254 * strength).astype(int)])


class YesOrNoMap(_ChanceMap):
    def ground_key(self) -> Entry:
        return ColourKey(self.axis_label(), "0", "100%", theme.MAP_SCALE)

    @staticmethod
    def chips(target: Any) -> list[str]:
        return [f"{mark} {name}"[:12] for mark, name in zip("●■", target.class_names, strict=True)]

    def answer_of_a_click(self, height: float, chip: int) -> object:
        return self.target.answer_choices[chip]
