import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QMessageBox

import modvr
from modvr.io.download import data_folder
from modvr.io.study_tasks import study_instruction
from modvr.replay import palette
from modvr.replay.talk import sample_talk
from modvr.replay.talk_format import read_talk
from modvr.replay.view import Camera
from tests.gui.driving import (
    LEFT,
    choose_entry,
    click_menu,
    differs,
    drag,
    name_file,
    on_both_hosts,
    on_screen,
    pick,
    press,
    say,
    seen,
    slide,
    type_into,
    when_asked,
)
from tests.helpers import PATIENCE_S, ROOT, SAMPLES, coloured, headless, run_modvr, slow, straight_trial

Button = QMessageBox.StandardButton


def bookmark(window, caption):
    press(window, "Ctrl+B")
    type_into(QApplication.focusWidget(), caption)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)


def drop(window, path):
    content, rest = QMimeData(), (LEFT, Qt.KeyboardModifier.NoModifier)
    content.setUrls([QUrl.fromLocalFile(str(path))])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(500, 400).toPoint(), actions, content, *rest))
    QApplication.sendEvent(window, event := QDropEvent(QPointF(500, 400), actions, content, *rest))
    assert event.dropAction() == Qt.DropAction.CopyAction


@pytest.mark.slow
def test_a_session_restores_the_same_picture_after_its_folder_has_moved(
    qtbot, open_window, samples, tmp_path
):
    shutil.copytree(SAMPLES / "S1", tmp_path / "old" / "trials é")
    window = open_window(samples)
    drop(window, tmp_path / "old" / "trials é")
    session = window.session
    qtbot.waitUntil(lambda: len(session.study) == 12 and window.settled)
    press(window, "Space", "Home", "Ctrl+T", "Shift+Right", "C", "D", "Shift+V")
    bookmark(window, "<b>Before</b> $x$ & {t}")
    pick(window.agent.choice, "Softmax")
    choose_entry(window.compare.menu, "Anyone", "Subject S1 (simulated)", "Task 2: avoid", "Trial 5")
    slide(window.agent.tuning.rows["path"].discount_slider, 0.8)
    press(window, "A", "Shift+O", "Shift+Right")
    QTest.mouseClick(window.viewport, LEFT, pos=QPointF(*on_screen(window, (0.3, 0.2, 0), pane=0)).toPoint())
    press(window, "Esc", "Shift+Right")
    drag(window.viewport, (200, 300), (260, 280))
    qtbot.waitUntil(lambda: window.settled)
    qtbot.wait(50)
    shown, surfaces = seen(window.viewport), session.view.surfaces
    assert len(session.frame.walkers["agent"].room.objects) == 25 and window.windowTitle().endswith(
        "• – modvr"
    )
    name_file(tmp_path / "old" / "talk")
    press(window, "Ctrl+S")
    assert window.windowTitle().endswith("talk.modvr – modvr")
    assert str(tmp_path) not in (tmp_path / "old" / "talk.modvr").read_text(encoding="utf-8")

    talk = (tmp_path / "old").rename(tmp_path / "new") / "talk.modvr"
    size = "{}x{}".format(*shown.shape[1::-1])
    done = run_modvr("render", talk, "-o", tmp_path / "a.png", "--size", size, env=headless())
    assert done.returncode == 0, done.stderr
    assert not differs(shown[..., :3], np.asarray(Image.open(tmp_path / "a.png")))

    other = open_window(samples)
    drop(other, talk)
    qtbot.waitUntil(lambda: other.sessions.path == talk and other.settled)
    assert not differs(shown, seen(other.viewport)) and other.session.view.surfaces == surfaces
    press(other, "PgDown")
    assert (other.session.view.caption, other.session.clock.t, other.session.scenario.edits) == (
        "<b>Before</b> $x$ & {t}",
        3,
        (),
    )


def test_closing_or_opening_asks_about_unsaved_work_and_only_then(qtbot, window, tmp_path):
    press(window, "T", "N", "2")
    assert not window.session.unsaved
    bookmark(window, "Mine")
    say(Button.Cancel)
    assert not window.close()
    asked = []
    window.files.opener.busy_changed.connect(lambda busy: busy or (asked.append(1), say(Button.Cancel)))
    click_menu(window, "&File", "open-samples")
    qtbot.waitUntil(lambda: bool(asked))
    assert len(window.session.bookmarks) == 1

    def save(box):
        name_file(tmp_path / "a.modvr")
        QTest.mouseClick(box.button(Button.Save), LEFT)

    when_asked(save)
    assert window.close() and '"Mine"' in (tmp_path / "a.modvr").read_text(encoding="utf-8")


