"""Every command. The menus, the shortcuts and the command search are all made from this one list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from neurowire.gui.actions.files import FileActions
from neurowire.gui.actions.forecasting import Forecasting
from neurowire.gui.actions.importing import Importing
from neurowire.gui.actions.lessons import LessonActions
from neurowire.gui.actions.other_starts import OtherStarts
from neurowire.gui.actions.saving_plots import Saver
from neurowire.gui.actions.scoring import Scoring
from neurowire.gui.actions.switching_data import DataSwitching
from neurowire.gui.actions.updating import can_train_final, can_update
from neurowire.gui.appearance import Appearance
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.dialogs.about import AboutDialog
from neurowire.gui.dialogs.glossary import GlossaryDialog
from neurowire.gui.dialogs.manual import ManualDialog
from neurowire.gui.document import Document
from neurowire.gui.inside.opener import can_open
from neurowire.gui.kinds import data_display
from neurowire.gui.lesson.headings import heading_of
from neurowire.gui.teaching.actions import TeachingActions
from neurowire.gui.widgets.controls import literal
from neurowire.gui.workbench.bench import PanelName
from neurowire.gui.workbench.placement import Placement
from neurowire.gui.workspace import Workspace
from neurowire.lessons import course
from neurowire.lessons.screen import TABS
from neurowire.network.layers import Dense, Neuron
from neurowire.project.linear import adopting
from neurowire.project.project import Project

Key = QKeySequence.StandardKey


class CommandReceiver(Protocol):
    """What a command may call. The main window provides it."""

    files: FileActions
    importing: Importing
    switching: DataSwitching
    other_starts: OtherStarts
    scoring: Scoring
    forecasting: Forecasting
    saver: Saver
    lessons: LessonActions
    teaching: TeachingActions
    appearance: Appearance
    placement: Placement

    @property
    def work(self) -> Workspace: ...

    @property
    def editing(self) -> Editing: ...

    def window(self) -> QWidget: ...

    def paste(self) -> None: ...

    def search_commands(self) -> None: ...


def _always(document: Document) -> bool:
    return True


def _blocks(document: Document) -> bool:
    return bool(document.selection.nodes)


def _one_block(document: Document) -> bool:
    return document.selection.node is not None


@dataclass(frozen=True)
class Command:
    name: str
    menu: str  # a submenu follows a slash
    text: str
    run: Callable[[CommandReceiver], object]
    keys: tuple[str | Key, ...] = ()
    needs: Callable[[Document], bool] | None = _always  # None: it works with no project open
    explanation: str = ""
    starts_group: bool = False
    is_a_tick: bool = False
    is_special: bool = False  # most projects never need it, so it is left out of its menu until it can be used
    on_canvas: bool = False  # its keys are for the canvas alone, since other widgets use them too

    def shortcuts(self) -> list[QKeySequence]:
        """Each one once. A standard key may stand for several, and they differ between systems."""
        sequences = []
        for key in self.keys:
            if isinstance(key, Key):
                sequences += QKeySequence.keyBindings(key)
            else:
                sequences.append(QKeySequence(key))
        by_name = {sequence.toString(): sequence for sequence in sequences}
        return list(by_name.values())


def _directions() -> Iterator[Command]:
    for way, dx, dy in (("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)):
        yield from _direction(way, dx, dy)


def _direction(way: str, dx: int, dy: int) -> Iterator[Command]:
    word = way.lower()
    rows: list[tuple[str, str, str, Callable[[CommandReceiver], object]]] = [
        ("&Edit/Select", "Select", "", lambda w: w.editing.select_towards(dx, dy, False)),
        ("&Edit/Extend selection", "Extend selection", "Shift+", lambda w: w.editing.select_towards(dx, dy, True)),
        ("&Edit/Move", "Move", "Ctrl+", lambda w: w.editing.nudge(dx, dy)),
        ("&View/Pan", "Pan", "Alt+", lambda w: w.work.canvas.pan(QPointF(80 * dx, 80 * dy))),
    ]
    for menu, verb, modifier, run in rows:
        needs = _blocks if verb == "Move" else _always
        yield Command(f"{verb.lower()} {word}", menu, f"{verb} {word}", run, (modifier + way,), needs, on_canvas=True)


def _of(kind: type) -> Callable[[Document], bool]:
    return lambda document: {type(node.layer) for node in document.selection.nodes} == {kind}


def _lessons() -> Iterator[Command]:
    for number, part in enumerate(course.parts(), 1):
        for entry in part.entries:
            yield _lesson(f"&Learn/Part &{number}: {part.title}", entry)


def _lesson(menu: str, entry: course.CourseEntry) -> Command:
    heading = heading_of(entry)
    words = literal(f"Lesson {entry.number}: {heading.title}")
    return Command(
        f"lesson {entry.name}", menu, words, lambda w: w.lessons.start(entry.lesson), (), None, heading.summary
    )


def _tab(place: int, name: str) -> Command:
    return Command(
        f"tab {name.lower()}",
        "&View/Ta&bs",
        f"{name} tab",
        lambda w: w.work.open_tab(name),
        (f"Ctrl+{place + 1}",),
    )


def _panel(name: PanelName, words: str, keys: str) -> Command:
    return Command(
        f"fold {name}",
        "&View/Pa&nels",
        f"Fold or open {words}",
        lambda w: w.work.bench.fold_or_open(name),
        (keys,),
        explanation="Hide or show this panel",
    )


def _export(name: str) -> Command:
    return Command(
        f"export {name.lower()}", "&File/&Export", f"Export to {name}…", lambda w: w.files.export(name.lower())
    )


def _colours(name: str) -> Command:
    words = "Colours as the system’s" if name == "system" else f"{name.capitalize()} colours"
    return Command(
        f"colours {name}",
        "&View/&Appearance",
        words,
        lambda w: w.appearance.choose_colours(name),
        needs=None,
        explanation="Theme",
        is_a_tick=True,
    )


def _can_lock(document: Document) -> bool:
    lowered = document.lowered
    owners = [owner for owner in lowered.owned if owner[0] in lowered.neurons]
    return any(document.selection.ids.intersection(owner) for owner in owners)


def _has_history(document: Document) -> bool:
    return bool(document.status.frames)


def _takes_sequences(document: Document) -> bool:
    return data_display(document.preparation).can_be_recurrent and document.preparation.has_answers


def _takes_pictures(document: Document) -> bool:
    return data_display(document.preparation).can_try_pictures


# fmt: off
COMMANDS = [
    Command("new", "&File", "&New blank canvas", lambda w: w.files.load(Project.blank), (Key.New,), None),
    Command("open", "&File", "&Open…", lambda w: w.files.open(), (Key.Open,), None),
    Command("recover", "&File", "&Recover unsaved work…", lambda w: w.files.recover(), needs=None),
    Command("save", "&File", "&Save", lambda w: w.files.save(), (Key.Save,), starts_group=True),
    Command("save as", "&File", "Save &as…", lambda w: w.files.save_as(), ("Ctrl+Shift+S",)),
    Command("include weights", "&File", "Include pretrained &weights in the project file",
            lambda w: w.work.document.hold_weights(not w.work.document.holds_weights), is_a_tick=True,
            needs=lambda d: d.has_pretrained_blocks, is_special=True,
            explanation="Untick for a small file, which finds its unchanged pretrained weights again when it opens"),
    Command("report", "&File", "Make a re&port…", lambda w: w.saver.report(), ("Ctrl+P",), lambda d: bool(d.data),
            "One HTML or PDF file about the data, the network and its results", starts_group=True),
    Command("save plot", "&File", "Save or copy a p&lot…", lambda w: w.saver.choose(),
            explanation="The canvas, or any plot in sight, as PNG, SVG or CSV"),
    Command("import onnx", "&File", "&Import an ONNX network…", lambda w: w.files.import_onnx(), needs=None,
            starts_group=True),
    Command("export html", "&File/&Export", "Export a form for a colleague…", lambda w: w.files.export("html"),
            explanation="One HTML file that answers for one case at a time, offline, in any browser."),
    *(_export(name) for name in ("ONNX", "NumPy", "PyTorch")),
    Command("close", "&File", "&Close, and go to the start page", lambda w: w.files.close(), ("Ctrl+W",),
            starts_group=True),
    Command("quit", "&File", "&Quit", lambda w: w.window().close(), ("Ctrl+Q",), None),

    Command("undo", "&Edit", "&Undo", lambda w: w.work.document.undo_stack.undo(), (Key.Undo,),
            lambda d: d.undo_stack.canUndo()),
    Command("redo", "&Edit", "&Redo", lambda w: w.work.document.undo_stack.redo(), (Key.Redo, "Ctrl+Shift+Z", "Ctrl+Y"),
            lambda d: d.undo_stack.canRedo()),
    Command("cut", "&Edit", "Cu&t", lambda w: w.editing.cut(), (Key.Cut,), _blocks, starts_group=True),
    Command("copy", "&Edit", "&Copy", lambda w: w.editing.copy(), (Key.Copy,), _blocks),
    Command("paste", "&Edit", "&Paste", lambda w: w.paste(), (Key.Paste,), None,
            "Blocks, or rows from a spreadsheet"),
    Command("duplicate", "&Edit", "&Duplicate", lambda w: w.editing.duplicate(), ("Ctrl+D",), _blocks),
    Command("delete", "&Edit", "De&lete", lambda w: w.editing.delete(), ("Del", "Backspace"),
            lambda d: bool(d.selection.ids)),
    Command("rename", "&Edit", "Re&name", lambda w: w.work.start_renaming(), ("F2",), _one_block),
    Command("select all", "&Edit", "Select &all", lambda w: w.editing.select_all(), (Key.SelectAll,),
            starts_group=True),

    Command("add", "&Network", "&Add a block…", lambda w: w.editing.choose_block(), ("Ctrl+B",)),
    Command("wire", "&Network", "&Wire to…", lambda w: w.editing.choose_wire_target(), ("Ctrl+L",),
            lambda d: _one_block(d) and d.selection.nodes[0].layer.gives_wires),
    Command("select wire", "&Network", "&Select a wire…", lambda w: w.editing.choose_wire(), ("Ctrl+Shift+L",),
            lambda d: bool(d.network.wires)),
    Command("inside", "&Network", "&Look inside, or close", lambda w: w.work.inside.open_or_close(), ("Ctrl+I",),
            can_open, "See what the block does to this example, number by number", starts_group=True),
    Command("split", "&Network", "S&plit into neurons", lambda w: w.editing.split(), ("Ctrl+Shift+U",),
            lambda d: _one_block(d) and _of(Dense)(d), "Turn the layer into single neurons. No prediction changes"),
    Command("group", "&Network", "&Group into a layer", lambda w: w.editing.group(), ("Ctrl+U",), _of(Neuron),
            "Turn the selected neurons into a Dense layer. No prediction changes"),
    Command("fold", "&Network", "Fol&d into a group", lambda w: w.editing.fold(), ("Ctrl+E",), _blocks,
            "Show the selected blocks, or the open group that they are in, as one block", starts_group=True),
    Command("unfold", "&Network", "Op&en the group", lambda w: w.editing.unfold(), ("Ctrl+Shift+E",),
            lambda d: _one_block(d) and d.selection.nodes[0].id not in d.network),
    Command("ungroup", "&Network", "&Ungroup", lambda w: w.editing.unfold(for_good=True), (),
            lambda d: _one_block(d) and any(node.group for node in d.network.members(d.selection.ids))),
    Command("freeze", "&Network", "Free&ze or unfreeze", lambda w: w.editing.freeze(), ("Ctrl+Shift+F",),
            lambda d: any(node.layer.can_freeze for node in d.network.members(d.selection.ids)),
            "Training leaves a frozen layer's weights alone", starts_group=True),
    Command("lock", "&Network", "L&ock or unlock weights", lambda w: w.editing.lock(), ("Ctrl+Shift+K",), _can_lock),
    Command("silence", "&Network", "S&ilence or unsilence", lambda w: w.editing.silence(), ("Ctrl+M",),
            lambda d: any(node.layer.gives_wires for node in d.selection.nodes), "Make it give 0, to see what it does"),
    Command("fix", "&Network", "&Fix the problem", lambda w: w.editing.fix(), ("Ctrl+.",),
            lambda d: any(problem.fixes for problem in d.problems), starts_group=True),
    Command("tidy", "&Network", "&Tidy the layout", lambda w: w.editing.tidy(), ("Ctrl+T",)),
    Command("recurrent", "&Network", "Use a &recurrent network", lambda w: w.work.use_other_layers(True), (),
            _takes_sequences, "Replace the network with a GRU, for sequences", starts_group=True, is_special=True),
    Command("convolutional", "&Network", "Use a &convolutional network", lambda w: w.work.use_other_layers(False), (),
            _takes_sequences, "Replace the network with convolutions along time, for sequences", is_special=True),

    Command("choose data", "&Data", "Choose the &data…", lambda w: w.switching.choose(), ("Ctrl+Shift+D",), None,
            "Keep the network, and switch to another built-in data set, or draw your own points"),
    Command("import", "&Data", "&Use your own data…", lambda w: w.importing.choose(), ("Ctrl+Shift+O",), None,
            "Build a network for a spreadsheet, a zip of pictures, or arrays"),
    Command("import folder", "&Data", "Use a folder of pic&tures…", lambda w: w.importing.choose_folder(), needs=None,
            explanation="Build a network for pictures, with a folder for each class or a table of labels"),
    Command("give data", "&Data", "&Give it data…", lambda w: w.importing.give_data(), needs=lambda d: d.awaits_data,
            is_special=True),
    Command("columns", "&Data", "Data &check…", lambda w: w.importing.change(),
            needs=lambda d: bool(d.source and d.data), is_special=True),
    Command("find data", "&Data", "&Find the data…", lambda w: w.importing.find(), needs=lambda d: bool(d.source),
            explanation="Say where the project's data is now, or use a newer copy", is_special=True),
    Command("include data", "&Data", "&Include the data in the project file",
            lambda w: w.work.document.hold_data(not w.work.document.holds_data), is_a_tick=True,
            needs=lambda d: bool(d.data and not d.data.bundled), is_special=True),
    Command("score", "&Data", "&Score new rows…", lambda w: w.scoring.score_a_file(), ("Ctrl+R",),
            explanation="Predict for each row of a file, and save the answers", starts_group=True),
    Command("update", "&Data", "Update with new &rows…", lambda w: w.scoring.updating.choose(), needs=can_update,
            explanation="Train a new model with a longer file or a second file, and compare it with this one"),
    Command("forecast", "&Data", "Forecast a&head…", lambda w: w.forecasting.forecast(),
            needs=lambda d: data_display(d.preparation).can_forecast,
            explanation="Forecast the steps that follow a series, and save them", is_special=True),
    Command("score folder", "&Data", "Score a f&older of pictures…", lambda w: w.scoring.score_a_folder(),
            needs=_takes_pictures, is_special=True),
    Command("try picture", "&Data", "Try &a picture…", lambda w: w.scoring.try_a_picture(), needs=_takes_pictures,
            explanation="Send one picture through the canvas, or read the digits in it", is_special=True),
    Command("score unlabelled", "&Data", "Score the rows with no &label", lambda w: w.scoring.score(None),
            needs=lambda d: bool(d.data and len(d.data.unlabelled)), is_special=True),
    Command("next example", "&Data", "&Next example", lambda w: w.work.document.next_example(1), ("Ctrl+]",),
            lambda d: bool(d.data), starts_group=True),
    Command("previous example", "&Data", "&Previous example", lambda w: w.work.document.next_example(-1), ("Ctrl+[",),
            lambda d: bool(d.data)),

    Command("train", "&Train", "&Train or pause", lambda w: w.work.train_or_pause(), ("F5",)),
    Command("step", "&Train", "Take one &step", lambda w: w.work.step(), ("F10",), explanation="Learn from one batch"),
    Command("restart", "&Train", "Start &over", lambda w: w.files.start_over(), ("Shift+F5",),
            explanation="Forget what has been learned, and go back to the starting weights"),
    Command("other weights", "&Train", "Start over with ot&her weights", lambda w: w.other_starts.start_over(),
            ("Ctrl+Shift+F5",), explanation="Other starting weights can free a small network that is stuck"),
    Command("find rate", "&Train", "Find a learning &rate", lambda w: w.work.find_rate(),
            explanation="Try a copy of the network at ever higher rates, and set one that suits it"),
    Command("slower", "&Train", "S&lower", lambda w: w.work.training.change_pace(-1), ("F6",), starts_group=True),
    Command("faster", "&Train", "&Faster", lambda w: w.work.training.change_pace(1), ("F7",)),
    Command("film", "&Train/Re&wind", "&Play the training back", lambda w: w.work.rewinder.play_or_stop(), ("F9",),
            _has_history),
    Command("earlier", "&Train/Re&wind", "Rewind to &earlier", lambda w: w.work.rewinder.step(-1), ("Ctrl+F6",),
            _has_history),
    Command("later", "&Train/Re&wind", "Wind on to &later", lambda w: w.work.rewinder.step(1), ("Ctrl+F7",),
            lambda d: bool(d.status.rewound)),
    Command("now", "&Train/Re&wind", "Back to &now", lambda w: w.work.rewinder.back_to_now(), (),
            lambda d: bool(d.status.rewound)),
    Command("train from here", "&Train/Re&wind", "&Train from here", lambda w: w.work.rewinder.train_from_here(), (),
            lambda d: bool(d.status.rewound and d.data), "Carry on from the rewound moment, as a new run"),
    Command("improve", "&Train", "&Improve this network", lambda w: w.work.search(w.work.searching.improve),
            explanation="Search round the present settings for a while, and offer the best", starts_group=True),
    Command("sweep", "&Train", "Try other settin&gs…", lambda w: w.work.search(w.work.searching.ask),
            explanation="A sweep: choose what to vary, as a grid or a random search"),
    Command("stop search", "&Train", "Sto&p the search", lambda w: w.work.searching.stop()),
    Command("test", "&Train", "Score the t&est rows", lambda w: w.work.score_test_rows(), starts_group=True),
    Command("final", "&Train", "Fi&nal model, on all of the rows…", lambda w: w.scoring.updating.train_final(),
            needs=can_train_final, explanation="Once it is tested, train a copy on the test rows too, to predict with"),
    Command("cross-validate", "&Train", "&Cross-validate", lambda w: w.work.cross_validate(),
            explanation="Train five copies, each with other rows held out, for a steadier score on small data"),
    Command("adopt linear", "&Train", "Use the li&near model instead", lambda w: w.work.adopt_linear(),
            needs=lambda d: bool(d.data) and adopting.can_be_adopted(d.preparation), is_special=True,
            explanation="Make the simple model that Results compares with the network. This one stays in Runs"),

    Command("zoom in", "&View", "Zoom &in", lambda w: w.work.canvas.zoom_by(1.25), (Key.ZoomIn, "Ctrl+=")),
    Command("zoom out", "&View", "Zoom &out", lambda w: w.work.canvas.zoom_by(0.8), (Key.ZoomOut,)),
    Command("fit", "&View", "&Fit the network", lambda w: w.work.canvas.fit_or_survey(), ("Ctrl+0",)),
    Command("canvas", "&View", "Go to the &canvas", lambda w: w.work.go_to_the_canvas(), ("Ctrl+G",)),
    *_directions(),
    Command("fill", "&View", "Fill the &window, or go back", lambda w: w.work.bench.fill_or_come_back(), ("F4",),
            explanation="Maximise the plot, the tab or the canvas that is under the pointer", starts_group=True),
    Command("full screen", "&View", "Full &screen", lambda w: w.placement.toggle_full_screen(),
            (Key.FullScreen, "F11"), None, is_a_tick=True),
    _panel("palette", "the &palette", "Alt+1"),
    _panel("inspector", "the &inspector", "Alt+2"),
    _panel("training", "the training &settings", "Alt+3"),
    _panel("tabs", "the &tabs", "Alt+4"),
    Command("fill canvas", "&View/Pa&nels", "Fill the window with the &canvas",
            lambda w: w.work.bench.fill_with("canvas"), ("F3",), explanation="Maximise the network", starts_group=True),
    Command("fill tab", "&View/Pa&nels", "Fill the window with the ta&b", lambda w: w.work.bench.fill_with("tabs"),
            ("Shift+F4",), explanation="Maximise the open tab"),
    Command("reset layout", "&View/Pa&nels", "&Reset the layout", lambda w: w.work.bench.reset(),
            explanation="Open every panel, and put every divider back", starts_group=True),
    *(_colours(name) for name in ("system", "light", "dark")),
    Command("larger", "&View/&Appearance", "&Larger text", lambda w: w.appearance.resize(1), ("Ctrl+>",), None,
            "Enlarge everything, as for a projector", starts_group=True),
    Command("smaller", "&View/&Appearance", "&Smaller text", lambda w: w.appearance.resize(-1), ("Ctrl+<",), None),
    Command("normal size", "&View/&Appearance", "Text of the &normal size", lambda w: w.appearance.choose_size(1),
            needs=None),
    *(_tab(place, name) for place, name in enumerate(TABS)),
    Command("next stage", "&View/Ta&bs", "&Step through: next stage", lambda w: w.work.turn_stage(1), ("F8",),
            starts_group=True),
    Command("previous stage", "&View/Ta&bs", "Step through: &previous stage",
            lambda w: w.work.turn_stage(-1), ("Shift+F8",)),

    Command("resume", "&Learn", "Start or &resume the course", lambda w: w.lessons.resume_the_course(), needs=None),
    Command("hour", "&Learn", "Take the one-&hour path", lambda w: w.lessons.start_the_hour(), needs=None,
            explanation="A short way through the course, for health and care staff"),
    Command("student", "&Learn", "&Change student…", lambda w: w.lessons.change_student(), needs=None,
            explanation="Each person who shares this computer can have their own progress"),
    *_lessons(),
    Command("open lesson", "&Learn", "&Open a lesson…", lambda w: w.lessons.open(), needs=None, starts_group=True),
    Command("hand-in", "&Learn", "Save a hand-&in…", lambda w: w.lessons.save_hand_in(),
            explanation="Your answers in this lesson, and its network, as a file for your teacher"),
    Command("hand-ins", "&Learn/For &teachers", "Open &hand-ins…", lambda w: w.teaching.open_hand_ins(), needs=None,
            explanation="A table of how a class did"),
    Command("start lesson", "&Learn/For &teachers", "&Start a lesson from this project…",
            lambda w: w.teaching.start_lesson()),
    Command("pack lesson", "&Learn/For &teachers", "&Pack a lesson as one file…", lambda w: w.teaching.pack_lesson(),
            needs=None),
    Command("manual", "&Help", "&Manual", lambda w: ManualDialog(w.window()).show(), ("Shift+F1",), None),
    Command("glossary", "&Help", "&Glossary", lambda w: GlossaryDialog(w.window()).show(), ("F1",), None),

    Command("search", "&Help", "&Search commands", lambda w: w.search_commands(), ("Ctrl+K",), None),
    Command("about", "&Help", "&About Neurowire", lambda w: AboutDialog(w.window()).show(), needs=None),
]
# fmt: on
CANVAS_MENU = [
    "add",
    "wire",
    "fix",
    "inside",
    "split",
    "group",
    "fold",
    "unfold",
    "freeze",
    "lock",
    "silence",
    "rename",
    "cut",
    "copy",
    "paste",
    "duplicate",
    "delete",
    "tidy",
    "fit",
    "save plot",
]
