"""Copying or saving a plot or the canvas, and writing the report."""

import contextlib
import functools
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontInfo, QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator, QSvgRenderer
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from neurowire.charts.svg import FONTS
from neurowire.evaluation import subgroups
from neurowire.gui import theme
from neurowire.gui.actions import browsing, pdf
from neurowire.gui.canvas.view import Canvas
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.gui.dialogs.report import ReportDialog
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.on_white import on_white
from neurowire.gui.plots.parts.printing import laid_out_for_print
from neurowire.gui.project_window import ProjectWindow
from neurowire.project.file.overwriting import Destination, Kind
from neurowire.project.outputs.sheets import write_rows

if TYPE_CHECKING:
    from neurowire.exchange.report import Report

DOTS_PER_INCH = 300
SHARPNESS = 4  # pixels of a PNG for each on the screen
LONGEST_SIDE = 8000  # pixels of a PNG
_INCH = 0.0254  # metres
Paint = Callable[[QPainter], None]


def _paint_canvas(canvas: Canvas, extent: QRectF, painter: QPainter) -> None:
    """Without its buttons, its notices, or any sign of what is selected."""
    board = canvas.board
    with contextlib.ExitStack() as undo:
        for node in board.nodes.values():
            undo.callback(node.show_card, node.card)
            node.show_card(replace(node.card, selected=False, steppable=False, problem=None, urgent=False))
        for wire in (wire for wire in board.wires.values() if wire.look.mark):
            undo.callback(wire.show_look, wire.look)
            wire.show_look(replace(wire.look, mark=None))
        for item in board.items():
            undo.callback(item.setCacheMode, item.cacheMode())
            item.setCacheMode(item.CacheMode.NoCache)  # or an SVG would hold pictures of the blocks
        board.render(painter, QRectF(QPoint(), extent.size()), extent)


@contextlib.contextmanager
def _ready_to_paint(shown: QWidget) -> Iterator[tuple[QSize, Paint]]:
    """The whole canvas, or one plot."""
    if isinstance(shown, Canvas):
        extent = shown.board.extent.adjusted(-16, -16, 16, 16)
        yield extent.size().toSize(), functools.partial(_paint_canvas, shown, extent)
    else:
        assert isinstance(shown, Panel)
        with laid_out_for_print(shown) as printout:
            yield printout.size, printout.paint


@contextlib.contextmanager
def _in_the_light(shown: QWidget) -> Iterator[tuple[QSize, Paint]]:
    drawn = QSvgRenderer(_as_svg(shown))
    size = drawn.viewBox().size()
    yield size, lambda painter: drawn.render(painter, QRectF(QPoint(), size))


def _paint(device: QPaintDevice, size: QSize, paint: Paint, scale: float = 1) -> None:
    with QPainter(device) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        painter.scale(scale, scale)
        painter.fillRect(QRect(QPoint(), size), QColor(theme.PAPER))
        paint(painter)


def as_image(shown: QWidget) -> QImage:
    with _in_the_light(shown) if theme.is_dark else _ready_to_paint(shown) as (size, paint):
        scale = min(SHARPNESS, LONGEST_SIDE / max(size.width(), size.height(), 1))
        image = QImage(size * scale, QImage.Format.Format_RGB32)
        image.fill(QColor(theme.PAPER))
        _paint(image, size, paint, scale)
    image.setDotsPerMeterX(round(DOTS_PER_INCH / _INCH))
    image.setDotsPerMeterY(round(DOTS_PER_INCH / _INCH))
    return image


def _written(write: Callable[[QBuffer], object]) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def _as_png(image: QImage) -> bytes:
    return _written(lambda buffer: image.save(buffer, "PNG"))  # type: ignore[call-overload]


def _portable(svg: bytes) -> bytes:
    """For a computer that lacks our font, and for programs that would blur the squares of a kernel."""
    family = QFontInfo(theme.font()).family()
    svg = re.sub(rb'font-family="[^"]*"', f'font-family="{family}, {FONTS}"'.encode(), svg)
    return svg.replace(b'image-rendering="optimizeSpeed"', b'style="image-rendering: pixelated"')