@pytest.mark.slow
def test_work_is_recovered_after_a_crash(qtbot, open_window, samples):
    code = """
import os
from PyQt6.QtCore import QTimer
from modvr.cli.main import main
from modvr.gui.window import Window
from modvr.io.download import data_folder
show = Window.show
def work(self):
    show(self)
    self.session.set_view(caption="Precious")
    self.presenter.add()
    crash = lambda: any(data_folder().glob("recovery/*.modvr")) and os._exit(9)
    self.watch = QTimer(self, interval=50, timeout=crash)
    self.watch.start()
Window.show = work
main()
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=PATIENCE_S).returncode == 9
    window = open_window(samples)
    say(Button.No)
    assert window.sessions.abandoned() is None
    say(Button.Yes)
    window.files.open([left := window.sessions.abandoned()])
    qtbot.waitUntil(lambda: bool(window.session.bookmarks))
    assert window.session.bookmarks[0].view.caption == "Precious" and window.session.unsaved
    assert open_window(samples).sessions.abandoned() is None  # it is a running window's now
    say(Button.Discard)
    assert window.close() and not left.exists()


@on_both_hosts
@pytest.mark.slow
def test_the_sample_talk_is_presented_with_a_clickers_keys(qtbot, window):
    click_menu(window, "&File", "open-talk")
    qtbot.waitUntil(lambda: window.sessions.path == sample_talk())
    session, marks = window.session, window.session.bookmarks
    press(window, "F5")
    assert window.isFullScreen() and session.view.look.large and not window.tabs.isVisible()
    visited = [session.view.caption]
    for key in ("PgDown", "Right", "Down", "Left", "PgUp", *["PgDown"] * 9):
        press(window, key)
        visited.append(session.view.caption)
    assert visited == [marks[i].view.caption for i in (0, 1, 2, 3, 2, 1, 2, 3, 4, 5, 6, *[7] * 4)]
    assert window.result_view.isVisible()
    press(window, ".")
    assert not seen(window.result_view)[..., :3].any()
    press(window, "PgUp", "PgUp", "PgUp")
    assert (session.clock.t, session.clock.playing, session.view.camera) == (20, False, Camera.TOP)
    press(window, ".")
    assert not seen(window.viewport)[..., :3].any()
    press(window, "PgUp")
    assert seen(window.viewport)[..., :3].any() and session.view.caption == marks[5].view.caption
    press(window, "Esc")
    assert not window.isFullScreen() and window.tabs.isVisible() and not session.unsaved


def test_bookmarks_are_reordered_retaken_deleted_and_brought_back(window):
    def captions():
        return [(mark.view.caption, mark.t) for mark in window.session.bookmarks]

    for caption in ("One", "Two"):
        bookmark(window, caption)
        press(window, "Shift+Right")
    for tool in ("earlier", "retake"):
        QTest.mouseClick(window.talk.tools[tool], LEFT)
    assert captions() == [("Two", 6), ("One", 0)]
    QTest.mouseClick(window.talk.tools["delete"], LEFT)
    assert captions() == [("One", 0)]
    press(window, "Ctrl+Z")
    listed = window.talk.list
    QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(listed.item(1)).center())
    assert (window.session.view.caption, window.session.clock.t) == ("One", 0)


def test_the_look_layout_and_recent_files_are_remembered(qtbot, open_window, samples):
    first = open_window(samples)
    first.files.open([SAMPLES / "S2"])
    qtbot.waitUntil(lambda: len(first.session.study) == 12)
    press(first, "Ctrl+T", "F8")
    click_menu(first, "&View", "colour_blind")
    first.resize(1366, 768)
    qtbot.waitUntil(lambda: first.width() == 1366)
    first.close()

    second = open_window(samples)
    assert (second.width(), second.height()) == (1366, 768) and not second.browser.isVisible()
    assert np.median(seen(second)[..., :3]) > 200
    picture, safe = seen(second.viewport), second.session.view.palette
    assert (picture[..., :3] == palette.rgb(safe.goal)).all(axis=-1).any() and not coloured(
        picture, palette.GOAL
    ).any()
    assert second.tabs.currentWidget().verticalScrollBar().maximum() == 0
    choose_entry(second.recent, str(SAMPLES / "S2"))
    qtbot.waitUntil(lambda: len(second.session.study) == 12)


@pytest.mark.parametrize(
    ("task", "expected"), [(4, ["fanfare", "buzzer"]), slow(2, ["pop", "buzzer"]), slow(1, ["pop", "pop"])]
)
def test_contacts_sound_as_the_task_has_them_and_not_on_a_jump(qtbot, open_window, task, expected):
    trial = straight_trial([(-1, 0), (1, 0)], targets=1, task=task, instruction=study_instruction(task))
    window = open_window(modvr.Study([trial]))
    heard = []
    window.speaker.sounded.connect(heard.append)
    press(window, "Ctrl+M", "L", "End", "Home", *["]"] * 4, "Space")
    qtbot.waitUntil(lambda: not window.session.clock.playing)
    assert heard == expected and "apt install" not in window.status.text()


def test_version_1_of_the_settings_is_read(open_window, samples):
    shutil.copy(ROOT / "tests" / "formats" / "settings-1.ini", data_folder() / "settings.ini")
    window = open_window(samples)
    look = window.session.view.look
    assert look.light and look.colour_blind and window.tabs.currentIndex() == 2
    assert [path.name for path in window.preferences.recent] == ["first.modvr", "second"]


@pytest.mark.parametrize("answer", ["Save as…", "Replace it", "Cancel"])
@pytest.mark.slow
def test_two_windows_on_one_session_never_overwrite_each_other_unasked(
    qtbot, window, open_window, samples, tmp_path, answer
):
    def captions(file):
        return [mark.view.caption for mark in read_talk(file).bookmarks]

    def bookmark(one, caption):
        one.session.set_view(caption=caption)
        one.presenter.add()

    name_file(path := tmp_path / "talk.modvr")
    assert window.sessions.save()
    other = open_window(samples)
    other.files.open([path])
    qtbot.waitUntil(lambda: other.sessions.path == path)
    bookmark(window, "first")
    assert window.sessions.save() and window.sessions.save()  # its own saves raise no question

    def choose(box):
        if answer == "Save as…":
            QTimer.singleShot(0, lambda: name_file(tmp_path / "mine.modvr"))
        QTest.mouseClick(next(button for button in box.buttons() if button.text() == answer), LEFT)

    bookmark(other, "second")
    when_asked(choose)
    assert other.sessions.save() == (answer != "Cancel") != other.session.unsaved
    assert captions(path) == ["second" if answer == "Replace it" else "first"]
    assert answer != "Save as…" or captions(tmp_path / "mine.modvr") == ["second"]
