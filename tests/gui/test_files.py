import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPoint, QSize, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox

import modvr
from modvr import InputError, Study
from modvr.gui.dialogs.export import ExportDialog
from tests.gui.driving import (
    LEFT,
    click_menu,
    differs,
    name_file,
    on_both_hosts,
    pick,
    press,
    say,
    seen,
    type_into,
)
from tests.helpers import PATIENCE_S, data_lines, decode, slow, write_data

YES, NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No


def fill_export(window, path, size="480x270", start="3", end="4"):
    click_menu(window, "&File", "export")
    dialog = window.findChildren(ExportDialog)[-1]
    for field, text in (
        (dialog.file, str(path)),
        (dialog.pixels.lineEdit(), size),
        (dialog.start, start),
        (dialog.end, end),
    ):
        type_into(field, text)
    return dialog


def confirm(dialog):
    QTest.mouseClick(next(button for button in dialog.buttons.buttons() if button.text() == "Export"), LEFT)


def choose_folder(window, folder):
    name_file(folder)
    click_menu(window, "&File", "open-folder")


def test_export_video_gives_what_the_api_gives(qtbot, window, samples, tmp_path):
    press(window, "T", "2", "W")
    confirm(fill_export(window, tmp_path / "talk"))
    qtbot.waitUntil(lambda: "Exported" in window.status.text())
    options = {"layout": "together", "camera": "top", "layers": ["waypoints"], "start": 3, "end": 4}
    modvr.render(samples[9], tmp_path / "api.mp4", study=samples, size=(480, 270), **options)
    (frames, facts), (expected, _) = decode(tmp_path / "talk.mp4"), decode(tmp_path / "api.mp4")
    assert (len(frames), facts["codec"], facts["seconds"]) == (30, "h264", 1)
    np.testing.assert_array_equal(frames, expected)


@on_both_hosts
def test_the_window_shows_the_pixels_that_are_exported(window, samples, tmp_path):
    press(window, "Shift+Right", "Shift+Right")
    shown = seen(window.viewport)[..., :3]
    modvr.render(samples[9], tmp_path / "a.png", study=samples, size=shown.shape[1::-1], start=6)
    assert (shown != np.asarray(Image.open(tmp_path / "a.png"))).mean() < 1e-3


def test_the_export_dialog_explains_and_asks_before_replacing(window, tmp_path):
    (path := tmp_path / "a.mp4").write_text("old")
    confirm(dialog := fill_export(window, path, size="481x270"))
    assert "even sides" in dialog.trouble.text()
    type_into(dialog.pixels.lineEdit(), "480 x 270")
    say(NO)
    confirm(dialog)
    assert dialog.isVisible() and not window.exports.worker.busy and path.read_text() == "old"


@pytest.mark.parametrize("how", ["cancel", slow("close")])
def test_an_abandoned_export_leaves_nothing(qtbot, window, tmp_path, how):
    confirm(fill_export(window, tmp_path / "a.mp4", "1920x1080", "0", "20"))
    bar = window.job_bars["Exporting"]
    qtbot.waitUntil(lambda: bar.bar.value() > 5 and any(tmp_path.iterdir()))
    if how == "cancel":
        QTest.mouseClick(bar.cancel, LEFT)
    else:
        say(NO)
        assert not window.close()
        say(YES)
        assert window.close()
    qtbot.waitUntil(lambda: not any(tmp_path.iterdir()))


def test_opening_a_folder_reports_the_bad_file_and_plays_the_rest(qtbot, window, tmp_path):
    write_data(tmp_path / "1_1_1.data")
    write_data(tmp_path / "1_2_1.data", [*data_lines(4), "4#0.1"])
    choose_folder(window, tmp_path)
    qtbot.waitUntil(lambda: len(window.browser.items) == 1 and window.session.clock.playing)
    QTest.mouseClick(window.browser.problems, LEFT)
    assert "1_2_1.data, line 5: the line is cut off" in window.findChild(QMessageBox).text()


def test_a_folder_that_cannot_be_opened_keeps_the_study(qtbot, window, tmp_path, samples):
    choose_folder(window, tmp_path)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert f"{tmp_path}: the folder holds no trials" in window.findChild(QMessageBox).text()
    assert window.session.study is samples


def test_the_menu_downloads_and_opens_the_study(qtbot, window, mirror):
    say(YES)
    click_menu(window, "&File", "download")
    qtbot.waitUntil(lambda: len(window.browser.items) == 448)
    assert window.status.text() == "448 trials open."


def test_a_bare_modvr_opens_playing_on_the_simulated_samples_and_quits_cleanly(tmp_path):
    code = """
import os, signal
from modvr.cli.main import main
from modvr.gui.viewport import Viewport
redraw = Viewport.redraw
def watch(self):
    redraw(self)
    self.repaint()
    session = self.window().session
    if session.clock.t > 0.5 and session.replay.training and session.clock.playing:
        print(self.window().windowTitle().encode("ascii", "ignore").decode(), flush=True)
        signal.raise_signal(signal.SIGINT)
Viewport.redraw = watch
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=PATIENCE_S, cwd=tmp_path
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert done.stdout.startswith("Subject S1, trial 10 (simulated)")


def test_presets_and_the_preview_follow_the_dialog(qtbot, window):
    dialog = fill_export(window, "walk")
    pick(dialog.preset, "Small GIF")
    assert (dialog.file.text(), dialog.pixels.currentText(), dialog.fps.value()) == (
        "walk.gif",
        "800 × 450",
        15,
    )
    qtbot.waitUntil(lambda: dialog.preview.facts.text() == "1.0 s, 15 frames")
    plain = seen(dialog.preview)
    QTest.mouseClick(box := dialog.panels["surfaces"], LEFT, pos=QPoint(6, box.height() // 2))
    qtbot.waitUntil(lambda: differs(plain, seen(dialog.preview)))
    assert not dialog.extras["sounds"].isEnabled()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)


def test_exports_queue_and_cancelling_one_goes_on_to_the_next(qtbot, window, tmp_path):
    for name, end in (("long.mp4", "20"), ("short.gif", "4"), ("still.png", "4")):
        confirm(fill_export(window, tmp_path / name, "1920x1080" if end == "20" else "320x180", end=end))
    bar = window.job_bars["Exporting"]
    qtbot.waitUntil(lambda: "s left" in bar.bar.text())
    assert bar.title.text() == "Exporting long.mp4, then 2 more"
    QTest.mouseClick(bar.cancel, LEFT)
    assert bar.isVisible()
    qtbot.waitUntil(lambda: not window.exports.worker.busy)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["short.gif", "still.png"]


def test_one_key_puts_the_picture_on_the_clipboard_for_a_slide(qtbot, window):
    press(window, "Ctrl+C")
    qtbot.waitUntil(lambda: "paste it" in window.status.text())
    assert QApplication.clipboard().image().size() == QSize(1920, 1080)


def test_a_study_with_long_headings_widens_the_list_and_its_cautions_are_brief(qtbot, window, samples):
    caution = InputError(Path("/a/very/deep/folder/a.csv"), "it is odd")
    long = Study([replace(samples[0], task="walk briskly to the far door")], cautions=[caution])
    window.session.open(long)
    qtbot.waitUntil(
        lambda: window.browser.width() > window.fontMetrics().horizontalAdvance(f"Task {long[0].task}") + 30
    )
    assert window.status.text().endswith("Check a.csv: it is odd")
