import numpy as np
import pandas as pd
import pytest
from PyQt6.QtCore import QMetaObject, Qt
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QDialogButtonBox

import modvr
from modvr.gui.dialogs.import_recording import ImportDialog
from modvr.io.header import likeliest_header
from modvr.replay import palette
from tests.gui.driving import LEFT, click_menu, name_file, open_tab, press, seen, type_into
from tests.helpers import assert_same_trial, coloured, straight_trial


def pick(box, text):
    for _ in range(box.count() + 1):
        if box.currentText().startswith(text):
            return
        QTest.keyClick(box, Qt.Key.Key_Down)
    pytest.fail(f"{text} is not on offer")


def test_the_panel_and_strip_follow_the_trial_and_tolerance_and_save(qtbot, window, samples, tmp_path):
    panel, bar = window.gaze, window.tabs.tabBar()
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())
    qtbot.waitUntil(lambda: "trials 11 and 12" in panel.note.text())
    expected = modvr.gaze(samples[9], study=samples).summary.iloc[0]
    assert panel.dwell.seconds["target"] == expected.dwell_target_s and "simulated" in panel.note.text()
    assert f"{expected.agent_agreement:.0%}" in panel.figures.text()
    strip = seen(window.transport.timeline)[8]
    shares = [
        (strip[:, :3] == palette.rgb(colour)).all(axis=1).sum()
        for colour in (palette.TARGET, palette.OBSTACLE)
    ]
    assert shares[0] / shares[1] == pytest.approx(
        expected.dwell_target_s / expected.dwell_obstacle_s, rel=0.1
    )

    type_into(panel.tolerance, "20\r")
    qtbot.waitUntil(lambda: panel.dwell.seconds["other"] < expected.dwell_other_s)
    name_file(tmp_path / "gaze.csv")
    QTest.mouseClick(panel.save, LEFT)
    qtbot.waitUntil((tmp_path / "gaze.csv").exists)
    assert pd.read_csv(tmp_path / "gaze.csv").dwell_other_s[0] == pytest.approx(panel.dwell.seconds["other"])


def test_thresholds_that_are_typed_are_used_reported_and_restored(qtbot, window, samples):
    panel = window.gaze
    open_tab(window, "Gaze")
    qtbot.waitUntil(lambda: "7 × the noise" in panel.figures.text())
    QTest.mouseClick(panel.set_thresholds, LEFT)
    type_into(panel.thresholds.boxes["shortest_fixation_s"], "400\r")
    expected = modvr.gaze(samples[9], thresholds=modvr.Thresholds(shortest_fixation_s=0.4)).summary.iloc[0]
    qtbot.waitUntil(lambda: f">{expected.fixations}; {expected.fixation_s:.2f} s" in panel.figures.text())
    assert "400 ms" in panel.figures.text() and panel.thresholds.isVisible()
    restore = panel.thresholds.findChild(QDialogButtonBox).button(
        QDialogButtonBox.StandardButton.RestoreDefaults
    )
    QTest.mouseClick(restore, LEFT)
    assert window.session.view.thresholds == modvr.Thresholds()


def test_a_trial_without_gaze_says_so_and_shows_none(open_window):
    window = open_window(modvr.Study([straight_trial()]))
    press(window, "F", "M", "I", "Shift+Right")
    assert window.gaze.note.text() == "No gaze recorded." and not window.gaze.save.isEnabled()
    assert not coloured(seen(window.viewport), palette.GAZE).any()


def test_an_unknown_table_is_mapped_previewed_saved_and_given_a_room(qtbot, window, tmp_path):
    rows = [f"{10 * i};({i - 200}, 50, 165);0;0;{i / 10}".replace(".", ",") for i in range(400)]
    (head := tmp_path / "ann_1_4.csv").write_text("Pilot\nms;Location;Roll;Pitch;Yaw\n" + "\n".join(rows))
    (eyes := tmp_path / "eyes.csv").write_text(
        "s,yaw,pitch,sure\n" + "".join(f"{i / 30},{-20 + np.sin(i)},-10,{i % 10}\n" for i in range(100))
    )
    name_file(head)
    click_menu(window, "&File", "open-files")
    qtbot.waitUntil(lambda: window.findChild(ImportDialog) is not None)
    dialog = window.findChild(ImportDialog)
    form = dialog.form
    qtbot.waitUntil(lambda: dialog.verdict.text() == "Choose the axes")
    assert not dialog.open_button.isEnabled()

    dialog.use_gaze(likeliest_header(eyes))
    choices = [
        (form.preset, "Unity"),
        (form.time.column, "ms"),
        (form.time.unit, "ms"),
        (form.rotation_form, "Euler angles, degrees"),
    ]
    choices += [
        (form.gaze_form, "Yaw and pitch, degrees"),
        (form.gaze_frame, "relative"),
        (form.gaze_time.column, "s"),
    ]
    choices += [
        (form.gaze_time.unit, "s"),
        (form.eyes_invalid[0].column, "sure"),
        *zip(form.eyes[0].choices, ("yaw", "pitch"), strict=False),
    ]
    choices += zip(form.position.choices, ("Location[0]", "Location[1]", "Location[2]"), strict=False)
    for box, text in [*choices, *zip(form.rotation.choices, ("Roll", "Pitch", "Yaw"), strict=False)]:
        pick(box, text)
    QTest.keyClicks(form.eyes_invalid[0].limit.lineEdit(), "0")
    qtbot.waitUntil(lambda: "is the unit of length right" in dialog.verdict.text())
    pick(form.preset, "Unreal")
    qtbot.waitUntil(dialog.open_button.isEnabled)
    assert "head 1.65 m high, 90% of gaze valid, eyes usually 22°" in dialog.verdict.text()
    qtbot.waitUntil(lambda: dialog.session.clock.t > 0.2)
    assert coloured(seen(dialog.viewport)[80:], palette.WALKERS["person"]).any()

    name_file(tmp_path / "lab.profile.toml")
    QTest.mouseClick(dialog.save, LEFT)
    QTest.mouseClick(dialog.open_button, LEFT)
    qtbot.waitUntil(lambda: window.session.trial.subject == "ann")
    assert_same_trial(window.session.trial, modvr.load(tmp_path)[0])
    assert window.gaze.isVisible() and window.session.replay.training is None

    waypoints = "".join(f"waypoint,0.5,{y}\n" for y in np.arange(-2, 2.1, 0.5))
    (tmp_path / "things.csv").write_text(f"kind,x,y\ntarget,0.5,0\n{waypoints}")
    window.activateWindow()
    name_file(tmp_path / "things.csv", then=lambda question: QMetaObject.invokeMethod(question, "accept"))
    click_menu(window, "&File", "attach")
    qtbot.waitUntil(lambda: window.session.replay.training is not None)
    window.session.clock.seek(3)
    assert coloured(seen(window.viewport)[100:], palette.WALKERS["agent"]).any()
