from dialogs import build, dialog, drop, press
from follow_ups import trial
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog
from tables import write


def test_the_data_check_offers_the_risk_over_time_and_the_user_chooses_the_horizon(user, tmp_path, monkeypatch):
    drop(user, write(tmp_path / "trial.csv", trial(200)))
    check = dialog(user)
    menu = check.menus["Judge"]
    assert not menu.isVisible()
    press(check, "Predict the risk over time")
    assert menu.currentText() == "365 days"
    QTest.keyClick(menu, Qt.Key.Key_Up)
    assert 'the risk that "died" is 1 by 180 days' in check.plan.text()

    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (9000, True))
    QTest.keyClick(menu, Qt.Key.Key_End)
    assert not check.build.isEnabled()
    QApplication.processEvents()
    press(check, "Use 365 days")
    build(user, check)
    assert user.document.preparation.targets[0].horizon == 365

    tab = user.open_tab("Step through")
    user.wait(tab.words.text)
    user.click(tab.stages.buttons[next(name for name in tab.stages.buttons if "Loss" in name)])
    user.wait(lambda: "this row was followed" in tab.words.text())
