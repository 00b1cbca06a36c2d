"""Figures and decks through the window, and the small things round them."""

from PyQt6.QtCore import QPoint, QSize, Qt
from PyQt6.QtGui import QScreen
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog, QToolBar, QToolButton

from modvr.gui.dialogs.export import ExportDialog
from modvr.gui.dialogs.figure_trials import FigureTrialsDialog
from modvr.replay.view import Layout
from tests.export.test_figure import words_in
from tests.gui.driving import LEFT, click_menu, pick, press, seen, type_into


def shown(window, kind):
    (dialog,) = [one for one in window.findChildren(kind) if one.isVisible()]
    return dialog


def confirm(dialog):
    (button,) = [one for one in dialog.buttons.buttons() if one.text() == "Export"]
    QTest.mouseClick(button, LEFT)


def test_a_grid_of_three_subjects_is_exported_and_the_options_are_remembered(
    qtbot, window, open_window, samples, tmp_path
):
    press(window, "A", "Ctrl+E")
    dialog = shown(window, ExportDialog)
    QTest.mouseClick(box := dialog.panels["decision"], LEFT, pos=QPoint(6, box.height() // 2))
    pick(dialog.preset, "Figure, one column: SVG")
    type_into(dialog.width_mm, "150")
    QTest.mouseClick(dialog.trials, LEFT)
    choosing = shown(window, FigureTrialsDialog)
    for trial in samples.select(trial=10):
        choosing.tree.leaves[trial].setCheckState(0, Qt.CheckState.Checked)
    QTest.mouseClick(choosing.use, LEFT)
    type_into(dialog.file, str(tmp_path / "grid.svg"))
    confirm(dialog)
    qtbot.waitUntil(lambda: not window.exports.worker.busy)
    names = [text.partition(",")[0] for text in words_in(tmp_path / "grid.svg") if text.startswith("Subject")]
    assert names == ["Subject S1", "Subject S2", "Subject S3"]
    window.interrupt()

    later = open_window(samples, samples[0])
    press(later, "Ctrl+B", "Ctrl+E")
    dialog = shown(later, ExportDialog)
    assert dialog.file.text() == str(tmp_path / "subject-s1-trial-1-simulated.svg")
    assert (dialog.preset.currentText(), dialog.width_mm.value()) == ("Figure, one column: SVG", 150)
    assert dialog.panels["decision"].isChecked() and dialog.width_mm.isVisible()
    dialog.reject()

    click_menu(later, "&Talk", "deck")
    dialog = shown(later, ExportDialog)
    assert dialog.file.text() == str(tmp_path / "talk-simulated.pptx")
    qtbot.waitUntil(lambda: dialog.preview.facts.text() == "Slide 1 of 1: a picture")
    dialog.reject()


def test_the_first_window_fits_a_small_screen_with_its_title_bar(monkeypatch, open_window, samples):
    monkeypatch.setattr(QScreen, "availableSize", lambda screen: QSize(1366, 728))  # less a task bar
    window = open_window(samples, samples[9])
    for tab in range(window.tabs.count()):
        window.tabs.setCurrentIndex(tab)
        seen(window)
    assert window.width() <= 1366 and window.height() <= 728 - 32
    tools = {one.defaultAction(): one for one in window.findChild(QToolBar).findChildren(QToolButton)}
    assert tools[window.commands["present"]].isVisible()
    assert (
        tools[window.commands[Layout.RESULT]].toolButtonStyle() is Qt.ToolButtonStyle.ToolButtonTextBesideIcon
    )


def test_a_file_dialogs_arrows_show_in_the_dark_theme(window, tmp_path):
    dialog = QFileDialog(window, directory=str(tmp_path))
    dialog.show()
    for name in ("backButton", "forwardButton", "toParentButton"):
        arrow = dialog.findChild(QToolButton, name)
        arrow.setEnabled(True)
        assert seen(arrow)[..., :3].max() > 200
    dialog.reject()
