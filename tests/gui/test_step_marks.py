"""What the canvas writes while stepping through, and what a lesson can keep off it."""

import pytest

from neurowire.gui import drawing
from neurowire.gui.canvas.veil import Veil
from neurowire.lessons import course


@pytest.mark.parametrize(
    ("number", "words"),
    [(2, "2"), (0.5, "0.5"), (-0.2, "−0.2"), (-0.0, "0"), (100, "100"), (1.23456, "1.235"), (0.0002, "0.0002")],
)
def test_numbers_are_written_as_by_hand(number, words):
    assert drawing.plain(number) == words


def test_the_canvas_shows_the_blame_unless_it_is_veiled(user):
    user.show(course.lesson("backpropagation").project())
    user.press("F8", "F8", "F8", "F8")
    user.wait(lambda: user.item("Top").blame_words)
    names = "Top", "Bottom", "Litres"
    assert [user.item(name).blame_words for name in names] == ["blame 1.6", "blame 0.08", "blame 0.8"]
    assert user.item("Litres").marks.truth == 0.5
    assert user.wire_item("Bottom", "Litres").look.blame == pytest.approx(0.4 / 1.6)
    assert user.wire_item("Top", "Litres").label == "× 2"

    hidden = {("blame", user.network["Top"].id), ("weight", user.network.wire("Top", "Litres").id)}
    user.canvas.board.draw_veil(Veil(hidden=frozenset(hidden)))
    assert [user.item(name).blame_words for name in names] == ["blame ?", "blame 0.08", "blame 0.8"]
    assert user.wire_item("Top", "Litres").label == "× ?"
    assert user.wire_item("Top", "Litres").look.blame is None

    user.canvas.board.draw_veil(Veil(marks=frozenset({"values"})))
    assert (user.item("Top").blame_words, user.wire_item("Bottom", "Litres").label) == ("", "")
    assert user.item("Top").bias_pill.isEmpty()
