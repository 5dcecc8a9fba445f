import pytest
from dialogs import dialog
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from neurowire.gui.dialogs import manual

FILLER = "Some words.\n\n" * 60
HEADINGS = ["Save a file", "What’s `--force` for?", "Größe & shape_2", "Save a **file**"]


@pytest.fixture
def click_link(user, tmp_path, monkeypatch):
    """Opens a manual of two like pages, clicks a link on the first, and gives the view."""

    def click(target):
        picture = QImage(40, 30, QImage.Format.Format_RGB32)
        picture.fill(Qt.GlobalColor.red)
        picture.save(str(tmp_path / "red.png"))
        sections = "".join(f"## {words}\n\nPart {number}\n\n{FILLER}" for number, words in enumerate(HEADINGS, 1))
        (tmp_path / "README.md").write_text("[One](one.md)\n[Two](two.md)", "utf-8")
        for name in ("one", "two"):
            text = f"# Page {name}\n\n[Follow this]({target})\n\n![Red](red.png)\n\n{FILLER}{sections}"
            (tmp_path / f"{name}.md").write_text(text, "utf-8")
        monkeypatch.setattr(manual, "FOLDER", tmp_path)
        user.press("Shift+F1")
        shown = dialog(user, manual.ManualDialog)
        page = shown.page
        link = page.cursorRect(page.document().find("Follow")).center()
        QTest.mouseClick(shown.windowHandle(), Qt.MouseButton.LeftButton, pos=page.viewport().mapTo(shown, link))
        user.qtbot.wait(20)
        return page

    return click


def top_paragraph(page):
    return page.cursorForPosition(QPoint(10, 8)).block()


@pytest.mark.parametrize(
    ("target", "title", "part"),
    [
        ("two.md#save-a-file", "Page two", "Part 1"),
        ("two.md#whats---force-for", "Page two", "Part 2"),
        ("two.md#größe--shape_2", "Page two", "Part 3"),
        ("#save-a-file-1", "Page one", "Part 4"),
    ],
)
def test_a_link_lands_on_its_heading(click_link, target, title, part):
    page = click_link(target)
    assert page.document().begin().text() == title
    assert top_paragraph(page).next().text() == part


def test_a_link_to_a_missing_heading_opens_the_top_of_the_page(click_link):
    assert top_paragraph(click_link("two.md#nothing")).text() == "Page two"


def test_a_link_within_a_page_keeps_its_pictures(click_link):
    page = click_link("#page-one")
    shown = page.viewport().grab().toImage()
    assert shown.pixelColor(shown.rect().center()) == Qt.GlobalColor.red