def _as_svg(shown: QWidget) -> bytes:
    def svg(buffer: QBuffer) -> None:
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        with _ready_to_paint(shown) as (size, paint):
            generator.setSize(size)
            generator.setViewBox(QRect(QPoint(), size))
            generator.setTitle(_name(shown))
            _paint(generator, size, paint)

    return on_white(_written(svg)) if theme.is_dark else _written(svg)


def as_file(shown: QWidget, suffix: str) -> bytes:
    if suffix == ".csv" and isinstance(shown, Panel):
        text = io.StringIO()
        write_rows(text, shown.numbers())
        return text.getvalue().encode("utf-8-sig")
    if suffix == ".svg":
        return _portable(_as_svg(shown))
    return _as_png(as_image(shown))


def as_pdf(report: "Report") -> bytes:
    return _written(functools.partial(pdf.write, report))


class Saver:
    def __init__(self, window: ProjectWindow) -> None:
        self._window = window

    def _ways(self, shown: QWidget) -> dict[str, Callable[[], object]]:
        kinds = {"Save as PNG…": ".png", "Save as SVG…": ".svg"}
        if isinstance(shown, Panel) and next(iter(shown.numbers()), None):
            kinds["Save the numbers as CSV…"] = ".csv"
        ways: dict[str, Callable[[], object]] = {
            "Copy the picture": lambda: QApplication.clipboard().setImage(as_image(shown))
        }
        return ways | {words: functools.partial(self._save, shown, suffix) for words, suffix in kinds.items()}

    def offer(self, shown: QWidget, at: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for words, way in self._ways(shown).items():
            menu.addAction(words).triggered.connect(lambda _=False, way=way: way())
        menu.popup(at)

    def choose(self) -> None:
        work = self._window.work
        plots: list[Any] = [work.canvas, *(one for one in work.findChildren(Panel) if one.more.isVisible())]
        choices = [
            Choice(f"{_name(one)}: {words[0].lower()}{words[1:]}", way)
            for one in plots
            for words, way in self._ways(one).items()
        ]
        Chooser(self._window, "Save or copy…", choices, work.mapToGlobal(work.rect().center() - QPoint(180, 180)), 360)

    def _save(self, shown: QWidget, suffix: str) -> None:
        drawn = as_image(shown) if suffix == ".png" else as_file(shown, suffix)
        kind = f"{suffix[1:].upper()} (*{suffix})"
        name = Path(re.sub(r"[^\w -]", "", _name(shown)) + suffix)
        if destination := self._destination("plot", kind, name):
            self._write(destination, drawn)

    def _destination(self, kind: Kind, formats: str, name: Path) -> Destination | None:
        window = self._window
        path = browsing.browse(window, f"Save the {kind}", formats, name)
        if not path:
            return None
        return window.work.document.engine.attempt(
            window,
            f"Writing {path.name}…",
            lambda live: Destination([path], kind, live.project.inputs(), overwrite=True),
        )

    def _write(self, destination: Destination, content: bytes | QImage) -> None:
        def write(_: object) -> bool:
            destination.write(_as_png(content) if isinstance(content, QImage) else content)  # too slow for the window
            return True

        name = destination.paths[0].name
        if self._window.work.document.engine.attempt(self._window, f"Writing {name}…", write):
            self._window.work.banner.say(f"Saved {name}.", calm=True)

    def report(self) -> None:
        from neurowire.project.outputs import reporting

        window = self._window
        work = self._window.work
        document = work.document
        dialog = ReportDialog(window, document.purpose, subgroups.other_columns(document.data))
        is_accepted = dialog.exec()
        document.state_purpose(dialog.purpose)  # even on Cancel, so that nothing typed is lost
        suffix = dialog.suffix
        include_rows = dialog.rows.isChecked()
        by = dialog.chosen_columns
        dialog.deleteLater()
        if not is_accepted:
            return
        name = Path(re.sub(r"[^\w -]", "", work.document.title) + f" report{suffix}")
        destination = self._destination("report", f"{suffix[1:].upper()} (*{suffix})", name)
        if not destination:
            return
        folds = work.results_tab.folds
        made = work.document.engine.attempt(
            window,
            "Making the report…",
            lambda live: reporting.gather(live.project, live.test().assessment, include_rows, folds, by=by),
        )
        if made:
            self._write(destination, as_pdf(made) if suffix == ".pdf" else made.html().encode())


def _name(shown: QWidget) -> str:
    return shown.heading.text() if isinstance(shown, Panel) else "Network"
