"""Turns the drawings in lesson_drawings/ into the lessons' pictures, since a lesson takes only PNG and JPEG."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).parent
PICTURES = HERE / "neurowire_resources" / "lessons" / "pictures"
SHARPNESS = 3  # pixels for each unit of a drawing, which is enough for the largest text


def render(drawing: Path) -> None:
    renderer = QSvgRenderer(str(drawing))
    image = QImage(renderer.defaultSize() * SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter)
    image.save(str(PICTURES / f"{drawing.stem}.png"))


if __name__ == "__main__":
    application = QGuiApplication(["draw_lessons", "-platform", "offscreen"])  # for its fonts
    for file in sorted((HERE / "lesson_drawings").glob("*.svg")):
        render(file)
