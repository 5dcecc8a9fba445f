"""How the window shows each kind of data and of target. Nothing else in the window asks which kind it has.

The tables name the tabs, plots and views that follow the open project, and do not import them, since those read the
tables. The pieces that only draw what they are given are here as themselves.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.kinded import look_up
from neurowire.data.kinds import (
    TABLE_KINDS,
    NumericPictures,
    Pictures,
    Recordings,
    RunningText,
    Sequences,
    TableRows,
    TextRows,
    TimeSeries,
    Vectors,
)
from neurowire.data.preparation import DataKind, Preparation
from neurowire.data.targets import (
    Classes,
    NextToken,
    Numbers,
    RawOutput,
    Reconstruction,
    Target,
    TargetKind,
    TimeToEvent,
    YesOrNo,
)
from neurowire.gui.canvas import faces
from neurowire.gui.dialogs import split_menus
from neurowire.gui.plots.map_styles import ClassMap, MapStyle, NumberMap, RiskMap, YesOrNoMap
from neurowire.gui.plots.spread import ClassCounts, FollowUpTimes, Histogram, SpreadPlot
from neurowire.gui.tabs import step_words
from neurowire.gui.tabs.inputs.case_fields import CaseFields
from neurowire.gui.tabs.inputs.editor import ExampleEditor
from neurowire.gui.tabs.inputs.fields import ColumnFields
from neurowire.gui.tabs.inputs.sketch import SequenceSketch
from neurowire.gui.widgets.answer_field import AnswerField, ClassField, NumberField
from neurowire.gui.writing import faces as writing_faces
from neurowire.gui.writing.data_views import TokenCounts, passage_words, token_inputs

Plot = Literal["map", "over time", "forecast", "guesses", "writing", "words"]  # the keys of `PLOTS`, in training_tab.py
TryIt = Literal["sliders", "picture", "no picture", "writing"]  # the keys of `TRY_IT_TABS`, in workspace.py
AnswerFace = Callable[[Any, Array, Preparation], faces.Face]  # from a target, and what it said for one example

COMMON_VIEWS = "Cross-validation", "Inside a layer"


@dataclass(frozen=True)
class DataDisplay:
    views: tuple[str, ...]  # the titles of its views in Results. They are for targets that have right answers
    training_plot: Plot  # the Training tab's third
    side_plot: Plot | None  # beside the sliders and the step-through
    inputs_page: Callable[[Array, Any], step_words.Page]  # the step-through's first stage
    try_it: TryIt = "sliders"
    why_charts: int = 1  # in the Why view
    editor: Callable[[Preparation, Dataset | None, Choices], ExampleEditor] = ColumnFields  # in the sliders' tab
    draws_examples: bool = False  # whether they are shown as pictures, in galleries, and not as rows of numbers
    example_face: Callable[[Array], faces.Face] = faces.values_face
    text_face: Callable[[Array, Any], faces.Face] | None = None  # in its place, if that takes the preparation
    example_words: Callable[[Array, Any], str] | None = None  # in lists of examples, in place of their numbers
    common_views: tuple[str, ...] = COMMON_VIEWS
    first_part: Literal["training", "validation"] = "training"  # from which comes the example that is shown first
    own_example: str = "Your own values"  # on the Input's card
    without_reliance: str = (
        "Once the network runs from an Input to an Output, this shows which inputs matter to each neuron."
    )
    takes_picture_files: bool = False  # whether a picture or a folder that is dropped may be meant for it
    can_try_pictures: bool = False  # whether the commands that try a picture and score a folder work
    can_forecast: bool = False
    can_be_recurrent: bool = False  # whether the commands that swap convolutions and a recurrent network work
    recurrent_advice: str = ""  # offered with the first of those, once a file has been brought in
    rows_make: str = ""  # its entry in that menu of the data check, if it has one
    split_menu: split_menus.Maker = split_menus.of_rows
    horizon_menu: split_menus.Maker = split_menus.none


_VECTORS = DataDisplay(
    views=("Coefficients", "Why"),
    training_plot="map",
    side_plot="map",
    inputs_page=step_words.array_inputs,
    why_charts=3,
)
_SEQUENCES = DataDisplay(
    views=("Why",),
    training_plot="over time",
    side_plot="over time",
    inputs_page=step_words.array_inputs,
    editor=SequenceSketch,
    example_face=faces.sequence_face,
    can_be_recurrent=True,
)
_PICTURES = DataDisplay(
    views=("Where it looks", "Fool it"),
    training_plot="guesses",
    side_plot=None,
    inputs_page=step_words.byte_inputs,
    try_it="picture",
    draws_examples=True,
    example_face=faces.example_face,
    first_part="validation",  # a picture that it is not training on shows best how it reads
    own_example="Your picture",
    without_reliance="With pictures, the Weights plot on the Training tab shows what each neuron looks for.",
    takes_picture_files=True,
    can_try_pictures=True,
)
BY_DATA: dict[DataKind, DataDisplay] = {
    Vectors: _VECTORS,
    TableRows: replace(
        _VECTORS,
        views=("Subgroups", "Coefficients", "Why"),
        inputs_page=step_words.column_inputs,
        editor=CaseFields,
        rows_make="one example each",
        horizon_menu=split_menus.of_event_horizons,
    ),
    TextRows: DataDisplay(
        views=("Subgroups", "Why"),
        training_plot="guesses",
        side_plot="words",
        inputs_page=step_words.word_inputs,
        editor=CaseFields,
        why_charts=3,
    ),
    Sequences: _SEQUENCES,
    Recordings: replace(
        _SEQUENCES,
        recurrent_advice="Convolutions learn from a few recordings most surely. A recurrent network is the other way.",
        rows_make="recordings",
        split_menu=split_menus.of_recordings,
    ),
    TimeSeries: replace(
        _SEQUENCES,
        views=("Forecast", "Why"),
        training_plot="forecast",
        rows_make="series in time",
        can_forecast=True,
        horizon_menu=split_menus.of_horizons,
        split_menu=split_menus.of_a_series,
    ),
    RunningText: DataDisplay(
        views=(),
        training_plot="writing",
        side_plot=None,
        inputs_page=token_inputs,
        try_it="writing",
        text_face=writing_faces.text_face,
        example_words=passage_words,
        common_views=("Cross-validation",),
        own_example="Your text",
        without_reliance="A text has no columns. Look inside an Attention block to see what each token relies on.",
    ),
    Pictures: _PICTURES,
    NumericPictures: replace(
        _PICTURES, inputs_page=step_words.scaled_pixel_inputs, try_it="no picture", can_try_pictures=False
    ),
}


def _given_words(target: Target, data: Dataset, row: int) -> str:
    return target.given_words(data.targets[target.name][row])


def _normal_or_unusual(target: Target, data: Dataset, row: int) -> str:
    return "unusual" if data.unusual is not None and data.unusual[row] else "normal"


def _longest_mistake(target: Classes) -> str:
    longest = sorted(target.class_names, key=len)[-2:]
    if target.usual_cut(None):  # the positive class is named twice in the words for its own examples
        return f"× 8.8% {longest[-1]}, is {longest[-1]}"
    return f"× {', is '.join(longest)}"


def _rebuilt_face(target: Target, answer: Array, preparation: Preparation) -> faces.Face:
    return data_display(preparation).example_face(faces.rebuilt_example(answer, preparation))


@dataclass(frozen=True)
class TargetDisplay:
    views: tuple[str, ...]  # the titles of its views in Results
    answer_face: AnswerFace  # on its Output's card
    answer_field: Callable[[Any], AnswerField]  # in which to give a right answer
    spread_plot: Callable[[Any], SpreadPlot]  # of the right answers, in the Data tab
    map_style: type[MapStyle]
    large_answer_face: AnswerFace | None = None  # in the Try it tab, if that differs from the card's
    first_view: Callable[[Any], str] = lambda target: ""  # that Results opens on, if not the first that is listed
    label_words: Callable[[Target, Dataset, int], str] = _given_words  # for a row in the Data tab
    widest_guess: Callable[[Any], str] = lambda target: "888, is 888"  # for which a gallery leaves room
    guess_key: str = "its guess, and what it really is"  # what the words under a picture in a gallery are
    marks_mistakes: bool = False  # whether a guess with any error is in red
    lists_the_worst_first: bool = False


_CLASSES = TargetDisplay(
    views=("Confusions", "By class"),
    answer_face=faces.chances_face,
    answer_field=ClassField,
    spread_plot=ClassCounts,
    map_style=ClassMap,
    large_answer_face=faces.large_chances_face,
    widest_guess=_longest_mistake,
    guess_key="its guess and how sure it is; × is wrong",
    marks_mistakes=True,
)
_NUMBERS = TargetDisplay(
    views=("Errors", "Ranges"),
    answer_face=faces.numbers_face,
    answer_field=NumberField,
    spread_plot=Histogram,
    map_style=NumberMap,
)
BY_TARGET: dict[TargetKind, TargetDisplay] = {
    Classes: _CLASSES,
    YesOrNo: replace(
        _CLASSES,
        views=(*_CLASSES.views, "Yes or no", "ROC and more", "Calibration"),
        map_style=YesOrNoMap,
        guess_key="its chance for a class; × is wrong",
        first_view=lambda target: "Yes or no" if target.is_lopsided else "",
    ),
    NextToken: replace(
        _CLASSES, views=("Surprise",), answer_face=writing_faces.next_token_face, spread_plot=TokenCounts
    ),
    Numbers: _NUMBERS,
    TimeToEvent: replace(
        _NUMBERS,
        views=("Risk groups", "Survival curve", "At the horizon"),
        answer_face=faces.risk_face,
        spread_plot=FollowUpTimes,
        map_style=RiskMap,
        widest_guess=lambda target: "88%, censored at 8,888",
    ),
    RawOutput: replace(_NUMBERS, answer_face=faces.raw_output_face),
    Reconstruction: replace(
        _NUMBERS,
        views=("Rebuilt", "Make new"),
        answer_face=_rebuilt_face,
        label_words=_normal_or_unusual,
        widest_guess=lambda target: "0.888 !",
        guess_key="rebuild error; ! is known to be unusual",
        lists_the_worst_first=True,
    ),
}


def data_display(preparation: Preparation | DataKind) -> DataDisplay:
    return look_up(BY_DATA, preparation)


def target_display(target: Target | TargetKind) -> TargetDisplay:
    return look_up(BY_TARGET, target)


def views_of(preparation: Preparation, target: Target) -> set[str]:
    """The titles of the views that Results offers."""
    display = data_display(preparation)
    titles = {*display.common_views, *target_display(target).views}
    if target.is_in_the_data:
        titles.update(display.views)
        if "Why" in titles and display.why_charts == 1 and len(preparation.column_names) == 1:  # one bar ranks nothing
            titles.remove("Why")
    return titles


def ways_to_read_a_table() -> dict[str, str]:
    """The words for each, by its `read_as`. A kind with no entry of its own goes by that name."""
    words = {name: BY_DATA[kind].rows_make if kind in BY_DATA else name for name, kind in TABLE_KINDS.items()}
    return {name: text for name, text in words.items() if text} | {"text": "plain text, to continue"}
