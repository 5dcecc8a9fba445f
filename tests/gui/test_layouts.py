"""Mending a file's layout from the data check."""

from dialogs import build, dialog, drop, press
from tables import patients


def test_a_table_on_its_side_is_turned_with_a_button(user, tmp_path):
    rows = ([name, *map(str, values)] for name, values in patients(60).items())
    (file := tmp_path / "across.csv").write_text("\n".join(map(",".join, rows)))
    drop(user, file)
    preview = dialog(user)
    assert not preview.build.isEnabled()
    press(preview, "Turn it")
    user.wait(preview.build.isEnabled)
    build(user, preview)
    assert user.document.preparation.column_names == ("age", "glucose", "ward", "seen")
